package gavel

import (
	"context"
	"fmt"
	"time"

	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/internal/floor"
	"github.com/gavel/gavel/internal/transcript"
	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/record"
	"github.com/gavel/gavel/turn"
)

var _ turn.Host = (*attempt)(nil)

// Reads are bounded by the prompt's size, and watching a context would cost
// each query a goroutine, so they run to their end.

func (at *attempt) Prompt(ctx context.Context, shorter bool) ([]model.Message, error) {
	at.reading.Lock()
	defer at.reading.Unlock()
	var limit int
	again := true
	if shorter && at.fit.Built > 0 {
		limit, again = at.fit.Shorter()
	} else {
		limit = at.fit.Limit()
	}
	prompt, err := at.view.Prompt(context.WithoutCancel(ctx), at.woken, limit)
	at.fit.Built = transcript.Size(model.Request{Messages: prompt})
	if err == nil && !again { // the window has still moved on, for the next turn's sake
		return nil, turn.ErrShortest
	}
	return prompt, storeTrouble(err)
}

func (at *attempt) History(ctx context.Context, before string, limit int) (string, error) {
	at.reading.Lock()
	defer at.reading.Unlock()
	return at.view.History(context.WithoutCancel(ctx), before, limit)
}

func (at *attempt) Participants(ctx context.Context) (string, error) {
	return at.view.Participants(context.WithoutCancel(ctx))
}

func (at *attempt) Post(ctx context.Context, callID string, kind chat.Kind, text, replyTo string) error {
	if err := checkSize("the text", len(text), record.MaxTextBytes); err != nil {
		return err
	}
	speak := floor.Speak{Attempt: at.id, Call: callID, Kind: kind, Text: at.host.clean(text)}
	if replyTo != "" {
		answered, err := at.view.Find(ctx, replyTo)
		if err != nil {
			return fmt.Errorf("reply_to: %w", err)
		}
		if answered.Kind != chat.KindTimer { // which the room has never seen
			speak.ReplyTo = answered.ID
		}
	}
	fate := make(chan error, 1)
	err := at.submit(func(r *round) error {
		if at.speakers == nil {
			at.speakers = map[string]chan<- error{}
		}
		at.speakers[callID] = fate
		return r.step(at.agent, speak).Err
	})
	if err != nil {
		return err
	}
	select {
	case err := <-fate:
		return err
	case <-at.ctx.Done():
		return turn.ErrOver
	}
}

func (at *attempt) answer(callID string, err error) {
	if fate := at.speakers[callID]; fate != nil {
		delete(at.speakers, callID)
		fate <- err
	}
}

func (at *attempt) Begin(_ context.Context, call turn.Call) error {
	return at.tell(floor.ToolBegan{Attempt: at.id, Name: call.Name})
}

func (at *attempt) End(_ context.Context, call turn.Call, result turn.Result, effect turn.Effect, begun bool) error {
	clean := at.host.clean
	call.Name, call.Arguments, result.Text = clean(call.Name), []byte(clean(string(call.Arguments))), clean(result.Text)
	return at.tell(floor.ToolEnded{Attempt: at.id, Call: call, Result: result, Effect: effect, Began: begun})
}

func (at *attempt) WakeAfter(delay time.Duration, reason string) {
	at.note(floor.SetTimer{Attempt: at.id, After: delay, Reason: at.host.clean(reason)})
}

func (at *attempt) Save(progress []byte) {
	at.note(floor.Saved{Attempt: at.id, Progress: []byte(at.host.redact(string(progress)))})
}

func (at *attempt) Reserve(_ context.Context, req model.Request) error {
	at.sent.Store(int64(transcript.Size(req)))
	return at.tell(floor.Reserve{Attempt: at.id, Tokens: at.fit.Estimator.Ratio().Tokens(req)})
}

func (at *attempt) Spend(usage model.Usage, succeeded bool) {
	at.fit.Estimator.Observe(int(at.sent.Load()), usage)
	at.note(floor.Spent{Attempt: at.id, Tokens: usage.Cost(), Succeeded: succeeded})
}

func (at *attempt) Alive() {
	_ = at.tell(floor.Alive{Attempt: at.id}) // an attempt that is over learns so from its context
}
