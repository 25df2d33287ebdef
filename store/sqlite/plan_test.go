package sqlite_test

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	modernc "modernc.org/sqlite"

	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/record"
	"github.com/gavel/gavel/store"
	"github.com/gavel/gavel/store/sqlite"
)

// A spy connects as the store does, and notes the statements that are prepared.
type spy struct {
	path     string
	prepared []string
}

func (s *spy) Driver() driver.Driver { return &modernc.Driver{} }

func (s *spy) Connect(context.Context) (driver.Conn, error) {
	conn, err := s.Driver().Open(sqlite.DataSource(s.path))
	return spiedConn{conn, s}, err
}

type spiedConn struct {
	driver.Conn
	spy *spy
}

func (c spiedConn) Prepare(query string) (driver.Stmt, error) {
	c.spy.prepared = append(c.spy.prepared, query)
	return c.Conn.Prepare(query)
}

func openSpied(t *testing.T) (*store.Store, *sql.DB, *spy) {
	t.Helper()
	spy := &spy{path: newPath(t)}
	db := sql.OpenDB(spy)
	s, err := store.New(t.Context(), db, sqlite.Dialect, func() error { return nil })
	check(t, err)
	t.Cleanup(func() { check(t, s.Close()) })
	return s, db, spy
}

func TestCommitsAreLoggedAheadAndFullySynced(t *testing.T) {
	_, db, _ := openSpied(t)
	for pragma, want := range map[string]string{"journal_mode": "wal", "synchronous": "2", "fullfsync": "1"} {
		var got string
		check(t, db.QueryRowContext(t.Context(), "PRAGMA "+pragma).Scan(&got))
		if got != want {
			t.Errorf("%s = %s, want %s", pragma, got, want)
		}
	}
}

// The store gathers no statistics, so SQLite plans for a large one however
// little it holds. A scan or a sort would be a line of its own in a plan.
func TestHotQueriesSearchAnIndexAndSortNothing(t *testing.T) {
	s, db, spy := openSpied(t)
	ctx := t.Context()
	room := store.Span{Conversation: chat.Conversation{Channel: "irc", Room: "#ops"}}
	thread := store.Span{Conversation: chat.Conversation{Channel: "irc", Room: "#ops", Thread: "t"}}
	all := func(*record.Message) bool { return true }
	inTx := func(run func(*store.Tx)) error {
		tx := s.Begin()
		run(tx)
		return tx.Commit()
	}
	const (
		byRoom   = "messages USING INDEX messages_by_room (room=? AND channel=? AND owner=? AND seq>? AND seq<?)"
		byThread = "messages USING INDEX messages_by_thread (thread=? AND room=? AND channel=? AND owner=? AND seq>? AND seq<?)"
	)
	for _, c := range []struct {
		name string
		run  func() error
		want []string
	}{
		{"back through a room", func() error { return s.Back(ctx, room, all) }, []string{byRoom}},
		{"back through a thread", func() error { return s.Back(ctx, thread, all) }, []string{byThread}},
		{"count a room", func() error { return second(s.Count(ctx, room)) }, []string{"CO-ROUTINE counted", byRoom, "SCAN counted"}},
		{"count a thread", func() error { return second(s.Count(ctx, thread)) }, []string{"CO-ROUTINE counted", byThread, "SCAN counted"}},
		{"list a room", func() error { return second(s.Room(ctx, "lobby", 0, 9)) }, []string{
			"messages USING INDEX messages_by_room (room=? AND channel=? AND owner=? AND seq>?)",
		}},
		{"states in a room", func() error { return second(s.States(ctx, "lobby", 1, 9)) }, []string{
			"stories USING PRIMARY KEY (seq=?)", strings.Replace(byRoom, "INDEX", "COVERING INDEX", 1),
		}},
		{"message by id", func() error { return inTx(func(tx *store.Tx) { tx.Message("", room.Conversation, "a") }) }, []string{
			"messages USING INDEX messages_by_id (id=? AND room=? AND channel=? AND owner=?)",
			"aliases USING PRIMARY KEY (alias=? AND room=? AND channel=? AND owner=?)",
		}},
		{"seat", func() error { return inTx(func(tx *store.Tx) { tx.Seat("ada", room.Conversation) }) }, []string{
			"seats USING PRIMARY KEY (room=? AND thread=? AND channel=? AND agent=?)",
		}},
		{"open work", func() error { return inTx(func(tx *store.Tx) { tx.Work("ada") }) }, []string{
			"stories USING INDEX stories_open (agent=?)", "items USING PRIMARY KEY (agent=? AND kind=?)",
			"seats USING INDEX seats_timed (agent=?)",
		}},
		{"a turn's failures", func() error { return inTx(func(tx *store.Tx) { tx.FailedWith("ada", "t") }) }, []string{
			"messages USING INTEGER PRIMARY KEY (rowid=?)", "stories USING INDEX stories_failed (agent=?)",
		}},
		{"newest failures", func() error { return second(s.Failed(ctx, "ada", 9)) }, []string{
			"s USING INDEX stories_failed (agent=?)", "m USING INTEGER PRIMARY KEY (rowid=?)",
		}},
		{"stories", func() error { return second(s.Stories(ctx, 1)) }, []string{"stories USING PRIMARY KEY (seq=?)"}},
		{"journal", func() error { return second(s.Journal(ctx, "ada", "t")) }, []string{
			"journal USING INDEX sqlite_autoindex_journal_1 (agent=? AND turn=?)",
		}},
		{"alerts", func() error { return second(s.Alerts(ctx, time.Time{}, 9)) }, []string{"alerts USING INDEX alerts_by_time (at>?)"}},
	} {
		spy.prepared = nil
		check(t, c.run())
		var got []string
		for _, query := range slices.Clone(spy.prepared) {
			got = append(got, plan(t, db, query)...)
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.name, diff)
		}
	}
}

func second[T any](_ T, err error) error { return err }

// plan returns the steps of a query's plan that read or sort rows.
func plan(t *testing.T, db *sql.DB, query string) (steps []string) {
	t.Helper()
	rows, err := db.QueryContext(t.Context(), "EXPLAIN QUERY PLAN "+query, make([]any, strings.Count(query, "$"))...)
	check(t, err)
	defer rows.Close()
	for rows.Next() {
		var step string
		check(t, rows.Scan(new(int), new(int), new(int), &step))
		if !strings.Contains(step, "SUBQUERY") && !strings.Contains(step, "BLOOM FILTER") {
			steps = append(steps, strings.TrimPrefix(step, "SEARCH "))
		}
	}
	check(t, rows.Err())
	return steps
}
