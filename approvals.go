package gavel

import (
	"context"

	"github.com/gavel/gavel/internal/floor"
	"github.com/gavel/gavel/record"
)

// Approvals returns the questions and requests for approval that turns are waiting on.
func (h *Host) Approvals(ctx context.Context) (open []record.Approval, err error) {
	err = h.submit(ctx, func(*round) error {
		for _, a := range h.agents {
			open = append(open, a.floor.Approvals()...)
		}
		return nil
	})
	return open, err
}

// Answer responds to one of [Host.Approvals] as an operator. The first answer
// wins. The name can be empty unless several agents have one with that id.
func (h *Host) Answer(ctx context.Context, name string, response record.Response) error {
	agents, err := h.named(name)
	if err != nil {
		return err
	}
	if err := checkSize("the answer", len(response.Text), record.MaxTextBytes); err != nil {
		return err
	}
	response.Text = h.clean(response.Text)
	return h.submit(ctx, func(r *round) error {
		asking := agents[0] // which refuses, if no one is asking
		found := 0
		for _, a := range agents {
			if a.floor.Waits(response.ID) {
				asking, found = a, found+1
			}
		}
		if found > 1 {
			return record.Refuse(record.ErrConflict, "several agents are waiting on %q: name one", response.ID)
		}
		return r.step(asking, floor.Responded(response)).Err
	})
}
