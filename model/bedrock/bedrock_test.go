package bedrock_test

import (
	"os"
	"strings"
	"testing"

	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/model/bedrock"
	"github.com/gavel/gavel/model/modeltest"
)

// TestMain keeps the default chain from any real credentials.
func TestMain(m *testing.M) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			os.Unsetenv(name)
		}
	}
	os.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	os.Setenv("AWS_CONFIG_FILE", os.DevNull)
	os.Setenv("AWS_SHARED_CREDENTIALS_FILE", os.DevNull)
	m.Run()
}

func TestConformance(t *testing.T)   { modeltest.Run(t, standIn) }
func FuzzComplete(f *testing.F)      { modeltest.Fuzz(f, standIn) }
func BenchmarkComplete(b *testing.B) { modeltest.Benchmark(b, standIn) }

func named(name string) func(*modeltest.Config) { return func(c *modeltest.Config) { c.Name = name } }

func TestAddress(t *testing.T) {
	for _, test := range []struct{ baseURL, name, want string }{
		{"", "eu.amazon.nova-pro-v1:0", "https://bedrock-runtime.eu-west-1.amazonaws.com/model/eu.amazon.nova-pro-v1%3A0/converse"},
		{"http://127.0.0.1/proxy/", "arn:aws:bedrock:profile/x", "http://127.0.0.1/proxy/model/arn%3Aaws%3Abedrock%3Aprofile%2Fx/converse"},
	} {
		r := standIn.Addressed(t, test.baseURL, named(test.name))
		if r.URL.String() != test.want || !strings.HasPrefix(r.Header.Get("Authorization"), "Bearer dummy") {
			t.Errorf("request to %s, want %s; headers = %v", r.URL, test.want, r.Header)
		}
	}
}

func TestRegionIsNeededToAddressOrSign(t *testing.T) {
	for _, cfg := range []bedrock.Config{
		{Name: "m", APIKey: "dummy"},
		{Name: "m", BaseURL: "http://127.0.0.1"},
		{Name: "m", Region: "example.org/"},
	} {
		if _, err := bedrock.New(cfg); err == nil || !strings.Contains(err.Error(), "region") {
			t.Errorf("New(%+v) = %v, want an error that names region", cfg, err)
		}
	}
	m, err := bedrock.New(bedrock.Config{Name: "m", BaseURL: "http://127.0.0.1", APIKey: "dummy", HTTPClient: modeltest.InProcess(standIn.Text)})
	if err == nil {
		_, err = m.Complete(t.Context(), modeltest.Greeting())
	}
	if err != nil {
		t.Errorf("with a key and a URL: %v", err)
	}
}

func TestCachePointsGoOnlyWhereTheModelTakesThem(t *testing.T) {
	const claude = "eu.anthropic.claude-sonnet-5-5"
	for _, test := range []struct {
		name     string
		lifetime model.CacheLifetime
		want     int // after the system prompt, the stable message and the results
	}{
		{claude, "", 3},
		{claude, model.CacheOff, 0},
		{"meta.llama4-maverick-17b-instruct-v1:0", "", 0},
		{"amazon.nova-pro-v1:0", model.CacheFiveMinutes, 2},
		{"arn:aws:bedrock:eu-west-1:1:application-inference-profile/x", model.CacheFiveMinutes, 3},
	} {
		req := modeltest.ToolLoop()
		req.Messages[0].Stable = true
		x := standIn.Call(t, req, standIn.Text, named(test.name), func(c *modeltest.Config) { c.CacheLifetime = test.lifetime })
		if got := strings.Count(string(x.Body), cachePoint); got != test.want {
			t.Errorf("%s with %q: %d cache points, want %d:\n%s", test.name, test.lifetime, got, test.want, x.Body)
		}
	}
}

func TestReasoningGoesBackInPlaceWithoutBlankText(t *testing.T) {
	const content = reasoning + "," + checking + "," + redacted + "," + osloCall
	req := standIn.Answered(t, modeltest.Opening(), conversed("tool_use", `{"text":"\n"},`+content))
	standIn.Call(t, req, standIn.Text).WantSent(t, "messages", `[
		{"role":"user","content":[{"text":"Oslo or Lima?"}]},
		{"role":"assistant","content":[`+content+`]}]`)
}

func TestCallsBecomeWordsWhenNoToolsAreOffered(t *testing.T) {
	req := modeltest.ToolLoop()
	req.Tools = nil
	standIn.Call(t, req, standIn.Text).WantSent(t, "messages", `[
		{"role":"user","content":[{"text":"Oslo or Lima?"}]},
		{"role":"assistant","content":[{"text":"Checking.\n[Call call_1: weather {\"city\":\"Oslo\"}]\n[Call call_2: weather {\"city\":\"Lima\"}]"}]},
		{"role":"user","content":[{"text":"[Result of call_1: Snow.]\n[Result of call_2: Error: no station]"}]}]`)
}

func TestLlamaGetsToolsAndSpeechInSeparateTurns(t *testing.T) {
	req := modeltest.ToolLoop()
	req.Messages[2].Results[0].Text = " "
	req.Messages = append(req.Messages, model.Message{Role: model.User, Text: "Go on."})
	standIn.Call(t, req, standIn.Text, named("us.meta.llama4-maverick-17b-instruct-v1:0")).WantSent(t, "messages", `[
		{"role":"user","content":[{"text":"Oslo or Lima?"}]},
		{"role":"assistant","content":[`+osloCall+`,`+limaCall+`]},
		{"role":"user","content":[
			{"toolResult":{"toolUseId":"call_1","content":[{"text":"(no output)"}]}},
			{"toolResult":{"toolUseId":"call_2","content":[{"text":"Error: no station"}]}}]},
		{"role":"assistant","content":[{"text":"Noted."}]},
		{"role":"user","content":[{"text":"Go on."}]}]`)
}

func TestImageOverTheLimitIsLeftOut(t *testing.T) {
	req := modeltest.Greeting()
	req.Messages[0].Images = []model.Image{{MediaType: "image/png", Data: make([]byte, 3_750_001)}}
	standIn.Call(t, req, standIn.Text).WantSent(t, "messages", `[{"role":"user","content":[{"text":"`+modeltest.LeftOut+`Hi."}]}]`)
}
