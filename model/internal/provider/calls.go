package provider

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gavel/gavel/model"
)

const (
	maxNameLength = 64
	// mistralIDLength is the only one that Mistral's chat templates accept.
	mistralIDLength = 9
)

// IsPlainName reports whether s is 1 to 64 letters, digits, hyphens and underscores.
func IsPlainName(s string) bool { return s == plainName(s) }

func plainName(s string) string {
	s = strings.Map(func(r rune) rune {
		if r == '-' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, s)
	return cmp.Or(s[:min(len(s), maxNameLength)], "_")
}

// callIDRule knows Mistral's models by name, since any API may serve them.
func callIDRule(api API, modelName string) func(string) bool {
	switch name := strings.ToLower(modelName); {
	case strings.Contains(name, "stral"), strings.Contains(name, "xtral"):
		return func(id string) bool {
			return len(id) == mistralIDLength && IsPlainName(id) && !strings.ContainsAny(id, "-_")
		}
	case api.AcceptsCallID != nil:
		return api.AcceptsCallID
	}
	return IsPlainName
}

// A callFitter replaces the call ids that an API would reject, for their form or
// for coming twice. What it does to a message depends only on those before it, so
// that a cached prefix still matches.
type callFitter struct {
	accepts func(id string) bool
	tools   []model.Tool
	used    map[string]bool
	// unanswered are the calls that the next results may belong to.
	unanswered []renaming
}

type renaming struct{ from, to string }

func (f *callFitter) fit(m *model.Message) {
	m.Results, m.Calls = slices.Clone(m.Results), slices.Clone(m.Calls)
	for i, result := range m.Results {
		if at := slices.IndexFunc(f.unanswered, func(r renaming) bool { return r.from == result.CallID }); at >= 0 {
			m.Results[i].CallID = f.unanswered[at].to
			f.unanswered = slices.Delete(f.unanswered, at, at+1)
		}
	}
	// A message that goes back as it came has ids of this model's own choosing.
	if slices.ContainsFunc(m.Calls, func(c model.Call) bool { return f.used[c.ID] }) {
		m.Opaque = nil
	}
	for i, c := range m.Calls {
		id := c.ID
		if m.Opaque == nil {
			id, m.Calls[i].Name = f.id(c.ID), f.name(c.Name)
		}
		m.Calls[i].ID, f.used[id] = id, true
		f.unanswered = append(f.unanswered, renaming{c.ID, id})
	}
}

func (f *callFitter) id(id string) string {
	if id != "" && f.accepts(id) && !f.used[id] {
		return id
	}
	for n := len(f.used); ; n++ {
		if id := fmt.Sprintf("call%05d", n); !f.used[id] {
			return id
		}
	}
}

// name makes sendable the name of a tool that a model made up.
func (f *callFitter) name(name string) string {
	if slices.ContainsFunc(f.tools, func(t model.Tool) bool { return t.Name == name }) {
		return name
	}
	return plainName(name)
}
