package config

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/gavel/gavel/gate"
	"github.com/gavel/gavel/internal/hint"
)

// Rules returns the gate rules that the named agent would start with. The name
// can be empty if there is one agent.
func (f *File) Rules(agent string) (*gate.Rules, error) {
	names := namesOf(f.Agents)
	if len(names) == 0 {
		names = []string{Guide}
	}
	for _, name := range names {
		if strings.EqualFold(name, agent) || agent == "" && len(names) == 1 {
			r := f.resolver()
			rules := r.rules("agents."+name, f.Agents[name])
			return rules, r.err()
		}
	}
	return nil, fmt.Errorf("name an agent: %s", hint.DidYouMean(agent, names))
}

func (r *resolver) rules(table string, a Agent) *gate.Rules {
	if path := r.path(table+".gate", a.Gate); path != "" {
		return r.ruleFile(table+".gate", path)
	} else if a.Judge == nil {
		return gate.Default()
	}
	key := table + ".judge.instructions"
	rules, err := gate.DefaultWithJudge(r.text(key, a.Judge.Instructions))
	if err != nil {
		r.fail(key, err)
	}
	return rules
}

func (r *resolver) ruleFile(key, path string) *gate.Rules {
	rules, err := gate.Load(path)
	if errors.Is(err, fs.ErrNotExist) {
		r.failf(key, "there is no file %s: give its path from this file's folder, or remove the key for the default rules", path)
	} else if err != nil {
		r.failf(key, "%w", err)
	}
	return rules
}
