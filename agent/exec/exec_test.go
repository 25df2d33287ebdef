package exec_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/gavel/gavel/agent/agenttest"
	"github.com/gavel/gavel/agent/exec"
	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/turn"
)

type host struct {
	turn.Host
	transcript string
	refusal    error
	accepted   bool
	alive      func()
}

func (h *host) Transcript(context.Context, bool) (string, error) { return h.transcript, nil }
func (h *host) Accept(context.Context) error                     { h.accepted = true; return h.refusal }
func (h *host) Alive()                                           { h.alive() }

func (*host) Begin(context.Context, turn.Call) error                               { return nil }
func (*host) End(context.Context, turn.Call, turn.Result, turn.Effect, bool) error { return nil }

func newTurn(h *host) *turn.Turn {
	return &turn.Turn{
		ID: "t7", Attempt: 1, Agent: "ada", Seat: "irc:#ops", Instructions: "Be brief.", Host: h,
		Conversation: chat.Conversation{Channel: "irc", Room: "#ops"},
		Messages: []chat.Message{{
			Seq: 42, ID: "m1", Author: chat.Author{ID: "irc:kim", Name: "Kim"}, Text: "is <it> \"up\"?\n$(id)",
			Time: time.Date(2026, 5, 1, 9, 30, 0, 0, time.UTC),
		}},
	}
}

