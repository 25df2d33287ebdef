package agenttest

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
)

// A Step is one thing that a scripted agent does. A step that neither calls nor
// hangs ends the turn; the zero Step ends it with no text.
type Step struct {
	// Text is narration if the step has Calls, and otherwise the final text.
	Text string
	// Calls are made as one group. The agent then takes the next step, whatever
	// came of them; it may instead stop if a call declined.
	Calls []Call
	// Hang has the agent do nothing more, after any Calls, until the turn is cancelled.
	Hang bool

	// Fail ends the turn as its protocol says that work has failed, in these words.
	Fail string
	// Busy turns the turn away. It is only ever a turn's first step.
	Busy bool
	// Crash has the agent die without a word: a process exits, a server drops
	// the connection and forgets the work, a function panics.
	Crash bool
}

// A Call names one of Gavel's tools. Arguments is a JSON object.
type Call struct{ Tool, Arguments string }

// A Tape holds the steps that an agent has yet to take. It is the path of a
// folder, so it can be handed to other processes and outlives their crashes.
type Tape string

// NewTape stores a script until the test ends.
func NewTape(tb testing.TB, script []Step) Tape {
	tb.Helper()
	dir := tb.TempDir()
	for i, step := range script {
		encoded, err := json.Marshal(step)
		check(tb, err)
		check(tb, os.WriteFile(filepath.Join(dir, fmt.Sprintf("%06d", i)), encoded, 0o600))
	}
	return Tape(dir)
}

// Next takes one step off the tape. After the last, it gives zero Steps.
func (tape Tape) Next() Step { return tape.takeIf(func(Step) bool { return true }) }

// Busy takes the next step only if it is a Busy one. It is for an agent that
// must refuse a turn before it begins to play.
func (tape Tape) Busy() bool { return tape.takeIf(func(s Step) bool { return s.Busy }).Busy }

func (tape Tape) takeIf(wanted func(Step) bool) (step Step) {
	left, err := os.ReadDir(string(tape))
	if err != nil {
		return Step{Fail: err.Error()}
	} else if len(left) == 0 {
		return Step{}
	}
	path := filepath.Join(string(tape), left[0].Name())
	encoded, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(encoded, &step)
	}
	if err == nil && wanted(step) {
		err = os.Remove(path)
	}
	if err != nil {
		return Step{Fail: err.Error()}
	}
	return step
}

// Play takes one turn's steps and returns the one that ends it, for the caller
// to act out in its own protocol. If ctx ends first, that is a step with Hang.
//
// Before each group of calls it passes the step to announce, which may be nil,
// so that the agent can narrate. The calls of a group run at the same time.
func (tape Tape) Play(ctx context.Context, call func(context.Context, Call), announce func(Step)) Step {
	for ctx.Err() == nil {
		step := tape.Next()
		if len(step.Calls) == 0 && !step.Hang {
			return step
		}
		if announce != nil && len(step.Calls) > 0 {
			announce(step)
		}
		var group sync.WaitGroup
		for _, c := range step.Calls {
			group.Go(func() { call(ctx, c) })
		}
		group.Wait()
		if step.Hang {
			<-ctx.Done()
		}
	}
	return Step{Hang: true}
}
