package floor

import (
	"fmt"
	"time"

	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/record"
)

var (
	// tryWaits part the tries within a turn.
	tryWaits = []time.Duration{time.Second, 2 * time.Second}
	// rearmWaits follow each round of tries.
	rearmWaits = []time.Duration{30 * time.Second, 2 * time.Minute, 8 * time.Minute, 32 * time.Minute}
)

func (in Ended) apply(f *Floor) {
	s := f.live(in.Attempt)
	if s == nil {
		return
	}
	f.leave(s)
	if context := f.contextOf(s); in.Window.Fresh == context.Window.Fresh {
		context.Window = in.Window
		f.change(context)
	}
	if in.Err == nil {
		f.modelWorks(s.attempt.model)
		f.markTold(s)
		f.finish(s, in.Text, nil)
		return
	}

	failed := &failure{in.Err.Code, excerpt(in.Err.Error())}
	f.unstage(s)
	if in.Err.Kind == model.Busy && (f.cfg.Outside != nil || untouched(s.Turn)) {
		f.turnedAway(s)
		return
	}
	s.Turn.Busy = 0
	if in.Err.Kind == model.Wait {
		f.honourWait(s.attempt.model, in.Err.RetryAfter, failed.cause)
	}
	waits := in.Err.Kind == model.Wait || s.attempt.refused
	switch {
	case !waits && in.Err.Kind != model.Transient, !s.Turn.Ledger.Repeatable():
		f.finish(s, "", failed)
	case f.rewind(s):
	case waits, f.inOutage(s.attempt.model):
		// The hold decides when to go on, so no try is spent.
		f.advance(s)
	default:
		f.tryAgain(s, failed)
	}
}

// tryAgain follows a transient failure.
func (f *Floor) tryAgain(s *seat, failed *failure) {
	t := s.Turn
	if t.Tries < len(tryWaits) {
		wait := tryWaits[t.Tries]
		t.Tries++
		f.note(anchor(s.taken).Seq, fmt.Sprintf("%s; trying again in %v", failed.cause, wait))
		f.retryAt(s, f.now.Add(wait))
		return
	}
	t.Tries, t.Exhausted = 0, true
	f.ranOutOfTries(s, failed.cause)
	if t.Rearms == len(rearmWaits) {
		f.finish(s, "", failed)
		return
	}
	wait := rearmWaits[t.Rearms]
	f.move(s.taken, record.Pending, fmt.Sprintf("%s; out of tries, and re-armed for %v from now", failed.cause, wait))
	f.retryAt(s, f.now.Add(wait))
}

// rearmed reports whether the turn is in one of the long waits between rounds of tries.
func rearmed(t *record.Turn) bool {
	return t != nil && !t.RetryAt.IsZero() && t.Tries == 0 && t.Busy == 0
}

func (f *Floor) retryAt(s *seat, at time.Time) {
	s.Turn.RetryAt = at
	f.timers.set(timerKey{kind: retryTimer, seat: s}, at, func() {
		if rearmed(s.Turn) {
			s.Turn.Rearms++
		}
		f.endWait(s)
		f.advance(s)
	})
}

// cutRearm starts a re-armed turn early. That uses up none of its re-arms, or a
// few quick questions during an outage would fail them all.
func (f *Floor) cutRearm(s *seat) {
	if rearmed(s.Turn) {
		f.endWait(s)
	}
}

func (f *Floor) endWait(s *seat) {
	s.Turn.RetryAt = time.Time{}
	f.timers.stop(timerKey{kind: retryTimer, seat: s})
	f.change(s)
}
