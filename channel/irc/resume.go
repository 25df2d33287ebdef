package irc

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/gavel/gavel/chat"
)

var errNoHistory = errors.New("the server has no history to fetch")

// resumeRoom accounts for the time that we were not in a room: it fetches what
// was said, or records that it could not.
func (s *session) resumeRoom(ctx context.Context, room string, since, until time.Time) {
	switch firstVisit := since.IsZero(); {
	case firstVisit:
		s.queue.push(chat.Delivery{Cursors: s.cursors.advance(room, until)})
		if s.server.hasHistory() {
			s.holdWhile(ctx, room, func(ctx context.Context) error { return s.backfill(ctx, room) })
		}
	case s.server.hasHistory():
		s.holdWhile(ctx, room, func(ctx context.Context) error {
			err := s.fetchMissed(ctx, room, room, since, until)
			if err != nil && s.conn.err() == nil && !errors.Is(context.Cause(ctx), context.Canceled) {
				s.recordGap(room, until, fmt.Errorf("history could not be fetched: %w", err))
				return nil
			}
			return err
		})
	default:
		s.recordGap(room, until, errNoHistory)
	}
}

// resumeDirect fetches the private messages that the server kept for us. A server
// that keeps none has told their senders that we were away.
func (s *session) resumeDirect(ctx context.Context) {
	if !s.server.hasHistory() {
		return
	}
	since, until := s.cursors.readUpTo(directStream), s.heard
	if since.IsZero() {
		s.queue.push(chat.Delivery{Cursors: s.cursors.advance(directStream, until)})
		return
	}
	s.holdWhile(ctx, directStream, func(ctx context.Context) error {
		nicks, err := s.correspondents(ctx, since.Add(-clockSlack))
		for _, nick := range nicks {
			err = errors.Join(err, s.fetchMissed(ctx, directStream, nick, since, until))
		}
		return err
	})
}

func (s *session) backfill(ctx context.Context, room string) error {
	lines, err := s.latest(ctx, room)
	if err != nil {
		// Nothing is owed from before we came, so the room is up to date regardless.
		s.log.Debug("no backfill", "room", room, "error", err)
	}
	for _, l := range lines {
		if m, ok := s.fetched(room, &l); ok {
			m.Backfill = true
			s.queue.push(chat.Delivery{Messages: []chat.Message{m}})
		}
	}
	return nil
}

func (s *session) fetchMissed(ctx context.Context, stream, target string, since, until time.Time) error {
	for l, err := range s.history(ctx, target, since.Add(-clockSlack), until) {
		if err != nil {
			return err
		}
		m, ok := s.fetched(stream, l)
		if !ok || !mayBeNew(&m, since) {
			continue
		}
		d := chat.Delivery{Messages: []chat.Message{m}}
		if stream == directStream {
			s.rememberNick(m.Author) // the cursor waits for the other correspondents
		} else {
			d.Cursors = s.cursors.advance(stream, m.Time)
		}
		s.queue.push(d)
	}
	return nil
}

// fetched converts a line of history, unless it is ours or has also come live.
func (s *session) fetched(stream string, l *line) (chat.Message, bool) {
	m, ok := s.message(l)
	belongs := m.Room == stream || stream == directStream && m.Has(chat.TagDM)
	return m, ok && belongs && !s.wasUs(l) && !s.isHeld(stream, &m)
}

// mayBeNew reports whether a line of history can have been missed by a reader
// who got as far as since. One with the server's id gets the benefit of the
// doubt, as the inbox will know it if it comes twice.
func mayBeNew(m *chat.Message, since time.Time) bool {
	if isServerID(m.ID) {
		since = since.Add(-clockSlack)
	}
	return m.Time.Truncate(time.Millisecond).After(since)
}

// recordGap moves the room's cursor in the same delivery, so an outage is recorded once.
func (s *session) recordGap(room string, until time.Time, why error) {
	const layout = "2006-01-02 15:04:05 UTC"
	since := s.cursors.readUpTo(room)
	s.queue.push(chat.Delivery{
		Messages: []chat.Message{{
			ID:           newID(),
			Conversation: chat.Conversation{Room: room},
			Kind:         chat.KindGap,
			Time:         until,
			Text: fmt.Sprintf("Messages from about %s to %s may have been missed: %v.",
				since.UTC().Format(layout), until.UTC().Format(layout), why),
		}},
		Cursors: s.cursors.advance(room, until),
	})
}
