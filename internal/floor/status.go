package floor

import "github.com/gavel/gavel/record"

// Status returns the part of an agent's status that the floor knows.
func (f *Floor) Status() record.AgentStatus {
	status := record.AgentStatus{
		Name: f.cfg.Agent, Turns: f.line.running, Holds: append([]record.Hold{}, f.sortedHolds()...),
		TokensToday: f.spending(tokenBudget), TurnsToday: f.spending(turnBudget),
	}
	counts := map[record.State]*int{record.Pending: &status.Pending, record.Held: &status.Held, record.Running: &status.Running}
	count := func(wakes []*wake) {
		for _, w := range wakes {
			*counts[w.State]++
		}
	}
	for _, s := range f.seats {
		count(s.taken)
		count(s.queue)
		for _, wakes := range s.batched {
			count(wakes)
		}
		status.Unsent += len(s.posts)
	}
	return status
}
