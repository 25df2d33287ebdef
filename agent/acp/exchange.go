package acp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/gavel/gavel/turn"
)

const (
	maxUpdateBytes = 256 << 20
	maxTextBytes   = 1 << 20
	maxCalls       = 10_000
	// maxNotices bounds how many of an agent's warnings one turn logs.
	maxNotices = 20
)

// An exchange gathers what an agent says and does between a prompt and its response.
type exchange struct {
	ctx context.Context
	// abort gives the turn up, for a cause.
	abort   context.CancelCauseFunc
	session *session
	turn    *turn.Turn
	// asking is the context of questions, which end with the prompt.
	asking     context.Context
	stopAsking context.CancelFunc
	questions  sync.WaitGroup

	mu       sync.Mutex
	alive    time.Time
	received int // bytes of updates
	calls    map[sdk.ToolCallId]*call
	// text is all of the model's, and closing is where that after the last call starts.
	text    strings.Builder
	closing int
	message sdk.MessageId
	// worked says that the model has written, thought or called something.
	worked  bool
	notices int
	// fault is the agent's word that its model failed, unless the model has spoken since.
	fault string
	// refusal tells of a refused call, unless the model has gone on since.
	refusal string
}

func newExchange(ctx context.Context, abort context.CancelCauseFunc, s *session, t *turn.Turn) *exchange {
	e := &exchange{ctx: ctx, abort: abort, session: s, turn: t, calls: map[sdk.ToolCallId]*call{}}
	e.asking, e.stopAsking = context.WithCancel(ctx)
	return e
}

// attend returns the context in which to answer a request, which ends with either.
func (e *exchange) attend(request context.Context) (ctx context.Context, done func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.asking.Err() != nil {
		return e.asking, func() {}
	}
	e.questions.Add(1)
	ctx, cancel := context.WithCancel(e.asking)
	stop := context.AfterFunc(request, cancel)
	return ctx, func() {
		stop()
		cancel()
		e.questions.Done()
	}
}

// close withdraws open questions. Afterwards nothing changes the exchange or uses the turn.
func (e *exchange) close() {
	e.mu.Lock()
	e.stopAsking()
	e.mu.Unlock()
	e.questions.Wait()
}

func (e *exchange) update(params json.RawMessage) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.asking.Err() != nil {
		return
	}
	if e.received += len(params); e.received > maxUpdateBytes {
		e.overflow(fmt.Errorf("the agent sent over %d bytes of updates", maxUpdateBytes))
		return
	}
	if time.Since(e.alive) >= time.Minute {
		e.alive = time.Now()
		e.turn.Alive()
	}
	var n sdk.SessionNotification
	if json.Unmarshal(params, &n) != nil || n.SessionId != e.session.id { // of a newer kind, or a subagent's
		return
	}
	switch u := n.Update; {
	case u.AgentMessageChunk != nil && u.AgentMessageChunk.Content.Text != nil:
		e.write(u.AgentMessageChunk.Content.Text.Text, orZero(u.AgentMessageChunk.MessageId))
	case u.AgentMessageChunk != nil, u.AgentThoughtChunk != nil:
		e.worked = true
	case u.Notice != nil:
		e.notice(strings.TrimSpace(u.Notice.Title + " " + orZero(u.Notice.Description)))
	case u.ToolCall != nil:
		e.closing, e.refusal = e.text.Len(), ""
		e.track(u.ToolCall.ToolCallId, announcement(u.ToolCall))
	case u.ToolCallUpdate != nil:
		e.track(u.ToolCallUpdate.ToolCallId, revision(u.ToolCallUpdate))
	}
}

func (e *exchange) write(chunk string, message sdk.MessageId) {
	switch d := e.session.dialect; {
	case chunk == "":
	case d.isNotice(e.text.String()[e.closing:], chunk):
		if e.notice(chunk); d.isFailure(chunk) {
			e.fault = chunk
		}
	case e.text.Len()+len(chunk) > maxTextBytes:
		e.overflow(fmt.Errorf("the agent wrote over %d bytes of text", maxTextBytes))
	default:
		if text := e.text.String(); text != "" && (e.closing == len(text) || message != e.message) && !strings.HasSuffix(text, "\n\n") {
			e.text.WriteString("\n\n")
		}
		e.text.WriteString(chunk)
		e.message, e.worked, e.fault, e.refusal = message, true, "", ""
	}
}

func (e *exchange) notice(text string) {
	if e.notices++; e.notices <= maxNotices {
		e.session.log.Info("notice from the agent", "text", e.session.excerpt(text, maxErrorBytes))
	}
}

// overflow ends the process, since it cannot be relied on to stop when asked.
func (e *exchange) overflow(err error) {
	e.abort(failure(codeBadOutput, err))
	e.session.fail(failure(codeBadOutput, err))
}

// track applies a change to a call, and records the call when it ends.
func (e *exchange) track(id sdk.ToolCallId, change change) {
	e.worked = true
	c := e.call(id)
	if c.ended {
		return
	}
	c.apply(change)
	if c.ended = change.status == sdk.ToolCallStatusCompleted || change.status == sdk.ToolCallStatusFailed; !c.ended {
		return
	}
	// The tool server has recorded calls to Gavel's own tools.
	if name, ours := c.identify(e.session.dialect, e.turn.Tools); !ours {
		result := turn.Result{
			Text: e.session.excerpt(c.output, maxRecordedBytes),
			OK:   change.status == sdk.ToolCallStatusCompleted && !c.refused && turn.Succeeded(c.output),
		}
		made := turn.Call{ID: string(id), Name: name, Arguments: e.arguments(c)}
		if err := e.turn.Record(e.ctx, made, result, c.effect(name, e.session.config.Effects)); err != nil {
			e.abort(err)
		}
	}
	*c = call{id: id, ended: true}
}

// arguments returns a call's input or, if that cannot be kept whole, its title.
func (e *exchange) arguments(c *call) json.RawMessage {
	arguments := []byte(e.session.excerpt(string(c.input), maxRecordedBytes))
	if !json.Valid(arguments) {
		arguments, _ = json.Marshal(map[string]string{"title": e.session.excerpt(c.title, maxRecordedBytes)})
	}
	return arguments
}

func (e *exchange) call(id sdk.ToolCallId) *call {
	if e.calls[id] == nil {
		if e.calls[id] = (&call{id: id}); len(e.calls) > maxCalls {
			e.overflow(fmt.Errorf("the agent made over %d tool calls", maxCalls))
		}
	}
	return e.calls[id]
}

// conclude returns the reply of a closed exchange. free says that it cost no tokens.
func (e *exchange) conclude(reason sdk.StopReason, free bool) (string, error) {
	closing := strings.TrimSpace(e.text.String()[e.closing:])
	switch {
	case e.fault != "":
		return "", failure(codeError, errors.New(e.fault))
	case reason == sdk.StopReasonEndTurn && free && !e.worked:
		return "", failure(codeLoggedOut, errors.New("the agent ended its turn without calling its model"))
	case reason == sdk.StopReasonEndTurn && closing == "":
		return strings.TrimSpace(e.text.String()), nil
	case reason == sdk.StopReasonEndTurn, reason == sdk.StopReasonMaxTokens && closing != "":
		return closing, nil
	}
	code := codeError
	switch reason {
	case sdk.StopReasonRefusal:
		code = codeRefused
	case sdk.StopReasonMaxTokens, sdk.StopReasonMaxTurnRequests:
		code = codeCutOff
	}
	return "", failure(code, fmt.Errorf("the agent stopped with the reason %q", reason))
}
