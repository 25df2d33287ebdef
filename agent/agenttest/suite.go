package agenttest

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/gavel/gavel"
	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/record"
	"github.com/gavel/gavel/turn"
)

// A Step is one thing that a scripted agent does. It is plain data, so that a
// rig can hand it to another process. The zero Step ends a turn with no text.
type Step struct {
	// Text is narration if the step calls a tool, and otherwise the final text.
	Text string
	// Tool is called with Arguments, a JSON object. The agent then takes the next
	// step, whatever came of the call; it may instead stop if the call declined.
	Tool, Arguments string
	// Fail ends the turn with a permanent error of these words.
	Fail string
	// Hang has the agent do nothing more, once it has called Tool, until the turn
	// is cancelled. The call is how the suite knows that the step has been taken.
	Hang bool
}

// A Rig returns a driver whose agent takes the steps in order, each turn going
// on from where the last one ended.
type Rig func(t *testing.T, script []Step) turn.Agent

// Queue returns a script's steps, for a rig in this process to take one by one.
// After the last, it gives zero Steps.
func Queue(script []Step) <-chan Step {
	steps := make(chan Step, len(script))
	for _, step := range script {
		steps <- step
	}
	close(steps)
	return steps
}

// patience bounds a case that has gone wrong. None waits on the clock otherwise.
const patience = 30 * time.Second

// Run runs the suite as parallel subtests, each with a host and an agent of its own.
func Run(t *testing.T, rig Rig) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			f := newFixture(t, rig, c.script, c.agent)
			f.await(f.say("@ada is it up?"), c.state)
			f.wantRoom(c.room...)
			if len(f.deployed) != c.deploys {
				t.Errorf("the tool ran %d times, want %d", len(f.deployed), c.deploys)
			}
		})
	}
	t.Run("a stopped turn makes way for a fresh one", func(t *testing.T) { stopThenAskAgain(t, rig) })
	t.Run("the same words in a later turn are posted again", func(t *testing.T) { repeatInLaterTurn(t, rig) })
}

// A fixture is a room with kim and the scripted agent ada in it.
type fixture struct {
	*testing.T
	ctx  context.Context
	host *gavel.Host
	// deployed has an item for each run of the tool "deploy".
	deployed chan struct{}
}

func newFixture(t *testing.T, rig Rig, script []Step, agent gavel.Agent) *fixture {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	f := &fixture{T: t, ctx: ctx, deployed: make(chan struct{}, 100)}
	type arguments struct {
		Result string `json:"result"`
	}
	agent.Name, agent.Driver = "ada", rig(t, script)
	agent.Tools = []turn.Tool{turn.NewTool("deploy", "Deploy.", turn.Act, func(_ context.Context, in arguments) (string, error) {
		f.deployed <- struct{}{}
		return in.Result, nil
	})}
	f.host = Start(t, agent)
	return f
}

func (f *fixture) say(text string) (seq int64) {
	f.Helper()
	stored, err := f.host.Post(f.ctx, "lobby", chat.Message{Author: chat.Author{ID: "kim"}, Text: text})
	check(f, err)
	return stored[0].Seq
}

func (f *fixture) await(seq int64, want record.State) {
	f.Helper()
	stories, err := f.host.Wait(f.ctx, seq)
	if story := stories["ada"]; err != nil || story.State != want {
		f.Fatalf("%s is %s (%v), want %s; its steps: %+v", chat.Ref(seq), story.State, err, want, story.Steps)
	}
}

// wantRoom checks all that ada has posted, each as "kind: text".
func (f *fixture) wantRoom(want ...string) {
	f.Helper()
	messages, err := f.host.Messages(f.ctx, "lobby", 0, 100)
	check(f, err)
	var got []string
	for _, m := range messages {
		if m.Agent == "ada" {
			got = append(got, fmt.Sprintf("%s: %s", m.Kind, failureCode.ReplaceAllString(m.Text, "$1")))
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		f.Errorf("the room saw (-want +got):\n%s", diff)
	}
}
