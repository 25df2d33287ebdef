package gate

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
	"unicode/utf8"
)

// A patternFault says why a regular expression cannot be honored.
type patternFault struct{ problem, fix string }

// compileRegex compiles a JavaScript regular expression, with the i flag alone,
// into a Go one for folded text. Go's takes time linear in the text, so no
// message can stall the gate. Where JavaScript sees the two halves of a
// character such as an emoji, the result sees one character.
func compileRegex(pattern string) (*regexp.Regexp, *patternFault) {
	t := translator{rest: pattern}
	if strings.Contains(pattern, "\b") {
		t.refuse(`JSON reads \b as a backspace`, `write \\b for a word boundary`)
	}
	for t.rest != "" {
		t.term()
	}
	if t.fault != nil {
		return nil, t.fault
	}
	compiled, err := regexp.Compile(t.out.String())
	if err != nil {
		return nil, compileFault(err)
	}
	return compiled, nil
}

// compileFault rewords an error that would quote the translation.
func compileFault(err error) *patternFault {
	if syntaxErr, ok := errors.AsType[*syntax.Error](err); ok {
		switch syntaxErr.Code {
		case syntax.ErrMissingParen, syntax.ErrUnexpectedParen:
			return &patternFault{"the parentheses do not pair up", `add the missing one, or write \\( or \\) for the character`}
		case syntax.ErrInvalidRepeatSize:
			return &patternFault{"a repeat count is out of order or comes to over 1000", "use a smaller count, or + or *"}
		}
	}
	return &patternFault{"the pattern is too complex", "split it among several rules"}
}

// A translator rewrites a pattern one term at a time. It spells out every
// character by number, so that nothing gains a meaning that only Go gives it.
// Its fixes double each backslash, as the file must.
type translator struct {
	rest       string // of the pattern
	out        strings.Builder
	repeatable bool // whether a quantifier may come next
	fault      *patternFault
}

var (
	quantifierSyntax = regexp.MustCompile(`^(?:[*+?]|\{\d+(?:,\d*)?\})\??`)
	leadingZeros     = regexp.MustCompile(`\b0+(\d)`)
	groupSyntax      = regexp.MustCompile(`^\((?:\?:|\?<[\pL_$][\pL\pN_$]*>)?`)
	lookaroundSyntax = regexp.MustCompile(`^\(\?<?[=!]`)
	flagsSyntax      = regexp.MustCompile(`^\(\?[a-zA-Z-]+[:)]`)
)

func (t *translator) term() {
	if quantifier := t.takeMatch(quantifierSyntax); quantifier != "" {
		if !t.repeatable {
			t.refuse(quantifier+" has nothing to repeat", `write .* for any text, or \\`+quantifier[:1]+" for the character")
		}
		t.emit(leadingZeros.ReplaceAllString(quantifier, "$1"), false) // Go reads {01} as text
		return
	}
	switch {
	case t.rest[0] == '(':
		t.group()
	case t.take(")"):
		t.emit(")", true)
	case t.take("|"):
		t.emit("|", false)
	case t.take("^"):
		t.emit("^", false)
	case t.take("$"):
		t.emit("$", false)
	case t.take(`\b`):
		t.emit(`\b`, false)
	case t.take(`\B`):
		t.emit(`\B`, false)
	case t.take("."):
		t.emit(`[^\n\r\x{2028}\x{2029}]`, true)
	case t.take("["):
		t.emit(t.class(), true)
	default:
		if a := t.atom(); a.set != "" {
			t.emit("["+a.set+"]", true)
		} else {
			t.emit(byNumber(fold(a.char)), true)
		}
	}
}

func (t *translator) group() {
	if look := t.takeMatch(lookaroundSyntax); look != "" {
		t.refuse("lookaround "+look+"...) is not supported", "to exclude text, put a defer rule that matches it first")
	} else if flags := t.takeMatch(flagsSyntax); flags != "" {
		t.refuse("inline flags "+flags+" are not supported", "remove them: filters always ignore case")
	} else if t.takeMatch(groupSyntax) == "(" && t.take("?") {
		t.refuse("(? does not begin a known kind of group", "write (...), (?:...) or (?<name>...)")
	}
	t.emit("(?:", false)
}

func byNumber(r rune) string { return fmt.Sprintf(`\x{%x}`, r) }

func (t *translator) emit(goSyntax string, repeatable bool) {
	t.out.WriteString(goSyntax)
	t.repeatable = repeatable
}

// refuse keeps the first fault and ends the translation.
func (t *translator) refuse(problem, fix string) {
	if t.fault == nil {
		t.fault = &patternFault{problem, fix}
	}
	t.rest = ""
}

func (t *translator) take(prefix string) (found bool) {
	t.rest, found = strings.CutPrefix(t.rest, prefix)
	return found
}

func (t *translator) takeMatch(anchored *regexp.Regexp) string {
	match := anchored.FindString(t.rest)
	t.rest = t.rest[len(match):]
	return match
}

func (t *translator) takeChar() rune {
	r, size := utf8.DecodeRuneInString(t.rest)
	t.rest = t.rest[size:]
	return r
}
