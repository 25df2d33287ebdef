package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/record"
)

// The bits of messages.flags.
const (
	flagBot = 1 << iota
	flagGuest
	flagBackfill
	flagEdited
	flagDeleted
)

const (
	messageColumns = `seq, owner, channel, room, thread, id, kind, agent, author_id, author_name, at, flags,
		reply_to, reply_seq, reply_agent, tags, metadata, text`
	selectMessages = `SELECT ` + messageColumns + ` FROM messages WHERE `
	inRoom         = `owner = $1 AND channel = $2 AND room = $3`
)

var errNoMessage = record.Refuse(record.ErrNotFound, "there is no such message")

func flagsOf(m *record.Message) (flags int64) {
	for bit, set := range [...]bool{m.Author.Bot, m.Author.Guest, m.Backfill, m.Edited, m.Deleted} {
		if set {
			flags |= 1 << bit
		}
	}
	return flags
}

// Add stores a message and sets its Seq, unless its room has one with that ID.
func (tx *Tx) Add(m *record.Message) (added bool) {
	var metadata string
	if len(m.Metadata) > 0 {
		metadata = tx.encode(m.Metadata)
	}
	seq := tx.store.latest.Load() + 1
	added = 1 == tx.exec(`INSERT INTO messages (`+messageColumns+`)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18)
		ON CONFLICT (id, room, channel, owner) DO NOTHING`,
		seq, m.Owner, m.Channel, m.Room, m.Thread, m.ID, string(m.Kind), m.Agent, m.Author.ID, m.Author.Name,
		m.Time.UnixMicro(), flagsOf(m), m.ReplyTo, m.ReplySeq, m.ReplyAgent, strings.Join(m.Tags, "\n"), metadata, m.Text)
	if added {
		m.Seq = seq
		tx.store.latest.Store(seq)
	}
	return added
}

// Revise stores a message's new Text, Edited and Deleted.
func (tx *Tx) Revise(m *record.Message) {
	tx.exec(`UPDATE messages SET text = $2, flags = $3 WHERE seq = $1`, m.Seq, m.Text, flagsOf(m))
}

// Remove takes away a message that has no open work, and its stories.
func (tx *Tx) Remove(seq int64) {
	tx.exec(`DELETE FROM stories WHERE seq = $1`, seq)
	tx.exec(`DELETE FROM messages WHERE seq = $1`, seq)
	// It may have been the newest, and a restart must not give its Seq again.
	tx.putItem("", latestItem, "", strconv.FormatInt(tx.store.latest.Load(), 10))
}

// Message is [Store.Message] within the transaction; it returns nil for none.
func (tx *Tx) Message(owner string, conv chat.Conversation, id string) *record.Message {
	return read(tx, func(ctx context.Context, r reader) (*record.Message, error) { return r.Message(ctx, owner, conv, id) })
}

// MessageAt is [Store.MessageAt] within the transaction; it returns nil for none.
func (tx *Tx) MessageAt(seq int64) *record.Message {
	return read(tx, func(ctx context.Context, r reader) (*record.Message, error) { return r.MessageAt(ctx, seq) })
}

// Message returns the message with this id or alias in the conversation's room.
func (r reader) Message(ctx context.Context, owner string, conv chat.Conversation, id string) (*record.Message, error) {
	return r.one(ctx, selectMessages+inRoom+` AND id = COALESCE((SELECT id FROM aliases WHERE `+inRoom+` AND alias = $4), $4)`,
		owner, conv.Channel, conv.Room, id)
}

// MessageAt returns the message with this Seq.
func (r reader) MessageAt(ctx context.Context, seq int64) (*record.Message, error) {
	return r.one(ctx, selectMessages+`seq = $1`, seq)
}

// A Span is a stretch of one conversation.
type Span struct {
	Owner string
	chat.Conversation
	// After and Before are exclusive. A Before of 0 is the end.
	After, Before int64
}

func (s Span) where() (string, []any) {
	if s.Before == 0 {
		s.Before = math.MaxInt64
	}
	where := inRoom + ` AND thread = $4 AND seq > $5 AND seq < $6`
	if s.Thread != "" {
		where += ` AND thread <> ''` // lets the planner use the index of threads
	}
	return where, []any{s.Owner, s.Channel, s.Room, s.Thread, s.After, s.Before}
}

