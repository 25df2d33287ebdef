// Package guide is an agent that needs no model: it answers with the section of
// a manual that best fits the question, or declines. It is what Gavel runs with
// no config, and a small example of a library agent.
package guide

import (
	"context"
	"io/fs"

	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/turn"
)

// New returns an agent that searches the Markdown files at the top of pages.
func New(pages fs.FS) (turn.Agent, error) {
	manual, err := readManual(pages)
	if err != nil {
		return nil, err
	}
	return turn.AgentFunc(func(ctx context.Context, t *turn.Turn) (string, error) {
		answered := false
		for _, m := range t.Messages {
			if best, ok := manual.search(m.Text); ok {
				if err := t.Send(ctx, best.quote(), chat.Ref(m.Seq)); err != nil {
					return "", err
				}
				answered = true
			}
		}
		if !answered {
			return "", t.Decline(ctx, "no section of the manual fits")
		}
		return "", nil
	}), nil
}
