package gate

import (
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"
)

func filterFinds(t *testing.T, filterType FilterType, pattern, text string) bool {
	t.Helper()
	filter, fault := newFilter(filterType, pattern)
	if fault != nil {
		t.Fatalf("%q is refused: %v", pattern, *fault)
	}
	return filter.matches(appendFolded(nil, text))
}

func TestRegexMeansWhatItDoesInJavaScript(t *testing.T) {
	tests := []struct{ name, pattern, hit, miss string }{
		{"ignores case", `sév[a-c]`, "a SÉVB", "sevb"},
		{"negated class ignores case", `^[^a-cé]$`, "d", "É"},
		{"range beyond ASCII has no ASCII letters", `[\u0100-\u2200]`, "ſ", "ks"},
		{"word characters are ASCII", `\w`, "_", "ſ\u212a"},
		{"word boundary", `\bup\B`, "an update", "up"},
		{"dot stops at every line break", `a.b`, "a\tb", "a\rb a\nb a\u2028b"},
		{"anchors span the text", `^b$`, "b", "a\nb\n"},
		{"space is wide", `^\s+$`, "\v\u00a0\u3000\ufeff", "\u200b"},
		{"non-space in a class", `^[\S,]+$`, "é😀", "a\u00a0"},
		{"any character", `a[^]b`, "a\nb", "ab"},
		{"no character", `a[]|b`, "b", "a]"},
		{"escapes by number", `\u00e9\x41\cJ\0`, "Éa\n\x00", "u00e9"},
		{"surrogate pair", `\ud83d\ude00`, "😀", "😁"},
		{"range over the surrogates", `[\u0080-\uffff]`, "😀", "ask"},
		{"escaped punctuation", `a\/b\-\é`, "a/b-é", "ab-é"},
		{"backspace in a class", `[\b]`, "\b", "b"},
		{"dash beside a set", `^[\d-z]+$`, "1-z", "a"},
		{"dash at the end", `^[+-]$`, "-", ","},
		{"bracket in a class", `[[a]]`, "[]", "["},
		{"named group", `^(?<word>ab)+?$`, "abab", "aba"},
		{"counts", `^a{02,3}$`, "aa", "aaaa"},
		{"braces that are no count", `a{,2}`, "a{,2}", "aa"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			if !filterFinds(t, FilterRegex, tt.pattern, tt.hit) {
				t.Errorf("%s is not found in %q", tt.pattern, tt.hit)
			}
			if filterFinds(t, FilterRegex, tt.pattern, tt.miss) {
				t.Errorf("%s is found in %q", tt.pattern, tt.miss)
			}
		})
	}
}

func TestRegexRefusesWhatItCannotHonor(t *testing.T) {
	for pattern, says := range map[string]string{
		`a(?=b)`:       "lookaround (?=",
		`(?<!a)b`:      "lookaround (?<!",
		`(a)\1`:        `backreference or octal escape \1`,
		`(?<x>a)\k<x>`: `\k<x>`,
		`\012`:         `octal escape \012`,
		`(?i)a`:        "inline flags (?i)",
		`(?s:.)`:       "inline flags (?s:",
		`(?P<x>a)`:     "(?<name>...)",
		`\Aa`:          "write ^",
		`a\z`:          "write $",
		`\p{L}`:        "list the characters",
		`\Qa.b\E`:      "type text",
		`\u{1F600}`:    "the character itself",
		`\h`:           "only the letter h",
		`[[:alpha:]]`:  "[:alpha:] is not a class",
		`\ud83d.`:      "half of a character",
		"\bword\b":     "word boundary",
		`*.md`:         "* has nothing to repeat",
		`a++`:          "+ has nothing to repeat",
		`^?`:           "? has nothing to repeat",
		`a{1001}`:      "over 1000",
		`[z-a]`:        "out of order",
		`[a-`:          "never closed",
		`(a`:           "parentheses",
		`a)`:           "parentheses",
		`a\`:           "ends in a backslash",
	} {
		if _, fault := compileRegex(pattern); fault == nil || !strings.Contains(fault.problem+"; "+fault.fix, says) {
			t.Errorf("%q: got %v, want a fault that says %q", pattern, fault, says)
		}
	}
}

func FuzzRegex(f *testing.F) {
	f.Add(`\b(?<n>[^\sa-f]{2,}|\u00e9)$`, "É")
	f.Add(`a.b`, "xA.B")
	f.Fuzz(func(t *testing.T, pattern, text string) {
		if !utf8.ValidString(pattern) || strings.Contains(pattern, "\b") {
			t.Skip()
		}
		if compiled, fault := compileRegex(pattern); compiled == nil && (fault.problem == "" || fault.fix == "") {
			t.Errorf("%q is refused with %+v", pattern, fault)
		}
		escaped := regexp.QuoteMeta(pattern)
		if got := filterFinds(t, FilterRegex, escaped, text); got != filterFinds(t, FilterText, pattern, text) {
			t.Errorf("regex %q on %q = %t, unlike the same text filter", escaped, text, got)
		}
	})
}
