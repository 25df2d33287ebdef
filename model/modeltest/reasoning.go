package modeltest

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/gavel/gavel/model"
)

// Signature is the signature, or encrypted content, in [Provider.Reasoned].
const Signature = "c2lnbmVk"

// Answered returns req with the model's reply added, as read back from a store.
func (p Provider) Answered(t *testing.T, req model.Request, reply Reply, adjust ...func(*Config)) model.Request {
	t.Helper()
	x := p.Call(t, req, reply, adjust...)
	if x.Err != nil {
		t.Fatal(x.Err)
	}
	stored, err := json.Marshal(x.Response.Message)
	if err != nil {
		t.Fatal(err)
	}
	var said model.Message
	if err := json.Unmarshal(stored, &said); err != nil {
		t.Fatal(err)
	}
	req.Messages = append(req.Messages, said)
	return req
}

// twoReasonedRounds returns a tool loop in which the model has reasoned twice.
func (p Provider) twoReasonedRounds(t *testing.T) model.Request {
	t.Helper()
	req := Opening()
	req.Messages[0].Images = []model.Image{{MediaType: "image/png", Data: []byte(png)}}
	for _, id := range []string{"call_1", "call_2"} {
		req = p.Answered(t, req, Reply{Body: strings.ReplaceAll(p.Reasoned.Body, "call_1", id)})
		req.Messages = append(req.Messages, model.Message{Role: model.User, Results: []model.Result{{CallID: id, Text: "Snow."}}})
	}
	return req
}

func testReasoning(t *testing.T, p Provider) {
	if p.Reasoned.Body == "" {
		t.Skip("the provider hands no reasoning back")
	}
	for _, test := range []struct {
		name   string
		change func(*model.Request)
		want   int // signatures sent, of two
	}{
		{"nothing", func(*model.Request) {}, 2},
		{"breakpoint", func(r *model.Request) { r.Messages[0].Stable = true }, 2},
		{"system prompt", func(r *model.Request) { r.System = "Be kind." }, 0},
		{"tools", func(r *model.Request) { r.Tools[0].Description = "Guesses." }, 0},
		{"first message", func(r *model.Request) { r.Messages[0].Text = "Hello." }, 0},
		{"image", func(r *model.Request) { r.Messages[0].Images[0].Data[len(png)-1]++ }, 0},
		{"result between them", func(r *model.Request) { r.Messages[2].Results[0].Text = "Sun." }, 1},
		{"its own message", func(r *model.Request) { r.Messages[3].Calls[0].Arguments = "{}" }, 1},
	} {
		t.Run(test.name, func(t *testing.T) {
			req := p.twoReasonedRounds(t)
			test.change(&req)
			wantSignatures(t, p.Call(t, req, p.Text), test.want)
		})
	}
	for name, fallback := range map[string]func(*Config){
		"model":   func(c *Config) { c.Name = "fallback" },
		"account": func(c *Config) { c.APIKey = "dummy-other" },
	} {
		t.Run(name, func(t *testing.T) { wantSignatures(t, p.Call(t, p.twoReasonedRounds(t), p.Text, fallback), 0) })
	}
}

func wantSignatures(t *testing.T, x Exchange, want int) {
	t.Helper()
	sent := string(x.Body)
	if got := strings.Count(sent, Signature); got != want || strings.Count(sent, `"call_2"`) != 2 {
		t.Errorf("sent %d signatures, want %d, and the last call with its result:\n%s", got, want, sent)
	}
}
