package gate

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// An Edit adds, replaces or removes the rules of one name.
type Edit struct {
	Name string `json:"name"`
	// Rule is an entry of "policies" that has that name, or empty to remove.
	Rule json.RawMessage `json:"rule,omitempty"`
	// At most one of these places the rule. With none, it takes the place of
	// its namesake, or else goes last.
	First  bool   `json:"first,omitempty"`
	Last   bool   `json:"last,omitempty"`
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
}

// With returns the rules as edited. Any mistake refuses the edit, as it would a file.
func (r *Rules) With(edit Edit) (*Rules, error) {
	named := func(name string) func(Rule) bool { return func(rule Rule) bool { return rule.Name == name } }
	at := slices.IndexFunc(r.Policies, named(edit.Name))
	policies := slices.DeleteFunc(slices.Clone(r.Policies), named(edit.Name))
	if edit.Rule == nil {
		if at < 0 {
			return nil, fmt.Errorf("there is no rule %q", edit.Name)
		}
		return reparse(policies, r.Default)
	}
	added, err := Parse(fmt.Appendf(nil, `{"policies": [%s]}`, edit.Rule))
	if mistake, ok := errors.AsType[*Error](err); ok {
		return nil, fmt.Errorf("%s: %s; %s", mistake.Path, mistake.Problem, mistake.Fix) // its line is in no one's file
	} else if err != nil {
		return nil, err
	} else if len(added.Policies) != 1 || added.Policies[0].Name != edit.Name {
		return nil, fmt.Errorf("the edit must hold one rule, named %q", edit.Name)
	}

	switch neighbour := edit.Before + edit.After; {
	case edit.First:
		at = 0
	case neighbour != "":
		if at = slices.IndexFunc(policies, named(neighbour)); at < 0 {
			return nil, fmt.Errorf("there is no rule %q to put it beside", neighbour)
		} else if edit.After != "" {
			at++
		}
	case edit.Last, at < 0:
		at = len(policies)
	}
	return reparse(slices.Insert(policies, at, added.Policies[0]), r.Default)
}

// reparse holds edited rules to a file's limits, so that they can always be saved and loaded.
func reparse(policies []Rule, fallback Kind) (*Rules, error) {
	text, err := Rules{Policies: policies, Default: fallback}.indented()
	if err != nil {
		return nil, err
	}
	return Parse(text)
}

func (r Rules) indented() ([]byte, error) {
	compact, err := r.MarshalJSON()
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	err = json.Indent(&text, append(compact, '\n'), "", "  ")
	return text.Bytes(), err
}

// Save replaces an existing rule file in one step, so that no reader and no
// crash sees a part of it. The file keeps its mode, and a link to it stays a link.
func (r *Rules) Save(path string) error {
	text, err := r.indented()
	if err != nil {
		return err
	}
	if path, err = filepath.EvalSymlinks(path); err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(text)
	if err := errors.Join(err, draft.Chmod(info.Mode()), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}
