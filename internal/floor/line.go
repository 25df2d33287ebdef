package floor

import "container/list"

// A line is the seats that want a turn, or a call to the judge. A seat that has
// had one joins at the back again, which makes it fair.
type line struct {
	owed, unowed list.List
	// held seats are looked at again whenever what holds them may have ended.
	held list.List
	// behind are the seats that are looked at again when a shared context's turn ends.
	behind  list.List
	places  map[*seat]place
	running int
}

type place struct {
	list    *list.List
	element *list.Element
}

func (l *line) ready(s *seat, owed bool) {
	if owed {
		l.join(s, &l.owed)
	} else {
		l.join(s, &l.unowed)
	}
}

func (l *line) hold(s *seat) { l.join(s, &l.held) }

func (l *line) keepBehind(s *seat) { l.join(s, &l.behind) }

func (l *line) isReady(s *seat) bool {
	in := l.places[s].list
	return in == &l.owed || in == &l.unowed
}

// join puts the seat at the back of a list, unless it is already in that one.
func (l *line) join(s *seat, to *list.List) {
	if l.places[s].list != to {
		l.remove(s)
		if l.places == nil {
			l.places = map[*seat]place{}
		}
		l.places[s] = place{to, to.PushBack(s)}
	}
}

func (l *line) remove(s *seat) {
	if p, ok := l.places[s]; ok {
		p.list.Remove(p.element)
		delete(l.places, s)
	}
}

// first returns the seat whose turn it is, or nil if none is ready or the limit is reached.
func (l *line) first(limit int) *seat {
	for _, from := range []*list.List{&l.owed, &l.unowed} {
		if e := from.Front(); e != nil && (limit == 0 || l.running < limit) {
			return e.Value.(*seat)
		}
	}
	return nil
}

func (l *line) readySeats() []*seat { return append(seatsOf(&l.owed), seatsOf(&l.unowed)...) }

// heldSeats returns the held seats, longest held first.
func (l *line) heldSeats() []*seat { return seatsOf(&l.held) }

func (l *line) behindSeats() []*seat { return seatsOf(&l.behind) }

func seatsOf(l *list.List) []*seat {
	seats := make([]*seat, 0, l.Len())
	for e := l.Front(); e != nil; e = e.Next() {
		seats = append(seats, e.Value.(*seat))
	}
	return seats
}
