package floor

import (
	"cmp"
	"slices"

	"github.com/gavel/gavel/chat"
)

// With a shared context the agent's conversations act as one seat: they take one
// turn at a time between them, in arrival order, and share their windows. They
// keep their own queues, so that each turn still answers one conversation.

// contextOf returns the seat that keeps the windows, Seen and Failure for this one.
func (f *Floor) contextOf(s *seat) *seat {
	if f.cfg.Shared {
		return f.seat(chat.Conversation{}, nil)
	}
	return s
}

// fellows returns the seats whose wakes are this one's too.
func (f *Floor) fellows(s *seat) []*seat {
	if f.cfg.Shared {
		return f.sortedSeats()
	}
	return []*seat{s}
}

// oldestReady returns the seat with the oldest message, if no turn is running.
func (f *Floor) oldestReady() *seat {
	if f.turns.first(1) == nil {
		return nil
	}
	oldest := func(s *seat) int64 {
		if s.Turn != nil {
			return s.taken[0].Seq
		}
		return s.queue[0].Seq
	}
	return slices.MinFunc(f.turns.readySeats(), func(a, b *seat) int { return cmp.Compare(oldest(a), oldest(b)) })
}

// horizon returns the newest message that the seat's turn may be shown. Those
// that wait for a later turn are kept from it, or it would answer them twice.
func (f *Floor) horizon(s *seat) int64 {
	until := f.latest
	for _, fellow := range f.fellows(s) {
		if len(fellow.queue) > 0 {
			until = min(until, fellow.queue[0].Seq-1)
		}
	}
	return max(until, s.taken[len(s.taken)-1].Seq)
}
