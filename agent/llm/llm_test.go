package llm_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/gavel/gavel"
	"github.com/gavel/gavel/agent/agenttest"
	"github.com/gavel/gavel/agent/llm"
	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/turn"
)

func TestConformance(t *testing.T) {
	agenttest.Run(t, agenttest.Rig{New: scriptedLoop, FailCode: "agent-error", CrashCode: "panic"})
}

// scriptedLoop has a model that answers each request with one step.
func scriptedLoop(_ *testing.T, tape agenttest.Tape) turn.Agent {
	const hangNext = `"hang"`
	return llm.New(model.Func(func(ctx context.Context, req model.Request) (model.Response, error) {
		if n := len(req.Messages); n > 1 && string(req.Messages[n-2].Opaque) == hangNext {
			return hangs(ctx)
		}
		step := tape.Next()
		next := model.Message{Text: step.Text}
		switch {
		case step.Fail != "":
			return model.Response{}, errors.New(step.Fail)
		case step.Busy:
			return model.Response{}, turn.ErrBusy
		case step.Crash:
			panic("the model's client crashed")
		case step.Hang && len(step.Calls) == 0:
			return hangs(ctx)
		case step.Hang:
			next.Opaque = []byte(hangNext)
		}
		for _, c := range step.Calls {
			next.Calls = append(next.Calls, model.Call{ID: "call", Name: c.Tool, Arguments: c.Arguments})
		}
		return model.Response{Message: next}, nil
	}))
}

// A response is what the model does when it is called.
type response func(context.Context) (model.Response, error)

func says(text string) response {
	return func(context.Context) (model.Response, error) {
		return model.Response{Message: model.Message{Text: text}}, nil
	}
}

// calls gives every call the same id, as some servers do.
func calls(tools ...string) response {
	next := model.Message{Text: "Working.", Opaque: []byte(`{"signed":1}`)}
	for _, name := range tools {
		next.Calls = append(next.Calls, model.Call{ID: "call", Name: name, Arguments: "{}"})
	}
	return func(context.Context) (model.Response, error) { return model.Response{Message: next}, nil }
}

func fails(kind model.Kind) response {
	return func(context.Context) (model.Response, error) {
		return model.Response{}, &model.Error{Kind: kind, Code: string(kind), RetryAfter: 5 * time.Second, Err: errors.New("provider's words")}
	}
}

func hangs(ctx context.Context) (model.Response, error) {
	<-ctx.Done()
	return model.Response{}, ctx.Err()
}

// A run is what came of one question.
type run struct {
	said     string
	requests []model.Request
	deploys  atomic.Int64
	took     time.Duration
}

// ask puts a question, after some chatter, to a model that gives these
// responses and then repeats the last. No real time passes.
func ask(t *testing.T, chatter int, responses ...response) *run {
	r := &run{}
	synctest.Test(t, func(t *testing.T) {
		host := agenttest.Start(t, gavel.Agent{
			Name: "ada", Instructions: "You help with deploys.",
			Tools: []turn.Tool{turn.NewTool("deploy", "Deploy.", turn.Act, func(context.Context, struct{}) (string, error) {
				return fmt.Sprint("deploy ", r.deploys.Add(1)), nil
			})},
			Driver: llm.New(model.Func(func(ctx context.Context, req model.Request) (model.Response, error) {
				r.requests = append(r.requests, req)
				return responses[min(len(r.requests), len(responses))-1](ctx)
			})),
		})
		messages := make([]chat.Message, chatter+1)
		for i := range messages {
			messages[i] = chat.Message{Author: chat.Author{ID: "kim"}, Text: "chatter"}
		}
		messages[chatter].Text = "@ada deploy"
		began := time.Now()
		_, err := host.Post(t.Context(), "lobby", messages...)
		if err == nil {
			_, err = host.Wait(t.Context(), int64(len(messages)))
		}
		posts, listErr := host.Messages(t.Context(), "lobby", int64(len(messages)), 9)
		if err := errors.Join(err, listErr); err != nil {
			t.Fatal(err)
		}
		r.took = time.Since(began)
		for _, m := range posts {
			if m.Kind != chat.KindNotice {
				r.said += m.Text
			}
		}
	})
	return r
}

func (r *run) want(t *testing.T, said string, requests int, deploys int64) {
	t.Helper()
	if r.said != said || len(r.requests) != requests || r.deploys.Load() != deploys {
		t.Fatalf("said %q after %d requests and %d deploys, want %q after %d and %d", r.said, len(r.requests), r.deploys.Load(), said, requests, deploys)
	}
}

