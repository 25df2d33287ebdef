package floor

import (
	"slices"

	"github.com/gavel/gavel/record"
)

// Prompts read text from the store, so an edit needs little from the floor.
func (in Edited) apply(f *Floor) {
	m := in.Message
	s := f.seat(m.Conversation, in.Seat)
	f.out.Correct = m.Seq <= s.Seen && m.Seq > s.Window.Fresh
	if w := s.waiting(m.Seq); w != nil {
		w.Size = len(m.Text)
		f.moveOne(w, w.State, "edited")
	}
}

// waiting returns the open message, unless a turn has begun to act on it.
func (s *seat) waiting(seq int64) *wake {
	lists := [][]*wake{s.queue}
	if s.Turn != nil && !s.Turn.Running && untouched(s.Turn) {
		lists = append(lists, s.taken)
	}
	for _, b := range s.Batches {
		lists = append(lists, s.batched[b.Rule])
	}
	for _, wakes := range lists {
		if i, ok := find(wakes, seq); ok {
			return wakes[i]
		}
	}
	return nil
}

func (in Deleted) apply(f *Floor) {
	s := f.seats[in.Message.Conversation]
	if s == nil {
		return
	}
	w := s.waiting(in.Message.Seq)
	if w == nil {
		return
	}
	f.moveOne(w, record.Withdrawn, "deleted before its turn")
	without := func(wakes []*wake) []*wake {
		return slices.DeleteFunc(wakes, func(other *wake) bool { return other == w })
	}
	switch {
	case w.Batch != "":
		if s.batched[w.Batch] = without(s.batched[w.Batch]); len(s.batched[w.Batch]) == 0 {
			f.closeBatch(s, w.Batch)
		}
	case w.Turn != "":
		if s.taken = without(s.taken); len(s.taken) == 0 {
			f.close(s)
		}
	default:
		i, _ := find(s.queue, w.Seq)
		s.pull(i, i+1)
	}
	f.advance(s)
}

func (in Retry) apply(f *Floor) {
	s := f.seat(in.Messages[0].Conversation, in.Seat)
	for _, m := range in.Messages {
		w := f.wakeFor(m)
		w.Exempt, w.Author.Bot = true, false // it is the operator who asks now
		f.enqueue(s, "retried by an operator", w)
	}
}
