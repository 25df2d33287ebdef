package floor

import (
	"fmt"
	"slices"
	"time"

	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/record"
)

const (
	// outageSeats is how many seats must run out of tries for the model to be held.
	outageSeats   = 3
	probeInterval = time.Minute
	// shortestWait keeps a provider that always says "now" from being hammered.
	shortestWait   = time.Second
	alertAfterWait = time.Hour
)

// outage is what the floor knows of the model's trouble since it last worked.
type outage struct {
	exhausted []chat.Conversation
	// probe is the seat that may call the model despite the outage.
	probe *seat

	waitingSince time.Time
	alerted      bool
}

func (f *Floor) modelKey(source record.Source) record.HoldKey {
	return record.HoldKey{Source: source, Scope: record.OnModel, Target: f.cfg.Model}
}

// honourWait holds the model for as long as its provider said; zero is no end.
func (f *Floor) honourWait(wait time.Duration, cause string) {
	if f.outage.waitingSince.IsZero() {
		f.outage.waitingSince = f.now
	}
	h := record.Hold{
		HoldKey: f.modelKey(record.StatedWait), Since: f.outage.waitingSince,
		Reason: "the provider asked to wait (" + cause + ")",
	}
	if wait > 0 {
		h.Until = f.now.Add(max(wait, shortestWait))
	}
	WaitStated{h}.apply(f)
	f.out.Shared = append(f.out.Shared, h)

	if !f.outage.alerted && (h.Until.IsZero() || h.Until.Sub(h.Since) >= alertAfterWait) {
		f.outage.alerted = true
		f.alert("stated waits have reached an hour: " + describeHold(h))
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
	if !slices.Contains(f.outage.exhausted, s.Conversation) {
		f.outage.exhausted = append(f.outage.exhausted, s.Conversation)
	}
	if len(f.outage.exhausted) >= outageSeats {
		reason := fmt.Sprintf("the model is failing in %d conversations, and is probed each minute (%s)", outageSeats, cause)
		f.place(record.Hold{HoldKey: f.modelKey(record.Outage), Reason: reason})
		f.alert(reason)
	}
}

func (f *Floor) scheduleProbe() {
	f.timers.set(timerKey{kind: probeTimer}, f.now.Add(probeInterval), func() {
		f.scheduleProbe()
		if f.outage.probe != nil && f.outage.probe.running() {
			return
		}
		// A seat that fails its probe goes to the back, so that no one turn can
		// keep the model held.
		for _, s := range f.line.heldSeats() {
			f.outage.probe = s
			if _, held := f.holdOnTurn(s); !held {
				f.advance(s)
				return
			}
		}
		f.outage.probe = nil
	})
}

// modelWorks follows any success. A stated wait still runs its course.
func (f *Floor) modelWorks() {
	f.endOutage()
	f.lift(f.modelKey(record.Outage))
}

func (f *Floor) endOutage() {
	f.outage = outage{}
	f.timers.stop(timerKey{kind: probeTimer})
}
