package floor

import (
	"slices"
	"time"

	"github.com/gavel/gavel/record"
)

const (
	// So that a provider that always says "now" is not hammered, a wait is at
	// least shortestWait, and grows to one part in waitShare of the run so far.
	shortestWait   = time.Second
	waitShare      = 30
	alertAfterWait = time.Hour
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
		hold, held := f.holdOnModel(model, f.probeDue(model))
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
	l := lease{model: model, probing: f.probeDue(model)}
	if l.probing {
		f.dropCounter(probeKey(model))
		f.probing[model] = true
	}
	return l
}

func (f *Floor) giveBack(s *seat, l *lease) {
	f.unreserve(s, l)
	if l.probing {
		delete(f.probing, l.model)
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

// modelWorks follows any success. A stated wait still runs its course.
func (f *Floor) modelWorks(model string) {
	f.endTrouble(model)
	f.lift(modelKey(record.Outage, model))
}

func (f *Floor) endTrouble(model string) {
	f.dropGroup(troubleKey(record.StatedWait, model))
	f.dropGroup(troubleKey(record.Outage, model))
	f.dropGroup(probeKey(model))
}
