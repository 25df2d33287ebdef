package transcript

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/record"
)

const (
	// freshPercent is how full a new window is. The rest lets it grow for many
	// turns with the same start, which is what a provider's cache needs.
	freshPercent = 65
	// chunkBytes closes a run of lines, so that a cache can end on it.
	chunkBytes = 4000
	// linesBeforeThread is how much of its room a thread sees.
	linesBeforeThread = 10
	// lateScan bounds the search for the agent's replies past a backlog.
	lateScan = 50
)

// Prompt quotes the conversation around the woken messages, in at most about
// limit bytes:
//
//	<conversation …>  and, in a thread, its root
//	the window: what was said before, the agent's replies in its own role
//	<new> the woken messages, and what was said around them </new>
//
// All but the last part begins the same way from one turn to the next.
func (v *View) Prompt(ctx context.Context, woken []*record.Message, limit int) ([]model.Message, error) {
	head, err := v.head(ctx, limit/8)
	if err != nil {
		return nil, err
	}
	fresh, replies, err := v.newPart(ctx, woken, limit-len(head))
	if err != nil {
		return nil, err
	}
	history, left, err := v.history(ctx, woken[0].Seq, limit-len(head)-len(fresh)-sizeOf(replies))
	if err != nil {
		return nil, err
	}
	if left > 0 {
		head += "\n" + omitted(left)
	}
	messages := arrange(slices.Concat([]line{{text: head}}, history))
	for _, reply := range replies {
		messages = append(messages, model.Message{Role: model.Assistant, Text: reply.text})
	}
	return append(messages, model.Message{Role: model.User, Text: fresh}), nil
}

// head names the conversation. A thread also sees its root and the room just before it.
func (v *View) head(ctx context.Context, room int) (string, error) {
	if v.Thread == "" {
		return "<conversation>" + Label(v.RoomID()) + "</conversation>", nil
	}
	head := "<conversation>a thread in " + Label(v.RoomID()) + "</conversation>"
	root, err := v.Source.Message(ctx, v.owner(), v.Conversation, v.Thread)
	if errors.Is(err, record.ErrNotFound) || v.Window.Fresh != 0 || err == nil && root.Thread != "" {
		return head, nil
	} else if err != nil {
		return "", err
	}
	span := v.span(0, root.Seq+1)
	span.Thread = ""
	lines, _, err := v.newest(ctx, span, room, linesBeforeThread+1, func(m *record.Message) (line, bool) {
		return line{text: Line(m, v.Agent, room/2)}, true
	})
	return head + "\n<before_thread>\n" + join(lines) + "</before_thread>", err
}

// newPart quotes the woken messages among what others said around them. The
// agent's own replies from that time were written without seeing them, so they
// are returned to stand before.
func (v *View) newPart(ctx context.Context, woken []*record.Message, room int) (text string, replies []line, err error) {
	lines, refs := v.wokenLines(woken, room*3/4)
	isWoken := func(seq int64) bool {
		_, ok := slices.BinarySearchFunc(woken, seq, func(m *record.Message, seq int64) int { return cmp.Compare(m.Seq, seq) })
		return ok
	}
	first, late := woken[0].Seq, 0
	var around []line
	room = (room - sizeOf(lines)) / 3
	take := func(m *record.Message) bool {
		if !visible(m) || isWoken(m.Seq) || m.Agent == v.Agent && strings.HasPrefix(m.ID, v.PostPrefix) {
			return true
		}
		l := v.line(m)
		if room -= l.size(); room >= 0 && l.own {
			replies = append(replies, l)
		} else if room >= 0 {
			around = append(around, l)
		}
		return room >= 0
	}
	err = v.Source.Back(ctx, v.span(v.Until, 0), func(m *record.Message) bool {
		late++
		return (m.Agent != v.Agent || take(m)) && late < lateScan
	})
	lateReplies := len(replies)
	since := v.span(max(first, v.Window.Fresh), v.Until+1)
	if err == nil && since.After < v.Until {
		err = v.Source.Back(ctx, since, take)
	}
	// Woken leaves out the oldest of a great many unaddressed messages.
	left := int64(slices.IndexFunc(v.Wakes, func(w record.Wake) bool { return w.Seq == first }))
	if err == nil && room < 0 {
		var all int64
		all, err = v.Source.Count(ctx, since)
		left += max(all-int64(len(around)+len(replies)-lateReplies+len(woken)-1), 0)
	}

	lines = append(lines, around...)
	slices.SortFunc(lines, func(a, b line) int { return cmp.Compare(a.seq, b.seq) })
	slices.Reverse(replies)
	if left > 0 {
		lines = append(lines, line{text: omitted(left)})
	}
	return "<new>\n" + join(lines) + "</new>\n" + ask(refs), replies, err
}

