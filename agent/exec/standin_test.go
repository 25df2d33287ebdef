package exec_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	osexec "os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/gavel/gavel/agent/agenttest"
)

const standInFlag = "-stand-in"

// acts are what a stand-in can do. It does those in its arguments in order, and then exits.
var acts = map[string]func(argument string){
	"say":  func(quoted string) { text, _ := strconv.Unquote(`"` + quoted + `"`); fmt.Print(text) },
	"warn": func(text string) { fmt.Fprint(os.Stderr, os.ExpandEnv(text)) },
	"env":  func(text string) { fmt.Print(os.ExpandEnv(text)) },
	"cat":  func(string) { _, _ = io.Copy(os.Stdout, os.Stdin) },
	"pwd":  func(string) { dir, _ := os.Getwd(); fmt.Print(dir) },
	"exit": func(status string) { n, _ := strconv.Atoi(status); syscall.Exit(n) },
	"fill": func(bytes string) { n, _ := strconv.Atoi(bytes); fmt.Print(strings.Repeat("x", n)) },
	"stay": func(address string) { // until it is killed, or the test hangs up
		if conn, err := net.Dial("tcp", address); err == nil {
			_, _ = io.Copy(io.Discard, conn)
		}
	},
	"background": func(act string) {
		cmd := osexec.Command(os.Args[0], standInFlag, act)
		cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
		_ = cmd.Start()
	},
	"play": play,
}

func TestMain(m *testing.M) {
	if len(os.Args) < 2 || os.Args[1] != standInFlag {
		m.Run()
		return
	}
	for _, act := range os.Args[2:] {
		name, argument, _ := strings.Cut(act, "=")
		acts[name](argument)
	}
	syscall.Exit(0) // without the race detector's pause
}

func standIn(acts ...string) []string {
	self, _ := os.Executable()
	return slices.Concat([]string{self, standInFlag}, acts)
}

func play(tape string) {
	ctx := context.Background()
	tools, err := agenttest.Dial(ctx, os.Getenv("GAVEL_TOOLS_URL"), os.Getenv("GAVEL_TOOLS_TOKEN"))
	if err != nil {
		panic(err)
	}
	last := agenttest.Tape(tape).Play(ctx, tools.Call, func(s agenttest.Step) { fmt.Fprintln(os.Stderr, s.Text) })
	fmt.Println(last.Text)
	switch {
	case last.Busy:
		syscall.Exit(75)
	case last.Fail != "":
		fmt.Fprintln(os.Stderr, last.Fail)
		syscall.Exit(1)
	case last.Crash:
		self, _ := os.FindProcess(os.Getpid())
		_ = self.Kill()
	}
}
