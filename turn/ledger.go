package turn

import (
	"regexp"
	"strings"
	"unicode"
)

// An Effect is what a successful tool call amounts to.
type Effect string

// The effects. A tool that declares none observes, but is not taken to be
// read-only, so it is never run twice.
const (
	Observe Effect = "observe" // reads, and is safe to repeat
	Act     Effect = "act"     // does something that the asker wanted
	Reply   Effect = "reply"   // answers the asker
	Decline Effect = "decline" // chooses silence
)

// A Ledger sums up what a turn has done, over all its attempts.
type Ledger struct {
	// Replies is a count so that a reply that the platform refuses can be taken back.
	Replies  int  `json:"replies,omitempty"`
	Declined bool `json:"declined,omitempty"`
	Acted    bool `json:"acted,omitempty"`
	// Reported says that the agent itself told the room of a failure.
	Reported bool `json:"reported,omitempty"`

	// Unsafe says that the turn has posted, or begun a tool that is not read-only.
	Unsafe bool `json:"unsafe,omitempty"`
	// InDoubt counts such tools that have begun and not ended.
	InDoubt int `json:"in_doubt,omitempty"`
	// Resumable says that the agent has saved its progress.
	Resumable bool `json:"resumable,omitempty"`
}

// Record notes the effect of one successful call.
func (l *Ledger) Record(e Effect) {
	switch e {
	case Reply:
		l.Replies++
	case Decline:
		l.Declined = true
	case Act:
		l.Acted = true
	}
}

// Repeatable reports whether another attempt would repeat nothing unsafe.
func (l Ledger) Repeatable() bool { return !l.Unsafe || l.Resumable && l.InDoubt == 0 }

// An Outcome is how a turn ended.
type Outcome string

// The outcomes. The last three are failures.
const (
	Replied      Outcome = "replied"
	Declined     Outcome = "declined"
	Acted        Outcome = "acted"
	Settled      Outcome = "settled"
	Reported     Outcome = "reported" // the agent told the room that it failed
	Broken       Outcome = "broken"   // the agent stopped with an error
	MissingReply Outcome = "missing-reply"
)

// A Policy adjusts the outcome rule for one agent. Its zero value is the default.
type Policy struct {
	// NoRelay drops final text: only tools can speak.
	NoRelay bool
	// Unjudged exempts an agent that owns its replies: its silence is settled.
	Unjudged bool
}

// Conclude is the one rule that judges every turn, given the agent's final text
// and whether it stopped with an error. It also says whether to post that text.
func (l Ledger) Conclude(final string, broken bool, p Policy) (outcome Outcome, post bool) {
	switch {
	case l.Reported:
		return Reported, false
	case l.Replies > 0:
		return Replied, false
	case l.Declined:
		return Declined, false
	case broken:
		return Broken, false
	case isSilence(final):
		return Declined, false
	case !isBlank(final) && !p.NoRelay:
		return Replied, true
	case l.Acted:
		return Acted, false
	case p.Unjudged:
		return Settled, false
	}
	return MissingReply, false
}

// decoration is white space, quotes, and the Markdown marks that go on both sides.
const decoration = `\pZ\p{Cc}\p{Cf}\p{Pi}\p{Pf}"'*_~|#` + "`"

var silence = regexp.MustCompile(`(?i)^[` + decoration + `>\[(<+-]*NO\\?_REPLY[` + decoration + `\])>.!?,;:…。！？]*$`)

// isSilence reports whether text is only the marker by which models decline in words.
func isSilence(text string) bool { return silence.MatchString(text) }

// isBlank counts zero-width characters as blank, since a room would show nothing.
func isBlank(text string) bool {
	return strings.TrimFunc(text, isInvisible) == ""
}

func isInvisible(r rune) bool { return unicode.IsSpace(r) || unicode.In(r, unicode.Cf, unicode.Cc) }
