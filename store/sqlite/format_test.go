package sqlite_test

import (
	"os"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/record"
	"github.com/gavel/gavel/turn"
)

// The dump never changes. If this fails, a migration is missing or wrong, or a
// stored record's JSON has changed.
func TestFormatOneOpensWhole(t *testing.T) {
	dump, err := os.ReadFile("testdata/format1.sql")
	check(t, err)
	path := newPath(t)
	execute(t, path, string(dump))
	s, ctx := open(t, path), t.Context()

	var got contents
	tx := s.Begin()
	got.Work, got.Stories = tx.Work("ada"), tx.Stories(1)
	got.Question, got.Reply = tx.Message("ada", ops, "q1"), tx.Message("ada", ops, "platform-id")
	check(t, tx.Commit())
	got.Journal, err = s.Journal(ctx, "ada", "t1")
	check(t, err)
	got.Cursors, err = s.Cursors(ctx, "ada", "irc")
	check(t, err)
	got.Alerts, err = s.Alerts(ctx, noon, 9)
	check(t, err)
	if diff := cmp.Diff(formatOne, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}

	// The stored keys must still be those by which work is finished.
	tx = s.Begin()
	tx.Apply("ada", record.Changes{
		PostsDone: []string{"p1"}, HoldsDone: []record.HoldKey{got.Work.Holds[0].HoldKey},
		CountersDone: []record.CounterKey{got.Work.Counters[0].CounterKey},
	})
	left := tx.Work("ada")
	check(t, tx.Commit())
	if len(left.Posts)+len(left.Holds)+len(left.Counters) > 0 {
		t.Errorf("finished work is still open: %+v", left)
	}
}

type contents struct {
	Question, Reply *record.Message
	Stories         map[string]record.Story
	Work            record.Work
	Journal         []record.Entry
	Cursors         map[string]string
	Alerts          []record.Alert
}

var (
	noon  = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	later = noon.Add(time.Minute)
	ops   = chat.Conversation{Channel: "irc", Room: "#ops"}
	kim   = chat.Author{ID: "irc:kim", Name: "Kim", Guest: true}
)

// formatOne is a turn cut short after it began to post, with a batch behind it.
var formatOne = contents{
	Question: &record.Message{Owner: "ada", Edited: true, Message: chat.Message{
		Seq: 1, ID: "q1", Conversation: ops, Kind: chat.KindMessage, Author: kim, Text: "ada: deploy", Time: noon,
		Tags: []string{chat.TagMention, chat.TagGroup}, Metadata: map[string]any{"account": "kim"},
	}},
	Reply: &record.Message{Owner: "ada", Agent: "ada", ReplySeq: 1, Message: chat.Message{
		Seq: 2, ID: "p1", Conversation: ops, Kind: chat.KindReply, Author: chat.Author{ID: "agent:ada", Name: "ada", Bot: true},
		Text: "On it.", Time: noon, ReplyTo: "q1",
	}},
	Stories: map[string]record.Story{"ada": {State: record.Running, Turn: "t1", Steps: []record.Step{
		{At: noon, State: record.Running, Text: "turn t1"}, {At: later, Text: "tool deploy begins"},
	}}},
	Work: record.Work{
		Latest: 4, // a correction that was removed
		Seats: []record.Seat{{
			Conversation: ops, Version: 7, Serial: 2, Askers: []string{"irc:kim"}, Seen: 1, Noticed: 1,
			Batches: []record.Batch{{Rule: "chatter", Signature: "sig", Due: noon, Deadline: later}},
			Turn: &record.Turn{
				ID: "t1", Attempt: 2, Running: true, Posted: map[string]string{"0.0": "p1"}, Entries: 2, Tries: 1, Rearms: 1, RetryAt: later,
				Ledger: turn.Ledger{Replies: 1, Acted: true, Unsafe: true, InDoubt: 1, Resumable: true},
			},
			Failure: &record.Failure{At: noon, Seq: 1, Code: "timeout"}, Window: record.Window{Start: 1, Omitted: 5},
			BotTurns: 1, BotReported: true, QuickAuthor: "irc:kim", QuickTurns: 2, LastPost: noon,
		}},
		Wakes: []record.Wake{
			{
				Seq: 1, ID: "q1", Conversation: ops, Author: kim, Size: 11, Addressed: true, Owed: true, Exempt: true,
				Since: noon, Turn: "t1", Crashes: 1, State: record.Running,
			},
			{Seq: 3, ID: "q2", Conversation: ops, Author: kim, Size: 2, Quick: true, Since: later, Batch: "chatter", State: record.Pending},
		},
		Posts: []record.Post{{
			Post:   chat.Post{ID: "p1", Conversation: ops, Kind: chat.KindReply, Text: "On it.", ReplyTo: "q1"},
			Serial: 2, Created: noon, About: 1, Turn: "t1", Part: 1, Tries: 2, Sending: later, DoubtSince: noon, NotBefore: later,
			Backs: &record.Claim{Turn: "t1", Seqs: []int64{1}, About: 1, ReplyTo: "q1", Owed: true},
		}},
		Holds: []record.Hold{{
			HoldKey: record.HoldKey{Source: record.StatedWait, Scope: record.OnModel, Target: "main"}, Reason: "busy", Since: noon, Until: later,
		}},
		Counters: []record.Counter{{
			CounterKey: record.CounterKey{Kind: "daily-tokens", Name: "irc:#ops"}, Expires: later, Told: noon, Spent: 900, Extra: 100,
		}},
	},
	Journal: []record.Entry{
		{Turn: "t1", N: 0, Progress: []byte(`{"role":"assistant"}`)},
		{Turn: "t1", N: 1, Call: "0.0", Result: turn.Result{Text: "Sent.", OK: true}},
	},
	Cursors: map[string]string{"#ops": "q2"},
	Alerts:  []record.Alert{{At: noon, Agent: "ada", Text: "80% of the budget is spent"}},
}
