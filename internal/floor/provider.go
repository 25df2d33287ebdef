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
	// So that a provider that always says "now" is not hammered, a wait is at
	// least shortestWait, and grows to one part in waitShare of the run so far.
	shortestWait   = time.Second
	waitShare      = 30
	alertAfterWait = time.Hour
)

// The model's trouble since it last worked: its run of stated waits, and a
// counter for each seat that has run out of tries.
var (
	statedWaits    = record.CounterKey{Kind: string(record.StatedWait)}
	exhaustedSeats = record.CounterKey{Kind: string(record.Outage)}
)

func (f *Floor) modelKey(source record.Source) record.HoldKey {
	return record.HoldKey{Source: source, Scope: record.OnModel, Target: f.cfg.Model}
}

// honourWait holds the model for as long as its provider said; zero is no end.
func (f *Floor) honourWait(wait time.Duration, cause string) {
	run := f.counter(statedWaits)
	if run.Since.IsZero() {
		run.Since = f.now
	}
	h := record.Hold{HoldKey: f.modelKey(record.StatedWait), Since: run.Since, Reason: "the provider asked to wait (" + cause + ")"}
	if wait > 0 {
		h.Until = f.now.Add(max(wait, shortestWait, min(f.now.Sub(run.Since)/waitShare, probeInterval)))
	}
	WaitStated{h}.apply(f)
	f.out.Shared = append(f.out.Shared, h)

	if run.Told.IsZero() && (h.Until.IsZero() || h.Until.Sub(run.Since) >= alertAfterWait) {
		run.Told = f.now
		f.alert("stated waits come to an hour or more: " + describeHold(h))
	}
}

func (in WaitStated) apply(f *Floor) {
	if old, ok := f.holds[in.Hold.HoldKey]; !ok || in.Hold.Outlasts(old) {
		f.place(in.Hold)
	}
}

func (f *Floor) inOutage() bool {
	_, ok := f.holds[f.modelKey(record.Outage)]
	return ok
}

// ranOutOfTries holds the model once enough seats have.
func (f *Floor) ranOutOfTries(s *seat, cause string) {
	f.counter(record.CounterKey{Kind: exhaustedSeats.Kind, Key: s.String()})
	if len(f.counters[exhaustedSeats]) >= outageSeats {
		reason := fmt.Sprintf("the model is failing in %d conversations, and is probed each minute (%s)", outageSeats, cause)
		f.place(record.Hold{HoldKey: f.modelKey(record.Outage), Reason: reason})
		f.alert(reason)
	}
}

// scheduleProbe counts minutes from the outage's start, so that restarts do not put it off.
func (f *Floor) scheduleProbe(since time.Time) {
	next := since.Add(f.now.Sub(since).Truncate(probeInterval) + probeInterval)
	f.timers.set(timerKey{kind: probeTimer}, next, func() {
		if f.inOutage() {
			f.scheduleProbe(since)
			f.chooseProbe()
		}
	})
}

// chooseProbe lets the least tried of the held seats call the model, so that no
// one turn that always fails can keep the model held.
func (f *Floor) chooseProbe() {
	if f.probe != nil && f.probe.running() {
		return
	}
	seats := f.line.heldSeats()
	slices.SortStableFunc(seats, func(a, b *seat) int { return cmp.Compare(a.attempts(), b.attempts()) })
	for _, s := range seats {
		f.probe = s
		if _, held := f.holdOnTurn(s); !held {
			f.advance(s)
			return
		}
	}
	f.probe = nil
}

// modelWorks follows any success. A stated wait still runs its course.
func (f *Floor) modelWorks() {
	f.endTrouble()
	f.lift(f.modelKey(record.Outage))
}

func (f *Floor) endTrouble() {
	f.dropGroup(statedWaits)
	f.dropGroup(exhaustedSeats)
	f.probe = nil
}
