// Package exec makes an agent of any command. Each turn starts one process,
// which reads the turn as JSON on stdin and writes its final text to stdout.
package exec

import (
	"context"
	"errors"
	"maps"
	"os/exec"
	"slices"
	"time"

	"github.com/gavel/gavel/internal/child"
	"github.com/gavel/gavel/internal/toolserver"
	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/turn"
)

// Config describes the command. Only Command is required.
type Config struct {
	// Command is the program and its arguments. No shell reads it. A relative
	// path to the program starts at Dir.
	Command []string
	// Env is added to the few variables that the command inherits, such as PATH and HOME.
	Env map[string]string
	// Dir is the working folder, made if need be. Empty means Gavel's own.
	Dir string
	// PerConversation gives each conversation a folder inside Dir, so that their
	// turns can run at the same time.
	PerConversation bool
	// Idempotent says that it is safe to run the command again for the same turn.
	Idempotent bool
}

// exitBusy is EX_TEMPFAIL, the customary status for "try again later".
const exitBusy = 75

// An Agent runs a command for each turn. It is a [turn.Outside].
type Agent struct {
	cfg   Config
	tools *toolserver.Server
	// pulse is how often new output is reported as a sign of life.
	pulse time.Duration
}

// New checks the config and starts nothing.
func New(cfg Config) (*Agent, error) {
	cfg.Command, cfg.Env = slices.Clone(cfg.Command), maps.Clone(cfg.Env)
	a := &Agent{cfg: cfg, tools: toolserver.New(), pulse: time.Minute}
	if err := a.spec().Check(); err != nil {
		return nil, err
	}
	return a, nil
}

func (a *Agent) spec() child.Spec {
	return child.Spec{Argv: a.cfg.Command, Dir: a.cfg.Dir, Env: a.cfg.Env}
}

// Traits implements [turn.Outside].
func (a *Agent) Traits() turn.Traits {
	return turn.Traits{Commands: true, Serial: !a.cfg.PerConversation, Idempotent: a.cfg.Idempotent}
}

// Problems says if the command cannot be found.
func (a *Agent) Problems() []string {
	if _, err := a.spec().Find(); err != nil {
		return []string{err.Error()}
	}
	return nil
}

// Close stops serving tools.
func (a *Agent) Close() error { return a.tools.Close() }

// Run runs the command once. No process of it is left when Run returns.
func (a *Agent) Run(ctx context.Context, t *turn.Turn) (string, error) {
	program, err := a.spec().Find()
	if err != nil {
		return "", failure("no-command", err)
	}
	dir, leave, err := child.Workspace{Dir: a.cfg.Dir, PerConversation: a.cfg.PerConversation}.Enter(ctx, t)
	if err != nil {
		return "", failure("no-workspace", err)
	}
	defer leave()
	seat, err := a.tools.Seat(t)
	if err != nil {
		return "", err
	}
	defer seat.Release()
	input, err := encode(ctx, t, seat)
	if err != nil {
		return "", err
	}
	env := map[string]string{}
	maps.Copy(env, a.cfg.Env)
	env[toolserver.URLVariable], env[toolserver.TokenVariable] = seat.URL, seat.Token

	if err := t.Accept(ctx); err != nil {
		return "", err
	}
	defer seat.Attach(ctx, t)()
	p, err := child.Start(child.Spec{Argv: append([]string{program}, a.cfg.Command[1:]...), Dir: dir, Env: env})
	if err != nil {
		return "", failure("no-command", err)
	}
	text, err := a.converse(ctx, t, p, input)
	if errors.Is(err, turn.ErrBusy) && seat.Acted() && !a.cfg.Idempotent {
		return "", failure("agent-error", errors.New("it exited as busy after calling a tool that is not safe to repeat"))
	}
	return child.Redact(text, map[string]string{toolserver.TokenVariable: seat.Token}), err
}

// converse hands the process its input, and waits for its output and its end.
func (a *Agent) converse(ctx context.Context, t *turn.Turn, p *child.Process, input []byte) (string, error) {
	defer p.Stop()
	defer context.AfterFunc(ctx, p.Stop)()
	go func() {
		_, _ = p.Stdin.Write(input) // which the command need not read
		p.Stdin.Close()
	}()

	var out output
	var seen int64
	defer child.Every(a.pulse, func() {
		if written := out.size.Load() + p.StderrBytes(); written > seen {
			seen = written
			t.Alive()
		}
	})()
	if err := out.readFrom(p.Stdout); err != nil {
		return "", failure("bad-output", p.Explain(err))
	}

	err := p.Err()
	if ctx.Err() != nil {
		return "", ctx.Err()
	} else if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == exitBusy {
		return "", turn.ErrBusy
	} else if err != nil {
		return "", failure("agent-error", p.Explain(err))
	}
	text, err := out.text()
	if err != nil {
		return "", failure("bad-output", p.Explain(err))
	}
	return text, nil
}

func failure(code string, err error) error {
	return &model.Error{Kind: model.Permanent, Code: code, Err: err}
}
