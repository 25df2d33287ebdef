package floor

import (
	"slices"

	"github.com/gavel/gavel/record"
)

// Any prompt already built in a room may hold what is being forgotten there, so
// its calls are cancelled and its turns start over, or end if they have got somewhere.
func (in Forgotten) apply(f *Floor) {
	rooms, ids, seqs := map[string]bool{}, map[string]bool{}, map[int64]bool{}
	for _, m := range in.Messages {
		rooms[m.RoomID()], ids[m.ID], seqs[m.Seq] = true, true, true
	}
	for room := range rooms {
		if f.cfg.Outside != nil {
			f.counter(f.forgettingKey(room)).Spent++
		}
	}
	gone := func(w *wake) bool { return seqs[w.Seq] }
	for _, s := range f.sortedSeats() {
		if rooms[s.RoomID()] || f.cfg.Shared {
			f.forgetPosts(s, ids)
			f.forgetWakes(s, gone)
		}
	}
}

func (f *Floor) forgetPosts(s *seat, ids map[string]bool) {
	for _, p := range slices.Clone(s.posts) {
		if ids[p.ID] {
			f.answer(s, p, nil)
			f.removePost(s, p)
			if !p.Sending.IsZero() {
				s.abandoned = p
			}
		}
	}
}

func (f *Floor) forgetWakes(s *seat, gone func(*wake) bool) {
	const why = "forgotten"
	for _, c := range s.Cases {
		if call := s.calls[c.Rule]; call != nil {
			f.hangUp(call)
		}
	}
	f.sweep(s, record.Withdrawn, why, gone)
	running := s.running()
	if running {
		f.cancel(s)
		f.unstage(s)
	}
	switch {
	case s.Turn == nil, f.sweepTurn(s, record.Withdrawn, why, gone), f.rewind(s):
	case !untouched(s.Turn):
		f.finish(s, "", &failure{codeInterrupted, "messages that the turn may have seen were forgotten"})
	case running:
		f.move(s.taken, record.Pending, "the turn starts over, since messages that it may have seen are forgotten")
		f.advance(s)
	}
}