// Back gives yield the span's messages, newest first, until it returns false.
// yield must not use the store.
func (r reader) Back(ctx context.Context, span Span, yield func(*record.Message) bool) error {
	where, args := span.where()
	return r.messages(ctx, selectMessages+where+` ORDER BY seq DESC`, args, yield)
}

// Count returns how many of the span's messages an agent may be shown: all but
// deleted ones, invitations, and Gavel's own notices.
func (r reader) Count(ctx context.Context, span Span) (count int64, err error) {
	where, args := span.where()
	err = r.each(ctx, `SELECT COUNT(*) FROM messages WHERE `+where+`
		AND flags & $7 = 0 AND kind <> 'invitation' AND (agent = '' OR kind = 'reply')`,
		append(args, flagDeleted), func(rows *sql.Rows) error { return rows.Scan(&count) })
	return count, err
}

// Room returns what was said in a local room after a Seq, threads included, oldest first.
func (r reader) Room(ctx context.Context, room string, after int64, limit int) ([]record.Message, error) {
	return r.all(ctx, selectMessages+inRoom+` AND seq > $4 AND flags & $5 = 0 AND kind <> 'edit' ORDER BY seq LIMIT $6`,
		"", chat.Local, room, after, flagDeleted, limit)
}

// WithID returns the newest messages that have this id or alias, in any room.
func (r reader) WithID(ctx context.Context, id string, limit int) ([]record.Message, error) {
	return r.all(ctx, selectMessages+`seq IN (SELECT seq FROM messages WHERE id = $1
		UNION SELECT seq FROM aliases JOIN messages USING (id, room, channel, owner) WHERE alias = $1)
		ORDER BY seq DESC LIMIT $2`, id, limit)
}

var escapeLike = strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`)

// WithText returns the newest messages that contain the text, ignoring the case of ASCII letters.
func (r reader) WithText(ctx context.Context, text string, limit int) ([]record.Message, error) {
	return r.all(ctx, selectMessages+`LOWER(text) LIKE LOWER($1) ESCAPE '\' AND kind <> 'edit' ORDER BY seq DESC LIMIT $2`,
		"%"+escapeLike.Replace(text)+"%", limit)
}

func (r reader) one(ctx context.Context, query string, args ...any) (*record.Message, error) {
	found, err := r.all(ctx, query, args...)
	if err != nil {
		return nil, err
	} else if len(found) == 0 {
		return nil, errNoMessage
	}
	return &found[0], nil
}

func (r reader) all(ctx context.Context, query string, args ...any) (found []record.Message, err error) {
	err = r.messages(ctx, query, args, func(m *record.Message) bool {
		found = append(found, *m)
		return true
	})
	return found, err
}

func (r reader) messages(ctx context.Context, query string, args []any, yield func(*record.Message) bool) error {
	return r.each(ctx, query, args, func(rows *sql.Rows) error {
		m, err := scanMessage(rows)
		if err == nil && !yield(m) {
			return errEnough
		}
		return err
	})
}

func scanMessage(rows *sql.Rows) (*record.Message, error) {
	var (
		m              record.Message
		at, flags      int64
		tags, metadata string
	)
	err := rows.Scan(&m.Seq, &m.Owner, &m.Channel, &m.Room, &m.Thread, &m.ID, (*string)(&m.Kind), &m.Agent,
		&m.Author.ID, &m.Author.Name, &at, &flags, &m.ReplyTo, &m.ReplySeq, &m.ReplyAgent, &tags, &metadata, &m.Text)
	if err != nil {
		return nil, err
	}
	m.Time = time.UnixMicro(at).UTC()
	m.Author.Bot, m.Author.Guest = flags&flagBot != 0, flags&flagGuest != 0
	m.Backfill, m.Edited, m.Deleted = flags&flagBackfill != 0, flags&flagEdited != 0, flags&flagDeleted != 0
	if tags != "" {
		m.Tags = strings.Split(tags, "\n")
	}
	if metadata != "" {
		err = json.Unmarshal([]byte(metadata), &m.Metadata)
	}
	return &m, err
}
