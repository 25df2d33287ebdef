package config

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gavel/gavel"
	"github.com/gavel/gavel/agent/a2a"
	"github.com/gavel/gavel/agent/acp"
	"github.com/gavel/gavel/agent/exec"
	"github.com/gavel/gavel/internal/hint"
	"github.com/gavel/gavel/turn"
)

func (r *resolver) acp(a agentTable) (turn.Agent, error) { return acp.New(r.acpConfig(a)) }

func (r *resolver) acpConfig(a agentTable) acp.Config {
	cfg := r.launch(a.key+".acp", a.ACP)
	maps.Copy(cfg.Env, r.env(a.key+".env", a.Env))
	r.keepKeys(cfg.Env) // a preset passes on its agent's own
	cfg.Dir, cfg.PerConversation = r.workspace(a, cfg.Command)
	cfg.Mode = cmp.Or(r.text(a.key+".mode", a.Mode), cfg.Mode)
	cfg.IdleTimeout = r.timeout(a.key+".idle_timeout", a.IdleTimeout, "10m")
	cfg.Effects = r.effects(a.key+".effects", a.Effects)
	cfg.Idempotent, cfg.MaxProcesses, cfg.Bridge, cfg.Logger = a.Idempotent, a.MaxProcesses, r.file.bridge, a.log
	return cfg
}

// launch returns the config that a preset's name or a command stands for. Its Env is not nil.
func (r *resolver) launch(key string, written any) acp.Config {
	var argv []string
	switch written := written.(type) {
	case string:
		sound := r.soundSince()
		name := strings.ToLower(r.text(key, written))
		if cfg, ok := acp.Preset(name); ok {
			return cfg
		} else if sound() {
			r.failf(key, `there is no preset of that name, and a command is a list such as ["agent", "--acp"]: %s`, hint.DidYouMean(name, acp.Presets()))
		}
	case []string:
		argv = written
	case []any: // as decoded, and known to hold only text
		for _, item := range written {
			word, _ := item.(string)
			argv = append(argv, word)
		}
	}
	return acp.Config{Command: r.command(key, argv), Env: map[string]string{}}
}

func (r *resolver) exec(a agentTable) (turn.Agent, error) {
	cfg := exec.Config{Command: r.command(a.key+".exec", a.Exec), Env: r.env(a.key+".env", a.Env), Idempotent: a.Idempotent}
	cfg.Dir, cfg.PerConversation = r.workspace(a, cfg.Command)
	driver, err := exec.New(cfg)
	if err != nil {
		return nil, err
	} else if problems := driver.Problems(); len(problems) > 0 {
		return nil, errors.Join(errors.New(problems[0]), driver.Close())
	}
	return driver, nil
}

func (r *resolver) a2a(a agentTable) (turn.Agent, error) {
	return a2a.New(a2a.Config{URL: r.url(a.key+".a2a", a.A2A), Headers: r.headers(a.key+".headers", a.Headers), Idempotent: a.Idempotent})
}

// command makes a program's path absolute, since it will be run from another folder.
func (r *resolver) command(key string, written []string) []string {
	argv := r.list(key, written)
	for _, word := range written {
		r.keepVariables(word)
	}
	if len(argv) > 0 && strings.Contains(filepath.ToSlash(argv[0]), "/") {
		argv[0] = absolute(r.path(key, written[0]))
	}
	return argv
}

// workspace gives an agent a folder of its own unless it names one, since the
// file's usually holds the store and its token.
func (r *resolver) workspace(a agentTable, argv []string) (dir string, perConversation bool) {
	if dir = r.path(a.key+".cwd", a.Cwd); dir == "" {
		dir = r.file.beside("workspaces", a.name)
		r.warnOfFilesLeftBehind(a, dir, argv)
	}
	if absolute(dir) == absolute(filepath.Dir(r.file.resolver().store())) {
		a.log.Warn("the agent works in the folder that holds the store and its token: set another cwd or store", "key", a.key+".cwd")
	}
	return dir, r.oneOf(a.key+".workspace", cmp.Or(a.Workspace, "shared"), "shared", "per-conversation") == "per-conversation"
}

// warnOfFilesLeftBehind is for a command such as ["python3", "agent.py"].
func (r *resolver) warnOfFilesLeftBehind(a agentTable, dir string, argv []string) {
	for _, arg := range argv[min(len(argv), 1):] {
		if info, err := os.Stat(r.file.beside(arg)); err == nil && info.Mode().IsRegular() && !filepath.IsAbs(arg) {
			a.log.Warn("an argument names a file beside the config, but the command runs elsewhere: give its full path, or set cwd",
				"key", a.key, "file", arg, "cwd", dir)
		}
	}
}

func (r *resolver) effects(key string, written map[string]string) map[string]turn.Effect {
	effects := map[string]turn.Effect{}
	for _, tool := range namesOf(written) {
		effects[tool] = turn.Effect(r.oneOf(key+"."+tool, written[tool], string(turn.Observe), string(turn.Act), string(turn.Reply), string(turn.Decline)))
	}
	return effects
}

// warnIfUnreachable tells of each network on which an agent that can run commands would answer no one.
func warnIfUnreachable(agent gavel.Agent, a agentTable) {
	if outside, ok := agent.Driver.(turn.Outside); !ok || !outside.Traits().Commands {
		return
	}
	for _, channel := range agent.Channels {
		there := func(id string) bool { return id == "*" || strings.HasPrefix(id, channel.Name()+":") }
		if !slices.ContainsFunc(slices.Concat(agent.Operators, agent.Allow), there) {
			a.log.Warn("the agent can run commands, so no one on this channel can reach it: list people in allow or operators",
				"key", a.key+".allow", "channel", channel.Name())
		}
	}
}
