package gemini_test

import (
	"encoding/json"
	"strings"
	"testing"

	"google.golang.org/genai"

	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/model/gemini"
	"github.com/gavel/gavel/model/modeltest"
)

func TestConformance(t *testing.T)   { modeltest.Run(t, standIn) }
func FuzzComplete(f *testing.F)      { modeltest.Fuzz(f, standIn) }
func BenchmarkComplete(b *testing.B) { modeltest.Benchmark(b, standIn) }

func TestAddress(t *testing.T) {
	t.Setenv("GOOGLE_GENAI_USE_VERTEXAI", "true")
	t.Setenv("GOOGLE_GENAI_USE_ENTERPRISE", "true")
	t.Setenv("GOOGLE_GEMINI_BASE_URL", "http://127.0.0.1/ambient")
	for _, test := range []struct{ baseURL, name, want string }{
		{"", "m", "https://generativelanguage.googleapis.com/v1beta/models/m:generateContent"},
		{"http://127.0.0.1/proxy/", "models/m", "http://127.0.0.1/proxy/v1beta/models/m:generateContent"},
		{"http://127.0.0.1/v1beta/", "m", "http://127.0.0.1/v1beta/models/m:generateContent"},
		{"http://127.0.0.1/proxy/v1", "m", "http://127.0.0.1/proxy/v1/models/m:generateContent"},
	} {
		r := standIn.Addressed(t, test.baseURL, func(c *modeltest.Config) { c.Name = test.name })
		if r.URL.String() != test.want || !strings.HasPrefix(r.Header.Get("X-Goog-Api-Key"), "dummy") {
			t.Errorf("request to %s, want %s; headers = %v", r.URL, test.want, r.Header)
		}
	}
}

func TestNameThatWouldChangeTheAddressIsRefused(t *testing.T) {
	for _, name := range []string{"../files", "m?alt=sse"} {
		if _, err := gemini.New(gemini.Config{Name: name, APIKey: "dummy"}); err == nil {
			t.Errorf("New accepted the name %q", name)
		}
	}
}

func TestSignedPartsGoBackInPlace(t *testing.T) {
	const parts = `{"text":"Hm.","thought":true},` + checking + `,{"text":"",` + signed + `}`
	req := standIn.Answered(t, modeltest.Greeting(), generated("STOP", parts))
	if got := req.Messages[1].Text; got != "Checking." {
		t.Errorf("text = %q, want it without the thought", got)
	}
	standIn.Call(t, req, standIn.Text).WantSent(t, "contents", `[
		{"role":"user","parts":[{"text":"Hi."}]},
		{"role":"model","parts":[`+parts+`]}]`)
}

func TestCallsWithoutIDsAreAnsweredInOrderAndAlone(t *testing.T) {
	const parts = `{"functionCall":{"name":"ping"},` + signed + `},{"functionCall":{"name":"weather","args":{"zip":12345678901234567890}}}`
	req := standIn.Answered(t, modeltest.Greeting(), generated("STOP", parts))
	calls := req.Messages[1].Calls
	if len(calls) != 2 || calls[0].ID == calls[1].ID || calls[0].Arguments != "{}" || calls[1].Arguments != `{"zip":12345678901234567890}` {
		t.Fatalf("calls = %+v, want two with ids of their own, and exact arguments", calls)
	}
	req.Messages = append(req.Messages, model.Message{Role: model.User, Text: "Go on.", Results: []model.Result{
		{CallID: calls[1].ID, Text: "Snow."}, {CallID: calls[0].ID},
	}})
	standIn.Call(t, req, standIn.Text).WantSent(t, "contents", `[
		{"role":"user","parts":[{"text":"Hi."}]},
		{"role":"model","parts":[`+parts+`]},
		{"role":"user","parts":[
			{"functionResponse":{"name":"ping","response":{"output":""}}},
			{"functionResponse":{"name":"weather","response":{"output":"Snow."}}}]},
		{"role":"user","parts":[{"text":"Go on."}]}]`)
}

// The bodies bypass the SDK's types, so this holds the stand-in to them.
func TestStandInSpellsFieldsAsTheSDKDoes(t *testing.T) {
	type request struct {
		SystemInstruction *genai.Content          `json:"systemInstruction,omitempty"`
		Contents          []genai.Content         `json:"contents"`
		Tools             []genai.Tool            `json:"tools,omitempty"`
		GenerationConfig  *genai.GenerationConfig `json:"generationConfig,omitempty"`
	}
	// The SDK reads only padded base64, where the API also reads the URL-safe kind.
	toolLoop := strings.ReplaceAll(standIn.ToolLoop, unsigned, signed)
	for body, typed := range map[string]any{
		toolLoop:                                new(request),
		standIn.Tuned:                           new(request),
		`{"contents":` + standIn.Pictures + `}`: new(request),
		strings.Replace(standIn.Reasoned.Body, `,"index":0`, "", 1): new(genai.GenerateContentResponse),
	} {
		if err := json.Unmarshal([]byte(body), typed); err != nil {
			t.Fatal(err)
		}
		again, err := json.Marshal(typed)
		if err != nil {
			t.Fatal(err)
		}
		modeltest.Exchange{Body: again}.WantBody(t, body)
	}
}
