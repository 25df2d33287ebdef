package toolserver

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gavel/gavel/turn"
)

// A Seat is what one credential reaches: one agent's turns in one context.
type Seat struct {
	// URL takes MCP's streamable HTTP, with Token as the bearer token.
	URL, Token string

	server  *Server
	key     seatKey
	reached atomic.Bool
	acted   atomic.Bool

	mu       sync.Mutex
	tools    []turn.Tool
	attached *attachment
	// open are the requests in flight that their client can cancel.
	open map[requestKey]context.CancelFunc
}

// An attachment is a turn that is taking calls.
type attachment struct {
	ctx   context.Context
	turn  *turn.Turn
	calls sync.WaitGroup
	// detached ends at detach.
	detached context.Context
}

// Attach routes calls to the turn, under ctx, until detach. Detach waits for
// calls in flight, but withdraws those that still await approval. Attach replaces
// t.Tools with a copy, so nothing else may be using the turn yet.
func (s *Seat) Attach(ctx context.Context, t *turn.Turn) (detach func()) {
	detached, withdraw := context.WithCancel(ctx)
	a := &attachment{ctx: ctx, turn: t, detached: detached}
	t.Tools = committing(t.Tools)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.attached, s.tools = a, t.Tools
	return func() {
		s.mu.Lock()
		if s.attached == a {
			s.attached = nil
		}
		s.mu.Unlock()
		withdraw()
		a.calls.Wait()
	}
}

// Reached reports whether anything has ever presented the seat's token.
func (s *Seat) Reached() bool { return s.reached.Load() }

// Acted reports whether a tool that is not read-only has ever been called.
func (s *Seat) Acted() bool { return s.acted.Load() }

// Release revokes the token and forgets the seat.
func (s *Seat) Release() { s.server.release(s) }

func (s *Seat) offer(tools []turn.Tool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tools = tools
}

func (s *Seat) offered() []turn.Tool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.tools
}

// call runs a tool in the attached turn. The call has no id, so the turn gives it
// a new one: a client's request ids start again with each connection.
// caller ends if the client gives up.
func (s *Seat) call(caller context.Context, call turn.Call) turn.Result {
	s.mu.Lock()
	a := s.attached
	if a != nil {
		a.calls.Add(1)
		defer a.calls.Done()
	}
	s.mu.Unlock()
	if a == nil {
		return turn.Result{Text: "Error: no turn is in progress. These tools work only while you are answering a message."}
	}

	tool := turn.Tool{Effect: turn.Observe} // if there is none, nothing runs
	if i := slices.IndexFunc(a.turn.Tools, func(t turn.Tool) bool { return t.Name == call.Name }); i >= 0 {
		tool = a.turn.Tools[i]
	}
	if tool.Effect != turn.Observe {
		s.acted.Store(true)
	}
	ctx := a.ctx
	if tool.NeedsApproval {
		var done func()
		ctx, done = withdrawable(ctx, caller, a.detached)
		defer done()
	}
	result, err := a.turn.Call(ctx, call)
	if err != nil { // whose words are for the operator
		return turn.Result{Text: "Error: the turn cannot go on. Stop working on it."}
	}
	return result
}

// A requestKey names a request as its client does.
type requestKey struct{ client, id string }

// track makes a request cancellable by its key, until done.
func (s *Seat) track(ctx context.Context, key requestKey) (_ context.Context, done func()) {
	ctx, cancel := context.WithCancel(ctx)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.open == nil {
		s.open = map[requestKey]context.CancelFunc{}
	}
	s.open[key] = cancel
	return ctx, func() {
		cancel()
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.open, key)
	}
}

func (s *Seat) cancel(key requestKey) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if cancel := s.open[key]; cancel != nil {
		cancel()
	}
}
