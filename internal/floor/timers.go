package floor

import (
	"container/heap"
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
	tallyTimer
)

type timer struct {
	key   timerKey
	at    time.Time
	order uint64 // breaks ties, so that the same inputs always give the same outputs
	run   func()
	index int
}

// timers are never stored: each is set again from the record that it serves.
type timers struct {
	byKey map[timerKey]*timer
	queue timerQueue
	count uint64
}

func (ts *timers) set(key timerKey, at time.Time, run func()) {
	ts.count++
	if t := ts.byKey[key]; t != nil {
		t.at, t.order, t.run = at, ts.count, run
		heap.Fix(&ts.queue, t.index)
		return
	}
	t := &timer{key: key, at: at, order: ts.count, run: run}
	ts.byKey[key] = t
	heap.Push(&ts.queue, t)
}

func (ts *timers) stop(key timerKey) {
	if t := ts.byKey[key]; t != nil {
		delete(ts.byKey, key)
		heap.Remove(&ts.queue, t.index)
	}
}

func (ts *timers) next() time.Time {
	if len(ts.queue) == 0 {
		return time.Time{}
	}
	return ts.queue[0].at
}

func (ts *timers) fire(now time.Time) {
	for len(ts.queue) > 0 && !ts.queue[0].at.After(now) {
		t := ts.queue[0]
		ts.stop(t.key)
		t.run()
	}
}

// timerQueue implements [heap.Interface].
type timerQueue []*timer

func (q timerQueue) Len() int { return len(q) }

func (q timerQueue) Less(i, j int) bool {
	if c := q[i].at.Compare(q[j].at); c != 0 {
		return c < 0
	}
	return q[i].order < q[j].order
}

func (q timerQueue) Swap(i, j int) {
	q[i], q[j] = q[j], q[i]
	q[i].index, q[j].index = i, j
}

func (q *timerQueue) Push(x any) {
	t := x.(*timer)
	t.index = len(*q)
	*q = append(*q, t)
}

func (q *timerQueue) Pop() any {
	last := len(*q) - 1
	t := (*q)[last]
	(*q)[last] = nil
	*q = (*q)[:last]
	return t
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
