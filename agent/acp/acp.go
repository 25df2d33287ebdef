// Package acp drives a coding agent that speaks the Agent Client Protocol.
//
// Each seat has a session, and while it is in use a process, of its own. The
// agent reaches the turn's tools over MCP, and what it asks permission for is
// put to the conversation. [Preset] configures the well-known agents.
package acp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/gavel/gavel/internal/child"
	"github.com/gavel/gavel/internal/toolserver"
	"github.com/gavel/gavel/turn"
)

// Config says which agent to run, and how. Only Command is required.
type Config struct {
	// Command is the program and its arguments. No shell reads it.
	Command []string
	// Env is added to the few variables that a child inherits.
	Env map[string]string
	// Dir is where the agent works, one turn at a time. Empty means Gavel's own folder.
	Dir string
	// PerConversation gives each seat a folder inside Dir, so that turns run side by side.
	PerConversation bool
	// Idempotent says that it is safe to give the agent a turn twice.
	Idempotent bool
	// Effects are those of the agent's own tools, by name or else by ACP kind.
	// Without an entry, the kinds edit, delete and move act.
	Effects map[string]turn.Effect
	// Mode is the id of the session mode to work in. Empty leaves it to the agent.
	Mode string
	// Bridge is a command that serves the turn's tools over stdio, such as
	// "gavel mcp-bridge". It is for an agent that cannot use MCP over HTTP.
	Bridge []string
	// IdleTimeout is how long a process outlives its last turn. The default is 10 minutes.
	IdleTimeout time.Duration
	// MaxProcesses bounds the live processes. The default is 8.
	MaxProcesses int
	// Install and Login tell the operator what to do if the agent is missing or logged out.
	Install, Login string
	// Logger gets the agent's own warnings. The default is [slog.Default].
	Logger *slog.Logger
}

// An Agent is a [turn.Outside] and a [turn.Monitor].
type Agent struct {
	config Config
	tools  *toolserver.Server
	pool   *pool

	mu sync.Mutex
	// finished says that some turn has run to its end, and reached that the tool server has been used.
	finished, reached bool
	loggedOut         bool
}

// New checks the config and that the command exists. It starts nothing.
func New(config Config) (*Agent, error) {
	config.IdleTimeout = cmp.Or(config.IdleTimeout, 10*time.Minute)
	config.MaxProcesses = cmp.Or(config.MaxProcesses, 8)
	config.Login = cmp.Or(config.Login, "log in with the agent's own command, or put its key in env")
	config.Logger = cmp.Or(config.Logger, slog.Default())
	if config.IdleTimeout < 0 || config.MaxProcesses < 0 {
		return nil, errors.New("the idle timeout and the number of processes cannot be negative")
	}
	for _, name := range slices.Sorted(maps.Keys(config.Effects)) {
		if effect := config.Effects[name]; !slices.Contains([]turn.Effect{turn.Observe, turn.Act, turn.Reply, turn.Decline}, effect) {
			return nil, fmt.Errorf("the effect of %s is %q, not observe, act, reply or decline", name, effect)
		}
	}
	var err error
	if config.Command, err = config.locate(config.Command); err != nil {
		if config.Install != "" {
			err = fmt.Errorf("%w; to install it: %s", err, config.Install)
		}
		return nil, err
	}
	if len(config.Bridge) > 0 {
		if config.Bridge, err = config.locate(config.Bridge); err != nil {
			return nil, fmt.Errorf("the bridge: %w", err)
		}
	}
	return &Agent{config: config, tools: toolserver.New(), pool: newPool(config.MaxProcesses, config.IdleTimeout)}, nil
}

// locate makes a command's path absolute, so that it means the same in every seat's folder.
func (c Config) locate(argv []string) ([]string, error) {
	path, err := child.Spec{Argv: argv, Dir: c.Dir, Env: c.Env}.Find()
	if err != nil {
		return nil, err
	}
	return append([]string{path}, argv[1:]...), nil
}

// Traits implements [turn.Outside].
func (a *Agent) Traits() turn.Traits {
	return turn.Traits{Idempotent: a.config.Idempotent, Commands: true, Serial: !a.config.PerConversation}
}

// Run implements [turn.Agent].
func (a *Agent) Run(ctx context.Context, t *turn.Turn) (string, error) {
	// This also keeps a seat's next turn waiting while a stopped one winds down.
	dir, leave, err := child.Workspace{Dir: a.config.Dir, PerConversation: a.config.PerConversation}.Enter(ctx, t)
	if err != nil {
		return "", cmp.Or(context.Cause(ctx), failure(codeNoFolder, err))
	}
	defer leave()
	place, err := a.pool.take(seatKey{t.Agent, t.Seat})
	if err != nil {
		return "", err
	}
	defer a.pool.put(place)

	text, err := a.runIn(ctx, t, place, dir)
	a.learn(place.session, err)
	if s := place.session; s != nil && (s.broken() || isLoggedOut(err)) { // a new process sees a new login
		place.vacate()
	}
	return text, err
}

func (a *Agent) runIn(ctx context.Context, t *turn.Turn, place *place, dir string) (string, error) {
	if s := place.session; s != nil && (s.broken() || s.remembered != t.Session) {
		place.vacate()
	}
	if place.session == nil {
		var err error
		place.session, err = a.open(ctx, t, dir, true)
		if errors.Is(err, errUnresumable) {
			place.session, err = a.open(ctx, t, dir, false)
		}
		if err != nil {
			return "", err
		}
	}
	return place.session.prompt(ctx, t)
}

func (a *Agent) learn(s *session, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.finished = a.finished || err == nil
	a.reached = a.reached || s != nil && s.seat.Reached()
	a.loggedOut = isLoggedOut(err) || a.loggedOut && err != nil
}

// Problems implements [turn.Monitor].
func (a *Agent) Problems() (problems []string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.loggedOut {
		problems = append(problems, "the agent seems not to be logged in: "+a.config.Login)
	}
	if a.finished && !a.reached {
		problems = append(problems, "the agent has never connected to Gavel's tools, so only its final text counts: "+
			"check that it accepts MCP servers and trusts its working folder")
	}
	return problems
}

// Close ends every process. Call it once all turns have returned.
func (a *Agent) Close() error {
	a.pool.close()
	return a.tools.Close()
}
