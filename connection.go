package gavel

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"

	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/internal/floor"
	"github.com/gavel/gavel/record"
)

// A connection is one agent's channel, and that channel's [chat.Inbox].
type connection struct {
	host    *Host
	agent   *agent
	channel chat.Channel
	log     *slog.Logger

	mu     sync.Mutex
	health record.ChannelStatus
}

func newConnection(h *Host, a *agent, channel chat.Channel) *connection {
	return &connection{
		host: h, agent: a, channel: channel, log: a.log.With("channel", channel.Name()),
		health: record.ChannelStatus{Name: channel.Name(), Problem: "not connected yet", Since: wallClock()},
	}
}

// run keeps the host going if the channel gives up: its other channels still work.
func (c *connection) run(ctx context.Context) {
	err := c.channel.Run(ctx, c)
	if err == nil || ctx.Err() != nil {
		return
	}
	c.SetHealth(fmt.Errorf("stopped until Gavel is restarted: %w", err))
	alert := record.Alert{At: wallClock(), Agent: c.agent.Name, Text: "channel " + c.channel.Name() + " " + c.status().Problem}
	_ = c.host.insist(ctx, func(r *round) error { // it fails only if the host is stopping
		r.keep(c.agent, floor.Output{Changes: record.Changes{Alerts: []record.Alert{alert}}})
		return nil
	})
}

func (c *connection) Deliver(ctx context.Context, d chat.Delivery) error {
	name, from := c.channel.Name(), origin{traits: c.channel.Traits()}
	messages := make([]*record.Message, len(d.Messages))
	for i, m := range d.Messages {
		messages[i] = c.host.admit(c.agent.Name, name, m)
	}
	return c.host.insist(ctx, func(r *round) error {
		for _, m := range messages {
			_ = r.take(m, from) // an edit of a message from before the agent joined changes nothing
		}
		r.tx.SetCursors(c.agent.Name, name, d.Cursors)
		return nil
	})
}

func (c *connection) Cursors(ctx context.Context) (map[string]string, error) {
	return c.host.store.Cursors(ctx, c.agent.Name, c.channel.Name())
}

func (c *connection) SetHealth(problem error) {
	var text string
	if problem != nil {
		text = c.host.clean(problem.Error())
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if text == c.health.Problem {
		return
	}
	c.health.Problem, c.health.Since = text, wallClock()
	if problem == nil {
		c.log.Info("channel connected")
	} else {
		c.log.Warn("channel has a problem", "problem", text)
	}
}

func (c *connection) status() record.ChannelStatus {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.health
}

func (c *connection) join(ctx context.Context, room string) {
	err := errors.ErrUnsupported
	if joiner, ok := c.channel.(chat.Joiner); ok {
		err = joiner.Join(ctx, room)
	}
	if err != nil {
		c.log.Warn("could not accept an invitation", "room", room, "error", c.host.clean(err.Error()))
	}
}
