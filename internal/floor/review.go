package floor

import (
	"slices"

	"github.com/gavel/gavel/record"
)

// Whatever touches a seat that has cases has it reviewed before the step ends, so
// this is the one place that decides whether a case is asked about, held or delivered.

// review looks at the next seat that this step has touched and that has cases,
// and reports whether there was one.
func (f *Floor) review() bool {
	if len(f.unreviewed) == 0 {
		return false
	}
	s := f.unreviewed[0]
	f.unreviewed = f.unreviewed[1:]
	for _, c := range slices.Clone(s.Cases) {
		f.reviewCase(s, c)
	}
	switch {
	case len(s.Cases) == 0:
	case f.sharedTurn():
		f.trials.keepBehind(s)
	case f.nextCase(s) != nil:
		f.trials.ready(s, s.owedDue > 0)
	default:
		f.trials.hold(s)
	}
	s.unreviewed = false
	return true
}

func (f *Floor) reviewCase(s *seat, c record.Case) {
	if call := s.calls[c.Rule]; call != nil {
		if !f.interrupts(s) {
			return
		}
		f.postpone(call)
	}
	switch postponed, refusal := f.postponement(s), f.docket.Refusal; {
	case f.cfg.Judge == nil:
		f.deliver(s, c.Rule, "the agent no longer has a judge")
	case postponed != "":
		f.holdCase(s, c.Rule, postponed)
	case !f.refuses(c):
	case f.cfg.Judge.SkipOnError:
		f.holdCase(s, c.Rule, "the judge is not being asked: "+refusal.Reason+until(refusal.Until))
	default:
		f.deliver(s, c.Rule, "wakes the agent unjudged, since the judge is not being asked: "+refusal.Reason+until(refusal.Until))
	}
}

// postponement says why the seat's cases must wait, if they must. That is no
// refusal: they are judged afterwards, as if they had just fallen due.
func (f *Floor) postponement(s *seat) string {
	if f.behindTurn(s) {
		return "to be judged " + afterTurn
	}
	if found := f.holdOnCases(s); found.held {
		return "to be judged later: " + describeHold(found.hold)
	}
	return ""
}

func (f *Floor) behindTurn(s *seat) bool { return s.working() || f.sharedTurn() }

func (f *Floor) holdOnCases(s *seat) strictest {
	return f.holdOnSeat(s, record.Paused, record.TokensSpent, record.TurnsSpent, record.Stopping)
}

// interrupts reports whether what postpones the seat's cases cancels its calls too.
// A budget that is only reserved does not, or two calls that it cannot afford
// together would cancel each other for ever.
func (f *Floor) interrupts(s *seat) bool {
	return f.behindTurn(s) || f.holdOnSeat(s, record.Paused, record.TurnsSpent, record.Stopping).held ||
		slices.ContainsFunc(f.tokenBudgets(s.Conversation), f.usedUp)
}

// postpone cancels a call, whose case is then held.
func (f *Floor) postpone(c *call) {
	f.move(c.wakes(), record.Held, "the call to the judge is cancelled; "+f.postponement(c.seat))
	f.hangUp(c)
}

// refuses reports whether the refusal that stands keeps a case from being asked about.
func (f *Floor) refuses(c record.Case) bool {
	return f.refusalHasEnd() || f.docket.Refusal != nil && c.Parked
}

// nextCase returns the seat's oldest case that can be asked about now, if any can.
func (f *Floor) nextCase(s *seat) *record.Case {
	if f.postponement(s) != "" {
		return nil
	}
	for i, c := range s.Cases {
		// Those that were held go one after another, so that each sees the rest still waiting.
		if s.calls[c.Rule] == nil && !f.refuses(c) && (!c.Waited || len(s.calls) == 0) {
			return &s.Cases[i]
		}
	}
	return nil
}

// reviewWaiting has every seat looked at again that waits to ask the judge.
func (f *Floor) reviewWaiting() {
	f.touchAll(f.trials.heldSeats())
	f.touchAll(f.trials.readySeats())
}

// reviewCalls has every seat looked at again that is asking the judge.
func (f *Floor) reviewCalls() {
	for _, c := range f.calls {
		f.touch(c.seat)
	}
}