// wokenLines quotes the woken messages, cutting the longest if together they
// exceed room. It also returns the refs of those that are owed an answer.
func (v *View) wokenLines(woken []*record.Message, room int) (lines []line, refs []string) {
	sizes := make([]int, len(woken))
	for i, m := range woken {
		sizes[i] = len(Text(m.Text))
	}
	most := fairShare(sizes, room-len(woken)*lineOverhead)
	for _, m := range woken {
		if m.Deleted {
			lines = append(lines, line{seq: m.Seq, text: "[" + chat.Ref(m.Seq) + ", deleted]"})
			continue
		}
		lines = append(lines, line{seq: m.Seq, text: Line(m, v.Agent, most)})
		if m.Addresses(v.Agent) {
			refs = append(refs, chat.Ref(m.Seq))
		}
	}
	return lines, refs
}

// fairShare returns the largest cap on sizes that keeps their sum within room.
func fairShare(sizes []int, room int) int {
	const shortest = 200
	slices.Sort(sizes)
	for i, size := range sizes {
		if share := room / (len(sizes) - i); size > share {
			return max(share, shortest)
		}
		room -= size
	}
	return math.MaxInt
}

func ask(refs []string) string {
	if len(refs) == 0 {
		return "No one has addressed you. Speak only if it helps."
	}
	return fmt.Sprintf("Respond to %s.", strings.Join(refs, ", "))
}

// history returns the window's lines before a message, and the count of those
// left out. If they have outgrown room, it moves the window's start.
func (v *View) history(ctx context.Context, before int64, room int) (lines []line, left int64, err error) {
	w := v.Window
	if before <= w.Fresh {
		return nil, 0, nil
	}
	retried := before < w.Start
	if retried {
		w = record.Window{Fresh: w.Fresh} // an old message gets a window of its own
	}
	span := v.span(max(w.Fresh, w.Start-1), before)
	lines, all, err := v.newest(ctx, span, room, math.MaxInt, always(v.line))
	if err != nil || all {
		return lines, w.Omitted, err
	}
	for size := sizeOf(lines); len(lines) > 0 && size > room*freshPercent/100; lines = lines[1:] {
		size -= lines[0].size()
	}
	if len(lines) > 0 {
		span.Before = lines[0].seq
	}
	dropped, err := v.Source.Count(ctx, span)
	w.Start, w.Omitted = span.Before, w.Omitted+dropped
	if err == nil && !retried {
		v.Window = w
	}
	return lines, w.Omitted, err
}

// arrange groups lines into a model's messages. A group that later lines cannot
// join is the same in later prompts, and the last such is marked.
func arrange(lines []line) []model.Message {
	var messages []model.Message
	stable := -1
	for len(lines) > 0 {
		n, size := 1, lines[0].size()
		for ; n < len(lines) && !lines[0].own && !lines[n].own && size < chunkBytes; n++ {
			size += lines[n].size()
		}
		role := model.User
		if lines[0].own {
			role = model.Assistant
		}
		if n < len(lines) || lines[0].own {
			stable = len(messages)
		}
		messages = append(messages, model.Message{Role: role, Text: strings.TrimSuffix(join(lines[:n]), "\n")})
		lines = lines[n:]
	}
	if stable >= 0 {
		messages[stable].Stable = true
	}
	return messages
}

// join ends each line with a line break.
func join(lines []line) string {
	var b strings.Builder
	b.Grow(sizeOf(lines))
	for _, l := range lines {
		b.WriteString(l.text)
		b.WriteByte('\n')
	}
	return b.String()
}

// Size returns about how many bytes of a model's context a request takes.
func Size(req model.Request) int {
	size := len(req.System)
	for _, tool := range req.Tools {
		size += len(tool.Name) + len(tool.Description) + len(tool.Schema)
	}
	for _, m := range req.Messages {
		size += len(m.Text)
		for _, call := range m.Calls {
			size += len(call.Name) + len(call.Arguments)
		}
		for _, result := range m.Results {
			size += len(result.Text)
		}
	}
	return size
}
