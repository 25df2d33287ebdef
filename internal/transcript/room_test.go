package transcript_test

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/internal/transcript"
	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/record"
	"github.com/gavel/gavel/store"
	"github.com/gavel/gavel/store/sqlite"
)

const (
	// smallestBudget is that of the smallest context that a host accepts.
	smallestBudget = 1500
	// thisTurn begins the ids of the posts of the turn whose prompt is built.
	thisTurn = "this-turn-"
)

// A room is one conversation of the agent ada, in a real store.
type room struct {
	testing.TB
	store  *store.Store
	conv   chat.Conversation
	budget int
	window record.Window
	// made counts messages, so that the id mN goes with the ref gN.
	made   int
	latest int64
}

func newRoom(tb testing.TB) *room {
	s, err := sqlite.Open(tb.Context(), filepath.Join(tb.TempDir(), "gavel.db"))
	check(tb, err)
	tb.Cleanup(func() { check(tb, s.Close()) })
	return &room{TB: tb, store: s, conv: chat.Conversation{Channel: chat.Local, Room: "lobby"}, budget: 24_000}
}

// A trait changes a message before it is stored.
type trait func(*record.Message)

func kind(k chat.Kind) trait    { return func(m *record.Message) { m.Kind = k } }
func id(id string) trait        { return func(m *record.Message) { m.ID = id } }
func thread(id string) trait    { return func(m *record.Message) { m.Thread = id } }
func deleted(m *record.Message) { m.Deleted = true }

// posted makes the message a post by the agent of this host who is its author.
func posted(k chat.Kind) trait {
	return func(m *record.Message) {
		m.Kind, m.Agent, m.Author.ID, m.Author.Bot = k, m.Author.Name, "agent:"+m.Author.Name, true
	}
}

func (r *room) message(author, text string, traits ...trait) *record.Message {
	r.made++
	m := &record.Message{Owner: record.Owner("ada", r.conv), Message: chat.Message{
		ID: fmt.Sprint("m", r.made), Conversation: r.conv, Kind: chat.KindMessage, Text: text,
		Author: chat.Author{ID: r.conv.Channel + ":" + author, Name: author}, Time: time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC),
	}}
	for _, change := range traits {
		change(m)
	}
	return m
}

func (r *room) add(messages ...*record.Message) {
	tx := r.store.Begin()
	for _, m := range messages {
		if !tx.Add(m) {
			r.Errorf("message %q was not added", m.ID)
		}
		r.latest = m.Seq
	}
	check(r, tx.Commit())
}

func (r *room) say(author, text string, traits ...trait) *record.Message {
	m := r.message(author, text, traits...)
	r.add(m)
	return m
}

// chatter has bob say a number of lines.
func (r *room) chatter(lines int) []*record.Message {
	messages := make([]*record.Message, lines)
	for i := range messages {
		messages[i] = r.message("bob", "chatter")
	}
	r.add(messages...)
	return messages
}

// view is that of a turn that starts now.
func (r *room) view(wakes ...*record.Message) *transcript.View {
	v := &transcript.View{
		Source: r.store, Agent: "ada", Conversation: r.conv, Budget: r.budget,
		Until: r.latest, PostPrefix: thisTurn, Window: r.window,
	}
	for _, m := range wakes {
		v.Wakes = append(v.Wakes, record.Wake{Seq: m.Seq, Author: m.Author, Size: len(m.Text), Addressed: m.Addresses("ada")})
	}
	return v
}

// build keeps the view's window for the next turn, as a host does.
func (r *room) build(v *transcript.View, limit int) []model.Message {
	ctx := context.WithoutCancel(r.Context()) // as a host's, which costs a query less
	woken, err := v.Woken(ctx)
	check(r, err)
	prompt, err := v.Prompt(ctx, woken, limit)
	check(r, err)
	r.window = v.Window
	return prompt
}

func (r *room) prompt(wakes ...*record.Message) []model.Message {
	return r.build(r.view(wakes...), r.budget)
}

func (r *room) history(before string, limit int) string {
	text, err := r.view().History(r.Context(), before, limit)
	check(r, err)
	return text
}

func (r *room) participants() string {
	text, err := r.view().Participants(r.Context())
	check(r, err)
	return text
}

// show writes a prompt out, with the agent's own role marked.
func show(prompt []model.Message) string {
	var texts []string
	for _, m := range prompt {
		if m.Role == model.Assistant {
			m.Text = "ASSISTANT: " + m.Text
		}
		texts = append(texts, m.Text)
	}
	return strings.Join(texts, "\n")
}

func size(prompt []model.Message) int { return transcript.Size(model.Request{Messages: prompt}) }

// wantText ignores the time that all messages share, and a line break that begins want.
func wantText(tb testing.TB, got, want string) {
	tb.Helper()
	got = strings.ReplaceAll(got, " 2026-03-01 12:00Z", "")
	if diff := cmp.Diff(strings.Split(strings.TrimPrefix(want, "\n"), "\n"), strings.Split(got, "\n")); diff != "" {
		tb.Errorf("(-want +got):\n%s", diff)
	}
}

func check(tb testing.TB, err error) {
	if err != nil {
		tb.Helper()
		tb.Fatal(err)
	}
}
