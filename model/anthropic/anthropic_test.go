package anthropic_test

import (
	"strings"
	"testing"

	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/model/modeltest"
)

func TestConformance(t *testing.T)   { modeltest.Run(t, standIn) }
func FuzzComplete(f *testing.F)      { modeltest.Fuzz(f, standIn) }
func BenchmarkComplete(b *testing.B) { modeltest.Benchmark(b, standIn) }

func TestBaseURLMayIncludeTheVersion(t *testing.T) {
	for suffix, want := range map[string]string{
		"":         "/v1/messages",
		"/v1":      "/v1/messages",
		"/proxy/":  "/proxy/v1/messages",
		"/api/v1/": "/api/v1/messages",
	} {
		x := standIn.Call(t, modeltest.Greeting(), standIn.Text, func(c *modeltest.Config) { c.BaseURL += suffix })
		if x.Path != want || x.Header.Get("Anthropic-Version") == "" {
			t.Errorf("with %q, path = %s, want %s; headers = %v", suffix, x.Path, want, x.Header)
		}
	}
}

func TestLargeOutputLimitNeedsNoStreaming(t *testing.T) {
	x := standIn.Call(t, modeltest.Greeting(), standIn.Text, func(c *modeltest.Config) { c.MaxOutputTokens = 64000 })
	x.WantSent(t, "max_tokens", "64000")
	x.WantSent(t, "stream", "null")
}

func TestOnlyTheLastStableMessageIsABreakpoint(t *testing.T) {
	x := standIn.Call(t, model.Request{Messages: []model.Message{
		{Role: model.User, Text: "one", Stable: true},
		{Role: model.Assistant, Text: "two", Stable: true},
		{Role: model.User, Text: "three", Stable: true},
		{Role: model.Assistant, Text: " ", Stable: true},
		{Role: model.User, Text: "four"},
	}}, standIn.Text)
	x.WantSent(t, "messages", `[
		{"role":"user","content":[{"type":"text","text":"one"}]},
		{"role":"assistant","content":[{"type":"text","text":"two"}]},
		{"role":"user","content":[{"type":"text","text":"three",`+cached+`},{"type":"text","text":"four"}]}]`)
}

func TestCachingCanBeTurnedOff(t *testing.T) {
	x := standIn.Call(t, modeltest.ToolLoop(), standIn.Text, func(c *modeltest.Config) { c.CacheLifetime = model.CacheOff })
	if strings.Contains(string(x.Body), "cache_control") {
		t.Errorf("request = %s, want no breakpoints", x.Body)
	}
}

func TestNothingThatTheAPIRejectsIsSent(t *testing.T) {
	x := standIn.Call(t, model.Request{
		System: "\n",
		Tools:  []model.Tool{{Name: "ping"}},
		Messages: []model.Message{
			{Role: model.User, Stable: true},
			{Role: model.User, Text: "Hi."},
			{Role: model.Assistant, Text: "\n\n", Opaque: []byte(`["another provider's"]`), Calls: []model.Call{
				{ID: "a", Name: "ping", Arguments: `{"cut`},
				{ID: "b", Name: "ping", Arguments: `[]`},
			}},
			{Role: model.User, Text: "Go on.", Results: []model.Result{{CallID: "a", Failed: true}, {CallID: "b"}}},
		},
	}, standIn.Text)
	x.WantSent(t, "system", "null")
	x.WantSent(t, "tools", `[{"name":"ping","input_schema":{"type":"object","properties":{}}}]`)
	x.WantSent(t, "messages", `[
		{"role":"user","content":[{"type":"text","text":"Hi."}]},
		{"role":"assistant","content":[
			{"type":"tool_use","id":"a","name":"ping","input":{}},
			{"type":"tool_use","id":"b","name":"ping","input":{}}]},
		{"role":"user","content":[
			{"type":"tool_result","tool_use_id":"a","is_error":true,"content":[{"type":"text","text":"Error"}]},
			{"type":"tool_result","tool_use_id":"b"},
			{"type":"text","text":"Go on.",`+cached+`}]}]`)
}
