package floor

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/record"
)

// A coming is a wake on its way. Most are only counted, so it is put into words late.
type coming struct {
	conv *chat.Conversation
	// what has a verb for the number of messages, if there are any.
	what     string
	messages int
	rule     string
	certain  bool
	// when is the condition on which it comes, if at is zero.
	at   time.Time
	when string
}

func (c coming) inWords() record.Coming {
	if c.messages > 0 {
		c.what = fmt.Sprintf(c.what, plural(c.messages, "message"))
	}
	if !c.at.IsZero() {
		c.when = ""
	}
	return record.Coming{Room: c.conv.RoomID(), What: c.what, Rule: c.rule, Certain: c.certain, At: c.at, When: c.when}
}

// before puts wakes that have no time last.
func (c *coming) before(other *coming) bool {
	order := c.at.Compare(other.at)
	if c.at.IsZero() || other.at.IsZero() {
		order = -order
	}
	return cmp.Or(order, compareConversations(c.conv, other.conv)) < 0
}

// A shortlist keeps the soonest of the wakes that it is given, and counts the rest.
type shortlist struct {
	most         int
	soonest      []coming
	more, maybes int
}

func (l *shortlist) add(c coming) {
	i := len(l.soonest)
	for i > 0 && c.before(&l.soonest[i-1]) {
		i--
	}
	if l.soonest = slices.Insert(l.soonest, i, c); len(l.soonest) > l.most {
		if l.more++; !l.soonest[l.most].certain {
			l.maybes++
		}
		l.soonest = l.soonest[:l.most]
	}
}

func (l *shortlist) inWords() []record.Coming {
	listed := make([]record.Coming, len(l.soonest))
	for i, c := range l.soonest {
		listed[i] = c.inWords()
	}
	return listed
}

const (
	afterTurn = "after the running turn"
	afterHold = "when its hold ends"
)

// comingTo gives add the wakes on their way to a seat, less the batch that a call is deciding.
func (f *Floor) comingTo(s *seat, deciding *call, add func(coming)) {
	conv := &s.Conversation
	if waiting := s.awaitingTurn(); waiting > 0 {
		add(f.comingTurn(s, waiting))
	}
	if !s.WakeAt.IsZero() && f.hearsAt(s.Conversation, s.WakeAt) {
		add(coming{conv: conv, what: "the agent's own timer", certain: true, at: s.WakeAt})
	}
	for _, b := range s.Batches {
		add(coming{
			conv: conv, what: "a batch of %s being collected", messages: len(s.batched[b.Rule]), rule: b.Rule,
			certain: !f.goesToJudge(b), at: b.Due,
		})
	}
	for _, c := range s.Cases {
		waiting := len(s.due[c.Rule])
		if call := s.calls[c.Rule]; call != nil {
			if waiting -= call.count; call != deciding {
				add(coming{conv: conv, what: "a batch of %s being judged", messages: call.count, rule: c.Rule, when: "when the judge answers"})
			}
		}
		if waiting > 0 {
			add(f.comingCase(s, c, waiting))
		}
	}
}

// awaitingTurn counts the woken messages that no attempt is running for.
func (s *seat) awaitingTurn() int {
	if s.running() {
		return len(s.queue)
	}
	return len(s.queue) + len(s.taken)
}

func (f *Floor) comingTurn(s *seat, waiting int) coming {
	turn := coming{conv: &s.Conversation, what: "a turn for %s", messages: waiting, certain: true, when: "as soon as the agent is free"}
	if s.Turn != nil && !s.Turn.RetryAt.IsZero() {
		turn.what, turn.at = "another try at %s", s.Turn.RetryAt
	}
	if hold, held := f.holdOnTurn(s); held && covers(hold, turn.at) {
		turn.what, turn.at, turn.when = "a held turn for %s", hold.Until, afterHold
	} else if s.running() {
		turn.when = afterTurn
	}
	return turn
}

func (f *Floor) comingCase(s *seat, c record.Case, waiting int) coming {
	batch := coming{conv: &s.Conversation, what: "a batch of %s waiting for the judge", messages: waiting, rule: c.Rule}
	switch found := f.holdOnCases(s); {
	case found.held:
		batch.at, batch.when = found.hold.Until, afterHold
	case f.behindTurn(s):
		batch.when = afterTurn
	case f.refuses(c):
		batch.at, batch.when = f.docket.Refusal.Until, "when the judge can be asked again"
	default:
		batch.when = "when the judge is free"
	}
	return batch
}

// endOfSleep returns the wake that ends the agent's sleep, if one will.
func (f *Floor) endOfSleep() (coming, bool) {
	sleep, asleep := f.holds[SleepKey]
	return coming{conv: &sleep.Wakes, what: "the end of the agent's sleep", certain: true, at: sleep.Until},
		asleep && f.hearsAt(sleep.Wakes, sleep.Until)
}
