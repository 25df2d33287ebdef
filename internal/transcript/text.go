package transcript

import (
	"context"
	"strings"

	"github.com/gavel/gavel/record"
)

// Text is [View.Prompt] as one text, for an agent that has no roles to show its
// own replies in. If the agent has been told of messages up to some Seq, it has
// only what others have said since, and the woken messages.
func (v *View) Text(ctx context.Context, woken []*record.Message, told int64, limit int) (string, error) {
	flat := *v
	flat.flat = true
	if told > 0 {
		flat.told, flat.Window = true, record.Window{Fresh: max(told, v.Window.Fresh)}
	}
	messages, err := flat.Prompt(ctx, woken, limit)
	if told == 0 {
		v.Window = flat.Window
	}
	parts := make([]string, len(messages))
	for i, m := range messages {
		parts[i] = m.Text
	}
	return strings.Join(parts, "\n"), err
}