func TestEveryCallIsAnsweredThoughIDsRepeat(t *testing.T) {
	r := ask(t, 0, calls("deploy", "missing", "deploy"), calls("deploy"), says("Done."))
	r.want(t, "Done.", 3, 3)
	last := r.requests[2]
	if !strings.HasSuffix(last.System, "You help with deploys.") || last.Tools[len(last.Tools)-1].Name != "deploy" {
		t.Errorf("the request lacks the agent's instructions or tool: %+v", last)
	}
	deploy, missing := model.Call{ID: "call", Name: "deploy", Arguments: "{}"}, model.Call{ID: "call", Name: "missing", Arguments: "{}"}
	want := []model.Message{
		{Role: model.Assistant, Text: "Working.", Opaque: []byte(`{"signed":1}`), Calls: []model.Call{deploy, missing, deploy}},
		{Role: model.User, Results: []model.Result{
			{CallID: "call", Text: "deploy 1"},
			{CallID: "call", Text: `Error: there is no tool named "missing"`, Failed: true},
			{CallID: "call", Text: "deploy 2"},
		}},
		{Role: model.Assistant, Text: "Working.", Opaque: []byte(`{"signed":1}`), Calls: []model.Call{deploy}},
		{Role: model.User, Results: []model.Result{{CallID: "call", Text: "deploy 3"}}},
	}
	if diff := cmp.Diff(want, last.Messages[2:]); diff != "" {
		t.Errorf("after the prompt (-want +got):\n%s", diff)
	}
}

func TestDecliningEndsTheLoop(t *testing.T) {
	ask(t, 0, calls(turn.NoReply), says("I stayed silent.")).want(t, "", 1, 0)
}

func TestResumesWithoutRunningToolsAgain(t *testing.T) {
	for kind, wait := range map[model.Kind]time.Duration{model.Transient: time.Second, model.Wait: 5 * time.Second} {
		r := ask(t, 0, calls("deploy"), calls("deploy", "missing"), fails(kind), calls("deploy"), says("Done."))
		r.want(t, "Done.", 5, 3)
		if diff := cmp.Diff(r.requests[2], r.requests[3]); diff != "" || r.took != wait {
			t.Errorf("%s: asked again after %v (-failed +again):\n%s", kind, r.took, diff)
		}
	}
}

func TestResumingNeitherRepeatsNorShowsItsOwnPost(t *testing.T) {
	sends := func(context.Context) (model.Response, error) {
		return model.Response{Message: model.Message{Calls: []model.Call{{Name: turn.SendMessage, Arguments: `{"text":"On it."}`}}}}, nil
	}
	r := ask(t, 0, sends, fails(model.Transient), says("Done."))
	r.want(t, "On it.", 3, 0)
	if diff := cmp.Diff(r.requests[1], r.requests[2]); diff != "" {
		t.Errorf("(-failed +again):\n%s", diff)
	}
}

func TestPermanentFailureIsNotRetried(t *testing.T) {
	ask(t, 0, fails(model.Permanent)).want(t, "Sorry, I could not answer that. (permanent, ref g1)", 1, 0)
}

func TestTooLongIsAskedOnceMoreAtHalfTheLength(t *testing.T) {
	r := ask(t, 100, fails(model.TooLong), says("Done."))
	r.want(t, "Done.", 2, 0)
	var texts [2]string
	for i, req := range r.requests {
		for _, m := range req.Messages {
			texts[i] += m.Text
		}
	}
	if len(texts[1]) > len(texts[0])/2 || !strings.HasSuffix(texts[1], "@ada deploy\n</new>\nRespond to g101.") {
		t.Errorf("after %d bytes came %d:\n%s", len(texts[0]), len(texts[1]), texts[1])
	}
	ask(t, 0, fails(model.TooLong)).want(t, "Sorry, I could not answer that. (too-long, ref g1)", 2, 0)
}

func TestModelThatNeverStopsCallingToolsFailsTheTurn(t *testing.T) {
	ask(t, 0, calls("deploy")).want(t, "Sorry, I could not answer that. (tool-loop, ref g1)", 50, 50)
}

func TestHungCallIsTriedAgain(t *testing.T) {
	r := ask(t, 0, hangs, says("Done."))
	r.want(t, "Done.", 2, 0)
	if r.took != 5*time.Minute+time.Second {
		t.Errorf("the answer took %v", r.took)
	}
}
