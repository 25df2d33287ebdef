package irc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/gavel/gavel/chat"
)

const maxHeld = 1000

var errOvertaken = errors.New("events overtook it")

// A hold keeps a stream's live messages back while older ones are fetched.
// As long as a stream has one, live messages do not move its cursor.
type hold struct {
	cancel context.CancelCauseFunc
	done   chan struct{}

	// Guarded by session.mu.
	messages []chat.Message
	released bool
}

// holdWhile holds the stream until fetch returns. If the session's end cuts that
// short, the cursor stays where it is for the next session to fetch from. Any
// other failure is final, and goes to giveUp.
func (s *session) holdWhile(ctx context.Context, stream string, fetch func(context.Context) error, giveUp func(error)) {
	fetchCtx, cancel := context.WithCancelCause(ctx)
	h := &hold{cancel: cancel, done: make(chan struct{})}
	s.mu.Lock()
	s.holds[stream] = h
	s.mu.Unlock()

	s.tasks.Go(func() {
		defer close(h.done)
		defer cancel(nil)
		err := fetch(fetchCtx)
		cutShort := err != nil && (ctx.Err() != nil || s.conn.err() != nil)
		if err != nil && !cutShort {
			giveUp(fmt.Errorf("history could not be fetched: %w", cmp.Or(context.Cause(fetchCtx), err)))
		}
		s.release(stream, h, !cutShort)
	})
}

func (s *session) release(stream string, h *hold, settled bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for len(h.messages) > 0 { // more may come while the queue keeps us waiting
		messages := h.messages
		h.messages = nil
		s.mu.Unlock()
		s.enqueue(nil, messages...)
		s.mu.Lock()
	}
	h.released = true
	if settled {
		delete(s.holds, stream)
	}
}

// endHold abandons a stream's fetch and waits until what it held is queued.
func (s *session) endHold(stream string) {
	if h := s.holdOn(stream); h != nil {
		h.cancel(errOvertaken)
		<-h.done
	}
}

func (s *session) holdOn(stream string) *hold {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.holds[stream]
}

func (s *session) isHeld(stream string, m *chat.Message) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(s.holds[stream].messages, func(held chat.Message) bool {
		return held.ID == m.ID ||
			!isServerID(m.ID) && held.Time.Equal(m.Time) && held.Author.Name == m.Author.Name && held.Text == m.Text
	})
}

// deliver queues a message from the reading goroutine, behind any being fetched.
func (s *session) deliver(stream string, m chat.Message) {
	s.mu.Lock()
	h := s.holds[stream]
	if h != nil && !h.released {
		h.messages = append(h.messages, m)
		full := len(h.messages) >= maxHeld
		s.mu.Unlock()
		if full { // we cannot stop reading and also read the fetch's answer
			s.endHold(stream)
		}
		return
	}
	s.mu.Unlock()

	var cursors map[string]string
	if s.server.hasHistory() { // elsewhere the cursor only dates a gap, and checkpoints do for that
		cursors = s.advance(stream, m.Time)
	}
	s.enqueue(cursors, m)
}

// advance moves a stream's cursor, unless something older is still to be fetched.
func (s *session) advance(stream string, to time.Time) map[string]string {
	if s.holdOn(stream) != nil {
		return nil
	}
	// A line from a server whose clock is fast must not make us skip what follows.
	if latest := s.server.now().Add(clockSlack); to.After(latest) {
		to = latest
	}
	return s.cursors.advance(stream, to)
}
