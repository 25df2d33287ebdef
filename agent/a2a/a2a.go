// Package a2a gives turns to an agent that is served over the Agent2Agent
// protocol, version 1, by JSON-RPC or HTTP+JSON.
//
// Each seat is one A2A context, and each turn one task in it.
package a2a

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"net/url"
	"sync/atomic"

	"github.com/gavel/gavel/internal/toolserver"
	"github.com/gavel/gavel/turn"
)

// Config describes an [Agent]. Only URL is required.
type Config struct {
	// URL is the server's or, if it has a path, that of the agent card itself.
	URL string
	// Headers are sent to URL's scheme, host and port, and nowhere else.
	Headers map[string]string
	// Idempotent says that it is safe to send the agent a turn twice.
	Idempotent bool
	// HTTPClient defaults to one with connections of its own. A Timeout in it
	// cuts streams short, and their tasks are then polled.
	HTTPClient *http.Client
}

// An Agent is a [turn.Outside] agent on an A2A server.
type Agent struct {
	url        *url.URL
	headers    http.Header
	idempotent bool
	client     *http.Client
	tools      *toolserver.Server
	// problem is why the card could not be used when it was last read.
	problem atomic.Pointer[string]
}

// New checks the config. It does not contact the server.
func New(cfg Config) (*Agent, error) {
	u, err := url.Parse(cfg.URL)
	if err != nil || !isHTTP(u) {
		return nil, errors.New("a2a: the URL must be like https://host or http://host:port")
	} else if u.User != nil {
		return nil, errors.New("a2a: credentials go in headers, not in the URL")
	}
	headers, err := checkHeaders(cfg.Headers)
	if err != nil {
		return nil, err
	}
	return &Agent{
		url: u, headers: headers, idempotent: cfg.Idempotent,
		client: guarded(cfg.HTTPClient, u, headers), tools: toolserver.New(),
	}, nil
}

// Traits implements [turn.Outside].
func (a *Agent) Traits() turn.Traits { return turn.Traits{Idempotent: a.idempotent} }

// Problems implements [turn.Monitor].
func (a *Agent) Problems() []string {
	if problem := a.problem.Load(); problem != nil {
		return []string{*problem}
	}
	return nil
}

// Close stops the tool server and closes idle connections.
func (a *Agent) Close() error {
	a.client.CloseIdleConnections()
	return a.tools.Close()
}

// Run sends the turn as a message, and follows its task to the end.
func (a *Agent) Run(ctx context.Context, t *turn.Turn) (string, error) {
	// Reading the card anew finds a server that is down while it is still safe to try again.
	server, err := a.connect(ctx)
	if ctx.Err() != nil {
		return "", ctx.Err()
	} else if err != nil {
		err = a.redact(err)
		a.problem.Store(new("the A2A agent card could not be used: " + err.Error()))
		return "", err
	}
	a.problem.Store(nil)

	x := &exchange{server: server, turn: t}
	var token string
	if server.local {
		// The credential is for this attempt alone, so a task that outlives it cannot act in the next.
		seat, err := a.tools.Seat(&turn.Turn{Agent: t.Agent, Seat: rand.Text(), Tools: t.Tools})
		if err != nil {
			return "", err
		}
		defer seat.Release()
		defer seat.Attach(ctx, t)()
		token, x.metadata = seat.Token, toolOffer(seat)
	}
	x.memory = recall(t, a.url, instructions(t, server.local))
	text, err := x.run(ctx)
	if err != nil && ctx.Err() != nil {
		return "", ctx.Err()
	}
	return text, a.redact(err, token)
}
