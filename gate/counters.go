package gate

import (
	"maps"
	"math"
	"slices"
	"time"
)

// A Counter is a [RateLimit] bucket or a [PassiveSample] count.
type Counter struct {
	// Count is the tokens left, or the events since the last wake.
	Count int `json:"count"`
	// Since is when a bucket began to earn its next token.
	Since time.Time `json:"since,omitzero"`
	// Expires is when the counter becomes the same as none at all, and may be
	// dropped. Zero means never.
	Expires time.Time `json:"expires,omitzero"`
}

// Counters hold what rules remember between events. A rule with no KeyBy has
// one key; others have one for each value. When a rule's [Rules.Signature]
// changes, its counters should be reset.
type Counters interface {
	Get(rule, key string) (Counter, bool)
	Set(rule, key string, c Counter)
	// Reset drops all of a rule's counters.
	Reset(rule string)
}

// MapCounters are [Counters] in memory, by rule and then key. They are not safe
// for concurrent use.
type MapCounters map[string]map[string]Counter

// Get implements [Counters].
func (m MapCounters) Get(rule, key string) (Counter, bool) {
	c, ok := m[rule][key]
	return c, ok
}

// Set implements [Counters].
func (m MapCounters) Set(rule, key string, c Counter) {
	if m[rule] == nil {
		m[rule] = make(map[string]Counter)
	}
	m[rule][key] = c
}

// Reset implements [Counters].
func (m MapCounters) Reset(rule string) { delete(m, rule) }

// Prune frees the counters that have expired. It changes no later decision.
func (m MapCounters) Prune(now time.Time) {
	for _, counters := range m {
		maps.DeleteFunc(counters, func(_ string, c Counter) bool {
			return !c.Expires.IsZero() && !c.Expires.After(now)
		})
	}
}

// keyPrefix keeps a bucket and a sample count apart when their rules have one name.
func keyPrefix(kind Kind, namesakes []Behavior) string {
	clashes := func(other Behavior) bool { return other.Kind.counts() && other.Kind != kind }
	if slices.ContainsFunc(namesakes, clashes) {
		return string(kind) + ":"
	}
	return ""
}

// takeToken spends a token from a bucket, if it has one.
func (r *Rule) takeToken(now time.Time, key string, counters Counters) bool {
	size, refill := r.Behavior.Tokens, r.Behavior.Refill

	// A full bucket earns nothing, so it starts afresh like one never used.
	bucket := Counter{Count: size, Since: now}
	if old, ok := counters.Get(r.Name, key); ok {
		earned := max(0, now.Sub(old.Since)/refill) // the clock may step back
		if earned < time.Duration(size-old.Count) {
			bucket = Counter{Count: old.Count + int(earned), Since: old.Since.Add(earned * refill)}
		}
	}
	if bucket.Count < 1 {
		return false
	}
	bucket.Count--
	if missing := time.Duration(size - bucket.Count); missing <= math.MaxInt64/refill {
		bucket.Expires = bucket.Since.Add(missing * refill)
	}
	counters.Set(r.Name, key, bucket)
	return true
}

// sample counts an event, and reports whether it is the one to wake for.
func (r *Rule) sample(now time.Time, key string, counters Counters) bool {
	seen := 1
	if old, ok := counters.Get(r.Name, key); ok {
		seen += old.Count
	}
	if seen < r.Behavior.Every {
		counters.Set(r.Name, key, Counter{Count: seen})
		return false
	}
	counters.Set(r.Name, key, Counter{Expires: now})
	return true
}
