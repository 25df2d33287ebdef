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
	key := timerKey{kind: holdTimer, hold: h.HoldKey}
	if h.Until.IsZero() {
		f.timers.stop(key)
	} else {
		f.timers.set(key, h.Until, func() { f.lift(h.HoldKey) })
	}
	if h.Source == record.Outage {
		f.scheduleProbe(h.Since)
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
	for _, s := range f.line.heldSeats() {
		if key.Scope != record.OnRoom || key.Target == roomTarget(s.RoomID()) {
			f.advance(s)
		}
	}
}

// holdOnTurn returns the hold that keeps the seat from starting a turn.
func (f *Floor) holdOnTurn(s *seat) (record.Hold, bool) {
	return f.longestHold(s, func(source record.Source) bool {
		return source != record.TurnsSpent || s.Turn == nil // an open turn has been counted
	})
}

// holdOnCall returns the hold that keeps a running turn from calling its model.
func (f *Floor) holdOnCall(s *seat) (record.Hold, bool) {
	return f.longestHold(s, func(source record.Source) bool {
		return source != record.TurnsSpent && source != record.Stopping
	})
}

func (f *Floor) longestHold(s *seat, applies func(record.Source) bool) (longest record.Hold, held bool) {
	if len(f.holds) == 0 {
		return record.Hold{}, false
	}
	for _, key := range []record.HoldKey{
		{Scope: record.OnAgent}, {Scope: record.OnModel, Target: f.cfg.Model}, {Scope: record.OnRoom, Target: roomTarget(s.RoomID())},
	} {
		for _, key.Source = range record.Sources {
			h, ok := f.holds[key]
			probing := key.Source == record.Outage && f.probe == s
			if ok && applies(key.Source) && !probing && (!held || h.Outlasts(longest)) {
				longest, held = h, true
			}
		}
	}
	return longest, held
}

func (f *Floor) sortedHolds() []record.Hold {
	return slices.SortedFunc(maps.Values(f.holds), func(a, b record.Hold) int {
		return cmp.Or(cmp.Compare(a.Scope, b.Scope), cmp.Compare(a.Target, b.Target), cmp.Compare(a.Source, b.Source))
	})
}

func describeHold(h record.Hold) string {
	if h.Until.IsZero() {
		return h.Reason
	}
	return h.Reason + "; until " + h.Until.UTC().Format(time.RFC3339)
}

func (in Pause) apply(f *Floor) {
	h := record.Hold{HoldKey: record.HoldKey{Source: record.Paused, Scope: record.OnAgent}, Reason: "paused by an operator", Until: in.Until}
	if in.Room != "" {
		h.Scope, h.Target = record.OnRoom, roomTarget(in.Room)
	}
	if in.Reason != "" {
		h.Reason += ": " + excerpt(in.Reason)
	}
	f.place(h)
}

func (in Release) apply(f *Floor) {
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
			f.endTrouble()
		}
		f.lift(h.HoldKey)
	}
}
