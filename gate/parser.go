package gate

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"
	"unicode/utf16"

	"github.com/gavel/gavel/internal/hint"
)

// A parser turns nodes into values of the types that the format expects. It
// keeps its first error and carries on, so callers check once, at the end.
// An absent node gives the zero value.
type parser struct {
	text []byte
	err  *Error
}

func (p *parser) fail(n *node, problem, fix string) { p.failAt(n.offset, n, problem, fix) }

func (p *parser) failKey(n *node, problem, fix string) { p.failAt(n.keyOffset, n, problem, fix) }

func (p *parser) failAt(offset int, n *node, problem, fix string) {
	if p.err == nil {
		p.err = errorAt(p.text, offset, n.path(), problem, fix)
	}
}

func (p *parser) mistyped(n *node, want, fix string) {
	p.fail(n, fmt.Sprintf("want %s, got %s", want, n), fix)
}

// fields are the members of an object, less the absent ones.
type fields map[string]*node

// object reads an object that has only the known keys, each at most once.
func (p *parser) object(n *node, example string, known ...string) fields {
	if n == nil || p.err != nil {
		return nil
	}
	if n.token != objectStart {
		p.mistyped(n, "an object", "write it like "+example)
		return nil
	}
	members := make(fields)
	for _, member := range n.children {
		if !slices.Contains(known, member.key) {
			p.unknownKey(member, known)
		} else if _, repeated := members[member.key]; repeated {
			p.failKey(member, fmt.Sprintf("key %q is given twice", member.key), "keep one of them")
		}
		if p.err != nil {
			return nil
		}
		members[member.key] = member
	}
	maps.DeleteFunc(members, func(_ string, member *node) bool { return member.absent() })
	return members
}

// unknownKey also answers for suppress, which other readers of the format know.
func (p *parser) unknownKey(member *node, known []string) {
	if member.key != "suppress" {
		p.failKey(member, fmt.Sprintf("unknown key %.60q", member.key), hint.DidYouMean(member.key, known))
	} else if !member.absent() {
		p.failKey(member, "suppress is not supported, and ignoring it would show the agent what it hides",
			"remove it: a deferred message wakes no one, but stays in the agent's context")
	}
}

// require fails unless the object n, read as members, has all the keys.
func (p *parser) require(n *node, members fields, example string, keys ...string) {
	for _, key := range keys {
		if members[key] == nil {
			p.fail(n, fmt.Sprintf("%q is missing or empty", key), "write it like "+example)
		}
	}
}

func (p *parser) list(n *node) []*node {
	if n == nil {
		return nil
	}
	if n.token != listStart {
		p.mistyped(n, "a list", "put it in square brackets")
		return nil
	}
	return n.children
}

// strings reads a list of strings. It refuses an empty one, since leaving that
// out could leave an empty list, which matches everything.
func (p *parser) strings(n *node) []string {
	var all []string
	for _, item := range p.list(n) {
		if item.absent() {
			p.fail(item, "the item is empty", "fill it in or remove it")
		}
		all = append(all, p.string(item))
	}
	return all
}

func (p *parser) string(n *node) string {
	if n == nil {
		return ""
	}
	s, ok := n.token.(string)
	if !ok {
		p.mistyped(n, "a string", "give one value, in double quotes")
	}
	return s
}

// shortString measures as JavaScript does, since the format comes from there.
func (p *parser) shortString(n *node, limit int) string {
	s := p.string(n)
	if length := len(utf16.Encode([]rune(s))); length > limit {
		p.fail(n, fmt.Sprintf("%d characters are too many", length), fmt.Sprintf("shorten it to %d", limit))
	}
	return s
}

// oneOf reads a string that must be among the known ones.
func (p *parser) oneOf(n *node, noun string, known ...string) string {
	s := p.string(n)
	if n != nil && p.err == nil && !slices.Contains(known, s) {
		p.fail(n, fmt.Sprintf("unknown %s %s", noun, n), hint.DidYouMean(s, known))
	}
	return s
}

func (p *parser) bool(n *node) bool {
	if n == nil {
		return false
	}
	b, ok := n.token.(bool)
	if !ok {
		p.mistyped(n, "true or false", "write one of them, without quotes")
	}
	return b
}

// whole reads a whole number, however it is spelt: 1000, 1000.0 or 1e3.
func (p *parser) whole(n *node, unit string, least, most int64) int64 {
	if n == nil {
		return 0
	}
	fix := fmt.Sprintf("give a whole number of %s from %d to %d", unit, least, most)
	number, ok := n.token.(json.Number)
	if !ok {
		p.mistyped(n, "a number", fix+", without quotes")
		return 0
	}
	switch value, err := number.Float64(); {
	case err != nil || value < float64(least) || value > float64(most):
		p.fail(n, n.String()+" is out of range", fix)
	case value != math.Trunc(value):
		p.fail(n, n.String()+" is not a whole number", fix)
	default:
		return int64(value)
	}
	return 0
}

func (p *parser) milliseconds(n *node, least, most time.Duration) time.Duration {
	return time.Duration(p.whole(n, "milliseconds", least.Milliseconds(), most.Milliseconds())) * time.Millisecond
}
