package mcp

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/time/rate"

	"github.com/gavel/gavel/turn"
)

const (
	// silenceTimeout is shorter than the host's, so that a call that hangs fails and the turn goes on.
	silenceTimeout = 5 * time.Minute
	callTimeout    = time.Hour
	// codeRejected is the SDK's own code for a message that its transport could not deliver.
	codeRejected = -32005
)

// These are for the agent. The operator gets the cause, in [Source.Problems].
var (
	errUnreachable = errors.New("the tool's server cannot be reached, so the tool did not run")
	errLost        = errors.New("the tool's server did not answer; the tool may or may not have run")
	errSilent      = errors.New("the tool was silent for 5 minutes and was cancelled; it may or may not have run")
	errTooLong     = errors.New("the tool took an hour and was cancelled; it may or may not have run")
)

// errForgotten says that the server has forgotten the session, as on a restart, and ran nothing.
var errForgotten = errors.New("the server does not know the session")

func (s *Source) call(ctx context.Context, t *turn.Turn, tool string, arguments json.RawMessage) (string, error) {
	if arguments = bytes.TrimSpace(arguments); len(arguments) == 0 || string(arguments) == "null" {
		arguments = json.RawMessage("{}")
	}
	if arguments[0] != '{' || !json.Valid(arguments) {
		return "", errors.New("bad arguments: they are not one JSON object")
	}
	for range 2 {
		conn, err := s.ready(ctx)
		if err != nil {
			break
		}
		result, err := conn.call(ctx, t, &sdk.CallToolParams{Name: tool, Arguments: arguments})
		if err == nil {
			return render(result)
		}
		if !errors.Is(err, errForgotten) {
			return "", s.failed(ctx, conn, tool, err)
		}
		conn.close()
	}
	return "", errUnreachable
}

// failed returns what the agent is told of a call that brought no result.
func (s *Source) failed(ctx context.Context, conn *connection, tool string, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok && refusal.Code != codeRejected {
		return errors.New(cut(s.cfg.redact(refusal.Message)))
	}
	if errors.Is(err, io.EOF) || errors.Is(err, sdk.ErrConnectionClosed) {
		conn.close() // which waits for a child's last words
	}
	conn.doubts.Add(1) // so that the next use finds out whether the server is still there
	_ = s.note(fmt.Errorf("calling %s: %w", tool, conn.explain(err)))
	if errors.Is(err, errSilent) || errors.Is(err, errTooLong) {
		return err
	}
	return errLost
}

func (c *connection) call(ctx context.Context, t *turn.Turn, params *sdk.CallToolParams) (*sdk.CallToolResult, error) {
	ctx, stop := context.WithTimeoutCause(ctx, callTimeout, errTooLong)
	defer stop()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(c.ctx, func() { cancel(sdk.ErrConnectionClosed) })()
	silence := time.AfterFunc(silenceTimeout, func() { cancel(errSilent) })
	defer silence.Stop()

	token, pulse := rand.Text(), rate.Sometimes{Interval: time.Minute}
	params.SetProgressToken(token)
	c.watchers.Store(token, func() {
		silence.Reset(silenceTimeout)
		pulse.Do(t.Alive)
	})
	defer c.watchers.Delete(token)

	ctx, forgotten := watchSession(ctx)
	result, err := within(ctx, c.session.CallTool, params)
	switch {
	case err == nil:
		return result, nil
	case forgotten.Load():
		return nil, errForgotten
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	}
	return nil, err
}
