package irc

import (
	"context"
	"fmt"
	"maps"

	"github.com/gavel/gavel/chat"
)

const queueLength = 512

// A queue lets the connection be read while the inbox is writing to disk.
// What gathers during one write goes into the next.
type queue struct {
	pending chan chat.Delivery
	stopped chan struct{} // closed when drain returns
}

func newQueue() *queue {
	return &queue{pending: make(chan chat.Delivery, queueLength), stopped: make(chan struct{})}
}

// push waits while the queue is full, and takes over d's slice and map.
func (q *queue) push(d chat.Delivery) {
	if len(d.Messages) == 0 && len(d.Cursors) == 0 {
		return
	}
	select {
	case q.pending <- d:
	case <-q.stopped:
	}
}

// close says that nothing more will be pushed.
func (q *queue) close() { close(q.pending) }

// drain delivers until the queue is closed and empty.
func (q *queue) drain(ctx context.Context, inbox chat.Inbox) error {
	defer close(q.stopped)
	for batch := range q.pending {
		for range len(q.pending) {
			merge(&batch, <-q.pending)
		}
		if err := inbox.Deliver(ctx, batch); err != nil {
			return fmt.Errorf("deliver: %w", err)
		}
	}
	return nil
}

func merge(into *chat.Delivery, later chat.Delivery) {
	into.Messages = append(into.Messages, later.Messages...)
	if into.Cursors == nil {
		into.Cursors = later.Cursors
	} else {
		maps.Copy(into.Cursors, later.Cursors)
	}
}
