package gate

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

// class translates what follows a "[".
func (t *translator) class() string {
	opening := "["
	switch {
	case t.take("]"): // matches nothing, and Go cannot say it so
		return `[^\s\S]`
	case t.take("^]"):
		return `[\s\S]`
	case t.take("^"):
		opening = "[^"
	}
	var members strings.Builder
	for !t.take("]") {
		if t.rest == "" {
			t.refuse("a [ is never closed", `add a ], or write \\[ for the character`)
			return ""
		}
		members.WriteString(t.classMember())
	}
	return opening + members.String() + "]"
}

var posixClassSyntax = regexp.MustCompile(`^\[:\^?[a-z]+:\]`)

func (t *translator) classMember() string {
	if posix := t.takeMatch(posixClassSyntax); posix != "" {
		t.refuse(posix+" is not a class in JavaScript", `list the characters, as in [a-z], or use \\d, \\s or \\w`)
	}
	low := t.atom()
	if t.rest == "-" || strings.HasPrefix(t.rest, "-]") || !t.take("-") {
		return low.inClass()
	}
	high := t.atom()
	if low.set != "" || high.set != "" { // no range, so the dash is itself
		return low.inClass() + byNumber('-') + high.inClass()
	}
	if low.char > high.char {
		t.refuse(fmt.Sprintf("the range from %q to %q is out of order", low.char, high.char), "swap its ends, or put the - last")
	}
	return foldedRange(low.char, high.char)
}

// foldedRange gives class members for a range and all that it folds to.
func foldedRange(low, high rune) string {
	var members strings.Builder
	members.WriteString(byNumber(low) + "-" + byNumber(high))
	for _, cased := range unicode.CaseRanges {
		for r := max(low, rune(cased.Lo)); r <= min(high, rune(cased.Hi)); r++ {
			if folded := fold(r); folded < low || folded > high {
				members.WriteString(byNumber(folded))
			}
		}
	}
	if low < 0xD800 && high > 0xDFFF { // JavaScript finds the halves of every longer character here
		members.WriteString(`\x{10000}-\x{10ffff}`)
	}
	return members.String()
}
