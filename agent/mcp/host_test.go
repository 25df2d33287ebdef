package mcp

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"

	"github.com/gavel/gavel"
	"github.com/gavel/gavel/agent/agenttest"
	"github.com/gavel/gavel/agent/llm"
	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/record"
	"github.com/gavel/gavel/turn"
)

// calling returns an agent whose model calls one tool, and then says what reply makes of the result.
func calling(s *Source, tool, arguments string, reply func(model.Result) string) gavel.Agent {
	scripted := model.Func(func(_ context.Context, req model.Request) (model.Response, error) {
		if results := req.Messages[len(req.Messages)-1].Results; len(results) > 0 {
			return model.Response{Message: model.Message{Text: reply(results[0])}}, nil
		}
		return model.Response{Message: model.Message{Calls: []model.Call{{ID: "1", Name: tool, Arguments: arguments}}}}, nil
	})
	return gavel.Agent{Name: "ada", Driver: llm.New(scripted), ToolSources: []turn.ToolSource{s}}
}

func TestOnlyADeclaredActThatSucceedsCompletesASilentTurn(t *testing.T) {
	for tool, state := range map[string]record.State{
		"ops_count": record.Acted, "ops_fail": record.Failed, "ops_echo": record.Failed, "ops_grow": record.Failed,
	} {
		s := open(t, Config{Command: standIn(modern), Effects: map[string]turn.Effect{"count": turn.Act, "fail": turn.Act}})
		answer := agenttest.Ask(t, calling(s, tool, `{"text":"it"}`, func(model.Result) string { return "" }), "do it")
		want(t, answer.Story.State, state)
	}
}

func TestAToolRunsOnlyIfItIsApproved(t *testing.T) {
	for decline, c := range map[bool]struct{ reply, nextCount string }{
		false: {"failed: false", "2"},
		true:  {"failed: true", "1"},
	} {
		synctest.Test(t, func(t *testing.T) {
			s := inMemory(t, newServer(modern), Config{Approve: []string{"count"}})
			host := agenttest.Start(t, calling(s, "ops_count", "{}", func(r model.Result) string { return fmt.Sprint("failed: ", r.Failed) }))
			asked, err := host.Post(t.Context(), "lobby", chat.Message{Author: chat.Author{ID: "kim"}, Text: "@ada count"})
			check(t, err)
			synctest.Wait()
			open, err := host.Approvals(t.Context())
			if err != nil || len(open) != 1 || open[0].Text != "ops_count {}" {
				t.Fatalf("the approvals are %+v (%v)", open, err)
			}
			check(t, host.Answer(t.Context(), "ada", record.Response{ID: open[0].ID, Decline: decline}))
			_, err = host.Wait(t.Context(), asked[0].Seq)
			check(t, err)
			room, err := host.Messages(t.Context(), "lobby", 0, 10)
			check(t, err)
			want(t, room[len(room)-1].Text, c.reply)
			want(t, run(t, s, "ops_count", ""), c.nextCount)
		})
	}
}
