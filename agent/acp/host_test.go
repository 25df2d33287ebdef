package acp_test

import (
	"context"
	"testing"

	"github.com/gavel/gavel"
	"github.com/gavel/gavel/agent/acp"
	"github.com/gavel/gavel/agent/agenttest"
	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/record"
	"github.com/gavel/gavel/turn"
)

func TestConforms(t *testing.T) {
	agenttest.Run(t, agenttest.Rig{
		New: func(t *testing.T, tape agenttest.Tape) turn.Agent {
			return newAgent(t, acp.Config{Env: env{"TAPE": string(tape)}})
		},
		FailCode: "agent-error", CrashCode: "agent-exited",
	})
}

// BenchmarkWarmTurn times a message from its arrival to its stored reply, with an agent that answers at once.
func BenchmarkWarmTurn(b *testing.B) {
	b.Run("over ACP", func(b *testing.B) {
		benchmarkTurns(b, newAgent(b, acp.Config{Env: env{"ON_session_prompt": "say It is up.\n" + stopped("end_turn")}}))
	})
	b.Run("in process", func(b *testing.B) {
		benchmarkTurns(b, turn.AgentFunc(func(context.Context, *turn.Turn) (string, error) { return "It is up.", nil }))
	})
}

func benchmarkTurns(b *testing.B, driver turn.Agent) {
	host := agenttest.Start(b, gavel.Agent{Name: "ada", Driver: driver, Limits: &gavel.Limits{}})
	ask := func() {
		stored, err := host.Post(b.Context(), "lobby", chat.Message{Author: chat.Author{ID: "kim"}, Text: "@ada is it up?"})
		check(b, err)
		if stories, err := host.Wait(b.Context(), stored[0].Seq); stories["ada"].State != record.Replied {
			b.Fatal(stories, err)
		}
	}
	for ask(); b.Loop(); {
		ask()
	}
}
