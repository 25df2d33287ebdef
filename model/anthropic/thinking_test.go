package anthropic_test

import (
	"testing"

	"github.com/gavel/gavel/model/modeltest"
)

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
			req := standIn.Answered(t, modeltest.Greeting(), test.reply)
			req.Messages[1].Stable = test.stable
			standIn.Call(t, req, standIn.Text).WantSent(t, "messages", `[
				{"role":"user","content":[{"type":"text","text":"Hi."}]},
				{"role":"assistant","content":[`+test.want+`]}]`)
		})
	}
}
