package gavel_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gavel/gavel"
	"github.com/gavel/gavel/agent/llm"
	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/record"
	"github.com/gavel/gavel/turn"
)

func TestTheSameIDAgainIsANoOpEvenAfterARestart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := start(t, ada(echo))
		r.say("m1", "@ada hello")
		r.say("m1", "@ada other words")
		r = startAt(t, r.crash(), gavel.Config{Agents: []gavel.Agent{ada(echo)}})
		again, err := r.Post(t.Context(), "ops", message("m1", "kim", "@ada hello"))
		check(t, err)
		equal(t, again[0].Seq, 1)
		equal(t, r.said("ops"), []string{"reply: saw m1"})
	})
}

func TestMessagesDuringATurnAllReachTheNextInOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := start(t, ada(slowly(10*time.Second, echo)))
		for _, id := range []string{"m1", "m2", "m3", "m4", "m5"} {
			r.say(id, "@ada hello")
		}
		pass(20 * time.Second)
		equal(t, r.said("ops"), []string{"reply: saw m1", "reply: saw m2 m3 m4 m5"})
	})
}

func TestAReplyToTheAgentAddressesIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := start(t, ada(echo))
		r.say("m1", "@ada hello")
		room, err := r.Messages(t.Context(), "ops", 1, 1)
		check(t, err)
		equal(t, room[0].ReplyTo, "m1")
		toAgent, toPerson := message("m2", "lee", "why?"), message("m3", "lee", "why?")
		toAgent.ReplyTo, toPerson.ReplyTo = room[0].ID, "m1"
		r.post("ops", toAgent, toPerson)
		r.wantState("m2", record.Replied)
		r.wantState("m3", record.Deferred)
	})
}

func TestOneAnswerInAThreadDoesNotEndMentionOnlyMode(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var m recorder
		r := start(t, gavel.Agent{Name: "ada", Driver: llm.New(&m)})
		inThread := func(id, author, text string) chat.Message {
			m := message(id, author, text)
			m.Thread = "root"
			return m
		}
		r.post("other", message("o1", "kim", "in another room"))
		r.say("before", "just before the root")
		r.say("root", "the root")
		r.say("after", "after the root")
		r.post("ops", inThread("t1", "kim", "@ada hello"))
		r.post("ops", inThread("t2", "lee", "untagged"))
		r.wantState("t2", record.Deferred)

		r.post("ops", inThread("t3", "kim", "@ada again"))
		equal(t, len(m.all()), 2)
		contains(t, m.last(), "just before the root", "the root", "untagged")
		lacks(t, m.last(), "after the root", "in another room")

		r.say("top", "@ada and here?")
		lacks(t, m.last(), "untagged")
	})
}

func TestEditsAndDeletesReachLaterPrompts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var m recorder
		r := start(t, gavel.Agent{Name: "ada", Driver: llm.New(&m)})
		r.say("m1", "deploy at noon")
		check(t, r.Edit(t.Context(), "ops", "m1", "deploy at one"))
		r.say("m2", "@ada when?")
		contains(t, m.last(), "deploy at one")
		lacks(t, m.last(), "noon", "correction")

		check(t, r.Edit(t.Context(), "ops", "m1", "deploy at two"))
		check(t, r.Edit(t.Context(), "ops", "m1", "deploy at three"))
		equal(t, len(m.all()), 1)
		r.say("m3", "@ada and now?")
		contains(t, m.last(), "correction: g1 was edited after you saw it] kim [local:kim]: deploy at three")
		lacks(t, m.last(), "at one", "at two")

		check(t, r.Delete(t.Context(), "ops", "m1"))
		r.say("m4", "@ada and now?")
		lacks(t, m.last(), "deploy")
	})
}

func TestAMessageDeletedBeforeItsTurnIsWithdrawn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := start(t, ada(echo))
		check(t, r.Pause(t.Context(), "", "", "", time.Second))
		r.say("m1", "@ada never mind")
		check(t, r.Delete(t.Context(), "ops", "m1"))
		pass(time.Minute)
		r.wantState("m1", record.Withdrawn)
		equal(t, r.said("ops"), nil)
	})
}

