package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gavel/gavel"
	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/internal/api"
	"github.com/gavel/gavel/record"
)

var askStatuses = map[record.State]exitStatus{
	record.Declined:  3,
	record.Acted:     4,
	record.Settled:   4,
	record.Failed:    5,
	record.Cancelled: 5,
	record.Withdrawn: 5,
	record.Pending:   6,
	record.Held:      6,
}

type askCommand struct {
	agentFlags
	jsonFlag
	Agent string   `short:"a" placeholder:"NAME" help:"The agent, if there are several."`
	Text  []string `arg:"" help:"The question, or - to read it from standard input."`
}

func (c *askCommand) Run(ctx context.Context, in *invocation) error {
	text := strings.Join(c.Text, " ")
	if text == "-" {
		piped, err := io.ReadAll(io.LimitReader(transform.NewReader(in.stdin, unicode.BOMOverride(transform.Nop)), record.MaxTextBytes+1))
		if err != nil {
			return err
		} else if len(piped) > record.MaxTextBytes {
			return fmt.Errorf("the question is larger than the limit of %d bytes", record.MaxTextBytes)
		}
		text = strings.TrimSpace(string(piped))
	}
	answer, err := c.ask(ctx, in, text)
	if err != nil {
		return err
	}
	err = c.print(in.stdout, answer, func(w io.Writer) {
		for _, m := range answer.Said {
			if m.Kind == chat.KindReply {
				fmt.Fprintln(w, printable(m.Text))
			}
		}
		if answer.Story.State != record.Replied {
			printStory(in.stderr, answer.Ref, answer.Story)
		}
	})
	if status, ok := askStatuses[answer.Story.State]; ok && err == nil {
		return status
	}
	return err
}

// ask puts the question to the running host or, if there is none, to one of its own.
func (c *askCommand) ask(ctx context.Context, in *invocation, text string) (answer record.Answer, err error) {
	if c.agentFlags == (agentFlags{}) {
		client, err := in.client()
		if err == nil {
			answer, err = askWatching(ctx, client, c.Agent, text, func(a record.Approval) {
				fmt.Fprintln(in.stderr, a.Agent, "is waiting:")
				printApproval(in.stderr, a, howToAnswer(a))
			})
		}
		if !errors.Is(err, api.ErrNotRunning) {
			return answer, err
		}
	}
	file, err := c.file(in)
	if err != nil {
		return answer, err
	}
	ctx, stop := untilSignal(ctx)
	defer stop()
	err = file.Trial(ctx, slog.New(slog.DiscardHandler), func(host *gavel.Host) (err error) {
		answer, err = askWatching(ctx, host, c.Agent, text, func(a record.Approval) {
			if host.Answer(ctx, a.Agent, record.Response{ID: a.ID, Decline: true}) == nil {
				fmt.Fprintln(in.stderr, a.Agent, "was told no:")
				printApproval(in.stderr, a, "declined, since no one can answer without `gavel run`")
			}
		})
		return err
	})
	return answer, err
}
