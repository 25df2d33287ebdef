package transcript

import (
	"context"
	"slices"

	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/record"
	"github.com/gavel/gavel/store"
)

// Memory is a [Source] of one conversation's messages, oldest first.
type Memory []*record.Message

// Back gives yield the span's messages, newest first.
func (m Memory) Back(_ context.Context, span store.Span, yield func(*record.Message) bool) error {
	for _, message := range slices.Backward(m) {
		if message.Seq <= span.After || (span.Before == 0 || message.Seq < span.Before) && !yield(message) {
			break
		}
	}
	return nil
}

// Count returns how many of the span's messages can be shown.
func (m Memory) Count(ctx context.Context, span store.Span) (count int64, err error) {
	err = m.Back(ctx, span, func(message *record.Message) bool {
		if visible(message) {
			count++
		}
		return span.Most == 0 || count < span.Most
	})
	return count, err
}

// Message finds nothing: a thread's root is in another conversation.
func (Memory) Message(context.Context, string, chat.Conversation, string) (*record.Message, error) {
	return nil, record.ErrNotFound
}

// MessageAt returns the message with this Seq.
func (m Memory) MessageAt(_ context.Context, seq int64) (*record.Message, error) {
	if i := slices.IndexFunc(m, func(message *record.Message) bool { return message.Seq == seq }); i >= 0 {
		return m[i], nil
	}
	return nil, record.ErrNotFound
}
