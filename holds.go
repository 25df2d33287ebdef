package gavel

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/gavel/gavel/internal/floor"
	"github.com/gavel/gavel/internal/hint"
	"github.com/gavel/gavel/record"
)

// Pause holds the named agent, or all of them for "". With a room id such as
// "irc:#ops" it holds only that room. Messages are kept, and answered once the
// pause ends: after the duration or, if that is 0, on [Host.Release].
func (h *Host) Pause(ctx context.Context, name, room, reason string, duration time.Duration) error {
	agents, err := h.named(name)
	if err != nil {
		return err
	}
	if duration < 0 {
		return record.Refuse(record.ErrInvalid, "a pause cannot last %v", duration)
	}
	if room != "" {
		if agents, err = inRoom(agents, room); err != nil {
			return err
		}
	}
	return h.submit(ctx, func(r *round) error {
		pause := floor.Pause{Room: h.clean(room), Reason: h.clean(reason)}
		if duration > 0 {
			pause.Until = r.now.Add(duration)
		}
		r.stepAll(agents, pause)
		return nil
	})
}

// inRoom returns the agents that have the room's channel.
func inRoom(agents []*agent, room string) ([]*agent, error) {
	agents = slices.DeleteFunc(slices.Clone(agents), func(a *agent) bool { return !a.hasRoom(room) })
	if len(agents) == 0 {
		return nil, record.Refuse(record.ErrInvalid, `%q is in no channel of the agent's: write a room like "local:general" or "irc:#ops"`, room)
	}
	return agents, nil
}

// Hold places a hold of the program's own on the named agent, or on all for "".
// Of the hold, Scope (by default the agent), Target, Reason and Until are used;
// its Source is [record.Program]. It replaces an earlier one on the same thing,
// survives restarts, and ends at Until or on [Host.Release].
func (h *Host) Hold(ctx context.Context, name string, hold record.Hold) error {
	agents, err := h.named(name)
	if err != nil {
		return err
	}
	placed := record.Hold{
		HoldKey: record.HoldKey{Source: record.Program, Scope: cmp.Or(hold.Scope, record.OnAgent), Target: h.clean(hold.Target)},
		Reason:  cmp.Or(h.clean(hold.Reason), "held by the program"),
	}
	if end := hold.Until.UTC(); end.Year() > 0 && end.Year() <= 9999 { // any other is no time that can be stored, and so no end
		placed.Until = end
	}
	switch placed.Scope {
	case record.OnAgent:
		placed.Target = ""
	case record.OnRoom:
		agents, err = inRoom(agents, placed.Target)
	case record.OnModel:
		if !slices.ContainsFunc(agents, func(a *agent) bool { return a.floorConfig.Uses(placed.Target) }) {
			err = record.Refuse(record.ErrNotFound, "no agent or judge has the model %q", placed.Target)
		}
	default:
		err = oneOf("scope", placed.Scope, scopes...)
	}
	if err != nil {
		return err
	}
	return h.tell(ctx, agents, floor.Place{Hold: placed})
}

var scopes = []record.Scope{record.OnAgent, record.OnModel, record.OnRoom}

// Release ends the holds that match each field of which that is set, for one
// agent or, with "", for all. It returns how many it ended. Releasing a spent
// budget grants that day's limit once more.
func (h *Host) Release(ctx context.Context, name string, which record.HoldKey) (ended int, err error) {
	agents, err := h.named(name)
	if err != nil {
		return 0, err
	}
	err = cmp.Or(oneOf("kind of hold", which.Source, record.Sources...), oneOf("scope", which.Scope, scopes...))
	if err != nil {
		return 0, err
	}
	err = h.submit(ctx, func(r *round) error {
		for _, a := range agents {
			ended += r.step(a, floor.Release(which)).Released
		}
		return nil
	})
	return ended, err
}

// oneOf refuses a word that is neither empty nor known.
func oneOf[Word ~string](what string, word Word, known ...Word) error {
	if word == "" || slices.Contains(known, word) {
		return nil
	}
	names := make([]string, len(known))
	for i, k := range known {
		names[i] = string(k)
	}
	return record.Refuse(record.ErrInvalid, "there is no %s %q: %s", what, word, hint.DidYouMean(string(word), names))
}
