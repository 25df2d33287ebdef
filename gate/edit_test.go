package gate_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gavel/gavel/gate"
)

func namesOf(rules *gate.Rules) string {
	var names []string
	for _, rule := range rules.Policies {
		names = append(names, rule.Name)
	}
	return strings.Join(names, " ")
}

func TestAnEditPlacesItsRuleOrIsRefused(t *testing.T) {
	rules, err := gate.Parse([]byte(`{"policies": [{"name": "a"}, {"name": "b"}, {"name": "c"}, {"name": "b"}]}`))
	if err != nil {
		t.Fatal(err)
	}
	b, x := []byte(`{"name": "b"}`), []byte(`{"name": "x"}`)
	for want, edit := range map[string]gate.Edit{
		"a b c b x": {Name: "x", Rule: x},
		"x a b c b": {Name: "x", Rule: x, First: true},
		"a b x c b": {Name: "x", Rule: x, Before: "c"},
		"a b c x b": {Name: "x", Rule: x, After: "c"},
		"a b c":     {Name: "b", Rule: b},
		"a c b":     {Name: "b", Rule: b, Last: true},
		"a c":       {Name: "b"},

		`there is no rule "x"`:                   {Name: "x"},
		`there is no rule "y" to put it beside`:  {Name: "x", Rule: x, After: "y"},
		`the edit must hold one rule, named "x"`: {Name: "x", Rule: []byte(`{"name": "x"}, {"name": "y"}`)},
	} {
		var got string
		if edited, err := rules.With(edit); err != nil {
			got = err.Error()
		} else {
			got = namesOf(edited)
		}
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if got := namesOf(rules); got != "a b c b" {
		t.Errorf("the rules themselves became %q", got)
	}
}

func TestSavingKeepsTheFilesModeAndItsLink(t *testing.T) {
	dir := t.TempDir()
	file, link := filepath.Join(dir, "real.json"), filepath.Join(dir, "gate.json")
	if err := os.WriteFile(file, []byte("{}"), 0o640); err != nil {
		t.Fatal(err)
	}
	before, _ := os.Stat(file)
	if err := os.Symlink(file, link); err != nil {
		t.Skip("no symbolic links here:", err)
	}
	if err := gate.Default().Save(link); err != nil {
		t.Fatal(err)
	}
	saved, err := gate.Load(file)
	if err != nil || namesOf(saved) != "addressed follow-up" {
		t.Fatalf("the file has %v, %v", saved, err)
	}
	after, _ := os.Stat(file)
	if entries, _ := os.ReadDir(dir); after.Mode() != before.Mode() || len(entries) != 2 {
		t.Errorf("the mode is %v, and the folder has %v", after.Mode(), entries)
	}
}

func TestAJudgeAddsToTheDefaultRules(t *testing.T) {
	for instructions, want := range map[string]string{
		"":              "addressed follow-up maybe-follow-up",
		"Only outages.": "addressed follow-up maybe-follow-up talk",
	} {
		rules, err := gate.DefaultWithJudge(instructions)
		if err != nil || namesOf(rules) != want || len(rules.Warnings()) > 0 {
			t.Errorf("with %q: %v, %v", instructions, rules, err)
		}
	}
}
