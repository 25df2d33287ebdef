package turn_test

import (
	"errors"
	"testing"

	"github.com/gavel/gavel/turn"
)

func TestToolThatNeedsApprovalRunsOnlyAfterAYes(t *testing.T) {
	const asked = `ask tool-1: "tool {\"to\":\"prod\"}" approval=true grant=tool`
	for name, c := range map[string]struct {
		answer  turn.Answer
		refusal error
		result  turn.Result
		want    []string
	}{
		"approved": {
			answer: turn.Answer{Given: true}, result: turn.Result{Text: "done", OK: true},
			want: []string{asked, "begin tool", "run", "end tool: ok=true effect=act begun=true"},
		},
		"declined": {
			answer: turn.Answer{Text: "No."}, result: turn.Result{Text: "Error: No."},
			want: []string{asked, "end tool: ok=false effect= begun=false"},
		},
		"stopped as it is approved": {answer: turn.Answer{Given: true}, refusal: turn.ErrOver, want: []string{asked}},
	} {
		t.Run(name, func(t *testing.T) {
			tn, host := newTurn()
			tn.Tools, host.answer, host.refusal = []turn.Tool{host.tool(turn.Act, "done", nil)}, c.answer, c.refusal
			tn.Tools[0].NeedsApproval = true
			// The second call has the first one's id, and must not run on its approval.
			for _, arguments := range []string{`{"to":"prod"}`, `{"to":"everywhere"}`} {
				got, err := tn.Call(t.Context(), turn.Call{ID: "1", Name: "tool", Arguments: []byte(arguments)})
				if got != c.result || !errors.Is(err, c.refusal) {
					t.Errorf("Call(%s) = %+v, %v", arguments, got, err)
				}
			}
			host.want(t, c.want...)
		})
	}
}

func TestCallThatIsDoneNeedsNoSecondApproval(t *testing.T) {
	tn, host := newTurn()
	tn.Tools, tn.Done = []turn.Tool{host.tool(turn.Act, "", nil)}, map[string]turn.Result{"1": {Text: "done", OK: true}}
	tn.Tools[0].NeedsApproval = true
	call(t, tn, "1", "tool", "")
	host.want(t)
}

func TestQuestionWithNoIDIsAlwaysNew(t *testing.T) {
	tn, host := newTurn()
	host.answer = turn.Answer{Given: true, Text: "west"}
	for range 2 {
		if got, err := tn.Ask(t.Context(), turn.Question{Text: "Where?"}); got != host.answer || err != nil {
			t.Errorf("Ask = %+v, %v", got, err)
		}
	}
	host.want(t, `ask direct-1-1: "Where?" approval=false grant=`, `ask direct-1-2: "Where?" approval=false grant=`)
}

func TestBlankQuestionIsPutToNoOne(t *testing.T) {
	tn, host := newTurn()
	for _, approval := range []bool{false, true} {
		if got, err := tn.Ask(t.Context(), turn.Question{Text: " \u200b", Approval: approval}); got.Given || got.Text == "" || err != nil {
			t.Errorf("Ask = %+v, %v; want words that say why not", got, err)
		}
	}
	host.want(t)
}
