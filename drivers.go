package gavel

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/turn"
)

// traits returns nil unless the agent's driver is an outside one.
func (a *Agent) traits() *turn.Traits {
	if outside, ok := a.Driver.(turn.Outside); ok {
		return new(outside.Traits())
	}
	return nil
}

func (a *Agent) permits(tool string) bool {
	return !slices.Contains(a.DenyTools, tool) && (a.AllowTools == nil || slices.Contains(a.AllowTools, tool))
}

// parts returns all that takes the agent's turns or gives it tools.
func (a *agent) parts() (parts []any) {
	for _, c := range a.drivers {
		parts = append(parts, c.driver)
	}
	for _, source := range a.ToolSources {
		parts = append(parts, source)
	}
	return parts
}

func (h *Host) problemsOf(a *agent) []string {
	problems := []string{}
	for _, part := range a.parts() {
		if monitor, ok := part.(turn.Monitor); ok {
			for _, problem := range monitor.Problems() {
				problems = append(problems, h.clean(problem))
			}
		}
	}
	return problems
}

// closeDrivers ends the processes and connections that the agents' drivers keep.
func (h *Host) closeDrivers() {
	var closing sync.WaitGroup
	for _, a := range h.agents {
		for _, part := range a.parts() {
			if closer, ok := part.(io.Closer); ok {
				closing.Go(func() {
					if err := closer.Close(); err != nil {
						a.log.Warn("a driver did not close cleanly", "error", h.clean(err.Error()))
					}
				})
			}
		}
	}
	closing.Wait()
}

// currentTools adds, to the agent's fixed tools, those that its sources have now.
func (a *agent) currentTools(ctx context.Context) ([]turn.Tool, error) {
	tools := slices.Clip(a.tools)
	for _, source := range a.ToolSources {
		more, err := source.Tools(ctx)
		if _, sorted := errors.AsType[*model.Error](err); sorted {
			return nil, err
		} else if err != nil {
			return nil, &model.Error{Kind: model.Transient, Code: "tools-unavailable", Err: err}
		}
		for _, tool := range more {
			if a.permits(tool.Name) && !slices.ContainsFunc(tools, func(t turn.Tool) bool { return t.Name == tool.Name }) {
				tools = append(tools, tool)
			}
		}
	}
	return tools, nil
}
