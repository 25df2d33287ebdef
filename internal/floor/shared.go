package floor

import (
	"iter"
	"maps"
	"slices"

	"github.com/gavel/gavel/chat"
)

// With a shared context the agent's conversations act as one seat: they take one
// turn at a time between them, in arrival order, ask the judge one at a time, and
// share their windows. They keep their own queues, so that each turn still
// answers one conversation.

// arrivals ranks the seats of a shared context by their oldest messages.
type arrivals struct {
	// ready are those in line for a turn; queued, all that have a queue.
	ready, queued ranking[*seat, arrival]
}

// An arrival is a message's Seq.
type arrival int64

func (a arrival) before(b arrival) bool { return a < b }

// rank follows any change to a seat's queue, its turn or its place in line.
func (f *Floor) rank(s *seat) {
	if !f.cfg.Shared {
		return
	}
	f.arrivals.queued.remove(s)
	if len(s.queue) > 0 {
		f.arrivals.queued.set(s, arrival(s.queue[0].Seq))
	}
	switch {
	case !f.turns.isReady(s):
		f.arrivals.ready.remove(s)
	case s.Turn != nil:
		f.arrivals.ready.set(s, arrival(s.taken[0].Seq))
	default:
		f.arrivals.ready.set(s, arrival(s.queue[0].Seq))
	}
}

// contextOf returns the seat that keeps the windows, Seen, Askers and Failure for this one.
func (f *Floor) contextOf(s *seat) *seat {
	if f.cfg.Shared {
		return f.seat(chat.Conversation{}, nil)
	}
	return s
}

// fellows returns, in no order, the seats whose wakes are this one's too.
func (f *Floor) fellows(s *seat) iter.Seq[*seat] {
	if f.cfg.Shared {
		return maps.Values(f.seats)
	}
	return slices.Values([]*seat{s})
}

// sharedTurn reports whether a turn is running that every seat must wait for.
func (f *Floor) sharedTurn() bool { return f.cfg.Shared && f.turns.running > 0 }

// nextForTurn returns the seat that can start a turn now, if any can.
func (f *Floor) nextForTurn() *seat {
	if !f.cfg.Shared {
		return f.turns.first(f.turnLimit())
	}
	if oldest := f.arrivals.ready.first(); oldest != nil && !f.sharedTurn() {
		return oldest.key
	}
	return nil
}

// nextForJudge returns the seat that can ask the judge now, if any can.
func (f *Floor) nextForJudge() *seat {
	switch {
	case f.sharedTurn():
		return nil
	case f.cfg.Shared:
		return f.trials.first(1)
	}
	return f.trials.first(f.cfg.Limits.ConcurrentTurns)
}

// horizon returns the newest message that the seat's turn may be shown. Those
// that wait for a later turn are kept from it, or it would answer them twice.
func (f *Floor) horizon(s *seat) int64 {
	until := f.latest
	if len(s.queue) > 0 {
		until = s.queue[0].Seq - 1
	}
	f.rank(s)
	if oldest := f.arrivals.queued.first(); oldest != nil {
		until = int64(oldest.value) - 1
	}
	return max(until, s.taken[len(s.taken)-1].Seq)
}
