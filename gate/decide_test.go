package gate_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/gate"
)

func TestDecideSaysWhichRuleAndWhy(t *testing.T) {
	const passer = `{"name":"p","passthrough":true,"behavior":{"passive_sample":{"every":9}}}`
	const passed = `rule "p" has not yet counted to 9 and passed it on; `
	tests := []struct {
		name, file string
		action     gate.Action
		rule       string
		reason     string
	}{
		{"default always", `{}`, gate.Wake, "", "no rule matched and the default is always"},
		{"default defer", `{"default":"defer"}`, gate.Ignore, "", "no rule matched and the default is defer"},
		{"always", withBehavior(`"always"`), gate.Wake, "r", `rule "r" wakes at once`},
		{"debounce", withBehavior(`{"debounce":1500}`), gate.Batch, "r", `rule "r" waits for a pause of 1.5s`},
		{"judge", withBehavior(`{"judge":{"debounceMs":2000}}`), gate.Batch, "r", `rule "r" waits for a pause of 2s`},
		{
			"first match wins", policies(`{"name":"a","match":{"source":"irc"}}`, `{"name":"b","behavior":"defer"}`, `{"name":"c"}`),
			gate.Ignore, "b", `rule "b" defers it`,
		},
		{
			"a count ends the search", policies(`{"name":"a","behavior":{"passive_sample":{"every":2}}}`, `{"name":"b"}`),
			gate.Ignore, "a", `rule "a" has not yet counted to 2`,
		},
		{
			"passthrough that wakes", policies(`{"name":"a","passthrough":true,"behavior":{"passive_sample":{"every":1}}}`, `{"name":"b"}`),
			gate.Wake, "a", `rule "a" counted to 1`,
		},
		{"passthrough to a rule", policies(passer, `{"name":"b"}`), gate.Wake, "b", passed + `rule "b" wakes at once`},
		{"passthrough to the default", policies(passer), gate.Wake, "", passed + "the default is always"},
		{
			"many passthroughs", policies(slices.Repeat([]string{passer}, 5)...),
			gate.Wake, "", strings.Repeat(passed, 3) + "so did 2 more; the default is always",
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			got := parse(t, tt.file).Decide(start, &gate.Event{}, gate.MapCounters{})
			rule := ""
			if got.Rule != nil {
				rule = got.Rule.Name
			}
			if got.Action != tt.action || rule != tt.rule || got.Reason != tt.reason {
				t.Errorf("got  %s by %q: %s\nwant %s by %q: %s", got.Action, rule, got.Reason, tt.action, tt.rule, tt.reason)
			}
		})
	}
}

func TestDefaultWakesForWhatIsMeantForTheAgent(t *testing.T) {
	for tag, want := range map[string]gate.Action{
		chat.TagAddressed:     gate.Wake,
		chat.TagFollowUp:      gate.Batch,
		chat.TagMaybeFollowUp: gate.Ignore,
		chat.TagAmbient:       gate.Ignore,
	} {
		if got := gate.Default().Decide(start, &gate.Event{Tags: []string{tag}}, nil); got.Action != want {
			t.Errorf("%s: got %s, want %s", tag, got.Action, want)
		}
	}
}

func TestDecideDoesNotAllocate(t *testing.T) {
	rules := parse(t, policies(
		`{"name":"a","match":{"tagsAny":["chat:a*"],"metadataTrue":["isDM"]}}`,
		`{"name":"b","match":{"channel":"irc:*"},"behavior":{"rate_limit":{"tokens":50,"refillIntervalMs":1000,"keyBy":"channelId"}}}`,
	))
	ev, counters := &gate.Event{RoomID: "irc:#ops", Tags: []string{chat.TagAmbient}}, gate.MapCounters{}
	if allocs := testing.AllocsPerRun(100, func() { rules.Decide(start, ev, counters) }); allocs > 0 {
		t.Errorf("Decide makes %v allocations", allocs)
	}
}

// BenchmarkDecide measures the worst case, in which every rule is tried and none matches.
func BenchmarkDecide(b *testing.B) {
	const line = "The build went out at noon, and nobody has complained about it. "
	matches := []struct{ name, format string }{
		{"tags", `{"tagsAny":["team:%d"]}`},
		{"text", `{"filter":{"type":"text","pattern":"incident %d"}}`},
		{"regex", `{"filter":{"type":"regex","pattern":"incident[ -]%d"}}`},
		{"alternation", `{"filter":{"type":"regex","pattern":"(outage|incident) %d"}}`},
	}
	for _, match := range matches {
		for _, count := range []int{1, 1000} {
			list := make([]string, count)
			for i := range list {
				list[i] = fmt.Sprintf(`{"name":"r%d","match":`+match.format+`}`, i, i)
			}
			rules := parse(b, policies(list...))
			for _, size := range []int{len(line), 1 << 20} {
				if match.name == "alternation" && count > 1 && size > len(line) {
					continue // a thousand times the figure for one rule, and too slow to repeat
				}
				ev := &gate.Event{Text: strings.Repeat(line, size/len(line)), Tags: []string{chat.TagAmbient, chat.TagFromHuman}}
				b.Run(fmt.Sprintf("%s/rules=%d/bytes=%d", match.name, count, size), func(b *testing.B) {
					b.ReportAllocs()
					for b.Loop() {
						rules.Decide(time.Time{}, ev, nil)
					}
				})
			}
		}
	}
}
