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
			r, key := f.resolver(), "agents."+name+".gate"
			rules := r.rules(key, r.path(key, f.Agents[name].Gate))
			return rules, r.err()
		}
	}
	return nil, fmt.Errorf("name an agent: %s", hint.DidYouMean(agent, names))
}

func (r *resolver) rules(key, path string) *gate.Rules {
	if path == "" {
		return gate.Default()
	}
	rules, err := gate.Load(path)
	if errors.Is(err, fs.ErrNotExist) {
		r.failf(key, "there is no file %s: give its path from this file's folder, or remove the key for the default rules", path)
	} else if err != nil {
		r.failf(key, "%w", err)
	}
	return rules
}
