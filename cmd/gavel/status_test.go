package main

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/gavel/gavel/record"
)

func TestStatusFollowsBatchToItsVerdict(t *testing.T) {
	t.Parallel()
	model := newStandIn(t)
	p := newJudgedProject(t, model, "")
	host := p.start()
	host.say("ops", "lunch?")
	asked := model.next()
	p.gavel("status").wantParts(0,
		"  coming    maybe when the judge answers, in local:ops: a batch of 1 message being judged (rule talk)\n",
		"  rule      talk (judge): 1 matched, 0 pending, 1 being judged, 0 held; 0 reply, 0 wait, 0 error, 0 refused\n")

	asked.say("WAIT: small talk")
	host.awaitState("g1", "passed")
	p.gavel("status").want(0, `ada
  messages  0 pending, 0 held, 0 running, 0 unsent
  today     0 of 2000 turns, 100 of 10000000 tokens
  rule      addressed (always): 0 matched
  rule      talk (judge): 1 matched; 0 reply, 1 wait, 0 error, 0 refused
            last, call 1 at TIME in local:ops: WAIT: small talk
`)
}

func TestStatusShowsJudgesErrorsAndRefusal(t *testing.T) {
	t.Parallel()
	model := newStandIn(t)
	p := newJudgedProject(t, model, `on_error = "skip"`)
	host := p.start()
	for _, ref := range []string{"g1", "g2", "g3"} {
		host.say("ops", "lunch?")
		model.next().say("perhaps")
		host.awaitState(ref, "deferred")
	}
	host.say("ops", "lunch!")
	model.next().refuse(http.StatusTooManyRequests, "3600", "later")
	host.awaitState("g4", "held")
	p.gavel("status").wantParts(0,
		"  hold      wait on model main until TIME: ",
		"  judge     refused until TIME: ",
		"  judge     the judge has failed 3 times in a row: ",
		"  coming    maybe at TIME, in local:ops: a batch of 1 message waiting for the judge (rule talk)\n",
		"  rule      talk (judge): 4 matched, 0 pending, 0 being judged, 1 held; 0 reply, 0 wait, 3 error, 1 refused\n")

	p.gavel("release", "--only", "wait").want(0, "Holds ended: 1\n")
	model.next().say("WAIT: small talk")
	host.awaitState("g4", "passed")
	if status := p.gavel("status").stdout; strings.Contains(status, "  judge  ") {
		t.Errorf("the judge's trouble outlasts its verdict:\n%s", status)
	}
}

func TestOfThousandRulesBusiestAreShownAndRestSummed(t *testing.T) {
	rules := make([]record.RuleStatus, 1000)
	for i := range rules {
		rules[i] = record.RuleStatus{Name: fmt.Sprint("r", i), Behavior: "debounce", Tally: record.Tally{Matches: 1}}
	}
	rules[500].Matches, rules[900].Pending, rules[999].Wait = 40, 1, 1

	var brief, full strings.Builder
	printRules(&brief, rules, false)
	const want = `  rule      r900 (debounce): 1 matched, 1 pending, 0 being judged, 0 held
  rule      r500 (debounce): 40 matched
  rule      r0 (debounce): 1 matched
  rule      r1 (debounce): 1 matched
  rule      r2 (debounce): 1 matched
  rule      r3 (debounce): 1 matched
  rule      r4 (debounce): 1 matched
  rule      r5 (debounce): 1 matched
  rule      r6 (debounce): 1 matched
  rule      r7 (debounce): 1 matched
  rules     990 more, which --all-rules shows: 990 matched; 0 reply, 1 wait, 0 error, 0 refused
`
	if brief.String() != want {
		t.Errorf("got:\n%s\nwant:\n%s", &brief, want)
	}
	printRules(&full, rules, true)
	if got := full.String(); strings.Count(got, "\n") != 1000 || !strings.HasPrefix(got, "  rule      r0 ") {
		t.Errorf("all rules are not listed in their order:\n%.300s", got)
	}
}
