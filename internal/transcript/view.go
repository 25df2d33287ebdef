package transcript

import (
	"context"
	"errors"
	"slices"

	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/record"
	"github.com/gavel/gavel/store"
)

// A Source has the messages. [*store.Store] is one.
type Source interface {
	Back(ctx context.Context, span store.Span, yield func(*record.Message) bool) error
	Count(ctx context.Context, span store.Span) (int64, error)
	Message(ctx context.Context, owner string, conv chat.Conversation, id string) (*record.Message, error)
	MessageAt(ctx context.Context, seq int64) (*record.Message, error)
}

// A View is what one turn may read: its own conversation, and nothing else.
type View struct {
	Source Source
	Agent  string
	chat.Conversation
	// Budget is how many bytes a prompt or a tool's result may take.
	Budget int

	// Wakes are the turn's messages, oldest first.
	Wakes []record.Wake
	// Until is the newest message by others that the prompt may show.
	Until int64
	// PostPrefix begins the ids of the turn's own posts, which a resumed agent
	// knows from its tool calls.
	PostPrefix string
	// Window is moved on by Prompt when the conversation outgrows it.
	Window record.Window
}

// ErrNotHere says that a message is not in the view's conversation.
var ErrNotHere = errors.New("there is no such message in this conversation")

func (v *View) owner() string { return record.Owner(v.Agent, v.Conversation) }

func (v *View) span(after, before int64) store.Span {
	return store.Span{Owner: v.owner(), Conversation: v.Conversation, After: after, Before: before}
}

// Find returns the conversation's message with this platform id or ref.
func (v *View) Find(ctx context.Context, name string) (*record.Message, error) {
	here := func(m *record.Message, err error) (*record.Message, error) {
		if err != nil && !errors.Is(err, record.ErrNotFound) {
			return nil, err
		}
		if m == nil || m.Owner != v.owner() || m.RoomID() != v.RoomID() || m.Thread != v.Thread && m.ID != v.Thread {
			return nil, ErrNotHere
		}
		return m, nil
	}
	if seq, ok := chat.ParseRef(name); ok {
		if m, err := here(v.Source.MessageAt(ctx, seq)); !errors.Is(err, ErrNotHere) {
			return m, err
		}
	}
	return here(v.Source.Message(ctx, v.owner(), v.Conversation, name))
}

// Woken returns the turn's messages, oldest first: every one that addresses the
// agent, and the newest of the others that fit half the budget.
func (v *View) Woken(ctx context.Context) ([]*record.Message, error) {
	var woken []*record.Message
	room := v.Budget / 2
	for _, w := range v.Wakes {
		if w.Addressed {
			room -= w.Size + lineOverhead
		}
	}
	for _, w := range slices.Backward(v.Wakes) {
		if !w.Addressed {
			if room -= w.Size + lineOverhead; room < 0 && len(woken) > 0 {
				continue
			}
		}
		m, err := v.Source.MessageAt(ctx, w.Seq)
		if err != nil {
			return nil, err
		}
		woken = append(woken, m)
	}
	slices.Reverse(woken)
	return woken, nil
}

// lineOverhead is about what [Line] adds to a message's text.
const lineOverhead = 80

// A line is a message as a prompt shows it.
type line struct {
	seq  int64
	text string
	// own lines are the agent's replies, shown bare in its own role.
	own bool
}

func (l line) size() int { return len(l.text) + 1 }

func sizeOf(lines []line) (size int) {
	for _, l := range lines {
		size += l.size()
	}
	return size
}

// line depends only on the message and the budget, so it is the same in every prompt.
func (v *View) line(m *record.Message) line {
	if m.Agent == v.Agent {
		return line{seq: m.Seq, text: clip(m.Text, v.Budget/8), own: true}
	}
	return v.quotedLine(m)
}

func (v *View) quotedLine(m *record.Message) line {
	return line{seq: m.Seq, text: Line(m, v.Agent, v.Budget/8)}
}

// newest returns, oldest first, the newest visible lines of a span that fit in
// room bytes and most lines, and whether those were all. show may skip a message.
func (v *View) newest(ctx context.Context, span store.Span, room, most int,
	show func(*record.Message) (line, bool),
) (lines []line, all bool, err error) {
	all = true
	err = v.Source.Back(ctx, span, func(m *record.Message) bool {
		if !visible(m) {
			return true
		}
		l, ok := show(m)
		if !ok {
			return true
		}
		if room -= l.size(); room < 0 || len(lines) == most {
			all = false
			return false
		}
		lines = append(lines, l)
		return true
	})
	slices.Reverse(lines)
	return lines, all, err
}

func always(show func(*record.Message) line) func(*record.Message) (line, bool) {
	return func(m *record.Message) (line, bool) { return show(m), true }
}
