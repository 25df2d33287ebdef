package openairesponses_test

import (
	"strings"
	"testing"

	"github.com/gavel/gavel/model/modeltest"
)

func TestConformance(t *testing.T)   { modeltest.Run(t, standIn) }
func FuzzComplete(f *testing.F)      { modeltest.Fuzz(f, standIn) }
func BenchmarkComplete(b *testing.B) { modeltest.Benchmark(b, standIn) }

func TestHostedAddress(t *testing.T) {
	r := standIn.Addressed(t, "")
	if r.URL.String() != "https://api.openai.com/v1/responses" || !strings.HasPrefix(r.Header.Get("Authorization"), "Bearer dummy") {
		t.Errorf("request to %s with headers %v", r.URL, r.Header)
	}
}

func TestOutputGoesBackAsItCameOnlyIfTheServerCanTakeIt(t *testing.T) {
	const (
		idOnly = `{"type":"reasoning","id":"rs_1","summary":[]}`
		plain  = `{"type":"reasoning","id":"rs_1","summary":[],"content":[{"type":"reasoning_text","text":"Hm."}],"encrypted_content":""}`
	)
	narrated := phased(`"commentary"`, "Checking.") + "," + osloCall
	for _, test := range []struct{ name, output, want string }{
		{"encrypted reasoning", reasoning + "," + osloCall, reasoning + "," + osloCall},
		{"plain reasoning", plain + "," + osloCall, plain + "," + osloCall},
		{"a phase", narrated, narrated},
		{"reasoning that is only an id", idOnly + "," + osloCall, bareOsloCall},
		{"reasoning that nothing follows", osloCall + "," + reasoning, bareOsloCall},
		{"malformed arguments", reasoning + "," + cutCall, `{"type":"function_call","call_id":"call_2","name":"weather","arguments":"{}"}`},
	} {
		t.Run(test.name, func(t *testing.T) {
			req := standIn.Answered(t, modeltest.Greeting(), completed(test.output))
			standIn.Call(t, req, standIn.Text).WantSent(t, "input", `[{"type":"message","role":"user","content":"Hi."},`+test.want+`]`)
		})
	}
}

func TestCommentaryGivesWayToAFinalAnswer(t *testing.T) {
	commentary := phased(`"commentary"`, "Let me see.")
	for output, want := range map[string]string{
		commentary: "Let me see.",
		commentary + "," + phased(`"final_answer"`, "Oslo."): "Oslo.",
		said("One.") + "," + said("Two."):                    "One.\n\nTwo.",
	} {
		if x := standIn.Call(t, modeltest.Greeting(), completed(output)); x.Response.Message.Text != want {
			t.Errorf("text = %q, want %q (error: %v)", x.Response.Message.Text, want, x.Err)
		}
	}
}
