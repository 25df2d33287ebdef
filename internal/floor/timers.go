package floor

import (
	"cmp"
	"time"

	"github.com/gavel/gavel/record"
)

// A timerKey names a timer, so that setting it again moves it.
type timerKey struct {
	kind    timerKind
	seat    *seat
	name    string
	hold    record.HoldKey
	counter record.CounterKey
}

type timerKind int

const (
	batchTimer timerKind = iota
	retryTimer
	timeoutTimer
	delayTimer
	sendTimer
	speakTimer
	holdTimer
	probeTimer
	counterTimer
	callTimer
	refusalTimer
	selfTimer
	questionTimer
	tallyTimer
)

type timer struct {
	at    time.Time
	order uint64 // breaks ties, so that the same inputs always give the same outputs
	run   func()
}

func (t timer) before(other timer) bool {
	return cmp.Or(t.at.Compare(other.at), cmp.Compare(t.order, other.order)) < 0
}

// timers are never stored: each is set again from the record that it serves.
type timers struct {
	pending ranking[timerKey, timer]
	count   uint64
}

func (ts *timers) set(key timerKey, at time.Time, run func()) {
	ts.count++
	ts.pending.set(key, timer{at: at, order: ts.count, run: run})
}

func (ts *timers) stop(key timerKey) { ts.pending.remove(key) }

func (ts *timers) next() time.Time {
	if t := ts.pending.first(); t != nil {
		return t.value.at
	}
	return time.Time{}
}

func (ts *timers) fire(now time.Time) {
	for t := ts.pending.first(); t != nil && !t.value.at.After(now); t = ts.pending.first() {
		ts.stop(t.key)
		t.value.run()
	}
}

func earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
