package gavel

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/internal/floor"
	"github.com/gavel/gavel/record"
)

// sendTimeout keeps a channel that hangs from blocking a conversation for good.
const sendTimeout = 5 * time.Minute

// startSend sends a post's next part, and tells the floor what came of it.
func (h *Host) startSend(a *agent, post record.Post) {
	epoch := h.loop.epoch
	h.loop.sending++
	h.workers.Go(func() {
		fate := floor.Posted{Conversation: post.Conversation, ID: post.ID, Part: post.Part, Tries: post.Tries}
		fate.Receipt, fate.More, fate.Err = sendPart(epoch, a.connection(post.Channel), post)
		fate.Err = h.cleanSendError(fate.Err)
		// Should this fail, the next floor finds the part in doubt.
		_ = h.submit(context.WithoutCancel(epoch), func(r *round) error {
			if h.loop.epoch == epoch {
				h.loop.sending--
				r.step(a, fate)
			}
			return nil
		})
	})
}

func sendPart(ctx context.Context, c *connection, post record.Post) (receipt chat.Receipt, more bool, err error) {
	defer func() { // the post outlives a restart, so a panic would end every run
		if value := recover(); value != nil {
			err = &chat.SendError{Err: fmt.Errorf("the channel panicked: %v", value), Permanent: true}
		}
	}()
	if c == nil {
		return receipt, false, &chat.SendError{Err: errors.New("the agent no longer has the channel " + post.Channel)}
	}
	parts := c.channel.Split(post.Post)
	if len(parts) == 0 {
		return receipt, false, &chat.SendError{Err: errors.New("nothing in it can be shown on " + post.Channel), Permanent: true}
	}
	if post.Part >= len(parts) { // the channel's limits were changed part of the way through
		return receipt, false, nil
	}
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	receipt, err = c.channel.Send(ctx, chat.Part{Post: post.Post, Index: post.Part, Text: parts[post.Part], DoubtSince: post.DoubtSince})
	return receipt, post.Part+1 < len(parts), err
}

// cleanSendError keeps what an error means, and makes its words fit to store.
func (h *Host) cleanSendError(err error) error {
	if err == nil {
		return nil
	}
	words := errors.New(h.clean(err.Error()))
	if refusal, ok := errors.AsType[*chat.SendError](err); ok {
		return &chat.SendError{Err: words, Permanent: refusal.Permanent, RetryAfter: refusal.RetryAfter}
	}
	return words
}
