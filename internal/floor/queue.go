package floor

import (
	"slices"

	"github.com/gavel/gavel/record"
)

// enqueue wakes the agent for some messages.
func (f *Floor) enqueue(s *seat, why string, wakes ...*wake) {
	for _, w := range wakes {
		w.Batch, w.Due, w.Since = "", false, f.now
	}
	f.move(wakes, record.Pending, why)
	s.push(wakes...)
	if slices.ContainsFunc(wakes, func(w *wake) bool { return !f.pastBotTurns(s, w) && !f.pastAuthorTurns(w) }) {
		f.cutRearm(s)
	}
	f.advance(s)
}

// advance puts a seat where it belongs: in line, among the held, or neither.
func (f *Floor) advance(s *seat) {
	f.touch(s)
	if s.running() || s.Turn == nil && len(s.queue) == 0 || s.Turn != nil && !s.Turn.RetryAt.IsZero() {
		f.turns.remove(s)
	} else if hold, held := f.holdOnTurn(s); held {
		f.turns.hold(s)
		f.markHeld(s, hold)
	} else {
		f.turns.ready(s, s.owed > 0 || s.Turn != nil && anchor(s.taken).Owed)
	}
	f.rank(s)
	f.passOnProbes(s)
}

// markHeld records a hold in the stories that lack one. A message then stays
// held until its turn starts, so a hold that comes and goes costs no more.
func (f *Floor) markHeld(s *seat, hold record.Hold) {
	why := describeHold(hold)
	for _, wakes := range [][]*wake{s.taken, s.queue[s.marked:]} {
		for _, w := range wakes {
			if w.State != record.Held {
				f.moveOne(w, record.Held, why)
			}
		}
	}
	s.marked = len(s.queue)
}

// startTurn gives a free place to the next seat in line, and reports whether there was one.
func (f *Floor) startTurn() bool {
	s := f.nextForTurn()
	if s == nil {
		return false
	}
	f.checkBudgets(s)
	if _, held := f.holdOnTurn(s); !held {
		f.turns.remove(s)
		f.start(s)
	}
	f.advance(s)
	return true
}

// sweep gives a final state to the seat's messages that match and that no turn has taken.
func (f *Floor) sweep(s *seat, state record.State, why string, match func(*wake) bool) {
	for _, b := range slices.Clone(s.Batches) {
		if s.batched[b.Rule] = f.sift(s.batched[b.Rule], state, why, match); len(s.batched[b.Rule]) == 0 {
			f.closeBatch(s, b.Rule)
		}
	}
	for _, c := range slices.Clone(s.Cases) {
		f.sweepCase(s, c.Rule, state, why, match)
	}
	if slices.ContainsFunc(s.queue, match) {
		if rest := f.sift(s.pull(0, len(s.queue)), state, why, match); len(rest) > 0 {
			s.push(rest...)
		}
		f.advance(s)
	}
}

// sweepTurn does the same to a turn that is about to start over, and reports whether that has ended it.
func (f *Floor) sweepTurn(s *seat, state record.State, why string, match func(*wake) bool) (closed bool) {
	if s.Turn == nil || s.Turn.Running || !untouched(s.Turn) {
		return false
	}
	if s.taken = f.sift(s.taken, state, why, match); len(s.taken) == 0 {
		f.close(s)
	}
	f.rank(s)
	return s.Turn == nil
}
