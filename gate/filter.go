package gate

import (
	"bytes"
	"regexp"
	"slices"
	"sync"
	"unicode"
	"unicode/utf8"
)

// A Filter looks for a pattern anywhere in an event's text, ignoring case.
type Filter struct {
	Type    FilterType `json:"type"`
	Pattern string     `json:"pattern"`

	// One of these is set. Both expect folded text.
	substring []byte
	regexp    *regexp.Regexp
}

// FilterType says how to read a [Filter]'s pattern.
type FilterType string

// The types of filter.
const (
	FilterText  FilterType = "text"  // a substring
	FilterRegex FilterType = "regex" // a JavaScript regular expression
)

func newFilter(filterType FilterType, pattern string) (*Filter, *patternFault) {
	filter := &Filter{Type: filterType, Pattern: pattern}
	var fault *patternFault
	if filterType == FilterRegex {
		filter.regexp, fault = compileRegex(pattern)
	} else {
		filter.substring = appendFolded(nil, pattern)
	}
	return filter, fault
}

func (f *Filter) matches(folded []byte) bool {
	if f.regexp != nil {
		return f.regexp.Match(folded)
	}
	return bytes.Contains(folded, f.substring)
}

// fold gives one character for all the cases of a letter. As in JavaScript,
// nothing outside ASCII folds into it: "ſ" is not an "s".
func fold(r rune) rune {
	upper := unicode.ToUpper(r)
	if r >= utf8.RuneSelf && upper < utf8.RuneSelf {
		return r
	}
	return upper
}

func appendFolded(dst []byte, s string) []byte {
	dst = slices.Grow(dst, len(s))
	for _, r := range s {
		dst = utf8.AppendRune(dst, fold(r))
	}
	return dst
}

// A foldedText folds one event's text when the first filter asks for it. Every
// filter can then search for exact bytes, which is many times faster than
// ignoring case in each.
type foldedText struct{ buffer *[]byte }

var foldBuffers = sync.Pool{New: func() any { return new([]byte) }}

// of must be given the same text each time. Its result is valid until release.
func (t *foldedText) of(text string) []byte {
	if t.buffer == nil {
		t.buffer = foldBuffers.Get().(*[]byte)
		*t.buffer = appendFolded((*t.buffer)[:0], text)
	}
	return *t.buffer
}

func (t *foldedText) release() {
	if t.buffer != nil {
		foldBuffers.Put(t.buffer)
	}
}
