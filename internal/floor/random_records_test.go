package floor_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/record"
)

// records stand in for a store, which would be far slower.
type records struct {
	messages []*stored // by Seq, from 1
	said     map[string]bool
	counts   map[record.State]int
	seats    map[chat.Conversation]record.Seat
	posts    map[string]record.Post
	holds    map[record.HoldKey]record.Hold
	counters map[record.CounterKey]record.Counter
	journals map[string]int // entries by turn
	docket   record.Docket
	verdicts map[int64]bool // by call
}

type stored struct {
	*record.Message
	state record.State
	// wake is the last that was stored, even once the state is final.
	wake              record.Wake
	failures, reports int
	// forced says that it is a one-shot call or was retried, which no mute keeps out.
	forced bool
}

func newRecords() records {
	return records{
		said: map[string]bool{}, counts: map[record.State]int{}, seats: map[chat.Conversation]record.Seat{},
		posts: map[string]record.Post{}, holds: map[record.HoldKey]record.Hold{},
		counters: map[record.CounterKey]record.Counter{}, journals: map[string]int{}, verdicts: map[int64]bool{},
	}
}

func (r *records) at(seq int64) *stored { return r.messages[seq-1] }

func (r *records) open() int {
	return r.counts[record.Pending] + r.counts[record.Held] + r.counts[record.Running]
}

// apply writes in the store's order, and refuses what no floor should write.
func (r *records) apply(c record.Changes) error {
	for _, change := range c.Stories {
		if err := r.tell(change); err != nil {
			return err
		}
	}
	for _, seat := range c.Seats {
		if old := r.seats[seat.Conversation].Version; seat.Version != old+1 {
			return fmt.Errorf("the seat %s goes from version %d to %d", seat.Conversation, old, seat.Version)
		}
		r.seats[seat.Conversation] = seat
	}
	for _, e := range c.Entries {
		if e.N != r.journals[e.Turn] {
			return fmt.Errorf("turn %s writes entry %d after %d entries", e.Turn, e.N, r.journals[e.Turn])
		}
		r.journals[e.Turn]++
	}
	for _, id := range c.JournalsDone {
		delete(r.journals, id)
	}
	if c.Docket != nil {
		r.docket = copyOf(*c.Docket)
	}
	for _, v := range c.Verdicts {
		if r.verdicts[v.Call] || v.Call > r.docket.Calls {
			return fmt.Errorf("call %d of %d has a verdict twice, or was never asked", v.Call, r.docket.Calls)
		}
		r.verdicts[v.Call] = true
	}
	write(r.posts, c.Posts, c.PostsDone, func(p record.Post) string { return p.ID })
	write(r.holds, c.Holds, c.HoldsDone, func(h record.Hold) record.HoldKey { return h.HoldKey })
	write(r.counters, c.Counters, c.CountersDone, func(c record.Counter) record.CounterKey { return c.CounterKey })
	return nil
}

func write[K comparable, V any](table map[K]V, rows []V, done []K, key func(V) K) {
	for _, row := range rows {
		table[key(row)] = row
	}
	for _, k := range done {
		delete(table, k)
	}
}

func (r *records) tell(change record.StoryChange) error {
	m := r.at(change.Seq)
	for _, step := range change.Steps {
		if step.State == "" {
			continue
		}
		undelivered := m.state == record.Replied && step.State == record.Failed
		if m.state != "" && !m.state.Open() && !undelivered {
			return fmt.Errorf("%s was %s for good, and is now %s", m.ID, m.state, step.State)
		}
		if m.state = step.State; m.state == record.Failed {
			m.failures++
		}
	}
	if change.State == "" {
		return nil
	}
	if change.State != m.state || change.State.Open() != (change.Wake != nil) {
		return fmt.Errorf("%s is %s by its steps, and stored as %s with the wake %v", m.ID, m.state, change.State, change.Wake)
	}
	r.counts[m.wake.State]--
	if change.Wake != nil {
		m.wake = *change.Wake
	}
	m.wake.State = change.State
	r.counts[m.wake.State]++
	return nil
}

func (r *records) work() record.Work {
	work, open := record.Work{Latest: int64(len(r.messages)), Docket: copyOf(r.docket)}, map[chat.Conversation]bool{{}: true}
	for _, m := range r.messages {
		if m.state.Open() {
			work.Wakes, open[m.Conversation] = append(work.Wakes, m.wake), true
		}
	}
	work.Posts = sortedBy(r.posts, func(p record.Post) string { return fmt.Sprintf("%09d %s", p.Serial, p.ID) })
	work.Holds = sortedBy(r.holds, func(h record.Hold) string { return string(h.Source) + " " + h.Target })
	work.Counters = copyOf(sortedBy(r.counters, func(c record.Counter) string { return c.Kind + " " + c.Name + " " + c.Key }))
	for _, p := range work.Posts {
		open[p.Conversation] = true
	}
	for _, conv := range append([]chat.Conversation{{}}, conversations...) {
		if row, ok := r.seats[conv]; ok && (open[conv] || !row.WakeAt.IsZero()) {
			work.Seats = append(work.Seats, copyOf(row))
		}
	}
	return work
}

func sortedBy[K comparable, V any](table map[K]V, key func(V) string) []V {
	return slices.SortedFunc(maps.Values(table), func(a, b V) int { return cmp.Compare(key(a), key(b)) })
}

// copyOf goes through JSON as the store does, since a floor changes the rows that it is given.
func copyOf[T any](row T) (copied T) {
	data, err := json.Marshal(row)
	if err = errors.Join(err, json.Unmarshal(data, &copied)); err != nil {
		panic(err)
	}
	return copied
}
