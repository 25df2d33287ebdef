package storetest

import (
	"math"
	"sync"

	"github.com/gavel/gavel/record"
	"github.com/gavel/gavel/store"
)

func failedTransactionLeavesNothing(f *fixture) {
	for cause, fail := range map[string]func(*store.Tx){
		"a statement that fails": func(tx *store.Tx) {
			tx.Apply("ada", record.Changes{Entries: []record.Entry{{Turn: "twice"}, {Turn: "twice"}}})
		},
		"a stale seat": func(tx *store.Tx) {
			tx.Apply("ada", record.Changes{Seats: []record.Seat{{Version: 1}, {Version: 1}}})
		},
		"a value with no JSON": func(tx *store.Tx) {
			tx.Add(with(said(ops, "bad"), func(m *record.Message) { m.Metadata = map[string]any{"n": math.NaN()} }))
		},
	} {
		err := f.try(func(tx *store.Tx) {
			tx.Add(said(ops, cause))
			tx.Apply("ada", record.Changes{Holds: []record.Hold{{Reason: cause}}})
			fail(tx)
			equal(f, "added after "+cause, tx.Add(said(ops, "later")), false)
			equal(f, "read after "+cause, tx.Message("ada", ops, cause), nil)
		})
		if err == nil {
			f.Errorf("committed despite %s", cause)
		}
		equal(f, "message after "+cause, f.find("ada", ops, cause), "none")
		equal(f, "holds after "+cause, f.work("ada").Holds, nil)

		f.add(said(ops, cause))
		equal(f, "message on the next try", f.find("ada", ops, cause), cause)
	}
}

func readersSeeOnlyCommits(f *fixture) {
	f.commit(func(tx *store.Tx) {
		m := said(ops, "a")
		equal(f, "before the first write", tx.Message("ada", ops, "a"), nil)
		tx.Add(m)
		equal(f, "within the transaction", tx.Message("ada", ops, "a"), m)
		equal(f, "outside it", f.find("ada", ops, "a"), "none")
	})
	equal(f, "after the commit", f.find("ada", ops, "a"), "a")
}

func transactionsTakeTurns(f *fixture) {
	f.apply("ada", record.Changes{Seats: []record.Seat{{Conversation: ops, Version: 1}}})
	var writers sync.WaitGroup
	for range 8 {
		writers.Go(func() {
			equal(f, "commit", f.try(func(tx *store.Tx) {
				seat := tx.Seat("ada", ops)
				seat.Version++
				tx.Apply("ada", record.Changes{Seats: []record.Seat{*seat}})
			}), nil)
			_, err := f.store.Stories(f.Context(), 1)
			equal(f, "read", err, nil)
		})
	}
	writers.Wait()
	f.commit(func(tx *store.Tx) { equal(f, "version", tx.Seat("ada", ops).Version, 9) })
}

func closedStoreRefuses(f *fixture) {
	f.check(f.store.Close())
	if f.try(func(tx *store.Tx) { tx.Add(said(ops, "a")) }) == nil {
		f.Error("a closed store committed")
	}
	if _, err := f.store.Stories(f.Context(), 1); err == nil {
		f.Error("a closed store was read")
	}
}
