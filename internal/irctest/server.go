// Package irctest runs real IRC servers on the loopback interface for tests, and
// connects users to them.
//
// A server that is not installed skips the test, or fails it if the environment
// variable CI is set. On Debian: apt-get install inspircd ngircd.
package irctest

import (
	"crypto/tls"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"
)

// timeout bounds every wait. It is generous, for busy machines.
const timeout = 20 * time.Second

// A Server is stopped when its test ends.
type Server struct {
	// Addr is the host:port for plain TCP.
	Addr string
	// TLSAddr is the host:port for TLS, and TLS trusts its certificate.
	// Only [Inspircd] sets them.
	TLSAddr string
	TLS     *tls.Config
}

// Ngircd starts ngIRCd, which has no message tags, accounts or history.
func Ngircd(t testing.TB) *Server {
	t.Helper()
	program, dir, ports := find(t, "ngircd"), t.TempDir(), freePorts(1)
	config := writeFile(t, dir, "ngircd.conf", fmt.Appendf(nil, ngircdConfig, ports[0]))
	s := &Server{Addr: loopback(ports[0])}
	start(t, dir, s.Addr, program, "--nodaemon", "--config", config)
	return s
}

const ngircdConfig = `[Global]
Name = irc.test
Info = test
AdminInfo1 = test
AdminInfo2 = test
AdminEMail = test@irc.test
Listen = 127.0.0.1
Ports = %d
MotdPhrase = test
[Limits]
MaxConnectionsIP = 0
MaxJoins = 0
MaxNickLength = 30
MaxPenaltyTime = 0
[Options]
DNS = no
Ident = no
PAM = no
`

func find(t testing.TB, name string) string {
	t.Helper()
	for _, candidate := range []string{name, "/usr/sbin/" + name, "/usr/local/sbin/" + name} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	if os.Getenv("CI") != "" {
		t.Fatalf("%s is not installed, and CI must not skip its tests", name)
	}
	t.Skipf("%s is not installed", name)
	return ""
}

// start returns once the program answers on addr, by when it has all its ports.
func start(t testing.TB, dir, addr, program string, args ...string) {
	t.Helper()
	log, err := os.Create(filepath.Join(dir, "output.log"))
	must(t, err)
	defer log.Close()
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, log, log
	must(t, cmd.Start())

	exited := make(chan struct{})
	go func() {
		defer close(exited)
		_ = cmd.Wait() // the log says more than the status would
	}()
	t.Cleanup(func() {
		_ = cmd.Process.Kill() // fails only if it has exited
		<-exited
		if output, err := os.ReadFile(log.Name()); err == nil && t.Failed() {
			t.Logf("%s said:\n%s", program, output)
		}
	})

	for deadline := time.After(timeout); ; {
		if answers(addr) {
			return
		}
		select {
		case <-exited:
			t.Fatalf("%s exited", program)
		case <-deadline:
			t.Fatalf("%s is not listening on %s", program, addr)
		case <-time.After(5 * time.Millisecond):
		}
	}
}

func answers(addr string) bool {
	conn, err := net.Dial("tcp", addr)
	if err != nil {
		return false
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(timeout)) // the read says if the connection is bad
	fmt.Fprint(conn, "CAP LS\r\n")
	_, err = conn.Read(make([]byte, 1))
	return err == nil
}

// Ports are taken in turn from below those that systems hand out, so that no
// other test is given one before its server binds it. Each process starts elsewhere.
const firstPort, portCount = 10_000, 20_000

var (
	portOffset = rand.Int64N(portCount)
	portsTaken atomic.Int64
)

// freePorts tries each port by dialling it. A listener would live on, and seem
// to be the server, in any child that another test was just starting.
func freePorts(count int) (ports []int) {
	for len(ports) < count {
		port := int(firstPort + (portOffset+portsTaken.Add(1))%portCount)
		if conn, err := net.Dial("tcp", loopback(port)); err == nil {
			conn.Close()
		} else {
			ports = append(ports, port)
		}
	}
	return ports
}

func loopback(port int) string { return fmt.Sprint("127.0.0.1:", port) }

func writeFile(t testing.TB, dir, name string, content []byte) (path string) {
	t.Helper()
	path = filepath.Join(dir, name)
	must(t, os.WriteFile(path, content, 0o600))
	return path
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
