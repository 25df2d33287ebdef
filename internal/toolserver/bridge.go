package toolserver

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Bridge relays MCP between an agent's stdio and a seat, until stdin or ctx ends.
func Bridge(ctx context.Context, url, token string, stdin io.Reader, stdout io.Writer) error {
	if url == "" || token == "" {
		return fmt.Errorf("%s and %s must be set", URLVariable, TokenVariable)
	}
	agent, err := (&mcp.IOTransport{Reader: io.NopCloser(stdin), Writer: unclosed{stdout}, MaxLineLength: maxRequestBytes}).Connect(ctx)
	if err != nil {
		return err
	}
	defer agent.Close()
	transport := &http.Transport{}
	defer transport.CloseIdleConnections()
	client := &http.Client{
		Transport:     bearer{token, transport},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	seat, err := (&mcp.StreamableClientTransport{Endpoint: url, HTTPClient: client, MaxRetries: -1}).Connect(ctx)
	if err != nil {
		return err
	}
	defer seat.Close()

	var relays sync.WaitGroup
	ctx, end := context.WithCancelCause(ctx)
	relays.Go(func() {
		end(relay(ctx, seat, func(m jsonrpc.Message) error { return agent.Write(ctx, m) }))
	})
	end(relay(ctx, agent, func(m jsonrpc.Message) error {
		// A write lasts as long as its call, which must not hold up the next.
		relays.Go(func() { forward(ctx, m, seat, agent) })
		return nil
	}))
	relays.Wait()
	if err := context.Cause(ctx); !errors.Is(err, io.EOF) && !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

func relay(ctx context.Context, from mcp.Connection, to func(jsonrpc.Message) error) error {
	for {
		message, err := from.Read(ctx)
		if err == nil {
			err = to(message)
		}
		if err != nil {
			return err
		}
	}
}

// forward sends a message on, and answers a call itself if the seat will not.
func forward(ctx context.Context, message jsonrpc.Message, seat, agent mcp.Connection) {
	err := seat.Write(ctx, message)
	if call, ok := message.(*jsonrpc.Request); ok && call.IsCall() && err != nil {
		refusal := &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: err.Error()}
		if stated, ok := errors.AsType[*jsonrpc.Error](err); ok {
			refusal.Code, refusal.Data = stated.Code, stated.Data
		}
		_ = agent.Write(ctx, &jsonrpc.Response{ID: call.ID, Error: refusal})
	}
}

type unclosed struct{ io.Writer }

func (unclosed) Close() error { return nil }

type bearer struct {
	token string
	next  http.RoundTripper
}

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+b.token)
	return b.next.RoundTrip(r)
}
