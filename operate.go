package gavel

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/internal/floor"
	"github.com/gavel/gavel/internal/hint"
	"github.com/gavel/gavel/record"
)

// Pause holds the named agent, or all of them for "". With a room id such as
// "irc:#ops" it holds only that room. Messages are kept, and answered once the
// pause ends: after the duration or, if that is 0, on [Host.Release].
func (h *Host) Pause(ctx context.Context, name, room, reason string, duration time.Duration) error {
	agents, err := h.named(name)
	if err != nil {
		return err
	}
	if duration < 0 {
		return record.Refuse(record.ErrInvalid, "a pause cannot last %v", duration)
	}
	if room != "" {
		channel, rest, _ := strings.Cut(room, ":")
		agents = slices.DeleteFunc(slices.Clone(agents), func(a *agent) bool {
			return rest == "" || channel != chat.Local && a.connection(channel) == nil
		})
		if len(agents) == 0 {
			return record.Refuse(record.ErrInvalid, `%q is in no channel of the agent's: write a room like "local:general" or "irc:#ops"`, room)
		}
	}
	return h.submit(ctx, func(r *round) error {
		pause := floor.Pause{Room: h.clean(room), Reason: h.clean(reason)}
		if duration > 0 {
			pause.Until = r.now.Add(duration)
		}
		for _, a := range agents {
			r.step(a, pause)
		}
		return nil
	})
}

// Release ends the holds that match each field of which that is set, for one
// agent or, with "", for all. It returns how many it ended. Releasing a spent
// budget grants that day's limit once more.
func (h *Host) Release(ctx context.Context, name string, which record.HoldKey) (ended int, err error) {
	agents, err := h.named(name)
	if err != nil {
		return 0, err
	}
	err = cmp.Or(oneOf("kind of hold", which.Source, record.Sources...), oneOf("scope", which.Scope, record.OnAgent, record.OnModel, record.OnRoom))
	if err != nil {
		return 0, err
	}
	err = h.submit(ctx, func(r *round) error {
		for _, a := range agents {
			ended += r.step(a, floor.Release(which)).Released
		}
		return nil
	})
	return ended, err
}

// oneOf refuses a word that is neither empty nor known.
func oneOf[Word ~string](what string, word Word, known ...Word) error {
	if word == "" || slices.Contains(known, word) {
		return nil
	}
	names := make([]string, len(known))
	for i, k := range known {
		names[i] = string(k)
	}
	return record.Refuse(record.ErrInvalid, "there is no %s %q: %s", what, word, hint.DidYouMean(string(word), names))
}

// Retry gives the message with this ref or id another turn. A failed message
// brings the others that failed with it. With no agent named, it is retried for
// those that failed it or, if none did, for the only one that can. Retry
// returns the refs of the messages that will run.
func (h *Host) Retry(ctx context.Context, name, message string) (refs []string, err error) {
	agents, err := h.named(name)
	if err != nil {
		return nil, err
	}
	seq, err := h.identify(ctx, message)
	if err != nil {
		return nil, err
	}
	err = h.submit(ctx, func(r *round) error {
		m, stories := r.tx.MessageAt(seq), r.tx.Stories(seq)
		if m == nil {
			return record.Refuse(record.ErrNotFound, "there is no message %s", message)
		}
		chosen, err := retriers(agents, m, stories)
		for _, a := range chosen {
			retry := floor.Retry{Messages: []*record.Message{m}, Seat: r.seat(a, m.Conversation)}
			if story := stories[a.Name]; story.State == record.Failed {
				retry.Messages = nil
				for _, other := range r.tx.FailedWith(a.Name, story.Turn) {
					if !other.Deleted {
						retry.Messages = append(retry.Messages, &other)
					}
				}
			}
			for _, retried := range retry.Messages {
				refs = append(refs, chat.Ref(retried.Seq))
			}
			if len(retry.Messages) > 0 { // there are none if the store has just failed
				r.step(a, retry)
			}
		}
		return err
	})
	return refs, err
}

// identify returns the one message with this ref or id.
func (h *Host) identify(ctx context.Context, name string) (int64, error) {
	messages, err := h.lookUp(ctx, name)
	switch {
	case err != nil:
		return 0, err
	case len(messages) == 0:
		return 0, record.Refuse(record.ErrNotFound, "there is no message with the ref or id %q", name)
	case len(messages) > 1:
		return 0, record.Refuse(record.ErrConflict, "several messages have the id %q: use a ref, such as %s", name, chat.Ref(messages[0].Seq))
	}
	return messages[0].Seq, nil
}

// retriers returns the agents for which a message should run again.
func retriers(agents []*agent, m *record.Message, stories map[string]record.Story) ([]*agent, error) {
	ref := chat.Ref(m.Seq)
	if m.Deleted || m.Kind != chat.KindMessage {
		return nil, record.Refuse(record.ErrConflict, "%s is deleted, or is not a participant's message", ref)
	}
	var failed, able []*agent
	var states []string
	for _, a := range agents {
		story, heard := stories[a.Name]
		switch {
		case story.State == record.Failed:
			failed = append(failed, a)
		case story.State.Retryable():
			able = append(able, a)
		case heard:
			states = append(states, fmt.Sprintf("; for %s it is %s", a.Name, story.State))
		}
	}
	switch {
	case len(failed) > 0:
		return failed, nil
	case len(able) == 1 && len(states) == 0:
		return able, nil
	case len(able) > 0:
		return nil, record.Refuse(record.ErrConflict, "%s has not failed, and several agents heard it: name one, such as %q", ref, able[0].Name)
	}
	return nil, record.Refuse(record.ErrConflict,
		"only a failed, cancelled, declined or deferred message can be retried%s", strings.Join(states, ""))
}
