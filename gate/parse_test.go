package gate_test

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/gavel/gavel/gate"
)

func TestParseReadsEveryField(t *testing.T) {
	want := &gate.Rules{Default: gate.Defer, Policies: []gate.Rule{
		{
			Name:     "asked",
			Match:    gate.Match{TagsAny: []string{"chat:addressed"}},
			Behavior: gate.Behavior{Kind: gate.Always},
			Resets:   []string{"skim"},
		},
		{Name: "lunch", Match: gate.Match{Channel: "#café*"}, Behavior: gate.Behavior{Kind: gate.Defer}},
		{
			Name: "alarms",
			Match: gate.Match{
				Source:       "irc",
				Filter:       &gate.Filter{Type: gate.FilterRegex, Pattern: `\b(outage|5\d\d)\b`},
				MetadataTrue: []string{"isBot"},
			},
			Behavior:    gate.Behavior{Kind: gate.RateLimit, Tokens: 3, Refill: time.Minute, KeyBy: "channelId"},
			Passthrough: true,
		},
		{
			Name:     "runbooks",
			Match:    gate.Match{Scope: []string{gate.ScopeWorkspaceModified}, Mount: "wiki", PathGlob: "wiki/runbooks/*"},
			Behavior: gate.Behavior{Kind: gate.Debounce, Debounce: 4 * time.Second, MaxWait: 40 * time.Second},
		},
		{
			Name: "releases",
			Match: gate.Match{
				Filter:   &gate.Filter{Type: gate.FilterText, Pattern: "release"},
				TagsAll:  []string{"chat:from-human"},
				TagsNone: []string{"chat:thread"},
			},
			Behavior: gate.Behavior{
				Kind: gate.Judge, Debounce: 8 * time.Second, MaxWait: 30 * time.Second,
				Instructions: "Speak up if a release is stuck.",
			},
		},
		{Name: "skim", Behavior: gate.Behavior{Kind: gate.PassiveSample, Every: 25}},
	}}
	if diff := diffRules(want, parse(t, oncallFile(t))); diff != "" {
		t.Errorf("rules (-want +got):\n%s", diff)
	}
}

func TestParseReadsOtherSpellingsAlike(t *testing.T) {
	oncall := oncallFile(t)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(oncall)
	if err != nil {
		t.Fatal(err)
	}
	tests := []struct{ name, file, same string }{
		{"byte order mark", "\ufeff" + oncall, oncall},
		{"UTF-16", utf16, oncall},
		{"CRLF", strings.ReplaceAll(oncall, "\n", "\r\n"), oncall},
		{"nothing", `{}`, `{"default":"always","policies":[]}`},
		{"null and empty at the top", `{"default":"","policies":null}`, `{}`},
		{"skip", `{"default":"skip"}`, `{"default":"defer"}`},
		{"null and empty in a rule", policies(`{"name":"r","match":null,"behavior":"","resets":null,"suppress":null}`), withBehavior(`"always"`)},
		{"null and empty in a match", withMatch(`{"source":"","filter":null,"tagsAny":[]}`), withMatch(`{}`)},
		{"null beside a behavior", withBehavior(`{"judge":null,"debounce":500}`), withBehavior(`{"debounce":500}`)},
		{"exponent", withBehavior(`{"debounce":1.5e3}`), withBehavior(`{"debounce":1500}`)},
		{"default maximum wait", withBehavior(`{"judge":{"debounceMs":300000}}`), withBehavior(`{"judge":{"debounceMs":300000,"maxWaitMs":3000000}}`)},
		{"passthrough off", policies(`{"name":"r","passthrough":false}`), policies(`{"name":"r"}`)},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			if diff := diffRules(parse(t, tt.same), parse(t, tt.file)); diff != "" {
				t.Errorf("rules (-want +got):\n%s", diff)
			}
		})
	}
}

func TestRulesSurviveJSON(t *testing.T) {
	type config struct{ Gate gate.Rules }
	want := parse(t, oncallFile(t))
	data, err := json.Marshal(config{*want})
	if err != nil {
		t.Fatal(err)
	}
	var got config
	if err := json.Unmarshal(data, &got); err != nil {
		t.Fatal(err)
	}
	if diff := diffRules(want, &got.Gate); diff != "" {
		t.Errorf("rules (-want +got):\n%s", diff)
	}
	if err := json.Unmarshal([]byte(`{"Gate":{"Default":"defer"}}`), &got); err == nil {
		t.Error("Unmarshal accepted a key in the wrong case")
	}
}

func TestSignatureFollowsBehaviorAlone(t *testing.T) {
	const (
		judge  = `{"name":"r","behavior":{"judge":{"debounceMs":500}}}`
		bucket = `{"name":"r","behavior":{"rate_limit":{"tokens":2,"refillIntervalMs":900}}}`
		sample = `{"name":"r","behavior":{"passive_sample":{"every":2}}}`
	)
	tests := []struct {
		name, rules, from, to string
		changes               bool
	}{
		{"match", judge, `"r"`, `"r","match":{"source":"irc"}`, false},
		{"instructions", judge, `500`, `500,"instructions":"Be shy."`, false},
		{"default written out", judge, `500`, `500,"maxWaitMs":5000`, false},
		{"passthrough", bucket, `"r"`, `"r","passthrough":true`, false},
		{"another rule", judge, judge, `{"name":"other"},` + judge, false},
		{"order of namesakes", judge + "," + bucket, judge + "," + bucket, bucket + "," + judge, false},
		{"kind", judge, `{"judge":{"debounceMs":500}}`, `{"debounce":500}`, true},
		{"debounce", judge, `500`, `600,"maxWaitMs":5000`, true},
		{"maximum wait", judge, `500`, `500,"maxWaitMs":900`, true},
		{"tokens", bucket, `2`, `3`, true},
		{"refill", bucket, `900`, `901`, true},
		{"key", bucket, `900`, `900,"keyBy":"authorId"`, true},
		{"every", sample, `2`, `3`, true},
		{"a later namesake", judge + "," + sample, `2`, `3`, true},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			before := parse(t, policies(tt.rules)).Signature("r")
			after := parse(t, policies(strings.Replace(tt.rules, tt.from, tt.to, 1))).Signature("r")
			if (before != after) != tt.changes {
				t.Errorf("signature went from %q to %q; want a change: %t", before, after, tt.changes)
			}
		})
	}
}

func TestSignatureIsStableForStorage(t *testing.T) {
	rules := gate.Default()
	for name, want := range map[string]string{"follow-up": "3046c62cb8780bef", "no such rule": ""} {
		if got := rules.Signature(name); got != want {
			t.Errorf("Signature(%q) = %q, want %q", name, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(oncallFile(f))
	f.Add(withMatch(`{"tagsAny":["a",],}`))
	f.Add("\xff\xfe{\x00}\x00")
	f.Fuzz(func(t *testing.T, file string) {
		rules, err := gate.Parse([]byte(file))
		if err != nil {
			if e, ok := errors.AsType[*gate.Error](err); !ok || e.Line < 1 || e.Column < 1 || e.Problem == "" || e.Fix == "" {
				t.Fatalf("incomplete error %#v", err)
			}
			return
		}
		data, err := json.Marshal(rules)
		if err != nil {
			t.Fatal(err)
		}
		again := parse(t, string(data))
		if diff := diffRules(rules, again); diff != "" {
			t.Errorf("rules changed on a round trip (-before +after):\n%s", diff)
		}
		if before, after := rules.Warnings(), again.Warnings(); !slices.Equal(before, after) {
			t.Errorf("warnings went from %q to %q", before, after)
		}
	})
}
