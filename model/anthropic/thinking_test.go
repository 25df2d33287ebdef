package anthropic_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/model/modeltest"
)

// answered returns req with the model's reply added, as read back from a store.
func answered(t *testing.T, req model.Request, reply modeltest.Reply) model.Request {
	t.Helper()
	x := standIn.Call(t, req, reply)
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

func TestThinkingGoesBackInPlace(t *testing.T) {
	const interleaved = thinking + "," + checking + "," + redacted + "," + osloCall
	for _, test := range []struct {
		name   string
		reply  modeltest.Reply
		stable bool
		want   string
	}{
		{"interleaved", message("tool_use", interleaved), false, interleaved},
		{"less blank text", message("tool_use", thinking+`,{"type":"text","text":"\n"},`+osloCall), false, thinking + "," + osloCall},
		{"less a call that was cut", message("max_tokens", interleaved+","+cutCall), false, interleaved},
		{"never as a breakpoint", message("end_turn", checking+","+thinking), true,
			`{"type":"text","text":"Checking.",` + cached + `},` + thinking},
	} {
		t.Run(test.name, func(t *testing.T) {
			req := answered(t, modeltest.Greeting(), test.reply)
			req.Messages[1].Stable = test.stable
			standIn.Call(t, req, standIn.Text).WantSent(t, "messages", `[
				{"role":"user","content":[{"type":"text","text":"Hi."}]},
				{"role":"assistant","content":[`+test.want+`]}]`)
		})
	}
}

func TestThinkingIsLeftOutOnceWhatLedToItChanges(t *testing.T) {
	for _, test := range []struct {
		name   string
		change func(*model.Request)
		want   int // thinking blocks sent, of two
	}{
		{"nothing", func(*model.Request) {}, 2},
		{"breakpoint", func(r *model.Request) { r.Messages[0].Stable = true }, 2},
		{"system prompt", func(r *model.Request) { r.System = "Be kind." }, 0},
		{"tools", func(r *model.Request) { r.Tools = []model.Tool{{Name: "ping"}} }, 0},
		{"first message", func(r *model.Request) { r.Messages[0].Text = "Hello." }, 0},
		{"result between them", func(r *model.Request) { r.Messages[2].Results[0].Text = "Sun." }, 1},
		{"its own message", func(r *model.Request) { r.Messages[3].Calls = nil }, 1},
	} {
		t.Run(test.name, func(t *testing.T) {
			req := answered(t, modeltest.Greeting(), message("tool_use", thinking+","+osloCall))
			req.Messages = append(req.Messages, model.Message{Role: model.User, Results: []model.Result{{CallID: "call_1", Text: "Snow."}}})
			req = answered(t, req, message("tool_use", thinking+","+limaCall))
			test.change(&req)

			sent := string(standIn.Call(t, req, standIn.Text).Body)
			if got := strings.Count(sent, `"signature"`); got != test.want || !strings.Contains(sent, "Oslo") {
				t.Errorf("sent %d thinking blocks, want %d and the call:\n%s", got, test.want, sent)
			}
		})
	}
}
