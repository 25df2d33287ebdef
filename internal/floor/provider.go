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

// A probe is one call that is let through an outage, to find out if it is over.
type probe int

const (
	noProbe probe = iota
	probeDue
	probeRunning
)

// troubleKey names the counters of a model's trouble since it last worked: its
// run of stated waits, or the seats that have run out of tries.
func troubleKey(source record.Source, model string) record.CounterKey {
	return record.CounterKey{Kind: string(source), Name: model}
}

func modelKey(source record.Source, model string) record.HoldKey {
	return record.HoldKey{Source: source, Scope: record.OnModel, Target: model}
}

// Uses reports whether the agent or its judge has this model.
func (c Config) Uses(model string) bool {
	return model == c.Model || slices.Contains(c.Fallbacks, model) || c.Judge != nil && slices.Contains(c.Judge.Models, model)
}

func (f *Floor) holdOnModel(model string, probing bool) (record.Hold, bool) {
	if probing {
		return f.holdOn(record.OnModel, model, record.StatedWait, record.Program)
	}
	return f.holdOn(record.OnModel, model, record.StatedWait, record.Program, record.Outage)
}

// pickModel returns the first of the models that is not held or, if all are, the
// hold that ends soonest.
func (f *Floor) pickModel(models []string) (index int, soonest record.Hold, held bool) {
	for i, model := range models {
		hold, held := f.holdOnModel(model, f.probes[model] == probeDue)
		if !held {
			return i, record.Hold{}, false
		} else if i == 0 || soonest.Outlasts(hold) {
			soonest = hold
		}
	}
	return 0, soonest, len(models) > 0
}

// A lease is a running attempt's or call's use of a model.
type lease struct {
	model    string
	probing  bool
	reserved int64
}

func (f *Floor) takeModel(model string) lease {
	l := lease{model: model, probing: f.probes[model] == probeDue}
	if l.probing {
		f.probes[model] = probeRunning
	}
	return l
}

func (f *Floor) giveBack(s *seat, l *lease) {
	f.unreserve(s, l)
	if l.probing && f.probes[l.model] == probeRunning {
		delete(f.probes, l.model)
	}
}

// honourWait holds a model for as long as its provider said; zero is no end.
func (f *Floor) honourWait(model string, wait time.Duration, cause string) {
	run := f.counter(troubleKey(record.StatedWait, model))
	if run.Since.IsZero() {
		run.Since = f.now
	}
	h := record.Hold{HoldKey: modelKey(record.StatedWait, model), Since: run.Since, Reason: askedToWait(cause)}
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

func askedToWait(cause string) string { return "the provider asked to wait (" + cause + ")" }

func (in WaitStated) apply(f *Floor) {
	if old, ok := f.holds[in.Hold.HoldKey]; f.cfg.Uses(in.Hold.Target) && (!ok || in.Hold.Outlasts(old)) {
		f.place(in.Hold)
	}
}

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
	if f.probes[model] == probeRunning {
		return
	}
	f.probes[model] = probeDue
	seats := f.turns.heldSeats()
	slices.SortStableFunc(seats, func(a, b *seat) int { return cmp.Compare(a.attempts(), b.attempts()) })
	for _, s := range seats {
		if _, held := f.holdOnTurn(s); !held {
			f.advance(s)
			return
		}
	}
}

// modelWorks follows any success. A stated wait still runs its course.
func (f *Floor) modelWorks(model string) {
	f.endTrouble(model)
	f.lift(modelKey(record.Outage, model))
}

func (f *Floor) endTrouble(model string) {
	f.dropGroup(troubleKey(record.StatedWait, model))
	f.dropGroup(troubleKey(record.Outage, model))
	delete(f.probes, model)
}
