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
	agenttest.Run(t, func(_ *testing.T, script []agenttest.Step) turn.Agent {
		steps := agenttest.Queue(script)
		return turn.AgentFunc(func(ctx context.Context, t *turn.Turn) (string, error) {
			for {
				step := <-steps
				if step.Fail != "" {
					return "", errors.New(step.Fail)
				} else if step.Tool == "" {
					return step.Text, nil
				}
				if _, err := t.Call(ctx, turn.Call{Name: step.Tool, Arguments: []byte(step.Arguments)}); err != nil {
					return "", err
				}
				if step.Hang {
					<-ctx.Done()
					return "Too late.", nil
				}
			}
		})
	})
}

func TestAskGivesTheOutcomeAndWhatWasSaid(t *testing.T) {
	shout := turn.AgentFunc(func(_ context.Context, t *turn.Turn) (string, error) { return strings.ToUpper(t.Last().Text), nil })
	answer := agenttest.Ask(t, gavel.Agent{Name: "ada", Driver: shout}, "hello")
	if answer.Story.State != record.Replied || len(answer.Said) != 1 || answer.Said[0].Text != "HELLO" {
		t.Errorf("answer = %+v", answer)
	}
}
