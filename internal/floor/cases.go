package floor

import (
	"slices"

	"github.com/gavel/gavel/record"
)

// A judge rule's batch, once due, joins the seat's case for that rule. Whatever
// befalls a case, its messages stay in one list, so their order is always kept.

// refer gives a batch to the judge.
func (f *Floor) refer(s *seat, b record.Batch, wakes []*wake, why string) {
	if s.caseFor(b.Rule) == nil {
		s.Cases = append(s.Cases, record.Case{Rule: b.Rule})
	}
	c := s.caseFor(b.Rule)
	c.Instructions, c.Parked = b.Instructions, false
	for _, w := range wakes {
		s.makeDue(w)
	}
	f.move(wakes, record.Pending, why)
	f.change(s)
}

func (s *seat) makeDue(w *wake) {
	if s.due == nil {
		s.due = map[string][]*wake{}
	}
	w.Due, s.due[w.Batch] = true, append(s.due[w.Batch], w)
	s.owedDue += countOwed(w)
}

func countOwed(wakes ...*wake) (n int) {
	for _, w := range wakes {
		if w.Owed {
			n++
		}
	}
	return n
}

func (s *seat) caseFor(rule string) *record.Case {
	if i := slices.IndexFunc(s.Cases, func(c record.Case) bool { return c.Rule == rule }); i >= 0 {
		return &s.Cases[i]
	}
	return nil
}

// setDue replaces a case's messages. With none, the case is closed.
func (f *Floor) setDue(s *seat, rule string, wakes []*wake) {
	if s.due[rule] = wakes; len(wakes) == 0 {
		delete(s.due, rule)
		s.Cases = slices.DeleteFunc(s.Cases, func(c record.Case) bool { return c.Rule == rule })
	}
	if len(s.Cases) == 0 {
		f.trials.remove(s)
	}
	f.change(s)
}

// takeDue removes and returns the first n messages of a case.
func (f *Floor) takeDue(s *seat, rule string, n int) []*wake {
	due := s.due[rule]
	s.owedDue -= countOwed(due[:n]...)
	f.setDue(s, rule, due[n:])
	return due[:n:n]
}

// sweepCase gives a final state to the messages of a case that match.
func (f *Floor) sweepCase(s *seat, rule string, state record.State, why string, match func(*wake) bool) {
	if call := s.calls[rule]; call != nil && slices.ContainsFunc(call.wakes(), match) {
		f.hangUp(call) // its verdict would be about what is gone
	}
	s.owedDue -= countOwed(s.due[rule]...)
	rest := f.sift(s.due[rule], state, why, match)
	s.owedDue += countOwed(rest...)
	f.setDue(s, rule, rest)
}

// deliver wakes the agent for all of a case.
func (f *Floor) deliver(s *seat, rule, why string) {
	f.enqueue(s, why, f.takeDue(s, rule, len(s.due[rule]))...)
}

// holdCase records why a case waits, in the stories that do not say so yet: those
// at its start that were last asked about, and those at its end that are new.
func (f *Floor) holdCase(s *seat, rule, why string) {
	due := s.due[rule]
	for _, w := range due {
		if w.State == record.Held {
			break
		}
		f.moveOne(w, record.Held, why)
	}
	from := len(due)
	for due[from-1].State != record.Held {
		from--
	}
	f.move(due[from:], record.Held, why)
	if c := s.caseFor(rule); !c.Waited {
		c.Waited = true
		f.change(s)
	}
}
