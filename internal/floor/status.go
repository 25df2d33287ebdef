package floor

import "github.com/gavel/gavel/record"

// comingInStatus is how many wakes the status lists.
const comingInStatus = 10

// Status returns the part of an agent's status that the floor knows.
func (f *Floor) Status() record.AgentStatus {
	status := record.AgentStatus{
		Name: f.cfg.Agent, Turns: f.turns.running, Holds: append([]record.Hold{}, f.sortedHolds()...),
		TokensToday: f.spending(tokenBudget), TurnsToday: f.spending(turnBudget),
		Refusal: f.docket.Refusal, JudgeProblem: f.judgeProblem(), Approvals: f.Approvals(),
	}
	counts := map[record.State]*int{record.Pending: &status.Pending, record.Held: &status.Held, record.Running: &status.Running}
	seats := f.sortedSeats()
	coming := shortlist{most: comingInStatus}
	if end, ok := f.endOfSleep(); ok {
		coming.add(end)
	}
	for _, s := range seats {
		for _, wakes := range s.lists() {
			for _, w := range wakes {
				*counts[w.State]++
			}
		}
		status.Unsent += len(s.posts)
		f.comingTo(s, nil, coming.add)
	}
	status.Coming = coming.inWords()
	status.Rules = f.ruleStatuses(seats)
	return status
}

// ruleStatuses lists the rules in force, and then removed ones that still have messages.
func (f *Floor) ruleStatuses(seats []*seat) []record.RuleStatus {
	rules, index := []record.RuleStatus{}, map[string]int{}
	of := func(name, behavior string) *record.RuleStatus {
		if _, ok := index[name]; !ok {
			index[name] = len(rules)
			rules = append(rules, record.RuleStatus{Name: name, Behavior: behavior})
			if c := f.counters.get(tallyKey(name)); c != nil {
				rules[len(rules)-1].Tally = c.Tally
			}
		}
		return &rules[index[name]]
	}
	for _, rule := range f.rules.Policies {
		of(rule.Name, string(rule.Behavior.Kind))
	}
	for _, s := range seats {
		for _, b := range s.Batches {
			of(b.Rule, "removed").Pending += len(s.batched[b.Rule])
		}
		for _, c := range s.Cases {
			rule, waiting := of(c.Rule, "removed"), s.due[c.Rule]
			if call := s.calls[c.Rule]; call != nil {
				rule.Judging, waiting = rule.Judging+call.count, waiting[call.count:]
			}
			for _, w := range waiting {
				if w.State == record.Held {
					rule.Held++
				} else {
					rule.Pending++
				}
			}
		}
	}
	return rules
}
