package gavel

import (
	"context"
	"iter"
	"sync"

	"github.com/gavel/gavel/record"
)

// watchBuffer is how far a reader of events may fall behind.
const watchBuffer = 4096

// Events returns each step in any message's story from now on, as it is
// committed. The sequence ends with ctx or the host, or if the reader falls
// thousands of steps behind; the stories themselves are kept.
func (h *Host) Events(ctx context.Context) iter.Seq[record.Event] {
	events := h.watchers.add(allMessages, watchBuffer)
	context.AfterFunc(ctx, func() { h.watchers.remove(allMessages, events) })
	return func(yield func(record.Event) bool) {
		defer h.watchers.remove(allMessages, events)
		for event := range events {
			if !yield(event) {
				return
			}
		}
	}
}

// Wait returns a message's stories, by agent, once all have a final state.
func (h *Host) Wait(ctx context.Context, seq int64) (stories map[string]record.Story, err error) {
	if _, err := h.store.MessageAt(ctx, seq); err != nil {
		return nil, err
	}
	err = h.follow(ctx, seq, func() (done bool, err error) {
		stories, err = h.store.Stories(ctx, seq)
		return !anyOpen(stories), err
	})
	return stories, err
}

// follow calls check now and after each step in a message's story, until it is done.
func (h *Host) follow(ctx context.Context, seq int64, check func() (done bool, err error)) error {
	changed := h.watchers.add(seq, 1)
	defer h.watchers.remove(seq, changed)
	for running := true; ; {
		if done, err := check(); done || err != nil {
			return err
		} else if !running {
			return errStopped
		}
		select {
		case _, running = <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func anyOpen(stories map[string]record.Story) bool {
	for _, story := range stories {
		if story.State.Open() {
			return true
		}
	}
	return false
}

const allMessages int64 = 0

// watchers hand committed steps to readers, and never wait for one.
type watchers struct {
	mu     sync.Mutex
	bySeq  map[int64]map[chan record.Event]bool
	closed bool
}

func (w *watchers) add(seq int64, buffer int) chan record.Event {
	w.mu.Lock()
	defer w.mu.Unlock()
	events := make(chan record.Event, buffer)
	if w.closed {
		close(events)
		return events
	}
	if w.bySeq == nil {
		w.bySeq = map[int64]map[chan record.Event]bool{}
	}
	if w.bySeq[seq] == nil {
		w.bySeq[seq] = map[chan record.Event]bool{}
	}
	w.bySeq[seq][events] = true
	return events
}

func (w *watchers) remove(seq int64, events chan record.Event) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.drop(seq, events)
}

func (w *watchers) drop(seq int64, events chan record.Event) {
	if w.bySeq[seq][events] {
		close(events)
		if delete(w.bySeq[seq], events); len(w.bySeq[seq]) == 0 {
			delete(w.bySeq, seq)
		}
	}
}

func (w *watchers) close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.closed = true
	for seq, readers := range w.bySeq {
		for events := range readers {
			w.drop(seq, events)
		}
	}
}

func (w *watchers) publish(agent string, changes []record.StoryChange) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.bySeq) == 0 {
		return
	}
	for _, change := range changes {
		for _, step := range change.Steps {
			event := record.Event{Agent: agent, Seq: change.Seq, Step: step}
			for events := range w.bySeq[change.Seq] {
				offer(events, event) // one unread event is enough to have the story read again
			}
			for events := range w.bySeq[allMessages] {
				if !offer(events, event) {
					w.drop(allMessages, events)
				}
			}
		}
	}
}

func offer(events chan<- record.Event, event record.Event) bool {
	select {
	case events <- event:
		return true
	default:
		return false
	}
}
