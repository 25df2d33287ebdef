package gate_test

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/gavel/gavel/gate"
)

func TestCountingRules(t *testing.T) {
	const (
		bucket = `"behavior":{"rate_limit":{"tokens":2,"refillIntervalMs":10000}}`
		sample = `"behavior":{"passive_sample":{"every":3}}`
	)
	type step struct {
		second int
		event  gate.Event
		wakes  bool
	}
	var (
		plain    gate.Event
		irc      = gate.Event{Source: "irc", Room: "#a", RoomID: "irc:#a"}
		local    = gate.Event{Source: "local", Room: "#a", RoomID: "local:#a"}
		byAuthor = func(id any) gate.Event { return gate.Event{Metadata: metadata("authorId", id)} }
	)
	tests := []struct {
		name, file string
		steps      []step
	}{
		{
			"a bucket starts full and gains a token each whole interval", policies(`{"name":"r",` + bucket + `}`),
			[]step{{0, plain, true}, {0, plain, true}, {9, plain, false}, {15, plain, true}, {19, plain, false}, {20, plain, true}},
		},
		{
			"a full bucket saves up nothing", policies(`{"name":"r",` + bucket + `}`),
			[]step{{0, plain, true}, {99, plain, true}, {99, plain, true}, {108, plain, false}, {109, plain, true}},
		},
		{
			"a clock set back neither gives nor takes tokens", policies(`{"name":"r",` + bucket + `}`),
			[]step{{50, plain, true}, {0, plain, true}, {0, plain, false}, {59, plain, false}, {60, plain, true}},
		},
		{
			"a sample wakes for every nth", policies(`{"name":"r",` + sample + `}`),
			[]step{{0, plain, false}, {0, plain, false}, {0, plain, true}, {0, plain, false}, {9999, plain, false}, {9999, plain, true}},
		},
		{
			"channelId keys by the registered id", withBehavior(`{"passive_sample":{"every":2,"keyBy":"channelId"}}`),
			[]step{{0, irc, false}, {0, local, false}, {0, irc, true}, {0, local, true}},
		},
		{
			"metadata keys a count, and events without it share one", withBehavior(`{"passive_sample":{"every":2,"keyBy":"authorId"}}`),
			[]step{{0, byAuthor("kim"), false}, {0, byAuthor(7_000_000), false}, {0, irc, false}, {0, byAuthor(7e6), true}, {0, local, true}, {0, byAuthor("kim"), true}},
		},
		{
			"namesakes share a bucket", policies(`{"name":"r","match":{"source":"irc"},`+bucket+`}`, `{"name":"r",`+bucket+`}`),
			[]step{{0, irc, true}, {0, local, true}, {0, irc, false}, {0, local, false}},
		},
		{
			"a sample count is not its namesake's tokens", policies(`{"name":"r","match":{"source":"irc"},`+bucket+`}`, `{"name":"r",`+sample+`}`),
			[]step{{0, irc, true}, {0, irc, true}, {0, local, false}, {0, irc, false}, {0, local, false}, {0, local, true}},
		},
		{
			"a wake resets other rules", policies(`{"name":"a","match":{"source":"irc"},"resets":["nobody","r"]}`, `{"name":"r",`+bucket+`}`),
			[]step{{0, local, true}, {0, local, true}, {0, local, false}, {0, irc, true}, {0, local, true}},
		},
		{
			"a match without a wake resets nothing", policies(`{"name":"a","match":{"source":"irc"},"resets":["r"],`+sample+`}`, `{"name":"r",`+bucket+`}`),
			[]step{{0, local, true}, {0, local, true}, {0, irc, false}, {0, local, false}},
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			rules, kept, pruned := parse(t, tt.file), gate.MapCounters{}, gate.MapCounters{}
			for i, step := range tt.steps {
				now := start.Add(time.Duration(step.second) * time.Second)
				pruned.Prune(now)
				for name, counters := range map[string]gate.Counters{"kept": kept, "pruned": pruned} {
					if got := rules.Decide(now, &step.event, counters); (got.Action == gate.Wake) != step.wakes {
						t.Fatalf("step %d, expired counters %s: got %s: %s", i, name, got.Action, got.Reason)
					}
				}
			}
		})
	}
}

func TestCountersExpireOnceAsGoodAsNew(t *testing.T) {
	tests := []struct {
		name, behavior string
		want           gate.Counter
	}{
		{"bucket", `{"rate_limit":{"tokens":5,"refillIntervalMs":60000}}`, gate.Counter{Count: 2, Since: start, Expires: start.Add(3 * time.Minute)}},
		{"bucket that takes centuries", `{"rate_limit":{"tokens":5,"refillIntervalMs":3.15e12}}`, gate.Counter{Count: 2, Since: start}},
		{"count under way", `{"passive_sample":{"every":4}}`, gate.Counter{Count: 3}},
		{"finished count", `{"passive_sample":{"every":3}}`, gate.Counter{Expires: start}},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			rules, counters := parse(t, withBehavior(tt.behavior)), gate.MapCounters{}
			for range 3 {
				rules.Decide(start, &gate.Event{}, counters)
			}
			got, _ := counters.Get("r", "")
			if diff := cmp.Diff(tt.want, got); diff != "" {
				t.Errorf("counter (-want +got):\n%s", diff)
			}
			counters.Prune(start.Add(time.Hour))
			if _, kept := counters.Get("r", ""); kept != tt.want.Expires.IsZero() {
				t.Errorf("kept an hour later: %t", kept)
			}
		})
	}
}
