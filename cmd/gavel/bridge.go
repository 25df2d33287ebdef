package main

import (
	"context"
	"os"

	"github.com/gavel/gavel/internal/toolserver"
)

// bridgeCommand is started by ACP agents, not by people.
type bridgeCommand struct{}

func (bridgeCommand) Run(ctx context.Context, in *invocation) error {
	return toolserver.Bridge(ctx, os.Getenv(toolserver.URLVariable), os.Getenv(toolserver.TokenVariable), in.stdin, in.stdout)
}
