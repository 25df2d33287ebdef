package floor

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/gavel/gavel/record"
)

const (
	// outageSeats is how many seats must run out of tries for the model to be held.
	outageSeats   = 3
	probeInterval = time.Minute
)

// A probe is one call that is let through an outage, to find out if it is over.
// probeKey names the counter that is there from when one is due until it is taken.
func probeKey(model string) record.CounterKey { return record.CounterKey{Kind: "probe", Name: model} }

func (f *Floor) probeDue(model string) bool { return f.counters.get(probeKey(model)) != nil }

func (f *Floor) inOutage(model string) bool {
	_, ok := f.holds[modelKey(record.Outage, model)]
	return ok
}

// ranOutOfTries holds the seat's model once enough seats have.
func (f *Floor) ranOutOfTries(s *seat, cause string) {
	model := s.attempt.model
	exhausted := troubleKey(record.Outage, model)
	f.counter(record.CounterKey{Kind: exhausted.Kind, Name: model, Key: s.String()})
	if len(f.counters[exhausted]) >= outageSeats {
		reason := fmt.Sprintf("the model is failing in %d conversations, and is probed each minute (%s)", outageSeats, cause)
		f.place(record.Hold{HoldKey: modelKey(record.Outage, model), Reason: reason})
		f.alert(reason)
	}
}

// scheduleProbe counts minutes from the outage's start, so that restarts do not put it off.
func (f *Floor) scheduleProbe(outage record.Hold) {
	next := outage.Since.Add(f.now.Sub(outage.Since).Truncate(probeInterval) + probeInterval)
	f.timers.set(timerKey{kind: probeTimer, hold: outage.HoldKey}, next, func() {
		if f.inOutage(outage.Target) {
			f.scheduleProbe(outage)
			f.offerProbe(outage.Target)
		}
	})
}

// offerProbe lets the next call to a model through. It is the least tried held
// seat's, if there is one, so that no turn that always fails can keep the model held.
func (f *Floor) offerProbe(model string) {
	if f.probing[model] {
		return
	}
	f.counter(probeKey(model))
	seats := f.turns.heldSeats()
	slices.SortStableFunc(seats, func(a, b *seat) int { return cmp.Compare(a.attempts(), b.attempts()) })
	for _, s := range seats {
		if _, held := f.holdOnTurn(s); !held {
			f.advance(s)
			s.offered = true
			return
		}
	}
	f.reviewRefusal() // with no turn to try, a batch that is held for the judge will do
}

// passOnProbes follows a seat's leaving the line. A probe that it was offered and
// did not take would else wait another minute.
func (f *Floor) passOnProbes(s *seat) {
	if !s.offered || f.turns.isReady(s) {
		return
	}
	s.offered = false
	for _, model := range f.models {
		if f.probeDue(model) {
			f.offerProbe(model)
		}
	}
}
