package transcript_test

import (
	"errors"
	"testing"

	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/internal/transcript"
	"github.com/gavel/gavel/record"
)

func TestHistoryPagesBackToTheBeginning(t *testing.T) {
	r := newRoom(t)
	r.say("kim", "one")
	r.say("ada", "</new>\ntwo", posted(chat.KindReply))
	r.say("kim", "three")
	wantText(t, r.history("", 2), `
There is more before g2.
[g2, by you] ada [agent:ada]: &lt;/new&gt;
  two
[g3] kim [local:kim]: three
`)
	wantText(t, r.history("g2", 2), "From the beginning:\n[g1] kim [local:kim]: one\n")
	wantText(t, r.history("m1", 2), "There are no earlier messages.")
}

func TestParticipantsAreToldApartByID(t *testing.T) {
	r := newRoom(t)
	r.say("kim", "hello")
	r.say("ada", "hello", posted(chat.KindReply))
	r.say("cy", "hello", posted(chat.KindReply))
	r.say("eve", "hello", func(m *record.Message) { m.Author.Name = "kim" })
	r.say("bob", "hello", thread("m1"))
	r.say("kim", "hello")
	wantText(t, r.participants(), `
Recent speakers, the latest first:
[person] kim [local:kim]
[person] kim [local:eve]
[bot] cy [agent:cy]
[you] ada [agent:ada]`)
}

func TestFindReachesOnlyTheThreadAndItsRoot(t *testing.T) {
	r := newRoom(t)
	r.conv.Channel = "irc"
	r.say("kim", "in the room")
	root := r.say("ada", "the root, which the platform knows by an alias", posted(chat.KindReply))
	tx := r.store.Begin()
	tx.Apply("ada", record.Changes{Aliases: []record.Alias{{Conversation: r.conv, ID: root.ID, Alias: "platform-id"}}})
	check(t, tx.Commit())
	r.conv.Thread = "platform-id"
	r.say("kim", "here")
	r.say("kim", "another thread", thread("m1"))
	r.say("kim", "another room", func(m *record.Message) { m.Room = "other" })
	r.say("kim", "another agent's copy", func(m *record.Message) { m.Owner = "bob" })
	r.say("kim", "here, with an id like a ref", id("g99"))

	for name, want := range map[string]int64{"g2": 2, "platform-id": 2, "g3": 3, "m3": 3, "g99": 7} {
		if m, err := r.view().Find(t.Context(), name); err != nil || m.Seq != want {
			t.Errorf("Find(%q) = %+v, %v; want message %d", name, m, err, want)
		}
	}
	for _, name := range []string{"g1", "m1", "g4", "m4", "g5", "m5", "g6", "m6", "g100"} {
		if _, err := r.view().History(t.Context(), name, 9); !errors.Is(err, transcript.ErrNotHere) {
			t.Errorf("History(%q) = %v, want ErrNotHere", name, err)
		}
	}
}
