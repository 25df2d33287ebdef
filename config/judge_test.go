package config

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gavel/gavel"
	"github.com/gavel/gavel/gate"
)

func TestEmptyJudgeTableIsJudgeOnAgentsOwnModel(t *testing.T) {
	for _, text := range []string{withJudge, ada + "judge = {}", withJudge + `on_error = "Wake"`} {
		if diff := cmp.Diff(&gavel.Judge{Model: "main"}, hostConfig(t, text).Agents[0].Judge, ignoreDrivers); diff != "" {
			t.Errorf("%s\n(-want +got):\n%s", text, diff)
		}
	}
}

func TestDefaultRulesAreThoseThatHostStartsWith(t *testing.T) {
	t.Setenv("TOPIC", "deploys")
	for text, want := range map[string][]string{
		ada:                                     {"addressed: ", "follow-up: "},
		withJudge:                               {"addressed: ", "follow-up: ", "maybe-follow-up: "},
		withJudge + `instructions = "${TOPIC}"`: {"addressed: ", "follow-up: ", "maybe-follow-up: deploys", "talk: deploys"},
	} {
		wantRules := func(whose string, rules *gate.Rules, err error) {
			must(t, err)
			var got []string
			for _, rule := range rules.Policies {
				got = append(got, rule.Name+": "+rule.Behavior.Instructions)
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("the %s rules (-want +got):\n%s", whose, diff)
			}
		}
		f := mustLoad(t, text)
		rules, err := f.Rules("ada")
		wantRules("file's", rules, err)
		must(t, f.Trial(t.Context(), quiet, func(host *gavel.Host) error {
			rules, err = host.Rules(t.Context(), "ada")
			return nil
		}))
		wantRules("host's", rules, err)
	}
}
