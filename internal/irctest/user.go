package irctest

import (
	"bufio"
	"encoding/base64"
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ergochat/irc-go/ircmsg"
)

// A Line is something that a [User] received.
type Line struct {
	Nick    string // the sender, which may be a server
	Command string
	Target  string // the first parameter
	Text    string // the last parameter
	Tags    map[string]string
}

// A User is a person on a [Server], for use by one goroutine. They leave when
// the test ends.
type User struct {
	nick   string
	conn   net.Conn
	lines  chan Line
	unread []Line // passed over by Sync
}

// Connect returns a user with no account, who is in the rooms.
func (s *Server) Connect(t testing.TB, nick string, rooms ...string) *User {
	t.Helper()
	return s.ConnectAs(t, nick, "", rooms...)
}

// ConnectAs is Connect for a user who is logged in, which needs [Inspircd].
func (s *Server) ConnectAs(t testing.TB, nick, account string, rooms ...string) *User {
	t.Helper()
	conn, err := net.Dial("tcp", s.Addr)
	must(t, err)
	u := &User{nick: nick, conn: conn, lines: make(chan Line, 4096)}
	go u.read()
	t.Cleanup(func() {
		conn.Close()
		for range u.lines {
			continue // until read has ended
		}
	})

	u.Send("CAP REQ :message-tags account-tag") // a server without them refuses, which is fine
	u.Send("NICK %s\r\nUSER %[1]s 0 * :%[1]s", nick)
	if account != "" {
		u.Send("CAP REQ :sasl\r\nAUTHENTICATE PLAIN")
		u.Expect(t, "AUTHENTICATE")
		u.Send("AUTHENTICATE %s", base64.StdEncoding.EncodeToString([]byte("\x00"+account+"\x00"+Password)))
		u.Expect(t, "903")
	}
	u.Send("CAP END")
	u.Expect(t, "376", "422")
	for _, room := range rooms {
		u.Send("JOIN %s", room)
		u.Expect(t, "366")
	}
	return u
}

func (u *User) read() {
	defer close(u.lines)
	for lines := bufio.NewScanner(u.conn); lines.Scan(); {
		m, err := ircmsg.ParseLine(lines.Text())
		if err != nil {
			continue
		}
		l := Line{Nick: m.Nick(), Command: m.Command, Tags: m.AllTags()}
		if n := len(m.Params); n > 0 {
			l.Target, l.Text = m.Params[0], m.Params[n-1]
		}
		if l.Command == "PING" {
			u.Send("PONG :%s", l.Text)
		} else {
			u.lines <- l
		}
	}
}

// Send writes a raw command. A broken connection fails the next read.
func (u *User) Send(format string, args ...any) { fmt.Fprintf(u.conn, format+"\r\n", args...) }

// Say sends a message to a room or a nick.
func (u *User) Say(target, text string) { u.Send("PRIVMSG %s :%s", target, text) }

// Next returns the next PRIVMSG or NOTICE from another user, skipping all else.
func (u *User) Next(t testing.TB) Line {
	t.Helper()
	for {
		if l := u.Expect(t, "PRIVMSG", "NOTICE"); !strings.Contains(l.Nick, ".") {
			return l
		}
	}
}

// Expect returns the next line with one of these commands, skipping all else.
func (u *User) Expect(t testing.TB, commands ...string) Line {
	t.Helper()
	for {
		if len(u.unread) == 0 {
			u.receive(t, commands)
		}
		l := u.unread[0]
		u.unread = u.unread[1:]
		if slices.Contains(commands, l.Command) {
			return l
		}
	}
}

// Sync returns once the server has dealt with all that the user sent. It skips nothing.
func (u *User) Sync(t testing.TB) {
	t.Helper()
	u.Send("PING sync")
	for u.receive(t, []string{"PONG"}).Command != "PONG" {
		continue
	}
}

// Quit returns once the user's nick is free.
func (u *User) Quit(t testing.TB) {
	t.Helper()
	u.Send("QUIT")
	u.Expect(t, "ERROR")
}

// receive adds one line to those unread, and returns it.
func (u *User) receive(t testing.TB, awaited []string) Line {
	t.Helper()
	select {
	case l, ok := <-u.lines:
		if !ok {
			t.Fatalf("%s was disconnected while waiting for %v", u.nick, awaited)
		}
		u.unread = append(u.unread, l)
		return l
	case <-time.After(timeout):
		t.Fatalf("%s timed out waiting for %v", u.nick, awaited)
		return Line{}
	}
}
