package gate

import (
	"slices"
	"strings"
)

// A Match holds tests that an [Event] must all pass. An empty field tests
// nothing. A glob matches a whole string, minding case, and its only wildcard
// is *.
type Match struct {
	Scope        []string `json:"scope,omitempty"`        // the event has one of these scopes
	Source       string   `json:"source,omitempty"`       // a glob for Source
	Channel      string   `json:"channel,omitempty"`      // a glob for Room or RoomID
	Mount        string   `json:"mount,omitempty"`        // a glob for Mount
	PathGlob     string   `json:"pathGlob,omitempty"`     // a glob for one of Paths
	Filter       *Filter  `json:"filter,omitempty"`       // found in Text
	MetadataTrue []string `json:"metadataTrue,omitempty"` // one of these keys is not false, zero or empty
	TagsAny      []string `json:"tagsAny,omitempty"`      // one of these globs matches a tag
	TagsAll      []string `json:"tagsAll,omitempty"`      // each of these globs does
	TagsNone     []string `json:"tagsNone,omitempty"`     // none of these globs does
}

// matches leaves the filter for last, as the one test that can be slow.
func (m *Match) matches(ev *Event, text *foldedText) bool {
	hasScope := func(scope string) bool { return slices.Contains(ev.Scopes, scope) }
	hasTag := func(glob string) bool { return globMatchesAny(glob, ev.Tags...) }
	isTrue := func(key string) bool { return truthy(ev.metadata(key)) }

	return (len(m.Scope) == 0 || slices.ContainsFunc(m.Scope, hasScope)) &&
		(m.Source == "" || globMatchesAny(m.Source, ev.Source)) &&
		(m.Channel == "" || globMatchesAny(m.Channel, ev.Room, ev.RoomID)) &&
		(m.Mount == "" || globMatchesAny(m.Mount, ev.Mount)) &&
		(m.PathGlob == "" || globMatchesAny(m.PathGlob, ev.Paths...)) &&
		(len(m.TagsAny) == 0 || slices.ContainsFunc(m.TagsAny, hasTag)) &&
		every(m.TagsAll, hasTag) &&
		!slices.ContainsFunc(m.TagsNone, hasTag) &&
		(len(m.MetadataTrue) == 0 || slices.ContainsFunc(m.MetadataTrue, isTrue)) &&
		(m.Filter == nil || m.Filter.matches(text.of(ev.Text)))
}

func every(items []string, test func(string) bool) bool {
	for _, item := range items {
		if !test(item) {
			return false
		}
	}
	return true
}

// globMatchesAny takes an empty value for a missing one, which not even * matches.
func globMatchesAny(glob string, values ...string) bool {
	for _, value := range values {
		if value != "" && globMatches(glob, value) {
			return true
		}
	}
	return false
}

// globMatches needs no backtracking: the earliest place for each piece between
// two stars leaves the most room for the rest.
func globMatches(glob, s string) bool {
	piece, glob, starred := strings.Cut(glob, "*")
	if !starred {
		return s == piece
	}
	s, found := strings.CutPrefix(s, piece)
	for found {
		if piece, glob, starred = strings.Cut(glob, "*"); !starred {
			return strings.HasSuffix(s, piece)
		}
		_, s, found = strings.Cut(s, piece)
	}
	return false
}
