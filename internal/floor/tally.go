package floor

import (
	"time"

	"github.com/gavel/gavel/gate"
	"github.com/gavel/gavel/record"
)

const (
	tallyCounter = "tally"
	// tallyDelay puts off storing a count of matches, so that a deferred message still costs one row.
	tallyDelay = 10 * time.Second
)

func tallyKey(rule string) record.CounterKey {
	return record.CounterKey{Kind: tallyCounter, Name: rule}
}

func (f *Floor) countMatch(rule *gate.Rule) {
	key := tallyKey(rule.Name)
	c := f.counters.get(key)
	if c == nil {
		c = &record.Counter{CounterKey: key}
		f.counters.put(c)
	}
	c.Tally.Matches++
	if len(f.unsaved) == 0 {
		f.timers.set(timerKey{kind: tallyTimer}, f.now.Add(tallyDelay), f.saveTallies)
	}
	f.unsaved[key] = true
}

// countVerdict keeps no tally for a rule that has been removed, since nothing would drop it.
func (f *Floor) countVerdict(v record.Verdict) {
	if f.rules.Signature(v.Rule) == "" {
		return
	}
	tally := &f.counter(tallyKey(v.Rule)).Tally
	tally.LastCall = v.Call
	switch v.Ruling {
	case record.RuledReply:
		tally.Reply++
	case record.RuledWait:
		tally.Wait++
	case record.RuledError:
		tally.Error++
	case record.RuledRefused:
		tally.Refused++
	}
}

func (f *Floor) saveTallies() {
	for key := range f.unsaved {
		f.counted = append(f.counted, key)
	}
	clear(f.unsaved)
}
