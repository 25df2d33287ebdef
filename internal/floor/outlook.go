package floor

import "github.com/gavel/gavel/record"

// comingShown is how many wakes the judge is told of one by one.
const comingShown = 8

// outlook tells a call what happens in its seat if the judge says to wait.
func (f *Floor) outlook(c *call) record.Outlook {
	list, failed := shortlist{most: comingShown}, f.contextOf(c.seat).Failure != nil
	var rerun record.Rerun
	add := func(s *seat, next coming) {
		if list.add(next); next.certain && !rerun.Queued {
			rerun = f.sooner(rerun, s, next)
		}
	}
	for s := range f.fellows(c.seat) {
		if _, muted := f.muteOn(s.Conversation); !muted {
			failed = failed || s.Turn != nil && s.Turn.Exhausted
			f.comingTo(s, c, func(next coming) { add(s, next) })
		}
	}
	if end, ok := f.endOfSleep(); ok && (f.cfg.Shared || *end.conv == c.seat.Conversation) {
		add(c.seat, end)
	}
	outlook := record.Outlook{Now: f.now, Coming: list.inWords(), More: list.more, Maybes: list.maybes}
	if failed {
		outlook.Failed = &rerun
	}
	return outlook
}

// sooner returns what runs the agent first: the held wake known so far, or one more that is certain.
func (f *Floor) sooner(known record.Rerun, s *seat, next coming) record.Rerun {
	hold, held := f.holdOnTurn(s)
	switch {
	case !held || !hold.Until.IsZero() && next.at.After(hold.Until):
		return record.Rerun{Queued: true}
	case !known.Held || (record.Hold{Until: known.Until}).Outlasts(hold):
		return record.Rerun{Held: true, Until: hold.Until}
	}
	return known
}
