package irc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/gavel/gavel/chat"
)

// A room is one that the session is in, or is trying to be in.
type room struct {
	name, key string // as configured

	joined   bool
	joinedAt time.Time // by the server's clock
	missed   time.Time // how far it had been read before that; zero on the first visit

	problem error // why we are not in it
	retryAt time.Time
	retry   backoff
}

// Join implements [chat.Joiner]. It returns once the room is remembered;
// trouble in entering it shows in the channel's health.
func (c *Channel) Join(ctx context.Context, room string) error {
	if !validRoom(room) {
		return fmt.Errorf("irc: %q is not the name of a room", room)
	}
	var inbox chat.Inbox
	if err := c.await(ctx, func() bool { inbox = c.inbox; return inbox != nil }); err != nil {
		return err
	}
	key := invitedPrefix + room
	if err := inbox.Deliver(ctx, chat.Delivery{Cursors: map[string]string{key: "yes"}}); err != nil {
		return err
	}
	c.cursors.set(key, "yes")
	if s := c.current(); s != nil {
		s.want(room, "")
	}
	return nil
}

// want has the room joined now, if it is not already.
func (s *session) want(name, key string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	id := s.server.fold(name)
	if s.rooms[id] == nil {
		s.rooms[id] = &room{name: name, key: key, retry: backoff{first: 5 * time.Second, limit: 10 * time.Minute}}
	}
	s.rooms[id].retryAt = time.Time{}
	s.reviewRooms()
}

// room returns a copy of what is known of a wanted room.
func (s *session) room(name string) (r room, wanted bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r := s.rooms[s.server.fold(name)]; r != nil {
		return *r, true
	}
	return room{}, false
}

func (s *session) joinedRooms() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Collect(maps.Keys(s.rooms)), func(id string) bool { return !s.rooms[id].joined })
}

func (s *session) reviewRooms() {
	select {
	case s.roomsChanged <- struct{}{}:
	default:
	}
}

// stayInRooms joins the rooms that are due, and reports those that keep us out.
func (s *session) stayInRooms(ctx context.Context) {
	for ctx.Err() == nil {
		due, retry, problem := s.surveyRooms()
		if len(due) > 0 {
			if s.join(ctx, due) != nil {
				return // the session is ending
			}
			continue
		}
		s.setHealth(problem)
		select {
		case <-ctx.Done():
		case <-s.roomsChanged:
		case <-retry:
		}
	}
}

// surveyRooms returns the rooms to join now, and a signal for when the next is due.
func (s *session) surveyRooms() (due []room, retry <-chan time.Time, problem error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var waits []time.Duration
	for _, id := range slices.Sorted(maps.Keys(s.rooms)) {
		r := s.rooms[id]
		switch wait := time.Until(r.retryAt); {
		case r.joined:
		case wait <= 0:
			due = append(due, *r)
		default:
			waits = append(waits, wait)
			problem = errors.Join(problem, r.problem)
		}
	}
	if len(waits) > 0 {
		retry = time.After(slices.Min(waits))
	}
	return due, retry, problem
}

// join asks for as many of the rooms as fit in one command.
func (s *session) join(ctx context.Context, due []room) error {
	cmd, asked := joinCommand(due, s.server.maxJoinTargets())
	replies, err := s.requests.askFenced(ctx, cmd)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, name := range asked {
		r := s.rooms[s.server.fold(name)]
		if r.joined || time.Now().Before(r.retryAt) { // let in, and perhaps already kicked
			continue
		}
		reason := errNoAnswer
		if refusal := s.refusalOf(name, replies); refusal != nil {
			reason = refusal.asError()
		}
		s.keptOut(r, reason)
	}
	return nil
}

func joinCommand(rooms []room, maxTargets int) (cmd line, names []string) {
	// Keys are matched to rooms by position, so the rooms that have one go first.
	slices.SortStableFunc(rooms, func(a, b room) int { return cmp.Compare(len(b.key), len(a.key)) })
	var keys []string
	size := len("JOIN :\r\n")
	for _, r := range rooms {
		size += len(r.name) + len(r.key) + len(",,")
		if len(names) > 0 && (size > maxLineBytes || len(names) == maxTargets) {
			break
		}
		names = append(names, r.name)
		if r.key != "" {
			keys = append(keys, r.key)
		}
	}
	if len(keys) == 0 {
		return command("JOIN", strings.Join(names, ",")), names
	}
	return command("JOIN", strings.Join(names, ","), strings.Join(keys, ",")), names
}

// keptOut schedules the next try. The caller holds s.mu.
func (s *session) keptOut(r *room, reason error) {
	r.joined = false
	r.problem = fmt.Errorf("not in %s: %w", r.name, reason)
	r.retryAt = time.Now().Add(r.retry.next())
	s.log.Warn("not in room", "room", r.name, "error", reason)
	s.reviewRooms()
}

// entered handles our own JOIN. A room that the server put us in unasked is ignored.
func (s *session) entered(ctx context.Context, l *line) {
	id := s.server.fold(l.param(0))
	if r, wanted := s.room(id); !wanted || r.joined {
		return
	}
	missed := s.cursors.readUpTo(id)
	source, _ := l.NUH()
	s.channel.update(func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.user = cmp.Or(source.User, s.user)
		r := s.rooms[id]
		r.joined, r.joinedAt, r.missed, r.problem = true, s.heard, missed, nil
	})
	s.reviewRooms()
	s.resumeRoom(ctx, id, missed, s.heard)
}

// left handles our being put out of a room.
func (s *session) left(name, reason string) {
	id := s.server.fold(name)
	if r, _ := s.room(id); !r.joined {
		return
	}
	s.endHold(id)
	s.enqueue(s.advance(id, s.heard))

	s.mu.Lock()
	defer s.mu.Unlock()
	r := s.rooms[id]
	r.retry.succeededFor(s.heard.Sub(r.joinedAt))
	s.keptOut(r, errors.New(reason))
}
