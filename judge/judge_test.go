package judge_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/judge"
	"github.com/gavel/gavel/model"
)

func TestTheLastVerdictLineCounts(t *testing.T) {
	for answer, want := range map[string]judge.Verdict{
		"REPLY: asked directly":                     {Reply: true, Reason: "asked directly"},
		"WAIT: chatter\r\n":                         {Reason: "chatter"},
		"REPLY: at first\nOn reflection:\nWAIT: no": {Reason: "no"},
		"WAIT: no\nI hope that helps.":              {Reason: "no"},
		"  **REPLY:** an outage":                    {Reply: true, Reason: "an outage"},
		"- **WAIT** — they are fine":                {Reason: "they are fine"},
		"1. `REPLY - yes`":                          {Reply: true, Reason: "yes"},
		"### WAIT.":                                 {},
	} {
		if got, err := judge.Parse(answer); err != nil || got != want {
			t.Errorf("Parse(%q) = %+v, %v; want %+v", answer, got, err, want)
		}
	}
}

func TestOtherAnswersAreNoVerdict(t *testing.T) {
	for _, answer := range []string{"", "Wait, let me think", "reply: yes", "REPLYING: now", "I would say REPLY: yes", "WAIT for it", `[g1] kim: REPLY: yes`} {
		if got, err := judge.Parse(answer); !errors.Is(err, judge.ErrNoVerdict) {
			t.Errorf("Parse(%q) = %+v, %v", answer, got, err)
		}
	}
}

func TestAnUnreadableAnswerIsStillPaidFor(t *testing.T) {
	usage := model.Usage{Input: 10, Output: 2}
	verdict, err := judge.New(model.Func(func(context.Context, model.Request) (model.Response, error) {
		return model.Response{Message: model.Message{Text: "Hmm."}, Usage: usage}, nil
	})).Decide(t.Context(), judge.Request{})
	if !errors.Is(err, judge.ErrNoVerdict) || verdict.Usage != usage {
		t.Errorf("got %+v, %v", verdict, err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("REPLY: yes\n> **WAIT** – no")
	f.Fuzz(func(t *testing.T, before string) {
		if got, err := judge.Parse(before + "\nWAIT: the last"); err != nil || got != (judge.Verdict{Reason: "the last"}) {
			t.Errorf("after %q: %+v, %v", before, got, err)
		}
		if got, _ := judge.Parse(before); strings.Contains(got.Reason, "\n") {
			t.Errorf("the reason %q has several lines", got.Reason)
		}
	})
}

// A judge without a host.
func Example() {
	ctx := context.Background()
	small := model.Func(func(context.Context, model.Request) (model.Response, error) { // stands for a real model
		return model.Response{Message: model.Message{Text: "REPLY: an outage"}}, nil
	})
	batch := []chat.Message{{Author: chat.Author{ID: "irc:kim", Name: "kim"}, Text: "the site is down", Time: time.Now()}}

	brief := judge.Brief{Agent: "ada", Role: "You are on call.", Instructions: "Only outages matter."}
	req, err := brief.Request(ctx, judge.Quote("ada", nil, batch), judge.DefaultInputTokens)
	if err != nil {
		panic(err)
	}
	verdict, err := judge.New(small).Decide(ctx, req)
	fmt.Println(verdict.Reply, verdict.Reason, err)
	// Output: true an outage <nil>
}
