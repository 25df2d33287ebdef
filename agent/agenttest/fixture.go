package agenttest

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/gavel/gavel"
	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/record"
	"github.com/gavel/gavel/turn"
)

// patience bounds a case that has gone wrong.
const patience = 30 * time.Second

// A fixture is a room with the operator kim and the scripted agent ada in it.
type fixture struct {
	*testing.T
	ctx     context.Context
	rig     Rig
	agent   gavel.Agent
	outside bool
	dir     string // the store's
	host    *gavel.Host

	// deploys counts the runs of tools that are not read-only.
	deploys atomic.Int32
	// called has an item for each run of any of the fixture's tools.
	called chan struct{}
	// stalled says that a call has stalled, as only the first that asks to does.
	stalled atomic.Bool
	// approval is the id of the approval that the agent asked for.
	approval string
}

func newFixture(t *testing.T, rig Rig, script []Step, agent gavel.Agent) *fixture {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	f := &fixture{T: t, ctx: ctx, rig: rig, agent: agent, called: make(chan struct{}, 100)}
	release := f.tool("release", turn.Act)
	release.NeedsApproval = true
	f.agent.Name, f.agent.Operators = "ada", []string{"local:kim"}
	f.agent.Tools = []turn.Tool{f.tool("deploy", turn.Act), f.tool("look", turn.Observe), f.tool("undeclared", ""), release}
	f.start(t.TempDir(), script)
	return f
}

func (f *fixture) start(dir string, script []Step) {
	f.agent.Driver = f.rig.New(f.T, NewTape(f, script))
	_, f.outside = f.agent.Driver.(turn.Outside)
	f.dir, f.host = dir, startIn(f, dir, f.agent)
}

// stall, as a tool's result, has the tool run until its turn is over.
const stall = "stall"

// tool makes a tool that returns the result that it is passed.
func (f *fixture) tool(name string, effect turn.Effect) turn.Tool {
	type arguments struct {
		Result string `json:"result"`
	}
	return turn.NewTool(name, "A tool for tests.", effect, func(ctx context.Context, in arguments) (string, error) {
		if effect != turn.Observe {
			f.deploys.Add(1)
		}
		stalls := in.Result == stall && !f.stalled.Swap(true)
		f.called <- struct{}{}
		if stalls {
			<-ctx.Done()
		}
		return in.Result, ctx.Err()
	})
}

func (f *fixture) say(text string) (seq int64) {
	f.Helper()
	stored, err := f.host.Post(f.ctx, "lobby", chat.Message{Author: chat.Author{ID: "kim"}, Text: text})
	check(f, err)
	return stored[0].Seq
}

func (f *fixture) stop() { f.await(f.say("@ada /stop"), record.Settled) }

// crash goes on with a new host and driver, from the store as it is at this instant.
func (f *fixture) crash(script []Step) {
	dir := f.TempDir()
	check(f, os.CopyFS(dir, os.DirFS(f.dir)))
	f.stop() // or the old host would wait for its turn when the test ends
	f.start(dir, script)
}

func (f *fixture) await(seq int64, want record.State) {
	f.Helper()
	stories, err := f.host.Wait(f.ctx, seq)
	if story := stories["ada"]; err != nil || story.State != want {
		f.Fatalf("%s is %s (%v), want %s; its steps: %+v", chat.Ref(seq), story.State, err, want, story.Steps)
	}
}

func (f *fixture) awaitCall() {
	f.Helper()
	select {
	case <-f.called:
	case <-f.ctx.Done():
		f.Fatal("the agent never called the tool")
	}
}

// askForApproval says text and waits until the agent needs an approval.
func (f *fixture) askForApproval(text string) (seq int64) {
	f.Helper()
	events := f.host.Events(f.ctx)
	seq = f.say(text)
	for range events {
		open, err := f.host.Approvals(f.ctx)
		check(f, err)
		if len(open) > 0 {
			f.approval = open[0].ID
			return seq
		}
	}
	f.Fatal("the agent never asked for an approval")
	return 0
}

// failureCode reduces a whole failure report to its code, and matches no other text.
var failureCode = regexp.MustCompile(
	`^Sorry, (?:I could not answer that|I was interrupted and did not finish that|that took too long and I gave up)\. \(([a-z-]+), ref g\d+\)$`)

// wantRoom checks all that ada has posted, each as "kind: text". Notices are
// left out, but for the one that asks for an approval.
func (f *fixture) wantRoom(want ...string) {
	f.Helper()
	messages, err := f.host.Messages(f.ctx, "lobby", 0, 100)
	check(f, err)
	var got []string
	for _, m := range messages {
		switch {
		case m.Agent != "ada":
		case m.Kind != chat.KindNotice:
			got = append(got, fmt.Sprintf("%s: %s", m.Kind, failureCode.ReplaceAllString(m.Text, "$1")))
		case strings.Contains(m.Text, "/approve "+f.approval):
			got = append(got, approvalPrompt)
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		f.Errorf("the room saw (-want +got):\n%s", diff)
	}
}
