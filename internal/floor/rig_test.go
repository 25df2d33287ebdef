package floor_test

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/gate"
	"github.com/gavel/gavel/internal/floor"
	"github.com/gavel/gavel/record"
	"github.com/gavel/gavel/store"
	"github.com/gavel/gavel/store/sqlite"
	"github.com/gavel/gavel/turn"
)

const agent = "ada"

var noon = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

// A rig stands in for the host: it commits what the floor decides to a real
// store, and writes down the actions for the scenario to answer.
type rig struct {
	t          *testing.T
	restarting bool
	store      *store.Store
	cfg        floor.Config
	rules      *gate.Rules
	traits     chat.Traits
	now        time.Time
	floor      *floor.Floor

	// attempts are the latest in each conversation, even if over.
	attempts map[chat.Conversation]floor.Attempt
	sends    map[chat.Conversation]record.Post
	// asks are by number, even if over; asking are those in flight.
	asks   map[int64]floor.Ask
	asking map[int64]bool
	// questions are all that were asked, by key; keys are the latest by the agent's own id.
	questions map[string]turn.Question
	keys      map[string]string
	out       transcript
}

func newRig(t *testing.T, restarting bool) *rig {
	db, err := sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "test.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	r := &rig{
		t: t, restarting: restarting, store: db, rules: gate.Default(), now: noon,
		cfg: floor.Config{
			Agent: agent, Model: "main", Operators: []string{"irc:op", "local:op"}, TurnBytes: 10_000,
			Limits: floor.Limits{DailyTokens: 10_000_000, DailyTurns: 2000, AuthorTurns: 60, BotTurns: 6, ConcurrentTurns: 16},
		},
		traits:   chat.Traits{Open: true, MarksBots: true},
		attempts: map[chat.Conversation]floor.Attempt{}, asks: map[int64]floor.Ask{},
		questions: map[string]turn.Question{}, keys: map[string]string{},
	}
	r.restart()
	return r
}

func (r *rig) within(work func(tx *store.Tx)) {
	tx := r.store.Begin()
	work(tx)
	if err := tx.Commit(); err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) restart() {
	var work record.Work
	r.within(func(tx *store.Tx) { work = tx.Work(agent) })
	r.floor, r.sends, r.asking = floor.New(r.cfg, r.rules), map[chat.Conversation]record.Post{}, map[int64]bool{}
	r.step(floor.Restore{Work: work})
}

func (r *rig) step(in floor.Input) floor.Output {
	out := r.floor.Step(r.now, in)
	r.within(func(tx *store.Tx) { tx.Apply(agent, out.Changes) })
	r.out = append(r.out, transcribe(out, r.questions)...)
	for _, action := range out.Actions {
		r.perform(action)
	}
	for _, post := range out.Said {
		m := &record.Message{Agent: agent, Message: chat.Message{ID: post.ID, Conversation: post.Conversation, Kind: post.Kind, Text: post.Text}}
		shown := r.out
		if r.arrive(m); m.Kind != chat.KindTimer {
			r.out = shown // its story is always the same
		}
	}
	return out
}

func (r *rig) perform(action floor.Action) {
	switch a := action.(type) {
	case floor.Start:
		r.attempts[a.Conversation] = a.Attempt
	case floor.Send:
		r.sends[a.Post.Conversation] = a.Post
	case floor.Ask:
		r.asks[a.Call], r.asking[a.Call] = a, true
	case floor.HangUp:
		delete(r.asking, a.Call)
	}
}

func (r *rig) arrive(m *record.Message) {
	m.Owner, m.Time = record.Owner(agent, m.Conversation), r.now
	var added bool
	if r.within(func(tx *store.Tx) { added = tx.Add(m) }); !added {
		r.t.Fatalf("the id %s was given twice", m.ID)
	}
	traits := r.traits
	if m.Channel == chat.Local {
		traits = chat.Traits{MarksBots: true}
	}
	r.step(floor.Arrived{Message: m, Seat: r.seat(m.Conversation), Traits: traits})
}

func (r *rig) seat(conv chat.Conversation) (row *record.Seat) {
	if r.floor.Lacks(conv) {
		r.within(func(tx *store.Tx) { row = tx.Seat(agent, conv) })
	}
	return row
}

// wait lets time pass, with a tick whenever the floor asks for one.
func (r *rig) wait(d time.Duration) {
	end := r.now.Add(d)
	for next := r.floor.Next(); !next.IsZero() && !next.After(end); next = r.floor.Next() {
		r.now = next
		before := r.out
		r.out.printf("at %s", r.now.Format("15:04:05.999"))
		if r.step(floor.Tick{}); len(r.out) == len(before)+1 {
			r.out = before
		}
	}
	r.now = end
}
