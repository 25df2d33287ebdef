package gate_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/gavel/gavel/gate"
)

var start = time.Date(2030, time.March, 4, 9, 0, 0, 0, time.UTC)

func parse(t testing.TB, file string) *gate.Rules {
	t.Helper()
	rules, err := gate.Parse([]byte(file))
	if err != nil {
		t.Fatal(err)
	}
	return rules
}

func policies(rules ...string) string { return `{"policies":[` + strings.Join(rules, ",") + `]}` }

func withMatch(match string) string { return policies(`{"name":"r","match":` + match + `}`) }

func withBehavior(behavior string) string {
	return policies(`{"name":"r","behavior":` + behavior + `}`)
}

func oncallFile(t testing.TB) string {
	t.Helper()
	data, err := os.ReadFile("testdata/oncall.json")
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func diffRules(want, got *gate.Rules) string {
	return cmp.Diff(want, got, cmpopts.IgnoreUnexported(gate.Rules{}, gate.Rule{}, gate.Filter{}))
}

func metadata(key string, value any) func(string) any {
	values := map[string]any{key: value}
	return func(key string) any { return values[key] }
}
