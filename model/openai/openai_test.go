package openai_test

import (
	"io"
	"net/http"
	"testing"

	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/model/modeltest"
	"github.com/gavel/gavel/model/openai"
)

func TestConformance(t *testing.T)   { modeltest.Run(t, standIn) }
func FuzzComplete(f *testing.F)      { modeltest.Fuzz(f, standIn) }
func BenchmarkComplete(b *testing.B) { modeltest.Benchmark(b, standIn) }

func TestURLAndOutputLimit(t *testing.T) {
	for _, test := range []struct {
		baseURL, wantURL                   string
		wantMaxTokens, wantCompletionLimit string
	}{
		{"", "https://api.openai.com/v1/chat/completions", "null", "300"},
		{"https://x.openai.azure.com/openai/v1/", "https://x.openai.azure.com/openai/v1/chat/completions", "null", "300"},
		{"http://127.0.0.1:8080/ada/v1", "http://127.0.0.1:8080/ada/v1/chat/completions", "300", "null"},
	} {
		t.Run(test.wantURL, func(t *testing.T) {
			var x modeltest.Exchange
			client := modeltest.InProcess(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if r.URL.String() != test.wantURL || r.Header.Get("Authorization") != "Bearer dummy" {
					t.Errorf("request to %s with headers %v", r.URL, r.Header)
				}
				x.Body, _ = io.ReadAll(r.Body)
				standIn.Text.ServeHTTP(w, r)
			}))
			m, err := openai.New(openai.Config{Name: "m", BaseURL: test.baseURL, APIKey: "dummy", MaxOutputTokens: 300, HTTPClient: client})
			if err != nil {
				t.Fatal(err)
			}
			if _, err := m.Complete(t.Context(), modeltest.Greeting()); err != nil {
				t.Fatal(err)
			}
			x.WantSent(t, "max_tokens", test.wantMaxTokens)
			x.WantSent(t, "max_completion_tokens", test.wantCompletionLimit)
		})
	}
}

func TestRunsOfOneRoleAreMerged(t *testing.T) {
	x := standIn.Call(t, model.Request{Messages: []model.Message{
		{Role: model.User, Text: "one", Stable: true},
		{Role: model.Assistant},
		{Role: model.User, Text: "two"},
		{Role: model.Assistant, Text: "three", Opaque: []byte(`{"other":"provider"}`)},
		{Role: model.Assistant, Calls: []model.Call{{ID: "call_1", Name: "weather", Arguments: `{"city":"Oslo"}`}}},
		{Role: model.User, Text: "four", Results: []model.Result{{CallID: "call_1", Text: "Error: closed", Failed: true}}},
		{Role: model.User, Text: "five"},
	}}, standIn.Text)
	x.WantSent(t, "messages", `[
		{"role":"user","content":"one\ntwo"},
		{"role":"assistant","content":"three","tool_calls":[`+osloCall+`]},
		{"role":"tool","tool_call_id":"call_1","content":"Error: closed"},
		{"role":"user","content":"four\nfive"}]`)
	x.WantSent(t, "tools", "null")
}

func TestMalformedArgumentsAreShownButNotSentBack(t *testing.T) {
	req := modeltest.Greeting()
	said := standIn.Call(t, req, completion("tool_calls", `"tool_calls":[`+cutCall+`]`)).Response.Message
	if len(said.Calls) != 1 || said.Calls[0].Arguments != `{"ci` {
		t.Fatalf("calls = %+v, want the arguments as the model wrote them", said.Calls)
	}
	req.Messages = append(req.Messages, said)
	standIn.Call(t, req, standIn.Text).WantSent(t, "messages", `[
		{"role":"user","content":"Hi."},
		{"role":"assistant","content":"","tool_calls":[{"id":"call_2","type":"function","function":{"name":"weather","arguments":"{}"}}]}]`)
}

func TestLooseCallsAreCompleted(t *testing.T) {
	x := standIn.Call(t, modeltest.Greeting(), completion("stop", `"content":null,"tool_calls":[
		{"function":{"name":"a"}},
		{"id":"","function":{"name":"a","arguments":""}},
		{"id":"twice","function":{"name":"a","arguments":null}},
		{"id":"twice","function":{"name":"a","arguments":{}}}]`))
	ids := make(map[string]bool)
	for _, c := range x.Response.Message.Calls {
		ids[c.ID] = true
		if c.ID == "" || c.Arguments != "{}" {
			t.Errorf("call = %+v, want an id and an empty object", c)
		}
	}
	if len(ids) != 4 || !ids["twice"] {
		t.Errorf("ids = %v, want four, the server's among them (error: %v)", ids, x.Err)
	}
}

func TestLooseAnswersAreRead(t *testing.T) {
	for name, body := range map[string]string{
		"no usage": `{"choices":[{"message":{"content":"Hello."}}]}`,
		"nulls":    `{"choices":[{"message":{"content":"Hello.","tool_calls":null},"finish_reason":null}],"usage":null,"error":null}`,
		"parts": `{"choices":[{"message":{"content":[
			{"type":"thinking","thinking":[]},{"type":"text","text":"Hel"},{"type":"text","text":"lo."}]}}]}`,
	} {
		t.Run(name, func(t *testing.T) {
			reply := modeltest.Reply{Header: http.Header{"Content-Type": {"text/plain"}}, Body: body}
			standIn.Call(t, modeltest.Greeting(), reply).
				WantResponse(t, model.Response{Message: model.Message{Role: model.Assistant, Text: "Hello."}})
		})
	}
}
