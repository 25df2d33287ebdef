package floor

import (
	"slices"

	"github.com/gavel/gavel/record"
)

// comingShown is how many wakes the judge is told of one by one.
const comingShown = 8

// outlook tells a call what happens in its seat if the judge says to wait.
func (f *Floor) outlook(c *call) record.Outlook {
	o := record.Outlook{Now: f.now}
	failed := f.contextOf(c.seat).Failure != nil
	var rerun record.Rerun
	var coming []record.Coming
	for _, s := range f.fellows(c.seat) {
		if _, muted := f.muteOn(s.Conversation); muted {
			continue
		}
		coming = append(coming, f.comingTo(s, c)...)
		failed = failed || rearmed(s.Turn)
		if s.Turn == nil && len(s.queue) == 0 {
			continue
		}
		if hold, held := f.holdOnTurn(s); held {
			rerun.Held, rerun.Until = true, hold.Until
		} else {
			rerun.Queued = true
		}
	}
	if rerun.Queued {
		rerun = record.Rerun{Queued: true}
	}
	if failed {
		o.Failed = &rerun
	}
	coming = soonestFirst(append(coming, f.endOfSleep(c.seat)...))
	o.Coming = coming[:min(len(coming), comingShown)]
	for _, rest := range coming[len(o.Coming):] {
		if o.More++; !rest.Certain {
			o.Maybes++
		}
	}
	return o
}

// soonestFirst puts wakes that have no time last.
func soonestFirst(coming []record.Coming) []record.Coming {
	slices.SortStableFunc(coming, func(a, b record.Coming) int {
		if a.At.IsZero() || b.At.IsZero() {
			return b.At.Compare(a.At)
		}
		return a.At.Compare(b.At)
	})
	return coming
}

// comingTo lists the wakes on their way to a seat, less the batch that a call is deciding.
func (f *Floor) comingTo(s *seat, deciding *call) (coming []record.Coming) {
	add := func(c record.Coming) {
		c.Room = s.RoomID()
		coming = append(coming, c)
	}
	if turn, ok := f.comingTurn(s); ok {
		add(turn)
	}
	if !s.WakeAt.IsZero() {
		add(record.Coming{What: "the agent's own timer", Certain: true, At: s.WakeAt})
	}
	for _, b := range s.Batches {
		add(record.Coming{
			What: "a batch of " + plural(len(s.batched[b.Rule]), "message") + " being collected", Rule: b.Rule,
			Certain: !b.Judge || f.cfg.Judge == nil, At: b.Due,
		})
	}
	for _, c := range s.Cases {
		waiting := len(s.due[c.Rule])
		if call := s.calls[c.Rule]; call != nil {
			if waiting -= call.count; call != deciding {
				add(record.Coming{What: "a batch of " + plural(call.count, "message") + " being judged", Rule: c.Rule, When: "when the judge answers"})
			}
		}
		if waiting > 0 {
			add(f.comingCase(s, c, waiting))
		}
	}
	return coming
}

// comingTurn describes the turn that the seat's woken messages wait for.
func (f *Floor) comingTurn(s *seat) (record.Coming, bool) {
	waiting := len(s.queue)
	if s.Turn != nil && !s.running() {
		waiting += len(s.taken)
	}
	turn := record.Coming{What: "a turn for " + plural(waiting, "message"), Certain: true}
	switch hold, held := f.holdOnTurn(s); {
	case s.running():
		turn.When = "after the running turn"
	case held && hold.Until.IsZero():
		turn.What, turn.When = "a held turn for "+plural(waiting, "message"), "when its hold ends"
	case s.Turn != nil && s.Turn.RetryAt.After(hold.Until):
		turn.What, turn.At = "another try at "+plural(waiting, "message"), s.Turn.RetryAt
	case held:
		turn.What, turn.At = "a held turn for "+plural(waiting, "message"), hold.Until
	default:
		turn.When = "as soon as the agent is free"
	}
	return turn, waiting > 0
}

func (f *Floor) comingCase(s *seat, c record.Case, waiting int) record.Coming {
	batch := record.Coming{What: "a batch of " + plural(waiting, "message") + " waiting for the judge", Rule: c.Rule}
	switch {
	case s.working():
		batch.When = "after the running turn"
	case f.postponement(s) != "":
		batch.When = "when its hold ends"
	case f.refuses(c) && f.docket.Refusal.Until.IsZero():
		batch.When = "when the judge can be asked again"
	case f.refuses(c):
		batch.At = f.docket.Refusal.Until
	default:
		batch.When = "when the judge is free"
	}
	return batch
}

// endOfSleep is the wake that ends a sleep, if that comes to the seat or, for nil, to any.
func (f *Floor) endOfSleep(s *seat) []record.Coming {
	sleep, ok := f.holds[sleepKey]
	if _, muted := f.muteOn(sleep.Wakes); !ok || muted || s != nil && !f.cfg.Shared && s.Conversation != sleep.Wakes {
		return nil
	}
	return []record.Coming{{Room: sleep.Wakes.RoomID(), What: "the end of the agent's sleep", Certain: true, At: sleep.Until}}
}
