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
	f.setDue(s, rule, due[n:])
	return due[:n:n]
}

// deliver wakes the agent for all of a case.
func (f *Floor) deliver(s *seat, rule, why string) {
	f.enqueue(s, why, f.takeDue(s, rule, len(s.due[rule]))...)
}

// holdCase records why a case waits, in the stories that do not say so yet: those at its end.
func (f *Floor) holdCase(s *seat, rule, why string) {
	due := s.due[rule]
	from := len(due)
	for from > 0 && due[from-1].State != record.Held {
		from--
	}
	f.move(due[from:], record.Held, why)
	if c := s.caseFor(rule); !c.Waited {
		c.Waited = true
		f.change(s)
	}
}

// postponement says why the seat's cases must wait, if they must. That is no
// refusal: they are judged afterwards, as if they had just fallen due.
func (f *Floor) postponement(s *seat) string {
	if s.working() || f.cfg.Shared && f.turns.running > 0 {
		return "to be judged after the running turn"
	}
	if found := f.holdOnSeat(s, record.Paused, record.TokensSpent, record.TurnsSpent, record.Stopping); found.held {
		return "to be judged later: " + describeHold(found.hold)
	}
	return ""
}

// review looks at the next seat that this step has touched and that has cases,
// and reports whether there was one.
func (f *Floor) review() bool {
	if len(f.unreviewed) == 0 {
		return false
	}
	s := f.unreviewed[0]
	f.unreviewed = f.unreviewed[1:]
	postponed := f.postponement(s)
	for _, c := range slices.Clone(s.Cases) {
		f.reviewCase(s, c, postponed)
	}
	if c := f.nextCase(s); c != nil && postponed == "" {
		f.trials.ready(s, anchor(s.due[c.Rule]).Owed)
	} else if len(s.Cases) > 0 {
		f.trials.hold(s)
	}
	s.unreviewed = false
	return true
}

func (f *Floor) reviewCase(s *seat, c record.Case, postponed string) {
	call, refusal := s.calls[c.Rule], f.docket.Refusal
	switch {
	case f.cfg.Judge == nil:
		f.deliver(s, c.Rule, "the agent no longer has a judge")
	case postponed != "":
		if call != nil {
			f.hangUp(call)
			f.move(call.wakes(), record.Held, "the call to the judge is cancelled; "+postponed)
		}
		f.holdCase(s, c.Rule, postponed)
	case call != nil, !f.refuses(c):
	case f.cfg.Judge.SkipOnError:
		f.holdCase(s, c.Rule, "the judge is not being asked: "+refusal.Reason+until(refusal.Until))
	default:
		f.deliver(s, c.Rule, "wakes the agent unjudged, since the judge is not being asked: "+refusal.Reason+until(refusal.Until))
	}
}

// refuses reports whether the refusal that stands keeps a case from being asked about.
func (f *Floor) refuses(c record.Case) bool {
	refusal := f.docket.Refusal
	return refusal != nil && (!refusal.Until.IsZero() || c.Parked)
}

// nextCase returns the seat's oldest case that can be asked about, if it is not postponed.
func (f *Floor) nextCase(s *seat) *record.Case {
	calls := s.calls
	if f.cfg.Shared {
		calls = map[string]*call{}
		for _, c := range f.calls {
			calls[c.rule] = c
		}
	}
	for i, c := range s.Cases {
		// Those that were held go one after another, so that each sees the rest still waiting.
		if calls[c.Rule] == nil && !f.refuses(c) && (!c.Waited || len(calls) == 0) {
			return &s.Cases[i]
		}
	}
	return nil
}

// reviewWaiting has every seat looked at again that waits to ask the judge.
func (f *Floor) reviewWaiting() {
	for _, s := range append(f.trials.heldSeats(), f.trials.readySeats()...) {
		f.touch(s)
	}
}

// reviewCalls has every seat looked at again that is asking the judge.
func (f *Floor) reviewCalls() {
	for _, c := range f.calls {
		f.touch(c.seat)
	}
}
