package main

import (
	"testing"

	"github.com/gavel/gavel/record"
)

func TestPauseHoldsMessagesUntilResumed(t *testing.T) {
	t.Parallel()
	model := newStandIn(t)
	p := newProject(t, model, "")
	host := p.start()
	p.gavel("pause", "--reason", "lunch").want(0, "Paused. Messages are kept, and answered after `gavel resume`.\n")
	host.say("ops", "@ada ready?")
	p.gavel("status").want(0, `ada
  messages  0 pending, 1 held, 0 running, 0 unsent
  today     0 of 2000 turns, 0 of 10000000 tokens
  hold      pause on agent until released: paused by an operator: lunch
  coming    when its hold ends, in local:ops: a held turn for 1 message
  rule      addressed (always): 1 matched
  rule      follow-up (debounce): 0 matched
`)

	p.gavel("resume", "ada").want(0, "Holds ended: 1\n")
	model.next().say("yes")
	host.awaitState("g1", "replied")
	p.gavel("status", "--json").wantParts(0, `"spent": 100`, `"holds": []`)
}

func TestReleaseEndsOnlyHoldsThatMatch(t *testing.T) {
	t.Parallel()
	p := newProject(t, newStandIn(t), "")
	p.start()
	p.gavel("pause", "--room", "ops").wantParts(1, `write a room like "local:general"`)
	p.gavel("pause", "adda").wantParts(1, `did you mean "ada"?`)
	p.gavel("pause", "--room", "local:ops", "--for", "1h").want(0, "Paused. Messages are kept, and answered after 1h0m0s or `gavel resume`.\n")
	p.gavel("status").wantParts(0, "pause on room local:ops until TIME")
	p.gavel("release", "--only", "wait").want(0, "Holds ended: 0\n")
	p.gavel("release", "--room", "local:other").want(0, "Holds ended: 0\n")
	p.gavel("release").want(0, "Holds ended: 1\n")
}

func TestReleaseOffersEveryKindOfHoldThatItCanEnd(t *testing.T) {
	t.Parallel()
	p := newProject(t, newStandIn(t), "")
	p.start()
	for _, kind := range record.Sources {
		if kind != record.Stopping {
			p.gavel("release", "--help").wantParts(0, " "+string(kind))
			p.gavel("release", "--only", string(kind)).want(0, "Holds ended: 0\n")
		}
	}
	p.gavel("release", "--only", "muted").wantParts(1, `did you mean "mute"?`)
}

func TestSleepShowsInStatusAndCanBeReleased(t *testing.T) {
	t.Parallel()
	model := newStandIn(t)
	p := newProject(t, model, `tools = ["attention"]`)
	host := p.start()
	host.say("ops", "@ada take an hour off")
	model.next().complete(`{"tool_calls":[{"id":"1","type":"function","function":{"name":"sleep","arguments":"{\"seconds\":3600}"}}]}`)
	model.next().say("good night")
	host.awaitState("g1", "replied")
	p.gavel("status").wantParts(0, "hold      sleep on agent until TIME", "coming    at TIME, in local:ops: the end of the agent's sleep")
	p.gavel("release", "--only", "sleep").want(0, "Holds ended: 1\n")
}

func TestFailedMessageShowsInStatusAndCanBeRetried(t *testing.T) {
	t.Parallel()
	model := newStandIn(t)
	p := newProject(t, model, "")
	host := p.start()
	host.say("ops", "@ada ready?")
	model.next().say("")
	host.awaitState("g1", "failed")
	p.gavel("status").wantParts(0, "failed    g1 in local:ops at TIME")

	p.gavel("retry", "g1").want(0, "Running again: g1\n")
	model.next().say("yes")
	host.awaitState("g1", "replied")
	p.gavel("retry", "g1").wantParts(1, "for ada it is replied")
}

func TestWhyTellsStoriesOldestFirst(t *testing.T) {
	t.Parallel()
	p := newProject(t, newStandIn(t), "")
	host := p.start()
	host.say("ops", "lunch at\nnoon?")
	host.say("dev", "Lunch at one")
	p.gavel("why", "lunch", "at").want(0, `g1  TIME  local:ops  Kim (local:kim)
> lunch at
> noon?
ada: deferred
  TIME  deferred   no rule matched and the default is defer

g2  TIME  local:dev  Kim (local:kim)
> Lunch at one
ada: deferred
  TIME  deferred   no rule matched and the default is defer
`)
	p.gavel("why", "dinner").wantParts(1, "no stored message has that ref, id or text")
}
