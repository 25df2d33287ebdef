package floor

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/record"
)

var stoppingKey = record.HoldKey{Source: record.Stopping, Scope: record.OnAgent}

// roomTarget names a room in holds. Networks ignore the case of room names, so an operator may.
func roomTarget(roomID string) string {
	if strings.HasPrefix(roomID, chat.Local+":") {
		return roomID
	}
	return strings.ToLower(roomID)
}

func normal(key record.HoldKey) record.HoldKey {
	if key.Scope == record.OnRoom {
		key.Target = roomTarget(key.Target)
	}
	return key
}

// place adds a hold, or replaces the one with its key. Seats in line meet it
// when they reach the front.
func (f *Floor) place(h record.Hold) {
	if h.Since.IsZero() {
		h.Since = f.now
	}
	f.out.HoldsDone = slices.DeleteFunc(f.out.HoldsDone, func(key record.HoldKey) bool { return key == h.HoldKey })
	f.out.Holds = append(f.out.Holds, h)
	f.watchHold(h)
}

func (f *Floor) watchHold(h record.Hold) {
	f.holds[h.HoldKey] = h
	f.reviewCalls()
	key := timerKey{kind: holdTimer, hold: h.HoldKey}
	if h.Until.IsZero() {
		f.timers.stop(key)
	} else {
		f.timers.set(key, h.Until, func() {
			if f.lift(h.HoldKey); h.Source == record.Asleep {
				f.ring(h.Wakes, "sleep", "Your sleep is over.")
			}
		})
	}
	if h.Source == record.Outage {
		f.scheduleProbe(h)
	}
}

// lift ends a hold, if there is one, and lets the seats that it held go on.
func (f *Floor) lift(key record.HoldKey) {
	if _, ok := f.holds[key]; !ok {
		return
	}
	delete(f.holds, key)
	f.timers.stop(timerKey{kind: holdTimer, hold: key})
	f.out.HoldsDone = append(f.out.HoldsDone, key)
	for _, s := range f.turns.heldSeats() {
		if key.Scope != record.OnRoom || key.Target == roomTarget(s.RoomID()) {
			f.advance(s)
		}
	}
	if key.Source == record.Maintenance && !f.refusalHasEnd() {
		f.endRefusal()
	}
	f.reviewRefusal()
	f.reviewWaiting()
}

// A strictest keeps, of the holds that it is shown, the one that ends last.
type strictest struct {
	hold record.Hold
	held bool
}

func (s *strictest) consider(h record.Hold, held bool) {
	if held && (!s.held || h.Outlasts(s.hold)) {
		s.hold, s.held = h, true
	}
}

// holdOn returns the longest of the holds from these sources on one thing.
func (f *Floor) holdOn(scope record.Scope, target string, sources ...record.Source) (record.Hold, bool) {
	var found strictest
	for _, source := range sources {
		h, ok := f.holds[record.HoldKey{Source: source, Scope: scope, Target: target}]
		found.consider(h, ok)
	}
	return found.hold, found.held
}

// holdOnSeat returns the longest hold from these sources on the agent or the seat's
// room. A program's hold on the room always counts.
func (f *Floor) holdOnSeat(s *seat, sources ...record.Source) (found strictest) {
	if len(f.holds) > 0 {
		found.consider(f.holdOn(record.OnAgent, "", sources...))
		room := roomTarget(s.RoomID())
		found.consider(f.holdOn(record.OnRoom, room, sources...))
		found.consider(f.holdOn(record.OnRoom, room, record.Program))
	}
	return found
}

// holdOnTurn returns the hold that keeps the seat from starting a turn.
func (f *Floor) holdOnTurn(s *seat) (record.Hold, bool) {
	found := f.holdOnSeat(s, record.Paused, record.TokensSpent, record.Stopping, record.Maintenance, record.Program)
	if s.Turn == nil { // an open turn has been counted
		found.consider(f.holdOn(record.OnAgent, "", record.TurnsSpent))
	}
	_, hold, held := f.pickModel(f.models)
	found.consider(hold, held)
	return found.hold, found.held
}

// heldFromModel reports whether a hold keeps a running turn from calling its model.
func (f *Floor) heldFromModel(s *seat) bool {
	found := f.holdOnSeat(s, record.Paused, record.TokensSpent, record.Maintenance, record.Program)
	found.consider(f.holdOnModel(s.attempt.model, s.attempt.probing))
	return found.held
}

func (f *Floor) sortedHolds() []record.Hold {
	return slices.SortedFunc(maps.Values(f.holds), func(a, b record.Hold) int {
		return cmp.Or(cmp.Compare(a.Scope, b.Scope), cmp.Compare(a.Target, b.Target), cmp.Compare(a.Source, b.Source))
	})
}

// covers reports whether a hold is still there at a time.
func covers(h record.Hold, at time.Time) bool { return h.Until.IsZero() || h.Until.After(at) }

func describeHold(h record.Hold) string { return h.Reason + until(h.Until) }

func until(end time.Time) string {
	if end.IsZero() {
		return ""
	}
	return "; until " + end.UTC().Format(time.RFC3339)
}

func (in Pause) apply(f *Floor) {
	h := record.Hold{HoldKey: record.HoldKey{Source: record.Paused, Scope: record.OnAgent}, Reason: "paused by an operator", Until: in.Until}
	if in.Room != "" {
		h.Scope, h.Target = record.OnRoom, in.Room
	}
	if in.Reason != "" {
		h.Reason += ": " + in.Reason
	}
	Place{h}.apply(f)
}

func (in Place) apply(f *Floor) {
	h := in.Hold
	h.HoldKey, h.Reason = normal(h.HoldKey), excerpt(h.Reason)
	if h.Scope == record.OnModel && !f.cfg.Uses(h.Target) {
		return
	}
	f.place(h)
	if h.Source == record.Asleep || h.Source == record.Muted {
		f.deafen(h)
	}
}

func (in Lift) apply(f *Floor) { f.lift(normal(record.HoldKey(in))) }

func (in Release) apply(f *Floor) {
	refused := f.docket.Refusal != nil
	for _, h := range f.sortedHolds() {
		onTarget := in.Target == "" || in.Target == h.Target || h.Scope == record.OnRoom && roomTarget(in.Target) == h.Target
		if h.Source == record.Stopping || cmp.Or(in.Source, h.Source) != h.Source || cmp.Or(in.Scope, h.Scope) != h.Scope || !onTarget {
			continue
		}
		f.out.Released++
		switch h.Source {
		case record.TokensSpent, record.TurnsSpent:
			f.extendBudget(h.HoldKey)
		case record.Outage, record.StatedWait:
			f.endTrouble(h.Target)
		}
		f.lift(h.HoldKey)
	}
	// A judge that is a function can refuse with no hold behind it.
	if f.out.Released > 0 || in == (Release{}) || in == (Release{Source: record.StatedWait}) {
		if f.releaseRefusals(); refused {
			f.out.Released = max(f.out.Released, 1)
		}
	}
}
