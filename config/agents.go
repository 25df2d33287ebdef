package config

import (
	"cmp"
	"fmt"
	"log/slog"

	"github.com/gavel/gavel"
	"github.com/gavel/gavel/agent/guide"
	"github.com/gavel/gavel/agent/llm"
	"github.com/gavel/gavel/docs"
	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/turn"
)

// Guide names the agent that runs when no other is configured.
const Guide = "guide"

// Host returns the file's agents and secrets, as a config that lacks only a store.
func (f *File) Host(log *slog.Logger) (gavel.Config, error) {
	r := f.resolver()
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
		Limits:        a.Limits.over(gavel.DefaultLimits()),
		Policy:        turn.Policy{NoRelay: !valueOr(a.Relay, true), Unjudged: !valueOr(a.Judged, true)},
		QuietFailures: !valueOr(a.ReportFailures, true),
		SharedContext: r.oneOf(key+".scope", cmp.Or(a.Scope, "conversation"), "conversation", "agent") == "agent",
	}
	for i, set := range a.Tools {
		agent.Attention = r.oneOf(fmt.Sprintf("%s.tools[%d]", key, i), set, "attention") != ""
	}
	r.rules(key, a) // the host would refuse them too, but without naming the key
	if agent.Model == "" && len(models) > 0 {
		r.failf(key, "the agent has no model: add model = %q", namesOf(models)[0])
	} else {
		agent.Driver = driver(r.named(key+".model", a.Model, models))
	}
	agent.Fallbacks = fallbacks(r, key+".fallback", agent.Model, a.Fallback, models, driver)
	if a.Judge != nil {
		agent.Judge = r.judge(key+".judge", *a.Judge, agent.Model, models)
	}
	for i, c := range a.Channels {
		if channel, ok := r.channel(fmt.Sprintf("%s.channels[%d]", key, i), name, c, log); ok {
			agent.Channels = append(agent.Channels, channel)
		}
	}
	agent.Operators = r.ids(key+".operators", a.Operators, agent.Channels, log)
	agent.Allow = r.ids(key+".allow", a.Allow, agent.Channels, log)
	return agent
}

func driver(m model.Model) turn.Agent { return llm.New(m) }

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
