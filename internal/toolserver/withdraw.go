package toolserver

import (
	"context"
	"slices"

	"github.com/gavel/gavel/turn"
)

// A call that awaits approval is withdrawn if the agent stops waiting for it,
// lest a late yes run it behind the agent's back. Once its tool has begun, it
// runs to its end like any other, so that it is not left half done.

type commitKey struct{}

// withdrawable returns a context for a call, which ends when any of the reasons
// does, until one of the [committing] tools is run with it.
func withdrawable(ctx context.Context, reasons ...context.Context) (_ context.Context, done func()) {
	ctx, cancel := context.WithCancel(ctx)
	var stops []func() bool
	for _, reason := range reasons {
		stops = append(stops, context.AfterFunc(reason, cancel))
	}
	commit := func() {
		for _, stop := range stops {
			stop()
		}
	}
	return context.WithValue(ctx, commitKey{}, commit), func() { commit(); cancel() }
}

// committing returns tools whose calls cannot be withdrawn once they run.
func committing(tools []turn.Tool) []turn.Tool {
	tools = slices.Clone(tools)
	for i, tool := range tools {
		tools[i].Run = func(ctx context.Context, t *turn.Turn, call turn.Call) (string, error) {
			if commit, ok := ctx.Value(commitKey{}).(func()); ok {
				commit()
			}
			return tool.Run(ctx, t, call)
		}
	}
	return tools
}
