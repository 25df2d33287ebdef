package gavel

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"strings"

	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/gate"
	"github.com/gavel/gavel/internal/floor"
	"github.com/gavel/gavel/internal/transcript"
	"github.com/gavel/gavel/turn"
)

// An agent is an [Agent] at work.
type agent struct {
	Agent
	log          *slog.Logger
	tools        []turn.Tool
	instructions string
	promptBytes  int
	floorConfig  floor.Config
	connections  []*connection

	// The rest belongs to the commit loop.
	floor        *floor.Floor
	attempts     map[floor.Attempt]*attempt
	rules        *gate.Rules
	gateProblems []string
}

func (h *Host) newAgent(cfg Agent) (*agent, error) {
	if err := cfg.check(); err != nil {
		return nil, err
	}
	tools, err := cfg.tools()
	if err != nil {
		return nil, err
	}
	limits := *cmp.Or(cfg.Limits, new(DefaultLimits()))
	a := &agent{
		Agent: cfg, log: h.log.With("agent", cfg.Name), tools: tools,
		instructions: turn.Instructions(cfg.Name, cfg.Instructions, tools, cfg.Policy),
		promptBytes:  limits.contextTokens(cfg.ContextTokens) * transcript.BytesPerToken,
		attempts:     map[floor.Attempt]*attempt{},
		rules:        cmp.Or(cfg.Gate, gate.Default()),
	}
	if cfg.GateFile != "" {
		if a.rules, err = gate.Load(cfg.GateFile); err != nil {
			return nil, err
		}
	}
	a.gateProblems = a.rules.Warnings()
	a.floorConfig = floor.Config{
		Agent: cfg.Name, Model: cfg.Model, Operators: cfg.Operators, Allow: cfg.Allow,
		Limits: floor.Limits(limits),
		Policy: cfg.Policy, QuietFailures: cfg.QuietFailures, TurnBytes: a.promptBytes / 2,
	}
	for _, c := range cfg.Channels {
		a.connections = append(a.connections, newConnection(h, a, c))
	}
	return a, nil
}

func (a *agent) connection(channel string) *connection {
	for _, c := range a.connections {
		if c.channel.Name() == channel {
			return c
		}
	}
	return nil
}

// askRoomPrefix begins the name of a room made for one question to this agent alone.
func (a *agent) askRoomPrefix() string { return askRooms + a.Name + "." }

const askRooms = floor.PostIDPrefix + "ask."

// hears reports whether a message stored for this owner reaches the agent.
func (a *agent) hears(owner string, conv chat.Conversation) bool {
	switch {
	case conv.Channel != chat.Local:
		return owner == a.Name
	case strings.HasPrefix(conv.Room, askRooms):
		return strings.HasPrefix(conv.Room, a.askRoomPrefix())
	}
	return a.Rooms == nil || slices.Contains(a.Rooms, conv.Room)
}

// followGate keeps the agent's rules in step with its file until ctx ends.
func (h *Host) followGate(ctx context.Context, a *agent) {
	var warnings []string // about the rules in force
	gate.Watch(ctx, a.GateFile, func(rules *gate.Rules, refusal error) {
		var problems []string
		if refusal != nil {
			a.log.Error("gate file refused; the rules in force stay", "error", refusal)
			problems = []string{"the file was refused, and the rules in force stay: " + refusal.Error()}
		} else {
			warnings = rules.Warnings()
			a.log.Info("gate file read", "file", a.GateFile, "rules", len(rules.Policies))
			a.warnAbout(warnings)
		}
		_ = h.insist(ctx, func(r *round) error { // it fails only if the host is stopping
			a.gateProblems = slices.Concat(problems, warnings)
			if refusal == nil {
				a.rules = rules
				r.step(a, floor.Reload{Rules: rules})
			}
			return nil
		})
	})
}

func (a *agent) warnAbout(warnings []string) {
	for _, warning := range warnings {
		a.log.Warn("gate rules may not do what is meant", "warning", warning)
	}
}
