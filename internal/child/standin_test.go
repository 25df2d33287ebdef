package child

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

const standInFlag = "-stand-in"

// acts are what a stand-in can do. It does those in its arguments in order, and then exits.
var acts = map[string]func(argument string, rest []string){
	"say":   func(text string, _ []string) { fmt.Print(text) },
	"warn":  func(text string, _ []string) { fmt.Fprint(os.Stderr, text) },
	"flood": func(string, []string) { fmt.Fprint(os.Stderr, strings.Repeat("é", 1<<20)) },
	"cat":   func(string, []string) { _, _ = io.Copy(os.Stdout, os.Stdin) },
	"env":   func(string, []string) { fmt.Print(strings.Join(os.Environ(), "\n")) },
	"fail":  func(string, []string) { syscall.Exit(3) },
	"deaf":  func(string, []string) { signal.Ignore(syscall.SIGTERM) },
	"stay": func(address string, _ []string) { // until it is killed, or the test hangs up
		if conn, err := net.Dial("tcp", address); err == nil {
			_, _ = io.Copy(io.Discard, conn)
		}
	},
	// The last two have a new process do the rest, and exit when their input ends.
	"fork": func(_ string, rest []string) {
		cmd := exec.Command(os.Args[0], standIn(rest...).Argv[1:]...)
		cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
		_ = cmd.Start()
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(0)
	},
	"gavel": func(_ string, rest []string) {
		_, _ = Start(standIn(rest...))
		fmt.Println("started")
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(0)
	},
}

func TestMain(m *testing.M) {
	if len(os.Args) < 2 || os.Args[1] != standInFlag {
		m.Run()
		return
	}
	for i, act := range os.Args[2:] {
		name, argument, _ := strings.Cut(act, "=")
		acts[name](argument, os.Args[3+i:])
	}
	syscall.Exit(0) // without the race detector's pause
}

func standIn(acts ...string) Spec {
	self, _ := os.Executable()
	return Spec{Argv: slices.Concat([]string{self, standInFlag}, acts)}
}

func start(t *testing.T, spec Spec) *Process {
	t.Helper()
	p, err := Start(spec)
	check(t, err)
	t.Cleanup(p.Stop)
	return p
}

func readAll(t *testing.T, p *Process) string {
	t.Helper()
	out, err := io.ReadAll(p.Stdout)
	check(t, err)
	return string(out)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A witness sees a process live and die, by a connection that the process holds open.
type witness struct {
	*testing.T
	listener *net.TCPListener
	conn     net.Conn
}

const patience = 30 * time.Second

func newWitness(t *testing.T) *witness {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	check(t, err)
	t.Cleanup(func() { listener.Close() })
	return &witness{T: t, listener: listener}
}

func (w *witness) stay() string { return "stay=" + w.listener.Addr().String() }

func (w *witness) awaitLife() {
	w.Helper()
	check(w.T, w.listener.SetDeadline(time.Now().Add(patience)))
	conn, err := w.listener.Accept()
	check(w.T, err)
	w.conn = conn
	w.Cleanup(func() { conn.Close() })
}

func (w *witness) awaitDeath() {
	w.Helper()
	check(w.T, w.conn.SetDeadline(time.Now().Add(patience)))
	if _, err := w.conn.Read(make([]byte, 1)); os.IsTimeout(err) {
		w.Fatal("the process is still alive")
	}
}
