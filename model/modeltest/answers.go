package modeltest

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gavel/gavel/model"
)

// What the replies of a [Provider] stand for.
var (
	billed = model.Usage{Input: 20, Cached: 80, Output: 5}
	hello  = model.Message{Role: model.Assistant, Text: "Hello."}
)

func checking(calls int) model.Message {
	return model.Message{Role: model.Assistant, Text: "Checking.", Calls: []model.Call{
		{ID: "call_1", Name: "weather", Arguments: `{"city":"Oslo"}`},
		{ID: "call_2", Name: "weather", Arguments: `{"city":"Lima"}`},
	}[:calls]}
}

// Greeting returns the smallest request.
func Greeting() model.Request {
	return model.Request{Messages: []model.Message{{Role: model.User, Text: "Hi."}}}
}

// ToolLoop returns a request that answers [Provider.Calls].
func ToolLoop() model.Request {
	return model.Request{
		System: "Be brief.",
		Tools: []model.Tool{{
			Name:        "weather",
			Description: "Reports the weather.",
			Schema: json.RawMessage(`{"type":"object","properties":{"city":{"$ref":"#/$defs/city"}},
				"required":["city"],"additionalProperties":false,"$defs":{"city":{"type":"string"}}}`),
		}},
		Messages: []model.Message{
			{Role: model.User, Text: "Oslo or Lima?"},
			checking(2),
			{Role: model.User, Results: []model.Result{
				{CallID: "call_1", Text: "Snow."},
				{CallID: "call_2", Text: "no station", Failed: true},
			}},
		},
	}
}

// Opening returns the request with which [ToolLoop] began.
func Opening() model.Request {
	req := ToolLoop()
	req.Messages = req.Messages[:1]
	return req
}

func testAnswers(t *testing.T, p Provider) {
	for _, test := range []struct {
		name  string
		reply Reply
		want  model.Message
	}{
		{"text", p.Text, hello},
		{"an empty completion is no error", p.Empty, model.Message{Role: model.Assistant}},
		{"calls", p.Calls, checking(2)},
		{"text that was cut off is kept", p.CutText, hello},
		{"a call that was cut off is dropped", p.CutCalls, checking(1)},
	} {
		t.Run(test.name, func(t *testing.T) {
			p.Call(t, Greeting(), test.reply).WantResponse(t, model.Response{Message: test.want, Usage: billed})
		})
	}
}

func testToolLoop(t *testing.T, p Provider) {
	req := ToolLoop()
	req.Messages[1] = p.Call(t, Opening(), p.Calls).Response.Message

	x := p.Call(t, req, p.Text)
	x.WantResponse(t, model.Response{Message: hello, Usage: billed})
	x.WantBody(t, p.ToolLoop)
	if diff := cmp.Diff(ToolLoop(), req); diff != "" {
		t.Errorf("the caller's request changed (-before +after):\n%s", diff)
	}
}

func testConcurrentCalls(t *testing.T, p Provider) {
	const calls = 100
	var (
		arrived sync.WaitGroup
		clients sync.Map // by address, so one for each connection
	)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		clients.Store(r.RemoteAddr, true)
		arrived.Done()
		arrived.Wait()
		p.Text.ServeHTTP(w, r)
	}))
	defer server.Close()

	m, req := p.model(t, server.URL), ToolLoop()
	for range 2 {
		arrived.Add(calls)
		var callers sync.WaitGroup
		for range calls {
			callers.Go(func() {
				if got, err := m.Complete(t.Context(), req); err != nil || got.Message.Text != hello.Text {
					t.Errorf("Complete = %+v, %v", got, err)
				}
			})
		}
		callers.Wait()
	}

	connections := 0
	for range clients.Range {
		connections++
	}
	// On a busy machine net/http may give up on a few.
	if connections > calls*3/2 {
		t.Errorf("two rounds of %d calls opened %d connections", calls, connections)
	}
}
