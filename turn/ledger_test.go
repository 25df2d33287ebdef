package turn_test

import (
	"testing"

	"github.com/gavel/gavel/turn"
)

func ledgerOf(effects ...turn.Effect) (l turn.Ledger) {
	for _, e := range effects {
		l.Record(e)
	}
	return l
}

func TestOutcomeRule(t *testing.T) {
	noRelay, unjudged := turn.Policy{NoRelay: true}, turn.Policy{Unjudged: true}
	for name, c := range map[string]struct {
		ledger turn.Ledger
		final  string
		broken bool
		policy turn.Policy
		want   turn.Outcome
		post   bool
	}{
		"nothing":                  {want: turn.MissingReply},
		"only looking":             {ledger: ledgerOf(turn.Observe, ""), want: turn.MissingReply},
		"final text":               {final: "hi", want: turn.Replied, post: true},
		"a reply, then text":       {ledger: ledgerOf(turn.Reply), final: "hi", want: turn.Replied},
		"a reply and a decline":    {ledger: ledgerOf(turn.Decline, turn.Reply, turn.Act), want: turn.Replied},
		"a reply, then an error":   {ledger: ledgerOf(turn.Reply), broken: true, want: turn.Replied},
		"a decline, then text":     {ledger: ledgerOf(turn.Decline), final: "hi", want: turn.Declined},
		"a decline, then an error": {ledger: ledgerOf(turn.Decline), broken: true, want: turn.Declined},
		"an act":                   {ledger: ledgerOf(turn.Act), want: turn.Acted},
		"an act, then text":        {ledger: ledgerOf(turn.Act), final: "hi", want: turn.Replied, post: true},
		"an act, then an error":    {ledger: ledgerOf(turn.Act), broken: true, want: turn.Broken},
		"text with an error":       {final: "half an ans", broken: true, want: turn.Broken},
		"the marker with an error": {final: "NO_REPLY", broken: true, want: turn.Broken},
		"the agent's own report":   {ledger: turn.Ledger{Reported: true, Replies: 1}, final: "hi", broken: true, want: turn.Reported},
		"text, not relayed":        {final: "hi", policy: noRelay, want: turn.MissingReply},
		"an act, not relayed":      {ledger: ledgerOf(turn.Act), final: "hi", policy: noRelay, want: turn.Acted},
		"the marker, not relayed":  {final: "NO_REPLY", policy: noRelay, want: turn.Declined},
		"nothing, unjudged":        {policy: unjudged, want: turn.Settled},
		"text, unjudged":           {final: "hi", policy: unjudged, want: turn.Replied, post: true},
		"an error, unjudged":       {broken: true, policy: unjudged, want: turn.Broken},
	} {
		if got, post := c.ledger.Conclude(c.final, c.broken, c.policy); got != c.want || post != c.post {
			t.Errorf("%s: %s, post %v; want %s, post %v", name, got, post, c.want, c.post)
		}
	}
}

func TestFinalTextIsAReplyUnlessBlankOrTheBareMarker(t *testing.T) {
	for want, texts := range map[turn.Outcome][]string{
		turn.MissingReply: {"", " \r\n\t", "\u00a0\u200b\ufeff", "\x00"},
		turn.Declined: {
			"NO_REPLY", "no_reply", " NO_REPLY.\n", "**NO_REPLY**", "_NO_REPLY_!", "`NO_REPLY`", "```\nNO_REPLY\n```", `NO\_REPLY`,
			"> NO_REPLY", "## NO_REPLY ##", "- NO_REPLY", "[NO_REPLY]", "<NO_REPLY>", "||NO_REPLY||", `"NO_REPLY"`, "“NO_REPLY”",
			"\u200bNO_REPLY\u0085", "NO_REPLY。", "NO_REPLY？",
		},
		turn.Replied: {"No reply.", "NO_REPLY is the marker", "Say NO_REPLY", "NO_REPLY\nBut note this", "no_reply@example.org", "...", "👍"},
	} {
		for _, text := range texts {
			if got, post := (turn.Ledger{}).Conclude(text, false, turn.Policy{}); got != want || post != (want == turn.Replied) {
				t.Errorf("%q: %s, post %v; want %s", text, got, post, want)
			}
		}
	}
}

func TestUnsafeTurnIsRepeatableOnlyIfItCanResume(t *testing.T) {
	for l, want := range map[turn.Ledger]bool{
		{}:                              true,
		{Unsafe: true}:                  false,
		{Unsafe: true, Resumable: true}: true,
		{Unsafe: true, Resumable: true, InDoubt: 1}: false,
	} {
		if l.Repeatable() != want {
			t.Errorf("%+v: repeatable = %v", l, !want)
		}
	}
}
