package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/gavel/gavel/record"
)

// target says what a hold is on.
type target struct {
	Agent string `arg:"" optional:"" help:"The agent. The default is all of them."`
	Room  string `placeholder:"ID" help:"Only this room, such as irc:#ops or local:general."`
}

type pauseCommand struct {
	target
	For    time.Duration `placeholder:"30m" help:"End the pause after this long."`
	Reason string        `placeholder:"TEXT" help:"Why, for the status. Rooms do not see it."`
}

func (c *pauseCommand) Run(ctx context.Context, in *invocation) error {
	client, err := in.client()
	if err != nil {
		return err
	}
	if err := client.Pause(ctx, c.Agent, c.Room, c.Reason, c.For); err != nil {
		return err
	}
	end := "`gavel resume`"
	if c.For > 0 {
		end = c.For.String() + " or " + end
	}
	fmt.Fprintf(in.stdout, "Paused. Messages are kept, and answered after %s.\n", end)
	return nil
}

type resumeCommand struct{ target }

func (c *resumeCommand) Run(ctx context.Context, in *invocation) error {
	return (&releaseCommand{c.target, string(record.Paused)}).Run(ctx, in)
}

type releaseCommand struct {
	target
	Only string `placeholder:"KIND" help:"Only holds of one kind: pause, wait, outage, daily-tokens, daily-turns, sleep, mute, program or maintenance."`
}

func (c *releaseCommand) Run(ctx context.Context, in *invocation) error {
	client, err := in.client()
	if err != nil {
		return err
	}
	ended, err := client.Release(ctx, c.Agent, record.HoldKey{Source: record.Source(c.Only), Target: c.Room})
	if err != nil {
		return err
	}
	fmt.Fprintln(in.stdout, "Holds ended:", ended)
	return nil
}

type retryCommand struct {
	Message string `arg:"" help:"The message's ref, as in the failure report, or its id."`
	Agent   string `short:"a" placeholder:"NAME" help:"The agent. The default is those that failed."`
}

func (c *retryCommand) Run(ctx context.Context, in *invocation) error {
	client, err := in.client()
	if err != nil {
		return err
	}
	refs, err := client.Retry(ctx, c.Agent, c.Message)
	if err != nil {
		return err
	}
	fmt.Fprintln(in.stdout, "Running again:", strings.Join(refs, ", "))
	return nil
}
