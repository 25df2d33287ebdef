package main

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/record"
)

type whyCommand struct {
	jsonFlag
	Message []string `arg:"" help:"The message's ref (such as g42), its id, or some of its text."`
}

func (c *whyCommand) Run(ctx context.Context, in *invocation) error {
	client, err := in.client()
	if err != nil {
		return err
	}
	explanations, err := client.Why(ctx, strings.Join(c.Message, " "))
	if err != nil {
		return err
	}
	return c.print(in.stdout, explanations, func(w io.Writer) {
		for i, e := range slices.Backward(explanations) {
			printExplanation(w, e)
			if i > 0 {
				fmt.Fprintln(w)
			}
		}
	})
}

func printExplanation(w io.Writer, e record.Explanation) {
	m := e.Message
	fmt.Fprintf(w, "%s  %s  %s  %s (%s)\n", chat.Ref(m.Seq), localTime(m.Time),
		oneLine(fmt.Sprint(m.Conversation)), oneLine(m.Author.Name), oneLine(m.Author.ID))
	if m.Deleted {
		fmt.Fprintln(w, "(deleted, or never delivered)")
	}
	for line := range strings.Lines(printable(m.Text)) {
		fmt.Fprintln(w, ">", strings.TrimSuffix(line, "\n"))
	}
	for _, agent := range slices.Sorted(maps.Keys(e.Agents)) {
		printStory(w, agent, e.Agents[agent])
	}
}

type statusCommand struct{ jsonFlag }

func (c *statusCommand) Run(ctx context.Context, in *invocation) error {
	client, err := in.client()
	if err != nil {
		return err
	}
	status, err := client.Status(ctx)
	if err != nil {
		return err
	}
	return c.print(in.stdout, status, func(w io.Writer) {
		for _, agent := range status.Agents {
			printAgent(w, agent)
		}
		for _, alert := range status.Alerts {
			fmt.Fprintf(w, "alert  %s  %s: %s\n", localTime(alert.At), alert.Agent, oneLine(alert.Text))
		}
	})
}

func printAgent(w io.Writer, a record.AgentStatus) {
	row := func(label, format string, args ...any) {
		fmt.Fprintf(w, "  %-9s %s\n", label, oneLine(fmt.Sprintf(format, args...)))
	}
	fmt.Fprintln(w, a.Name)
	row("messages", "%d pending, %d held, %d running, %d unsent", a.Pending, a.Held, a.Running, a.Unsent)
	row("today", "%s turns, %s tokens", spent(a.TurnsToday), spent(a.TokensToday))
	for _, c := range a.Channels {
		if c.Problem == "" {
			c.Problem = "connected"
		}
		row("channel", "%s: %s, since %s", c.Name, c.Problem, localTime(c.Since))
	}
	for _, h := range a.Holds {
		end := "released"
		if !h.Until.IsZero() {
			end = localTime(h.Until)
		}
		row("hold", "%s on %s %s until %s: %s", h.Source, h.Scope, h.Target, end, h.Reason)
	}
	for _, problem := range a.GateProblems {
		row("gate", "%s", problem)
	}
	for _, f := range a.Failed {
		row("failed", "%s in %s at %s: %s", f.Ref, f.Room, localTime(f.Step.At), f.Step.Text)
	}
}

func spent(s record.Spending) string {
	if s.Limit == 0 {
		return fmt.Sprint(s.Spent)
	}
	return fmt.Sprintf("%d of %d", s.Spent, s.Limit)
}
