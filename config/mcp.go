package config

import (
	"cmp"

	"github.com/gavel/gavel/agent/mcp"
	"github.com/gavel/gavel/turn"
)

// An MCPServer is a table under an agent's [mcp]. It has a Command or a URL.
type MCPServer struct {
	Command []string          `toml:"command"`
	Cwd     string            `toml:"cwd"`
	Env     map[string]string `toml:"env"`
	URL     string            `toml:"url"`
	Headers map[string]string `toml:"headers"`
	Effects map[string]string `toml:"effects"`
	Approve []string          `toml:"approve"`
}

func (r *resolver) toolSources(table string, servers map[string]MCPServer) (sources []turn.ToolSource) {
	for _, name := range namesOf(servers) {
		key, sound := table+"."+name, r.soundSince()
		if source, err := mcp.New(r.mcp(key, name, servers[name])); err == nil {
			sources = append(sources, source)
		} else if sound() {
			r.fail(key, err)
		}
	}
	return sources
}

func (r *resolver) mcp(key, name string, s MCPServer) mcp.Config {
	cfg := mcp.Config{
		Name: name, Command: r.command(key+".command", s.Command), Env: r.env(key+".env", s.Env),
		URL: r.url(key+".url", s.URL), Headers: r.headers(key+".headers", s.Headers),
		Effects: r.effects(key+".effects", s.Effects), Approve: r.list(key+".approve", s.Approve),
	}
	if s.URL == "" {
		cfg.Dir = r.path(key+".cwd", cmp.Or(s.Cwd, "."))
	} else if s.Cwd != "" {
		r.failf(key+".cwd", "it is for a server with a command, and this one has a url: remove it")
	}
	return cfg
}
