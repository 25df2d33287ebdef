package gate

import (
	"fmt"
	"time"
)

// Action is what to do with an event.
type Action string

// The actions.
const (
	Wake   Action = "wake"   // wake the agent now
	Batch  Action = "batch"  // add the event to the batch of a Debounce or Judge rule
	Ignore Action = "ignore" // wake no one
)

// A Decision is what the rules make of an event.
type Decision struct {
	Action Action
	// Rule is the one that decided, or nil if the default did.
	Rule *Rule
	// Reason says why, in a few words for a person.
	Reason string
}

// Decide applies the first rule that matches the event and does not pass it on,
// or else the default. Only [RateLimit] and [PassiveSample] rules, and rules
// with Resets, use now or the counters.
func (r *Rules) Decide(now time.Time, ev *Event, counters Counters) Decision {
	var text foldedText
	defer text.release()

	var passed passes
	for i := range r.Policies {
		rule := &r.Policies[i]
		if !rule.Match.matches(ev, &text) {
			continue
		}
		if ev.Matched != nil {
			ev.Matched(rule)
		}
		action := rule.apply(now, ev, counters)
		if action != Ignore {
			return Decision{action, rule, passed.before(rule.reasons.accepted)}
		}
		if !rule.Passthrough {
			return Decision{action, rule, passed.before(rule.reasons.ignored)}
		}
		passed.add(rule)
	}
	return r.byDefault(passed)
}

func (r *Rules) byDefault(passed passes) Decision {
	action, alone, afterPasses := Wake, "no rule matched and the default is always", "the default is always"
	if r.Default == Defer {
		action, alone, afterPasses = Ignore, "no rule matched and the default is defer", "the default is defer"
	}
	if passed.count == 0 {
		return Decision{Action: action, Reason: alone}
	}
	return Decision{Action: action, Reason: passed.before(afterPasses)}
}

func (r *Rule) apply(now time.Time, ev *Event, counters Counters) Action {
	wakes := false
	switch key := r.keyPrefix + ev.counterKey(r.Behavior.KeyBy); r.Behavior.Kind {
	case Debounce, Judge:
		return Batch
	case Always:
		wakes = true
	case RateLimit:
		wakes = r.takeToken(now, key, counters)
	case PassiveSample:
		wakes = r.sample(now, key, counters)
	}
	if !wakes {
		return Ignore
	}
	for _, name := range r.Resets {
		counters.Reset(name)
	}
	return Wake
}

// reasons are a rule's words for each way that it can decide.
type reasons struct{ accepted, ignored string }

func reasonsFor(r *Rule) reasons {
	rule, b := fmt.Sprintf("rule %q ", r.Name), r.Behavior
	switch b.Kind {
	case Always:
		return reasons{accepted: rule + "wakes at once"}
	case Debounce, Judge:
		return reasons{accepted: rule + "waits for a pause of " + b.Debounce.String()}
	case RateLimit:
		return reasons{accepted: rule + "spent a token", ignored: rule + "has no tokens left"}
	case PassiveSample:
		return reasons{
			accepted: fmt.Sprintf("%scounted to %d", rule, b.Every),
			ignored:  fmt.Sprintf("%shas not yet counted to %d", rule, b.Every),
		}
	default:
		return reasons{ignored: rule + "defers it"}
	}
}

// passes are the passthrough rules that handed an event on. Only the first few
// are kept, so that a reason stays short.
type passes struct {
	first [3]*Rule
	count int
}

func (p *passes) add(rule *Rule) {
	if p.count < len(p.first) {
		p.first[p.count] = rule
	}
	p.count++
}

// before puts the passes in front of the reason that ended them.
func (p *passes) before(reason string) string {
	if more := p.count - len(p.first); more > 0 {
		reason = fmt.Sprintf("so did %d more; %s", more, reason)
	}
	for i := min(p.count, len(p.first)) - 1; i >= 0; i-- {
		reason = p.first[i].reasons.ignored + " and passed it on; " + reason
	}
	return reason
}
