package turn

import (
	"context"
	"errors"
	"time"

	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/model"
)

var (
	// ErrOver says that the attempt was stopped, timed out or replaced.
	ErrOver = errors.New("the turn is over")
	// ErrHeld says that a hold forbids model calls. An agent that is given it
	// and returns it is run again when the hold ends.
	ErrHeld = errors.New("the agent is on hold")
	// ErrShortest says that a prompt refused as too long is not worth shortening.
	ErrShortest = errors.New("the prompt was already built at one byte a token")
)

// A Host does for one attempt what takes the store or the room. Gavel supplies
// it; agents use it through the methods of [Turn].
type Host interface {
	// Prompt quotes the conversation around the turn's messages. With shorter,
	// it starts a fresh window at most half as long as the last, or fails with [ErrShortest].
	Prompt(ctx context.Context, shorter bool) ([]model.Message, error)
	// Transcript is as [Turn.Transcript].
	Transcript(ctx context.Context, news bool) (string, error)
	// History quotes the messages just before the one named, or the newest.
	History(ctx context.Context, before string, limit int) (string, error)
	// Participants quotes the names and ids of recent speakers.
	Participants(ctx context.Context) (string, error)

	// Post says text in the conversation, once per call id, and records the effect.
	Post(ctx context.Context, callID string, kind chat.Kind, text, replyTo string) error
	// Begin commits that a tool which is not read-only is about to run.
	Begin(ctx context.Context, call Call) error
	// End commits a call's result and its effect, which is empty for none.
	End(ctx context.Context, call Call, result Result, effect Effect, begun bool) error
	// WakeAfter gives the agent another turn in the conversation, unless one comes sooner.
	WakeAfter(delay time.Duration, reason string)
	// Save keeps an agent's progress, no later than whatever it does next.
	Save(progress []byte)

	// These are as the methods of [Turn] that have their names.
	Ask(ctx context.Context, q Question) (Answer, error)
	Accept(ctx context.Context) error
	Remember(session string)
	Permits(tool string) bool

	// Reserve sets the request's tokens aside, or fails with [ErrHeld].
	Reserve(ctx context.Context, req model.Request) error
	// Spend replaces the reservation with what the call really used.
	Spend(usage model.Usage, succeeded bool)
	// Alive puts off the timeout for a silent turn.
	Alive()
}
