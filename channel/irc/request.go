package irc

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// heartbeatToken tells the pings that test the connection from those that fence.
const heartbeatToken = "alive"

var errNoAnswer = errors.New("the server did not answer")

// requests matches the server's replies to the commands that caused them, with
// any number in flight.
//
// Where the server has labels, a reply carries its command's. Otherwise the
// command is fenced: followed by a PING. Servers work in order, so whatever
// they have to say about the command comes between the last PONG and its own.
type requests struct {
	conn     *conn
	canLabel bool

	mu      sync.Mutex
	count   uint64
	labeled map[string]*request
	fenced  []*request // in the order written
	batches map[string]batch
}

type request struct {
	token      string
	command    string
	heartbeats int // answered since it was written
	replies    []line
	err        error
	done       chan struct{} // closed once replies and err are final
}

// A batch is an open group of lines from the server.
type batch struct {
	answers *request // nil if nothing asked for it
	ends    bool     // the answer ends when this batch does
	history bool
}

// An origin says why the server sent a line.
type origin int

const (
	live     origin = iota // it has just happened
	replayed               // it is history that nothing asked for
	answer                 // it concerns only the request that now has it
)

func newRequests(c *conn, canLabel bool) *requests {
	return &requests{conn: c, canLabel: canLabel, labeled: map[string]*request{}, batches: map[string]batch{}}
}

// ask writes a command and returns the server's replies to it. Those to a
// fenced command may include strays, so callers look at what each one names.
func (rs *requests) ask(ctx context.Context, cmd line) ([]line, error) {
	if !rs.canLabel {
		return rs.askFenced(ctx, cmd)
	}
	r := rs.newRequest(cmd)
	cmd.SetTag("label", r.token)
	return rs.exchange(ctx, r, func() { rs.labeled[r.token] = r }, cmd)
}

// askFenced is ask for commands whose replies the session must also see.
func (rs *requests) askFenced(ctx context.Context, cmd line) ([]line, error) {
	r := rs.newRequest(cmd)
	return rs.exchange(ctx, r, func() { rs.fenced = append(rs.fenced, r) }, cmd, command("PING", r.token))
}

func (rs *requests) newRequest(cmd line) *request {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	rs.count++
	return &request{token: strconv.FormatUint(rs.count, 10), command: cmd.Command, done: make(chan struct{})}
}

func (rs *requests) exchange(ctx context.Context, r *request, enlist func(), lines ...line) ([]line, error) {
	err := rs.conn.writeInTurn(ctx, func() {
		rs.mu.Lock()
		defer rs.mu.Unlock()
		enlist()
	}, lines...)
	if err != nil {
		return nil, err
	}
	select {
	case <-r.done:
	case <-rs.conn.closed:
		err = rs.conn.err()
	case <-ctx.Done():
		err = ctx.Err()
	}
	select {
	case <-r.done: // an answer beats a failure in the same instant
		return r.replies, r.err
	default:
		return nil, err
	}
}

// answering reports whether the server is in the middle of a fenced command.
func (rs *requests) answering(command string) bool {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	return rs.nextFencedIs(command)
}

func (rs *requests) nextFencedIs(command string) bool {
	return len(rs.fenced) > 0 && rs.fenced[0].command == command
}

// route shows a line to the request that it may answer. An echo is a line of
// our own, sent back.
func (rs *requests) route(l *line, echo bool) origin {
	rs.mu.Lock()
	defer rs.mu.Unlock()

	in := rs.batches[l.tag("batch")]
	in.ends = false
	if r := rs.labeled[l.tag("label")]; r != nil {
		in = batch{answers: r, ends: true}
	}
	if l.Command == "BATCH" {
		in = rs.trackBatch(l, in)
	}

	switch {
	case in.answers != nil:
		rs.addReply(in, l)
		return answer
	case in.history:
		return replayed
	case l.Command == "PONG":
		rs.ponged(l.lastParam())
	case len(rs.fenced) > 0 && (echo || l.isNumeric() || l.Command == "FAIL"):
		rs.fenced[0].replies = append(rs.fenced[0].replies, *l)
	}
	return live
}

// trackBatch opens or closes a batch, and returns where that line itself belongs.
func (rs *requests) trackBatch(l *line, outer batch) batch {
	if ref, ok := strings.CutPrefix(l.param(0), "-"); ok {
		closed := rs.batches[ref]
		delete(rs.batches, ref)
		return closed
	}
	opened := outer
	if isHistoryBatch(l) {
		opened.history = true
		if opened.answers == nil && rs.nextFencedIs("CHATHISTORY") {
			opened.answers = rs.fenced[0]
		}
	}
	rs.batches[strings.TrimPrefix(l.param(0), "+")] = opened
	opened.ends = false
	return opened
}

func isHistoryBatch(l *line) bool {
	return l.Command == "BATCH" && (l.param(1) == "chathistory" || l.param(1) == "draft/chathistory-targets")
}

func (rs *requests) addReply(in batch, l *line) {
	select {
	case <-in.answers.done: // given up on
	default:
		in.answers.replies = append(in.answers.replies, *l)
		if in.ends {
			rs.finish(in.answers, nil)
		}
	}
}

func (rs *requests) ponged(token string) {
	if token == heartbeatToken {
		// Servers may leave a label unanswered. Heartbeats measure the wait
		// because, unlike a clock, they stand still while we are not reading.
		for _, r := range rs.labeled {
			if r.heartbeats++; r.heartbeats == 2 {
				rs.finish(r, errNoAnswer)
			}
		}
		return
	}
	last := slices.IndexFunc(rs.fenced, func(r *request) bool { return r.token == token })
	for _, r := range rs.fenced[:last+1] {
		rs.finish(r, nil)
	}
	rs.fenced = slices.Delete(rs.fenced, 0, last+1)
}

func (rs *requests) finish(r *request, err error) {
	delete(rs.labeled, r.token)
	r.err = err
	close(r.done)
}
