package floor

import (
	"container/list"
	"slices"

	"github.com/gavel/gavel/record"
)

// line is the seats that want a turn. A seat that has had one joins at the
// back again, which makes it fair.
type line struct {
	owed, unowed list.List
	// held seats are looked at again whenever a hold ends.
	held    list.List
	running int
}

// A place is where a seat stands in the line, if it does.
type place struct {
	list    *list.List
	element *list.Element
}

// join puts the seat at the back of a list, unless it is already in that one.
func (l *line) join(s *seat, to *list.List) {
	if s.place.list != to {
		l.remove(s)
		s.place = place{to, to.PushBack(s)}
	}
}

func (l *line) remove(s *seat) {
	if s.place.list != nil {
		s.place.list.Remove(s.place.element)
		s.place = place{}
	}
}

func (l *line) first() *seat {
	for _, from := range []*list.List{&l.owed, &l.unowed} {
		if e := from.Front(); e != nil {
			return e.Value.(*seat)
		}
	}
	return nil
}

// heldSeats returns the held seats, longest held first.
func (l *line) heldSeats() []*seat {
	seats := make([]*seat, 0, l.held.Len())
	for e := l.held.Front(); e != nil; e = e.Next() {
		seats = append(seats, e.Value.(*seat))
	}
	return seats
}

// enqueue wakes the agent for some messages.
func (f *Floor) enqueue(s *seat, why string, wakes ...*wake) {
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
		f.line.remove(s)
		return
	}
	hold, held := f.holdOnTurn(s)
	switch {
	case held:
		f.line.join(s, &f.line.held)
		f.markHeld(s, hold)
	case s.owed > 0 || s.Turn != nil && anchor(s.taken).Owed:
		f.line.join(s, &f.line.owed)
	default:
		f.line.join(s, &f.line.unowed)
	}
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

// startTurns gives free places to the seats in line.
func (f *Floor) startTurns() {
	for limit := f.cfg.Limits.ConcurrentTurns; limit == 0 || f.line.running < limit; {
		s := f.line.first()
		if s == nil {
			return
		}
		f.checkBudgets(s)
		if _, held := f.holdOnTurn(s); !held {
			f.line.remove(s)
			f.start(s)
		}
		f.advance(s)
	}
}
