package gate

import (
	"bytes"
	"slices"

	"github.com/gavel/gavel/chat"
)

// covers reports whether m is sure to match every event that other does. It may
// miss a case, but is never wrong when it says yes.
//
// One glob covers another if it matches the other's text: having no way to
// spell a literal star, it can match one only with a star of its own.
func (m *Match) covers(other *Match) bool {
	coversGlob := func(wide, narrow string) bool { return wide == "" || globMatchesAny(wide, narrow) }
	otherNeeds := func(glob string) bool { return other.needsOneOf(glob) }
	otherForbids := func(glob string) bool { return anyGlobMatches(other.TagsNone, glob) }

	return coversGlob(m.Source, other.Source) &&
		coversGlob(m.Channel, other.Channel) &&
		coversGlob(m.Mount, other.Mount) &&
		coversGlob(m.PathGlob, other.PathGlob) &&
		coversChoices(m.Scope, other.Scope) &&
		coversChoices(m.MetadataTrue, other.MetadataTrue) &&
		m.Filter.covers(other.Filter) &&
		(len(m.TagsAny) == 0 || other.needsOneOf(m.TagsAny...)) &&
		every(m.TagsAll, otherNeeds) &&
		every(m.TagsNone, otherForbids)
}

// coversChoices compares lists of which an event must meet one item, if there are any.
func coversChoices(wide, narrow []string) bool {
	inWide := func(item string) bool { return slices.Contains(wide, item) }
	return len(wide) == 0 || len(narrow) > 0 && every(narrow, inWide)
}

func (f *Filter) covers(other *Filter) bool {
	switch {
	case f == nil:
		return true
	case other == nil || f.Type != other.Type:
		return false
	case f.Type == FilterText:
		return bytes.Contains(other.substring, f.substring)
	}
	return f.Pattern == other.Pattern
}

// impliedTags gives the tag that always comes with another.
var impliedTags = map[string]string{
	chat.TagMention: chat.TagAddressed,
	chat.TagReply:   chat.TagAddressed,
	chat.TagDM:      chat.TagAddressed,
}

// needsOneOf reports whether every event that m matches has a tag that one of
// the globs matches.
func (m *Match) needsOneOf(globs ...string) bool {
	covered := func(tag string) bool { return anyGlobMatches(globs, tag) || anyGlobMatches(globs, impliedTags[tag]) }
	return slices.ContainsFunc(m.TagsAll, covered) || len(m.TagsAny) > 0 && every(m.TagsAny, covered)
}

func anyGlobMatches(globs []string, value string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return globMatchesAny(glob, value) })
}
