package gate

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/internal/hint"
)

// Warnings describe what is valid but probably not meant, such as a rule that
// can never decide. They are worked out on each call.
func (r *Rules) Warnings() []string {
	var warnings []string
	for i := range r.Policies {
		rule := &r.Policies[i]
		for _, problem := range slices.Concat(r.hidden(i), r.idleResets(rule), misspeltTags(&rule.Match), slashedRegex(rule.Match.Filter)) {
			warnings = append(warnings, fmt.Sprintf("policies[%d]: rule %q %s", i, rule.Name, problem))
		}
	}
	return append(warnings, r.deafToMentions()...)
}

func (r *Rules) hidden(index int) []string {
	for i := range index {
		earlier := &r.Policies[i]
		canPass := earlier.Passthrough && earlier.Behavior.Every != 1
		if !canPass && earlier.Match.covers(&r.Policies[index].Match) {
			return []string{fmt.Sprintf("is never reached, because rule %q takes all that it matches; move it above that rule", earlier.Name)}
		}
	}
	return nil
}

func (r *Rules) idleResets(rule *Rule) (problems []string) {
	if kind := rule.Behavior.Kind; len(rule.Resets) > 0 && kind != Always && !kind.counts() {
		return []string{fmt.Sprintf("resets nothing, because a %s rule never wakes at once; remove its resets", kind)}
	}
	for _, name := range rule.Resets {
		if r.Signature(name) != "" {
			continue
		}
		// There may be thousands of names, so they are never all listed.
		fix := "remove it"
		if closest, ok := hint.Closest(name, slices.Sorted(maps.Keys(r.signatures))); ok {
			fix = fmt.Sprintf("did you mean %q?", closest)
		}
		problems = append(problems, fmt.Sprintf("resets %q, which is no rule's name; %s", name, fix))
	}
	return problems
}

const chatPrefix = "chat:"

// chatTags are the words that follow chatPrefix: Gavel's own, and the rest of
// those that an MCPL server may send.
var chatTags = strings.Fields(`
	addressed mention reply dm ambient follow-up maybe-follow-up
	from-human from-bot from-agent private group thread has-link
	broadcast to-self from-self edited deleted reaction reaction-remove
	has-image has-audio has-file command`)

// misspeltTags leaves alone a tag that is like no known one, since senders can
// make up their own.
func misspeltTags(m *Match) (problems []string) {
	for _, tag := range slices.Concat(m.TagsAny, m.TagsAll, m.TagsNone) {
		word, prefixed := strings.CutPrefix(strings.ToLower(tag), chatPrefix)
		if strings.Contains(tag, "*") || !prefixed && !slices.Contains(chatTags, word) {
			continue
		}
		if closest, ok := hint.Closest(word, chatTags); ok && chatPrefix+closest != tag {
			problems = append(problems, fmt.Sprintf("tests for the unknown tag %q; did you mean %q?", tag, chatPrefix+closest))
		}
	}
	return problems
}

var regexLiteral = regexp.MustCompile(`^/.+/[gimsu]{1,3}$`)

func slashedRegex(f *Filter) []string {
	if f == nil || f.Type != FilterRegex || !regexLiteral.MatchString(f.Pattern) {
		return nil
	}
	return []string{fmt.Sprintf("looks for the slashes and flags of %.60q in the text; give only what is between the slashes", f.Pattern)}
}

// deafToMentions tries a person's mention that no rule singles out by its room
// or its words.
func (r *Rules) deafToMentions() []string {
	const unnamed = "\x00" // matched by * and nothing likely else
	decision := r.Decide(time.Time{}, &Event{
		Scopes:   []string{ScopeChannel},
		Source:   unnamed,
		Room:     unnamed,
		Text:     unnamed,
		Tags:     []string{chat.TagAddressed, chat.TagMention, chat.TagFromHuman, chat.TagGroup},
		Metadata: func(key string) any { return key == "isMention" },
	}, MapCounters{})
	if decision.Action != Ignore {
		return nil
	}
	return []string{fmt.Sprintf(`a mention would not wake the agent, unless a rule singles out its room or words: %s; begin with a rule that matches %s`,
		decision.Reason, exampleMatch)}
}
