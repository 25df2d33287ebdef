package floor

import (
	"fmt"
	"slices"
	"time"

	"github.com/gavel/gavel/record"
	"github.com/gavel/gavel/turn"
)

const (
	silenceLimit = 10 * time.Minute
	runningLimit = 6 * time.Hour
	// headerBytes is about what a prompt adds to each message's text.
	headerBytes = 80
)

// start runs the seat's open turn again, or a new one for its queue. It may
// find that the loop limits leave nothing to run.
func (f *Floor) start(s *seat) {
	f.change(s)
	if s.Turn == nil {
		if s.taken = f.admit(s); len(s.taken) == 0 {
			return
		}
		s.Turn = &record.Turn{ID: s.nextID(s.taken[0].Seq)}
		s.countBots()
		f.spend(turnBudget, 1)
	} else if untouched(s.Turn) {
		// Nothing has come of the turn yet, so it starts over, and those who
		// asked since can join it.
		s.Turn.Ledger = turn.Ledger{}
		s.taken = append(s.taken, f.admit(s)...)
		slices.SortFunc(s.taken, bySeq)
	}

	t := s.Turn
	t.Running = true
	t.Attempt++
	s.attempt = attempt{began: f.now}
	s.Askers = authorsOf(s.taken)
	f.line.running++
	f.signOfLife(s)

	start := Start{
		Attempt: s.current(), Until: f.latest, Window: s.Window,
		PostPrefix: f.postPrefix(t.ID), Resume: t.Entries > 0,
	}
	if len(s.queue) > 0 {
		start.Until = max(s.queue[0].Seq-1, s.taken[len(s.taken)-1].Seq)
	}
	s.Seen = max(s.Seen, start.Until)
	for _, w := range s.taken {
		w.Turn = t.ID
		start.Wakes = append(start.Wakes, *w)
	}
	f.move(s.taken, record.Running, fmt.Sprintf("turn %s, attempt %d, with %s", t.ID, t.Attempt, plural(len(s.taken), "message")))
	f.do(start)
}

func untouched(t *record.Turn) bool { return t.Entries == 0 && !t.Ledger.Unsafe }

// fit returns how many messages at the head of the queue the turn can take.
// Only addressed ones count, since a prompt may leave the others out.
func (f *Floor) fit(s *seat) int {
	used := 0
	for _, w := range s.taken {
		used += promptBytes(w)
	}
	for i, w := range s.queue {
		if size := promptBytes(w); size > 0 && used > 0 && used+size > f.cfg.TurnBytes {
			return i
		}
		used += promptBytes(w)
	}
	return len(s.queue)
}

func promptBytes(w *wake) int {
	if !w.Addressed {
		return 0
	}
	return w.Size + len(w.Author.ID) + len(w.Author.Name) + headerBytes
}

// authorsOf returns the ids of those who addressed the agent or, if no one did,
// of whoever spoke last.
func authorsOf(wakes []*wake) []string {
	var ids []string
	for _, w := range wakes {
		if w.Owed {
			ids = append(ids, w.Author.ID)
		}
	}
	if ids == nil {
		return []string{anchor(wakes).Author.ID}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// signOfLife puts off the running attempt's timeout.
func (f *Floor) signOfLife(s *seat) {
	at, why := f.now.Add(silenceLimit), "no sign of life for 10 minutes"
	if end := s.attempt.began.Add(runningLimit); !at.Before(end) {
		at, why = end, "still running after 6 hours"
	}
	f.timers.set(timerKey{kind: timeoutTimer, seat: s}, at, func() {
		f.cancel(s)
		f.finish(s, "", &failure{codeTimeout, why})
	})
}

// leave ends the running attempt and gives back what it had taken.
func (f *Floor) leave(s *seat) {
	s.Turn.Running = false
	f.line.running--
	f.timers.stop(timerKey{kind: timeoutTimer, seat: s})
	f.unreserve(s)
	if f.probe == s {
		f.probe = nil
	}
	f.change(s)
}

// cancel ends an attempt that has not returned.
func (f *Floor) cancel(s *seat) {
	f.do(Cancel{s.current()})
	f.leave(s)
}
