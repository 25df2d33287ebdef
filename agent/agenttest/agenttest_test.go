package agenttest_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/gavel/gavel"
	"github.com/gavel/gavel/agent/agenttest"
	"github.com/gavel/gavel/record"
	"github.com/gavel/gavel/turn"
)

func TestPlainFunctionConforms(t *testing.T) {
	agenttest.Run(t, agenttest.Rig{New: scriptedFunc, FailCode: "agent-error", CrashCode: "panic"})
}

func scriptedFunc(_ *testing.T, tape agenttest.Tape) turn.Agent {
	return turn.AgentFunc(func(ctx context.Context, t *turn.Turn) (string, error) {
		last := tape.Play(ctx, func(ctx context.Context, c agenttest.Call) {
			_, _ = t.Call(ctx, turn.Call{Name: c.Tool, Arguments: []byte(c.Arguments)})
		}, nil)
		switch {
		case last.Hang:
			return "Too late.", nil
		case last.Fail != "":
			return "", errors.New(last.Fail)
		case last.Busy:
			return "", turn.ErrBusy
		case last.Crash:
			panic("the agent crashed")
		}
		return last.Text, nil
	})
}

func TestAskGivesTheOutcomeAndWhatWasSaid(t *testing.T) {
	shout := turn.AgentFunc(func(_ context.Context, t *turn.Turn) (string, error) { return strings.ToUpper(t.Last().Text), nil })
	answer := agenttest.Ask(t, gavel.Agent{Name: "ada", Driver: shout}, "hello")
	if answer.Story.State != record.Replied || len(answer.Said) != 1 || answer.Said[0].Text != "HELLO" {
		t.Errorf("answer = %+v", answer)
	}
}
