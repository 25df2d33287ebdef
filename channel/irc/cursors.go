package irc

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
)

// The kinds of cursor. Each prefixes a folded name to make a key.
const (
	readPrefix    = "read:"    // a stream: the server's time up to which it is delivered
	invitedPrefix = "invited:" // a room joined by invitation
	nickPrefix    = "nick:"    // an account: the nick that it last wrote to us from
)

// directStream stands for all direct messages. Every other stream is a room.
const directStream = "direct"

// cursors is the channel's copy of what it has asked the inbox to remember.
// Methods that change it return the change, for a delivery to carry.
type cursors struct {
	mu     sync.Mutex
	values map[string]string
}

func (c *cursors) load(saved map[string]string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.values = make(map[string]string, len(saved))
	maps.Copy(c.values, saved)
}

func (c *cursors) get(key string) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.values[key]
}

func (c *cursors) set(key, value string) map[string]string {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.values[key] == value {
		return nil
	}
	c.values[key] = value
	return map[string]string{key: value}
}

// readUpTo is zero for a stream that has never been read.
func (c *cursors) readUpTo(stream string) time.Time {
	t, _ := time.Parse(time.RFC3339, c.get(readPrefix+stream))
	return t
}

// advance never moves back: the servers of a network do not share a clock.
func (c *cursors) advance(stream string, to time.Time) map[string]string {
	if !to.After(c.readUpTo(stream)) {
		return nil
	}
	return c.set(readPrefix+stream, formatTime(to))
}

func (c *cursors) invitedRooms() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	var rooms []string
	for key := range c.values {
		if room, ok := strings.CutPrefix(key, invitedPrefix); ok {
			rooms = append(rooms, room)
		}
	}
	slices.Sort(rooms)
	return rooms
}
