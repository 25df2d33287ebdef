package gate

import (
	"cmp"
	"fmt"
	"time"
)

// The ranges of a behavior's parameters.
const (
	minDebounce     = 100 * time.Millisecond
	maxDebounce     = 5 * time.Minute
	maxMaxWait      = time.Hour
	maxRefill       = 100 * 365 * 24 * time.Hour
	maxCount        = 1_000_000_000
	maxInstructions = 4000

	// defaultMaxWait, in debounce periods, keeps steady talk from putting a batch off forever.
	defaultMaxWait = 10
)

// parameterExamples has an entry for each kind that takes parameters.
var parameterExamples = map[Kind]string{
	Debounce:      `2000`,
	RateLimit:     `{"tokens": 3, "refillIntervalMs": 60000}`,
	PassiveSample: `{"every": 20}`,
	Judge:         `{"debounceMs": 10000}`,
}

func exampleBehavior(kind Kind) string {
	return fmt.Sprintf("{%q: %s}", kind, parameterExamples[kind])
}

func (p *parser) behavior(n *node) Behavior {
	if n != nil && n.token == objectStart {
		return p.behaviorObject(n)
	}
	if n != nil {
		word, ok := n.token.(string)
		if !ok {
			p.mistyped(n, "a string or an object", `write "always", "defer" or one like `+exampleBehavior(Debounce))
		} else if kind := Kind(word); parameterExamples[kind] != "" {
			p.fail(n, word+" needs parameters", "write it like "+exampleBehavior(kind))
		}
	}
	return Behavior{Kind: p.plainKind(n, "behavior")}
}

// plainKind reads a kind that has no parameters.
func (p *parser) plainKind(n *node, noun string) Kind {
	word := p.oneOf(n, noun, string(Always), string(Defer), "skip")
	if word == "skip" {
		return Defer
	}
	return cmp.Or(Kind(word), Always)
}

func (p *parser) behaviorObject(n *node) Behavior {
	members := p.object(n, exampleBehavior(Debounce), string(Debounce), string(RateLimit), string(PassiveSample), string(Judge))
	var chosen *node
	for _, member := range n.children {
		if members[member.key] == nil {
			continue
		}
		if chosen != nil {
			p.failKey(member, fmt.Sprintf("a rule has one behavior, and this one already has %s", chosen.key),
				"keep one, or write two rules")
		}
		chosen = member
	}
	if chosen == nil {
		p.fail(n, "no behavior is given", "write it like "+exampleBehavior(Debounce))
		return Behavior{}
	}

	switch Kind(chosen.key) {
	case RateLimit:
		return p.rateLimit(chosen)
	case PassiveSample:
		return p.passiveSample(chosen)
	case Judge:
		return p.judge(chosen)
	default:
		return p.batching(Debounce, chosen, nil)
	}
}

func (p *parser) rateLimit(n *node) Behavior {
	members := p.object(n, parameterExamples[RateLimit], "tokens", "refillIntervalMs", "keyBy")
	p.require(n, members, parameterExamples[RateLimit], "tokens", "refillIntervalMs")
	return Behavior{
		Kind:   RateLimit,
		Tokens: int(p.whole(members["tokens"], "tokens", 1, maxCount)),
		Refill: p.milliseconds(members["refillIntervalMs"], time.Millisecond, maxRefill),
		KeyBy:  p.string(members["keyBy"]),
	}
}

func (p *parser) passiveSample(n *node) Behavior {
	members := p.object(n, parameterExamples[PassiveSample], "every", "keyBy")
	p.require(n, members, parameterExamples[PassiveSample], "every")
	return Behavior{
		Kind:  PassiveSample,
		Every: int(p.whole(members["every"], "events", 1, maxCount)),
		KeyBy: p.string(members["keyBy"]),
	}
}

func (p *parser) judge(n *node) Behavior {
	members := p.object(n, parameterExamples[Judge], "debounceMs", "maxWaitMs", "instructions")
	p.require(n, members, parameterExamples[Judge], "debounceMs")
	behavior := p.batching(Judge, members["debounceMs"], members["maxWaitMs"])
	behavior.Instructions = p.shortString(members["instructions"], maxInstructions)
	return behavior
}

func (p *parser) batching(kind Kind, debounce, maxWait *node) Behavior {
	period := p.milliseconds(debounce, minDebounce, maxDebounce)
	return Behavior{
		Kind:     kind,
		Debounce: period,
		MaxWait:  cmp.Or(p.milliseconds(maxWait, period, maxMaxWait), defaultMaxWait*period),
	}
}