func TestNoCallerCanClaimAnotherChannelsID(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		agent := ada(hang)
		agent.Operators = []string{"irc:op"}
		r := start(t, agent)
		r.say("m1", "@ada hello")
		r.post("ops", message("m2", "irc:op", "@ada /stop"))
		r.wantState("m1", record.Running)
		why, err := r.Explain(t.Context(), "ops", "m2")
		check(t, err)
		equal(t, why.Message.Author.ID, "local:irc:op")
	})
}

func TestARefusedBatchStoresNothing(t *testing.T) {
	with := func(change func(*chat.Message)) chat.Message {
		m := message("m2", "kim", "hello")
		change(&m)
		return m
	}
	for name, test := range map[string]struct {
		bad  chat.Message
		kind error
		text string
	}{
		"no author":   {message("m2", "", "hello"), record.ErrInvalid, "author.id is missing"},
		"reserved id": {message("gavel-1", "kim", "hello"), record.ErrInvalid, "Gavel's own"},
		"long text":   {message("m2", "kim", strings.Repeat("x", record.MaxTextBytes+1)), record.ErrTooLarge, "text is 1048577 bytes"},
		"a reply":     {with(func(m *chat.Message) { m.Kind = chat.KindReply }), record.ErrInvalid, "kind must be"},
		"odd tag":     {with(func(m *chat.Message) { m.Tags = []string{"a\nb"} }), record.ErrInvalid, "a tag is one word"},
		"odd value":   {with(func(m *chat.Message) { m.Metadata = map[string]any{"n": math.NaN()} }), record.ErrInvalid, "not JSON"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r := start(t, ada(echo))
				_, err := r.Post(t.Context(), "ops", message("m1", "kim", "@ada hello"), test.bad)
				if !errors.Is(err, test.kind) {
					t.Fatalf("got %v, want %v", err, test.kind)
				}
				contains(t, err.Error(), "message 2 of 2", test.text)
				stored, err := r.Messages(t.Context(), "ops", 0, 10)
				check(t, err)
				equal(t, len(stored), 0)
			})
		})
	}
}

func TestAnAgentOutsideARoomStillHasAStateForItsMessages(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		agent := ada(echo)
		agent.Rooms = []string{"dev"}
		r := start(t, agent)
		r.say("m1", "@ada hello")
		r.post("dev", message("m2", "kim", "@ada hello"))
		r.wantState("m1", record.Deferred)
		equal(t, r.story("m1", "ada").Steps[0].Text, "the agent was not in this room")
		r.wantState("m2", record.Replied)
	})
}

func TestTwoAgentsStopWakingEachOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		passTo := func(other string) turn.AgentFunc {
			return func(context.Context, *turn.Turn) (string, error) { return "@" + other + " your turn", nil }
		}
		r := start(t, ada(passTo("bob")), gavel.Agent{Name: "bob", Driver: passTo("ada")})
		r.say("m1", "@ada begin")
		equal(t, len(r.said("ops")), 1+6+6)
	})
}

func TestOneAgentsFailureReportDoesNotWakeAnother(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		silent := func(context.Context, *turn.Turn) (string, error) { return "", nil }
		r := start(t, ada(silent), gavel.Agent{Name: "bob", Driver: turn.AgentFunc(echo), Gate: rules(t, `{"default": "always"}`)})
		r.say("m1", "@ada hello")
		said := r.said("ops")
		equal(t, len(said), 2)
		contains(t, strings.Join(said, "\n"), "reply: saw m1", "failure: Sorry, I could not answer that. (missing-reply, ref g1)")
	})
}

func TestABacklogLeavesOutNoAddressedMessage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var m recorder
		r := start(t, gavel.Agent{Name: "ada", Driver: llm.New(&m), ContextTokens: 1000, Limits: &gavel.Limits{}})
		var backlog []chat.Message
		for i := range 200 {
			backlog = append(backlog, message("", "kim", fmt.Sprintf("@ada question %d?", i)), message("", "lee", "chatter"))
		}
		r.post("ops", backlog...)
		var asked strings.Builder
		for _, prompt := range m.all() {
			if len(prompt) > 3000 {
				t.Errorf("a prompt of %d bytes is over the budget", len(prompt))
			}
			_, fresh, _ := strings.Cut(prompt, "<new>")
			asked.WriteString(fresh)
		}
		for i := range 200 {
			equal(t, strings.Count(asked.String(), fmt.Sprintf("question %d?", i)), 1)
		}
		equal(t, r.status().Pending, 0)
	})
}
