package acp_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/gavel/gavel/agent/acp"
	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/turn"
)

type env = map[string]string

// newAgent runs the stand-in, whose variables are the config's Env.
func newAgent(tb testing.TB, config acp.Config) *acp.Agent {
	tb.Helper()
	config.Command, config.Dir = []string{os.Args[0], "stand-in"}, tb.TempDir()
	config.Logger = slog.New(slog.NewTextHandler(tb.Output(), nil))
	agent, err := acp.New(config)
	check(tb, err)
	tb.Cleanup(func() { check(tb, agent.Close()) })
	return agent
}

// A rig gives the stand-in turns. As their host, it notes what it is asked to do.
type rig struct {
	turn.Host
	t      *testing.T
	config acp.Config
	agent  *acp.Agent

	seat, session, instructions, script string
	// held is what Accept returns, and answer what Ask does.
	held   error
	answer func(context.Context, turn.Question) (turn.Answer, error)

	mu    sync.Mutex
	did   []string
	news  []bool
	alive int
	spent []model.Usage
}

func newRig(t *testing.T, config acp.Config) *rig {
	t.Parallel()
	if config.Env == nil {
		config.Env = env{}
	}
	config.Env["LOG"] = filepath.Join(t.TempDir(), "log")
	check(t, os.WriteFile(config.Env["LOG"], nil, 0o600))
	return &rig{t: t, config: config, agent: newAgent(t, config), seat: "lobby"}
}

func (r *rig) restart() {
	check(r.t, r.agent.Close())
	r.agent = newAgent(r.t, r.config)
}

func (r *rig) turn(script ...string) *turn.Turn {
	r.script = strings.Join(script, "\n")
	return &turn.Turn{Agent: "ada", Seat: r.seat, Session: r.session, Instructions: r.instructions, Tools: turn.Builtin(), Host: r}
}

// run returns the reply or, in brackets, the failure's code.
func (r *rig) run(script ...string) string {
	return outcome(r.agent.Run(r.t.Context(), r.turn(script...)))
}

func outcome(reply string, err error) string {
	if failed, ok := errors.AsType[*model.Error](err); ok {
		return "[" + failed.Code + "]"
	} else if err != nil {
		return "[" + err.Error() + "]"
	}
	return reply
}

// answerWith gives the answers in order. An empty one declines.
func (r *rig) answerWith(answers ...string) {
	r.answer = func(context.Context, turn.Question) (answer turn.Answer, _ error) {
		answer.Text, answers = answers[0], answers[1:]
		answer.Given = answer.Text != ""
		return answer, nil
	}
}

// heard returns what the stand-in has logged of a method, or of all if it is empty.
func (r *rig) heard(method string) (entries []entry) {
	log, err := os.ReadFile(r.config.Env["LOG"])
	check(r.t, err)
	for line := range bytes.Lines(log) {
		var e entry
		if check(r.t, json.Unmarshal(line, &e)); method == "" || e.Method == method {
			entries = append(entries, e)
		}
	}
	return entries
}

func (r *rig) methods() string {
	var methods []string
	for _, e := range r.heard("") {
		methods = append(methods, strings.TrimPrefix(e.Method, "session/"))
	}
	return strings.Join(methods, " ")
}

func (r *rig) params(method string) (params []string) {
	for _, e := range r.heard(method) {
		params = append(params, string(e.Params))
	}
	return params
}

func (r *rig) note(format string, args ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.did = append(r.did, fmt.Sprintf(format, args...))
}

func (r *rig) Transcript(_ context.Context, news bool) (string, error) {
	r.news = append(r.news, news)
	return r.script, nil
}

func (r *rig) Remember(session string)         { r.session = session }
func (r *rig) Accept(context.Context) error    { return r.held }
func (r *rig) Permits(tool string) bool        { return tool != "Denied" }
func (r *rig) Alive()                          { r.alive++ }
func (r *rig) Spend(usage model.Usage, _ bool) { r.spent = append(r.spent, usage) }

func (r *rig) Post(_ context.Context, _ string, _ chat.Kind, text, _ string) error {
	r.note("post %s", text)
	return nil
}

func (r *rig) End(_ context.Context, call turn.Call, result turn.Result, effect turn.Effect, _ bool) error {
	r.note("end %s ok=%v effect=%s", call.Name, result.OK, effect)
	return nil
}

func (r *rig) Ask(ctx context.Context, q turn.Question) (turn.Answer, error) {
	if q.Approval {
		r.note("approve [%s] %s", q.Grant, q.Text)
	} else {
		r.note("ask %s", q.Text)
	}
	return r.answer(ctx, q)
}

func started(fields string) string { return `update {"sessionUpdate":"tool_call",` + fields + `}` }
func updated(fields string) string {
	return `update {"sessionUpdate":"tool_call_update",` + fields + `}`
}

func chunk(text string) string {
	return fmt.Sprintf(`update {"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":%q}}`, text)
}

func stopped(reason string) string { return `result {"stopReason":"` + reason + `"}` }

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	if i := slices.IndexFunc(parts, func(part string) bool { return !strings.Contains(text, part) }); i >= 0 {
		t.Errorf("%q is not in %s", parts[i], text)
	}
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