func newAgent(tb testing.TB, cfg exec.Config) *exec.Agent {
	tb.Helper()
	if cfg.Dir == "" {
		cfg.Dir = tb.TempDir()
	}
	a, err := exec.New(cfg)
	check(tb, err)
	tb.Cleanup(func() { check(tb, a.Close()) })
	return a
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// listen returns a listener, and an act that has a stand-in connect to it and wait.
func listen(t *testing.T) (net.Listener, string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	t.Cleanup(func() { listener.Close() })
	return listener, "stay=" + listener.Addr().String()
}

func TestTheSuite(t *testing.T) {
	agenttest.Run(t, agenttest.Rig{
		New: func(t *testing.T, tape agenttest.Tape) turn.Agent {
			return newAgent(t, exec.Config{Command: standIn("play=" + string(tape))})
		},
		FailCode: "agent-error", CrashCode: "agent-error",
	})
}

func TestTheTurnIsOneLineOfJSON(t *testing.T) {
	got, err := newAgent(t, exec.Config{Command: standIn("cat", "env=$GAVEL_TOOLS_URL $GAVEL_TOOLS_TOKEN")}).
		Run(t.Context(), newTurn(&host{transcript: "the talk"}))
	check(t, err)
	want := `{"id":"t7","attempt":1,"agent":"ada","conversation":{"channel":"irc","room":"#ops"},"instructions":"Be brief.",` +
		`"messages":[{"id":"m1","ref":"g42","author":{"id":"irc:kim","name":"Kim"},"text":"is <it> \"up\"?\n$(id)","time":"2026-05-01T09:30:00Z"}],` +
		`"transcript":"the talk","tools":{"url":"http://127.0.0.1:PORT/mcp","token":"$GAVEL_TOOLS_TOKEN"}}` +
		"\nhttp://127.0.0.1:PORT/mcp $GAVEL_TOOLS_TOKEN" // the token itself is never posted
	if got = regexp.MustCompile(`:\d+/mcp`).ReplaceAllString(got, ":PORT/mcp"); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestWhatACommandDoesDecidesItsTurn(t *testing.T) {
	_, stay := listen(t)
	for name, c := range map[string]struct {
		acts       []string
		text, fail string
	}{
		"text":                   {acts: []string{`say=\ufeff  one\ntwo\r\n`, "warn=noise"}, text: "  one\ntwo"},
		"nothing":                {},
		"the most text":          {acts: []string{"fill=1048576"}, text: strings.Repeat("x", 1<<20)},
		"a process left running": {acts: []string{"background=" + stay, "say=done"}, text: "done"},
		"a failure":              {acts: []string{"say=half", "warn=$KEY is bad", "exit=2"}, fail: "permanent agent-error: exit status 2; stderr: $KEY is bad"},
		"busy":                   {acts: []string{"say=later", "exit=75"}, fail: "busy busy"},
		"a flood":                {acts: []string{"fill=1048577", stay}, fail: "permanent bad-output: the command wrote more than 1048576 bytes"},
		"a NUL":                  {acts: []string{`say=a\x00`}, fail: "permanent bad-output: the command's output is not UTF-8 text"},
		"Latin-1":                {acts: []string{`say=caf\xe9`}, fail: "permanent bad-output: the command's output is not UTF-8 text"},
	} {
		t.Run(name, func(t *testing.T) {
			a := newAgent(t, exec.Config{Command: standIn(c.acts...), Env: map[string]string{"KEY": "sk-hunter2"}})
			// None of them reads its input, which is more than a pipe holds.
			text, err := a.Run(t.Context(), newTurn(&host{transcript: strings.Repeat("talk ", 100_000)}))
			if text != c.text || describe(err) != c.fail {
				t.Errorf("got %.40q, %v", text, describe(err))
			}
		})
	}
}

func describe(err error) string {
	if failure, ok := errors.AsType[*model.Error](err); ok {
		return fmt.Sprint(failure.Kind, " ", failure)
	} else if err != nil {
		return err.Error()
	}
	return ""
}

func TestAMissingCommandIsFoundOutBeforeTheTurnIsAccepted(t *testing.T) {
	a, h := newAgent(t, exec.Config{Command: []string{"no-such-agent"}}), &host{}
	_, err := a.Run(t.Context(), newTurn(h))
	const why = "cannot run no-such-agent: executable file not found"
	if !strings.HasPrefix(describe(err), "permanent no-command: "+why) || h.accepted {
		t.Errorf("got %v; accepted: %v", err, h.accepted)
	}
	if problems := a.Problems(); len(problems) != 1 || !strings.HasPrefix(problems[0], why) {
		t.Errorf("the problems are %q", problems)
	}
	if _, err := exec.New(exec.Config{}); describe(err) != "the command is empty" {
		t.Errorf("got %v", err)
	}
}

func TestBusyAfterAnActIsAFailureUnlessItIsSafeToRepeat(t *testing.T) {
	for _, c := range []struct {
		effect     turn.Effect
		idempotent bool
		want       string
	}{
		{turn.Observe, false, "busy busy"},
		{turn.Act, true, "busy busy"},
		{turn.Act, false, "permanent agent-error: it exited as busy after calling a tool that is not safe to repeat"},
	} {
		tape := agenttest.NewTape(t, []agenttest.Step{{Calls: []agenttest.Call{{Tool: "work", Arguments: "{}"}}}, {Busy: true}})
		tn := newTurn(&host{alive: func() {}})
		tn.Tools = []turn.Tool{turn.NewTool("work", "Work.", c.effect, func(context.Context, struct{}) (string, error) { return "", nil })}
		_, err := newAgent(t, exec.Config{Command: standIn("play=" + string(tape)), Idempotent: c.idempotent}).Run(t.Context(), tn)
		if describe(err) != c.want {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

func TestAHeldTurnStartsNothing(t *testing.T) {
	_, stay := listen(t)
	if _, err := newAgent(t, exec.Config{Command: standIn(stay)}).Run(t.Context(), newTurn(&host{refusal: turn.ErrHeld})); !errors.Is(err, turn.ErrHeld) {
		t.Errorf("got %v", err)
	}
}

func TestOutputOnEitherStreamIsASignOfLife(t *testing.T) {
	for _, act := range []string{"say=working", "warn=working"} {
		_, stay := listen(t)
		a := newAgent(t, exec.Config{Command: standIn(act, stay)})
		a.SetPulse(time.Millisecond)
		ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
		signs := 0
		_, err := a.Run(ctx, newTurn(&host{alive: func() { signs++; cancel() }}))
		if cancel(); !errors.Is(err, context.Canceled) || signs != 1 {
			t.Errorf("%s gave %d signs of life, and %v", act, signs, err)
		}
	}
}

func TestAStoppedTurnLeavesNoProcess(t *testing.T) {
	listener, stay := listen(t)
	a := newAgent(t, exec.Config{Command: standIn("background="+stay, stay)})
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() {
		_, err := a.Run(ctx, newTurn(&host{}))
		ended <- err
	}()
	first, firstErr := listener.Accept()
	second, secondErr := listener.Accept()
	cancel()
	check(t, errors.Join(firstErr, secondErr))
	if err := <-ended; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	for _, conn := range []net.Conn{first, second} {
		check(t, conn.SetDeadline(time.Now().Add(30*time.Second)))
		if _, err := conn.Read(make([]byte, 1)); os.IsTimeout(err) {
			t.Error("a process is still alive")
		}
		conn.Close()
	}
}

func TestAConversationCanHaveItsOwnFolder(t *testing.T) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	for _, c := range []struct {
		cfg    exec.Config
		traits turn.Traits
		folder string
	}{
		{exec.Config{}, turn.Traits{Commands: true, Serial: true}, `^$`},
		{exec.Config{PerConversation: true, Idempotent: true}, turn.Traits{Commands: true, Idempotent: true}, `^.irc-ops-[0-9a-f]{16}$`},
	} {
		c.cfg.Command, c.cfg.Dir = standIn("pwd"), dir
		a := newAgent(t, c.cfg)
		got, err := a.Run(t.Context(), newTurn(&host{}))
		if !regexp.MustCompile(c.folder).MatchString(strings.TrimPrefix(got, dir)) || err != nil || a.Traits() != c.traits {
			t.Errorf("it ran in %s (%v) with %+v", got, err, a.Traits())
		}
	}
}
