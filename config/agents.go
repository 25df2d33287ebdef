package config

import (
	"fmt"
	"log/slog"

	"github.com/gavel/gavel"
	"github.com/gavel/gavel/agent/guide"
	"github.com/gavel/gavel/agent/llm"
	"github.com/gavel/gavel/docs"
	"github.com/gavel/gavel/internal/hint"
	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/turn"
)

// Guide names the agent that runs when no other is configured.
const Guide = "guide"

// Host returns the file's agents and secrets, as a config that lacks only a store.
func (f *File) Host(log *slog.Logger) (gavel.Config, error) {
	r := &resolver{file: f}
	cfg := gavel.Config{Logger: log}
	if len(f.Agents) == 0 && len(f.Models) == 0 {
		driver, err := guide.New(docs.Pages)
		cfg.Agents = []gavel.Agent{{Name: Guide, Driver: driver}}
		return cfg, err
	} else if len(f.Agents) == 0 {
		r.failf("agents", "there is a model and no agent: add a table [agents.ada] with model = %q", namesOf(f.Models)[0])
	}
	models := map[string]model.Model{}
	for _, name := range namesOf(f.Models) {
		models[name] = r.model("models."+name, f.Models[name])
	}
	for _, name := range namesOf(f.Agents) {
		cfg.Agents = append(cfg.Agents, r.agent(name, f.Agents[name], models, log.With("agent", name)))
	}
	cfg.Secrets = r.secrets
	return cfg, r.err()
}

func (r *resolver) agent(name string, a Agent, models map[string]model.Model, log *slog.Logger) gavel.Agent {
	key := "agents." + name
	agent := gavel.Agent{
		Name: name, Model: r.text(key+".model", a.Model),
		Instructions: r.text(key+".instructions", a.Instructions), ContextTokens: a.ContextTokens,
		AllowTools: r.list(key+".allow_tools", a.AllowTools), DenyTools: r.list(key+".deny_tools", a.DenyTools),
		GateFile: r.path(key+".gate", a.Gate), Rooms: r.list(key+".rooms", a.Rooms),
		Operators: r.list(key+".operators", a.Operators), Allow: r.list(key+".allow", a.Allow),
		Limits:        a.Limits.over(gavel.DefaultLimits()),
		Policy:        turn.Policy{NoRelay: !valueOr(a.Relay, true), Unjudged: !valueOr(a.Judged, true)},
		QuietFailures: !valueOr(a.ReportFailures, true),
	}
	m, ok := models[agent.Model]
	switch {
	case ok:
		agent.Driver = llm.New(m)
	case len(models) == 0:
		r.failf(key+".model", `there are no models: add a table [models.main] with provider and name, and set model = "main"`)
	case agent.Model == "":
		r.failf(key, "the agent has no model: add model = %q", namesOf(models)[0])
	default:
		r.failf(key+".model", "there is no table [models.%s]: %s", agent.Model, hint.DidYouMean(agent.Model, namesOf(models)))
	}
	for i, c := range a.Channels {
		agent.Channels = append(agent.Channels, r.channel(fmt.Sprintf("%s.channels[%d]", key, i), name, c, log))
	}
	return agent
}

func (l Limits) over(defaults gavel.Limits) *gavel.Limits {
	return &gavel.Limits{
		DailyTokens:     valueOr(l.DailyTokens, defaults.DailyTokens),
		RoomDailyTokens: valueOr(l.RoomDailyTokens, defaults.RoomDailyTokens),
		DailyTurns:      valueOr(l.DailyTurns, defaults.DailyTurns),
		AuthorTurns:     valueOr(l.AuthorTurns, defaults.AuthorTurns),
		BotTurns:        valueOr(l.BotTurns, defaults.BotTurns),
		ConcurrentTurns: valueOr(l.ConcurrentTurns, defaults.ConcurrentTurns),
	}
}

// GateFile returns the path of the named agent's rule file, or "" if it has the
// default rules. The name can be empty if there is one agent.
func (f *File) GateFile(name string) (string, error) {
	names := namesOf(f.Agents)
	if len(names) == 0 {
		names = []string{Guide}
	}
	if name == "" && len(names) == 1 {
		name = names[0]
	}
	r := &resolver{file: f}
	if a, ok := f.Agents[name]; ok || name == names[0] {
		path := r.path("agents."+name+".gate", a.Gate)
		return path, r.err()
	}
	return "", fmt.Errorf("name an agent: %s", hint.DidYouMean(name, names))
}
