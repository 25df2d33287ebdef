package storetest

import (
	"errors"
	"time"

	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/gate"
	"github.com/gavel/gavel/record"
	"github.com/gavel/gavel/store"
)

func judgesWorkLasts(f *fixture) {
	docket := record.Docket{Calls: 2, Refusal: &record.Refusal{Call: 2, Reason: "busy", Until: noon}}
	verdict := record.Verdict{Call: 1, At: noon, Conversation: lobby, Ruling: record.RuledWait, Reason: "chatter"}
	timed, shared := record.Seat{Conversation: lobby, Version: 1, WakeAt: noon}, record.Seat{Version: 1, Seen: 7}
	edits := []gate.Edit{{Name: "quiet", Rule: []byte(`{"name":"quiet"}`), First: true}}
	f.apply("ada", record.Changes{
		Docket: &docket, Verdicts: []record.Verdict{verdict}, Seats: []record.Seat{timed, shared, {Conversation: ops, Version: 1}},
	})
	f.commit(func(tx *store.Tx) { tx.SetRuleEdits("ada", edits) })
	f.reopen()

	equal(f, "work", f.work("ada"), record.Work{Docket: docket, Seats: []record.Seat{timed, shared}})
	equal(f, "another's work", f.work("bob"), record.Work{})
	got, err := f.store.Verdict(f.Context(), "ada", 1)
	f.check(err)
	equal(f, "verdict", *got, verdict)
	f.commit(func(tx *store.Tx) { equal(f, "edits", tx.RuleEdits("ada"), edits) })
}

func sharedSpanIsWhatWasHeard(f *fixture) {
	f.add(said(lobby, "one"), said(lobby, "unheard"), said(thread(ops, "t"), "two"))
	f.apply("ada", record.Changes{Stories: []record.StoryChange{moved(1, record.Deferred, ""), moved(3, record.Deferred, "")}})
	f.apply("bob", record.Changes{Stories: []record.StoryChange{moved(2, record.Deferred, "")}})
	heard, err := f.back(store.Span{HeardBy: "ada"}, 9)
	equal(f, "heard", f.texts(heard, err), []string{"two", "one"})
	equal(f, "conversation", heard[0].Conversation, thread(ops, "t"))
	for most, want := range map[int64]int64{0: 2, 1: 1} {
		count, err := f.store.Count(f.Context(), store.Span{HeardBy: "ada", Most: most})
		f.check(err)
		equal(f, "count", count, want)
	}
}

func forgettingLeavesOnlyTheID(f *fixture) {
	by := func(conv chat.Conversation, id, author string, at time.Time) *record.Message {
		return with(said(conv, id), func(m *record.Message) { m.Author, m.Time = chat.Author{ID: author, Name: author}, at })
	}
	f.add(by(ops, "old", "irc:kim", noon), by(ops, "new", "irc:kim", noon.Add(time.Hour)), by(ops, "lee's", "irc:lee", noon), by(lobby, "local", "local:kim", noon))
	selected := func(which record.Selection) []string { return f.texts(f.store.Select(f.Context(), which, 0, 9)) }
	equal(f, "a room", selected(record.Selection{Room: "IRC:#OPS"}), []string{"old", "new", "lee's"})
	equal(f, "a local room", selected(record.Selection{Room: "local:LOBBY"}), []string(nil))
	equal(f, "both", selected(record.Selection{Author: "irc:Kim", Before: noon.Add(time.Hour)}), []string{"old"})

	f.apply("ada", record.Changes{
		Stories:  []record.StoryChange{{Seq: 1, State: record.Passed, Steps: []record.Step{{At: noon, Call: 1}}}},
		Verdicts: []record.Verdict{{Call: 1}},
	})
	f.commit(func(tx *store.Tx) {
		tx.Forget(1)
		equal(f, "added again", tx.Add(said(ops, "old")), false)
		equal(f, "stories", len(tx.Stories(1)), 0)
		equal(f, "what is left", tx.MessageAt(1), with(said(ops, "old"), func(m *record.Message) {
			m.Seq, m.Text, m.Deleted, m.Forgotten = 1, "", true, true
		}))
	})
	f.check(f.store.Scrub(f.Context()))
	equal(f, "the rest", selected(record.Selection{Room: "irc:#ops"}), []string{"new", "lee's"})
	_, err := f.store.Verdict(f.Context(), "ada", 1)
	equal(f, "no verdict", errors.Is(err, record.ErrNotFound), true)
}
