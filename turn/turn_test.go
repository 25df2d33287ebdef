package turn_test

import (
	"context"
	"errors"
	"sync"
	"testing"

	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/turn"
)

func TestEffectIsRecordedOnlyOnSuccess(t *testing.T) {
	for name, c := range map[string]struct {
		effect turn.Effect
		text   string
		err    error
		want   []string
	}{
		"a read":             {turn.Observe, "ok", nil, []string{"run", "end tool: ok=true effect=observe begun=false"}},
		"an act":             {turn.Act, "", nil, []string{"begin tool", "run", "end tool: ok=true effect=act begun=true"}},
		"a reply":            {turn.Reply, "ok", nil, []string{"begin tool", "run", "end tool: ok=true effect=reply begun=true"}},
		"no declared effect": {"", "ok", nil, []string{"begin tool", "run", "end tool: ok=true effect= begun=true"}},
		"an error":           {turn.Act, "ok", errors.New("no"), []string{"begin tool", "run", "end tool: ok=false effect= begun=true"}},
		"a failure as data":  {turn.Decline, `{"ok":false}`, nil, []string{"begin tool", "run", "end tool: ok=false effect= begun=true"}},
	} {
		t.Run(name, func(t *testing.T) {
			tn, host := newTurn()
			tn.Tools = append(tn.Tools, host.tool(c.effect, c.text, c.err))
			call(t, tn, "1", "tool", "")
			host.want(t, c.want...)
			if tn.Declined() {
				t.Error("the turn has declined")
			}
		})
	}
}

func TestToolDoesNotRunUnlessItsStartIsCommitted(t *testing.T) {
	tn, host := newTurn()
	tn.Tools, host.refusal = []turn.Tool{host.tool(turn.Act, "", nil)}, turn.ErrOver
	if _, err := tn.Use(t.Context(), "tool", nil); !errors.Is(err, turn.ErrOver) {
		t.Errorf("Use = %v, want ErrOver", err)
	}
	host.want(t, "begin tool")
}

func TestReissuedCallRunsOnce(t *testing.T) {
	tn, host := newTurn()
	tn.Tools = []turn.Tool{host.tool(turn.Act, "done", nil)}
	var callers sync.WaitGroup
	for range 4 {
		callers.Go(func() {
			if got := call(t, tn, "1", "tool", ""); got != (turn.Result{Text: "done", OK: true}) {
				t.Errorf("result = %+v", got)
			}
		})
	}
	callers.Wait()
	host.want(t, "begin tool", "run", "end tool: ok=true effect=act begun=true")
}

func TestCallsOfAnEarlierAttemptAreAnsweredFromItsResults(t *testing.T) {
	for name, arguments := range map[string]string{turn.NoReply: `{}`, turn.SendMessage: `{"text":"NO_REPLY"}`} {
		tn, host := newTurn()
		tn.Done = map[string]turn.Result{"1": {Text: "earlier", OK: true}}
		if got := call(t, tn, "1", name, arguments); got.Text != "earlier" || !tn.Declined() {
			t.Errorf("%s: result %+v, declined %v", name, got, tn.Declined())
		}
		host.want(t)
	}
}

func TestSameWordsInANewCallArePostedAgain(t *testing.T) {
	tn, host := newTurn()
	tn.Attempt = 2
	call(t, tn, "", turn.SendMessage, `{"text":"hi"}`)
	call(t, tn, "", turn.SendMessage, `{"text":"hi"}`)
	if err := tn.Send(t.Context(), "hi", "g7"); err != nil {
		t.Error(err)
	}
	// The host records a reply's effect with its post, and must not count it twice.
	const ended = "end send_message: ok=true effect= begun=false"
	host.want(t, `post direct-2-1: reply "hi" to ""`, ended, `post direct-2-2: reply "hi" to ""`, ended,
		`post direct-2-3: reply "hi" to "g7"`, ended)
}

func TestBlankOrRefusedSendFails(t *testing.T) {
	tn, host := newTurn()
	host.refusal = errors.New("banned")
	for text, want := range map[string]string{
		"\u200b": "send_message: Error: there is no text to send; to stay silent, call no_reply",
		"hi":     "send_message: Error: banned",
	} {
		if err := tn.Send(t.Context(), text, ""); err == nil || err.Error() != want {
			t.Errorf("Send(%q) = %v, want %s", text, err, want)
		}
	}
}

func TestSendingTheMarkerDeclinesEvenWithoutTheToolForIt(t *testing.T) {
	tn, host := newTurn()
	tn.Tools = tn.Tools[:1]
	if err := tn.Send(t.Context(), "**NO_REPLY**", ""); err != nil || !tn.Declined() {
		t.Errorf("Send = %v, declined %v", err, tn.Declined())
	}
	host.want(t, "end no_reply: ok=true effect=decline begun=false")
}

func TestReportIsPostedAsAFailureUnlessBlank(t *testing.T) {
	tn, host := newTurn()
	if blank, err := tn.Report(t.Context(), " "), tn.Report(t.Context(), "It broke."); blank == nil || err != nil {
		t.Errorf("a blank report gave %v, and a real one %v", blank, err)
	}
	host.want(t, `post direct-1-1: failure "It broke." to ""`)
}

func TestUnknownToolFailsAsAResult(t *testing.T) {
	tn, host := newTurn()
	if got := call(t, tn, "1", "deploy", "{}"); got != (turn.Result{Text: `Error: there is no tool named "deploy"`}) {
		t.Errorf("result = %+v", got)
	}
	host.want(t, "end deploy: ok=false effect= begun=false")
}

func TestReadingToolsHaveDefaultsAndLimits(t *testing.T) {
	for _, c := range []struct{ name, arguments, want string }{
		{turn.ReadHistory, `{}`, `30 before ""`},
		{turn.ReadHistory, `{"limit":-1}`, `30 before ""`},
		{turn.ReadHistory, `{"limit":5000,"before":"g9"}`, `200 before "g9"`},
		{turn.ListParticipants, ``, "kim"},
		{turn.ListParticipants, `null`, "kim"},
	} {
		tn, _ := newTurn()
		if got := call(t, tn, "1", c.name, c.arguments); got.Text != c.want {
			t.Errorf("%s(%s) = %q, want %q", c.name, c.arguments, got.Text, c.want)
		}
	}
}

func TestModelCallIsReservedFirstAndPaidForEvenIfItFails(t *testing.T) {
	tn, host := newTurn()
	broken := errors.New("cut off")
	m := model.Func(func(context.Context, model.Request) (model.Response, error) {
		host.note("call")
		return model.Response{Usage: model.Usage{Input: 7}}, broken
	})
	_, first := tn.Complete(t.Context(), m, model.Request{})
	host.refusal = turn.ErrHeld
	_, second := tn.Complete(t.Context(), m, model.Request{})
	if !errors.Is(first, broken) || !errors.Is(second, turn.ErrHeld) {
		t.Errorf("the calls gave %v and %v", first, second)
	}
	host.want(t, "reserve", "call", "spend 7: succeeded=false", "reserve")
}
