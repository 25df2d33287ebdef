package mcp

import (
	"context"
	"fmt"
	"io"
	"sync"
	"sync/atomic"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/gavel/gavel/internal/child"
)

const (
	maxMessageBytes = 16 << 20
	// maxTools bounds the pages of a list too, which a faulty server may never end.
	maxTools = 1000
)

// A connection is one session with the server.
type connection struct {
	session *sdk.ClientSession
	process *child.Process // nil over HTTP
	// ctx ends when the connection does, from either side.
	ctx    context.Context
	cancel context.CancelFunc
	// doubts counts the reasons so far to list the tools again.
	doubts atomic.Int64
	// watchers holds a func() for each call in flight, by progress token.
	watchers sync.Map
}

func (c Config) dial(ctx context.Context) (*connection, error) {
	if c.URL != "" {
		client := httpClient(c.Headers)
		return connect(ctx, &sdk.StreamableClientTransport{Endpoint: c.URL, HTTPClient: client, MaxEventSize: maxMessageBytes}, nil)
	}
	p, err := child.Start(c.spec())
	if err != nil {
		return nil, err
	}
	return connect(ctx, &sdk.IOTransport{Reader: io.NopCloser(p.Stdout), Writer: p.Stdin, MaxLineLength: maxMessageBytes}, p)
}

func connect(ctx context.Context, transport sdk.Transport, process *child.Process) (*connection, error) {
	c := &connection{process: process}
	c.ctx, c.cancel = context.WithCancel(context.Background())
	client := sdk.NewClient(&sdk.Implementation{Name: "gavel", Version: "1"}, &sdk.ClientOptions{
		Capabilities:           &sdk.ClientCapabilities{},
		ToolListChangedHandler: func(context.Context, *sdk.ToolListChangedRequest) { c.doubts.Add(1) },
		ProgressNotificationHandler: func(_ context.Context, req *sdk.ProgressNotificationClientRequest) {
			token, _ := req.Params.ProgressToken.(string)
			if watcher, ok := c.watchers.Load(token); ok {
				watcher.(func())()
			}
		},
	})
	var err error
	if c.session, err = client.Connect(ctx, transport, nil); err != nil {
		c.close()
		return nil, c.explain(err)
	}
	go func() {
		_ = c.session.Wait()
		c.close()
	}()
	return c, nil
}

func (c *connection) alive() bool { return c != nil && c.ctx.Err() == nil }

// close may be called again.
func (c *connection) close() {
	c.cancel()
	if c.process != nil {
		c.process.Stop()
	}
	if c.session != nil {
		c.session.Close()
	}
}

// explain adds what a child has said for itself.
func (c *connection) explain(err error) error {
	if c.process == nil {
		return err
	}
	return c.process.Explain(err)
}

func (c *connection) list(ctx context.Context) (tools []*sdk.Tool, err error) {
	cursor := ""
	for range maxTools {
		page, err := within(ctx, c.session.ListTools, &sdk.ListToolsParams{Cursor: cursor})
		if err != nil {
			return nil, err
		}
		if tools = append(tools, page.Tools...); len(tools) > maxTools {
			break
		}
		if cursor = page.NextCursor; cursor == "" {
			return tools, nil
		}
	}
	return nil, fmt.Errorf("it has more than %d tools, or pages of them", maxTools)
}

// within makes a request and returns when ctx ends, which the SDK does not while
// it is writing to a child that has stopped reading.
func within[P, R any](ctx context.Context, request func(context.Context, P) (*R, error), params P) (*R, error) {
	var result *R
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = request(ctx, params)
		done <- err
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
