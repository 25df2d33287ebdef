package irctest

import (
	"bufio"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/ergochat/irc-go/ircmsg"
)

// Password is that of every account on an [Inspircd] server.
const Password = "correct-horse"

// linkServices joins InspIRCd as the second server that it leaves logins to.
// Ours has the id 00A, and InspIRCd 001.
func linkServices(t testing.TB, addr string) {
	t.Helper()
	conn, err := net.Dial("tcp", addr)
	must(t, err)
	linked, ended := make(chan struct{}), make(chan struct{})
	t.Cleanup(func() { conn.Close(); <-ended })

	var last string
	go func() {
		defer close(ended)
		fmt.Fprint(conn, "CAPAB START 1205\nCAPAB END\nSERVER services.test link 0 00A :services\n")
		for lines := bufio.NewScanner(conn); lines.Scan(); {
			last = lines.Text()
			switch m, _ := ircmsg.ParseLine(last); {
			case m.Command == "SERVER":
				fmt.Fprintf(conn, ":00A BURST %d\n:00A ENDBURST\n:00A PING 001\n", time.Now().Unix())
			case m.Command == "PONG":
				close(linked)
			case m.Command == "PING":
				fmt.Fprint(conn, ":00A PONG 001\n")
			case m.Command == "ENCAP" && len(m.Params) >= 6 && m.Params[1] == "SASL":
				answerSASL(conn, m.Params[2], m.Params[4], m.Params[5])
			}
		}
	}()
	select {
	case <-linked:
	case <-ended:
		t.Fatalf("InspIRCd refused the services link: %s", last)
	case <-time.After(timeout):
		t.Fatal("InspIRCd did not answer the services link")
	}
}

func answerSASL(w io.Writer, client, step, data string) {
	reply := func(text string) { fmt.Fprintf(w, ":00A ENCAP 001 SASL 00A %s %s\n", client, text) }
	switch step {
	case "S": // start
		reply("C +")
	case "C": // credentials
		plain, _ := base64.StdEncoding.DecodeString(data)
		if fields := strings.Split(string(plain), "\x00"); len(fields) == 3 && fields[2] == Password {
			fmt.Fprintf(w, ":00A METADATA %s accountname :%s\n", client, fields[1])
			reply("D S") // done: success
		} else {
			reply("D F")
		}
	}
}
