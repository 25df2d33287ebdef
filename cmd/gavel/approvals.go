package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/gavel/gavel/record"
)

// awaited names an approval or a question.
type awaited struct {
	ID    string `arg:"" help:"Its id, such as 12.3, as in the room or in gavel status."`
	Agent string `short:"a" placeholder:"NAME" help:"The agent, if several wait on that id."`
}

func (a awaited) respond(ctx context.Context, in *invocation, response record.Response, how string) error {
	client, err := in.client()
	if err != nil {
		return err
	}
	response.ID = a.ID
	if err := client.Answer(ctx, a.Agent, response); err != nil {
		return err
	}
	fmt.Fprintf(in.stdout, "%s is %s.\n", a.ID, how)
	return nil
}

type approveCommand struct {
	awaited
	Always bool `help:"Approve all such requests in that conversation, until /new."`
}

func (c *approveCommand) Run(ctx context.Context, in *invocation) error {
	if c.Always {
		return c.respond(ctx, in, record.Response{Always: true}, "approved for its conversation")
	}
	return c.respond(ctx, in, record.Response{}, "approved")
}

type declineCommand struct{ awaited }

func (c *declineCommand) Run(ctx context.Context, in *invocation) error {
	return c.respond(ctx, in, record.Response{Decline: true}, "declined")
}

type answerCommand struct {
	awaited
	Text []string `arg:"" help:"The answer."`
}

func (c *answerCommand) Run(ctx context.Context, in *invocation) error {
	text := strings.Join(c.Text, " ")
	if strings.TrimSpace(text) == "" { // a response with no text approves
		return errors.New("the answer is empty")
	}
	return c.respond(ctx, in, record.Response{Text: text}, "answered")
}

// printApproval shows all of the text, each line marked so that none can pass for Gavel's.
func printApproval(w io.Writer, a record.Approval, advice string) {
	label := "approval"
	if a.Question {
		label = "question"
	}
	row(w, label, "%s in %s: %s", a.ID, a.RoomID(), advice)
	for line := range strings.SplitSeq(printable(a.Text), "\n") {
		fmt.Fprintf(w, "  %-9s > %s\n", "", line)
	}
}

func howToAnswer(a record.Approval) string {
	command := "approve " + a.ID
	if a.Question {
		command = "answer " + a.ID + " TEXT"
	} else if a.Grant != "" {
		command += " [--always]"
	}
	return fmt.Sprintf("`gavel %s` or `gavel decline %s`, by %s", command, a.ID, localTime(a.Until))
}

// An asker is a host, or a client of one.
type asker interface {
	Ask(ctx context.Context, agent, text string) (record.Answer, error)
	Approvals(ctx context.Context) ([]record.Approval, error)
}

const approvalPoll = 250 * time.Millisecond

// askWatching asks, and meanwhile calls found once for each thing that the agent
// waits on. One in another room counts, since it can hold the agent's only turn.
func askWatching(ctx context.Context, host asker, agent, text string, found func(record.Approval)) (record.Answer, error) {
	watching, stop := context.WithCancel(ctx)
	var watcher sync.WaitGroup
	defer watcher.Wait()
	defer stop()
	watcher.Go(func() {
		seen := map[string]bool{}
		for ticks := time.Tick(approvalPoll); ; {
			select {
			case <-watching.Done():
				return
			case <-ticks:
			}
			open, _ := host.Approvals(watching) // a host that fails will fail the question too
			for _, a := range open {
				if !seen[a.ID] && (agent == "" || strings.EqualFold(a.Agent, agent)) {
					seen[a.ID] = true
					found(a)
				}
			}
		}
	})
	return host.Ask(ctx, agent, text)
}
