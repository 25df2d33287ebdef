package turn_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/turn"
)

// A recorder is a host that notes what it is asked to do.
type recorder struct {
	turn.Host
	log []string
	// refusal is what Post, Begin, Ask and Reserve return.
	refusal error
	// answer is what comes of any question.
	answer turn.Answer
}

func newTurn(tools ...turn.Tool) (*turn.Turn, *recorder) {
	host := &recorder{}
	return &turn.Turn{Attempt: 1, Tools: append(turn.Builtin(), tools...), Host: host}, host
}

func (r *recorder) note(format string, args ...any) {
	r.log = append(r.log, fmt.Sprintf(format, args...))
}

func (r *recorder) Post(_ context.Context, callID string, kind chat.Kind, text, replyTo string) error {
	r.note("post %s: %s %q to %q", callID, kind, text, replyTo)
	return r.refusal
}

func (r *recorder) Begin(_ context.Context, call turn.Call) error {
	r.note("begin %s", call.Name)
	return r.refusal
}

func (r *recorder) End(_ context.Context, call turn.Call, result turn.Result, effect turn.Effect, begun bool) error {
	r.note("end %s: ok=%v effect=%s begun=%v", call.Name, result.OK, effect, begun)
	return nil
}

func (r *recorder) Ask(_ context.Context, q turn.Question) (turn.Answer, error) {
	r.note("ask %s: %q approval=%v grant=%s", q.ID, q.Text, q.Approval, q.Grant)
	return r.answer, r.refusal
}

func (r *recorder) History(_ context.Context, before string, limit int) (string, error) {
	return fmt.Sprintf("%d before %q", limit, before), nil
}

func (r *recorder) Participants(context.Context) (string, error) { return "kim", nil }

func (r *recorder) Reserve(context.Context, model.Request) error {
	r.note("reserve")
	return r.refusal
}

func (r *recorder) Spend(usage model.Usage, succeeded bool) {
	r.note("spend %d: succeeded=%v", usage.Cost(), succeeded)
}

// tool returns a tool named "tool" that notes each run.
func (r *recorder) tool(effect turn.Effect, text string, err error) turn.Tool {
	return turn.Tool{Name: "tool", Effect: effect, Run: func(context.Context, *turn.Turn, turn.Call) (string, error) {
		r.note("run")
		return text, err
	}}
}

func (r *recorder) want(t *testing.T, log ...string) {
	t.Helper()
	if diff := cmp.Diff(log, r.log); diff != "" {
		t.Errorf("the host was asked (-want +got):\n%s", diff)
	}
}

func call(t *testing.T, tn *turn.Turn, id, name, arguments string) turn.Result {
	t.Helper()
	result, err := tn.Call(t.Context(), turn.Call{ID: id, Name: name, Arguments: []byte(arguments)})
	if err != nil {
		t.Errorf("calling %s: %v", name, err)
	}
	return result
}

func (*recorder) Alive() {}
