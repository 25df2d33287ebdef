package floor

import (
	"fmt"
	"slices"

	"github.com/gavel/gavel/record"
)

// maxCrashes keeps a message that brings the process down from doing so for ever.
const maxCrashes = 3

func (in Restore) apply(f *Floor) {
	work := in.Work
	f.latest, f.docket = work.Latest, work.Docket
	if f.cfg.Judge == nil && (f.docket.Refusal != nil || f.docket.Errors > 0) {
		*f.changeDocket() = record.Docket{Calls: f.docket.Calls}
	}
	f.watchRefusal()
	for _, c := range work.Counters {
		f.counters.put(&c)
		f.watchCounter(&c)
	}
	for _, h := range work.Holds {
		f.watchHold(h)
	}
	for _, h := range work.Holds {
		f.reviewHold(h)
	}
	f.reviewRefusal()
	f.timers.fire(f.now) // what ended meanwhile holds nothing
	for _, row := range work.Seats {
		if s := f.seat(row.Conversation, &row); !s.WakeAt.IsZero() {
			f.watchTimer(s)
		}
	}
	for _, p := range work.Posts {
		f.restorePost(p)
	}
	var oldestFirst []*seat
	for _, w := range work.Wakes {
		s := f.seat(w.Conversation, nil)
		if len(s.taken)+len(s.queue)+len(s.batched)+len(s.due) == 0 {
			oldestFirst = append(oldestFirst, s)
		}
		switch {
		case w.Due:
			s.makeDue(&w)
		case w.Batch != "":
			s.batch(&w)
		case w.Turn != "":
			s.taken = append(s.taken, &w)
		default:
			s.push(&w)
		}
	}
	for _, s := range oldestFirst {
		f.restoreSeat(s, in.StoreFailed)
	}
	f.retireRules()
	f.timers.fire(f.now)
}

// reviewHold minds that the config may have another model or larger budgets by now.
func (f *Floor) reviewHold(h record.Hold) {
	switch {
	case h.Scope == record.OnModel && !f.cfg.Uses(h.Target):
		f.endTrouble(h.Target)
		f.lift(h.HoldKey)
	case h.Source == record.Maintenance: // it ended with the process that was doing it
		f.lift(h.HoldKey)
	case h.Source == record.TokensSpent || h.Source == record.TurnsSpent:
		f.reviewBudget(budgetOf(h.HoldKey))
	}
}

func (f *Floor) restorePost(row record.Post) {
	s, p := f.seat(row.Conversation, nil), &post{Post: row}
	if !p.Sending.IsZero() {
		p.doubt()
	}
	s.posts = append(s.posts, p)
}

func (f *Floor) restoreSeat(s *seat, storeFailed bool) {
	for _, b := range s.Batches {
		f.watchBatch(s, b)
	}
	open := s.openQuestions()
	for _, a := range open {
		f.watchQuestion(s, a)
	}
	switch {
	case s.running() && len(open) > 0: // it was only waiting, and is not to blame
		f.interrupted(s, "a restart")
	case s.running() && storeFailed:
		f.interrupted(s, "a failure of the store")
	case s.running():
		for _, w := range s.taken {
			w.Crashes++
		}
		f.interrupted(s, "a crash")
	case s.Turn != nil && !s.Turn.RetryAt.IsZero():
		f.retryAt(s, s.Turn.RetryAt)
	default:
		f.advance(s)
	}
}

// interrupted decides what becomes of a turn whose attempt was cut short.
func (f *Floor) interrupted(s *seat, by string) {
	s.Turn.Running = false
	f.change(s)
	if f.cfg.Outside != nil { // its posts are facts, but a decline was only staged
		s.Turn.Ledger.Declined = false
	}
	if !s.Turn.Ledger.Repeatable() {
		f.finish(s, "", &failure{codeInterrupted, by + " cut the turn short after it had begun something that is unsafe to repeat"})
		return
	}
	if f.rewind(s) {
		return
	}
	spent := func(w *wake) bool { return w.Crashes >= maxCrashes }
	crashed := failure{codeCrashed, fmt.Sprintf("%d attempts ended in a crash", maxCrashes)}
	rest := slices.DeleteFunc(slices.Clone(s.taken), spent)
	if len(rest) == 0 {
		f.finish(s, "", &crashed)
		return
	}
	if len(rest) < len(s.taken) {
		f.fail(s, claimOf(s.Turn.ID, slices.DeleteFunc(s.taken, func(w *wake) bool { return !spent(w) })), crashed, true)
		s.taken = rest
	}
	f.move(s.taken, record.Pending, by+" cut the attempt short; it is safe to go on")
	f.advance(s)
}

// A turn that waits on a person will not finish in time, so it is cut short at once.
func (Stop) apply(f *Floor) {
	f.saveTallies()
	f.watchHold(record.Hold{HoldKey: stoppingKey, Reason: "Gavel is stopping", Since: f.now})
	for _, s := range f.sortedSeats() {
		if s.running() && (f.halted || len(s.attempt.waiting) > 0) {
			f.cancel(s)
			f.interrupted(s, "a shutdown")
		}
	}
}

func (Halt) apply(f *Floor) {
	f.halted = true
	Stop{}.apply(f)
}
