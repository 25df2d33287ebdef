// Package transcript shows a conversation to a model: it quotes messages so that
// no one's text can pass for structure, and chooses the window that fits.
package transcript

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/record"
)

// BytesPerToken is the estimate by which prompts are sized. It errs on the side
// of too many tokens for English, and holds for scripts of wider characters.
const BytesPerToken = 3

var (
	markup = []string{"&", "&amp;", "<", "&lt;", ">", "&gt;"}
	// lineBreaks has CRLF first, so that it counts as one. The last three are
	// not breaks in Unicode, but common line splitters take them for such.
	lineBreaks = []string{"\r\n", "\r", "\n", "\v", "\f", "\u0085", "\u2028", "\u2029", "\x1c", "\x1d", "\x1e"}

	textQuoter  = quoter("\n  ")
	labelQuoter = quoter(" ", "[", "&#91;", "]", "&#93;")
)

func quoter(lineBreak string, more ...string) *strings.Replacer {
	pairs := append(more, markup...)
	for _, b := range lineBreaks {
		pairs = append(pairs, b, lineBreak)
	}
	return strings.NewReplacer(pairs...)
}

// Text quotes what someone wrote: it can open no tag and begin no line.
func Text(text string) string { return textQuoter.Replace(text) }

// Label quotes a name, a room or an id: it stays on its line and outside brackets.
func Label(label string) string { return labelQuoter.Replace(label) }

// Author shows a name with the id that it cannot fake.
func Author(a chat.Author) string { return Label(a.Name) + " [" + Label(a.ID) + "]" }

// Line quotes a message for an agent in about most bytes. Everything that Gavel
// vouches for comes before anything that a participant supplied.
func Line(m *record.Message, agent string, most int) string {
	var b strings.Builder
	b.Grow(min(len(m.Text), most) + 96)
	b.WriteString("[" + chat.Ref(m.Seq) + " " + m.Time.UTC().Format("2006-01-02 15:04Z"))
	mark := func(marker string, when bool) {
		if when {
			b.WriteString(", " + marker)
		}
	}
	own := m.Agent == agent
	mark("by you", own)
	mark("bot", m.Author.Bot && !own)
	mark("notice", m.Kind == chat.KindNotice || m.Kind == chat.KindFailure)
	mark("edited", m.Edited)
	mark("gap in the record", m.Kind == chat.KindGap)
	if m.Kind == chat.KindEdit {
		mark("correction: "+chat.Ref(m.ReplySeq)+" was edited after you saw it", true)
	} else if m.ReplySeq != 0 {
		mark("replies to "+chat.Ref(m.ReplySeq), true)
	}
	mark("addresses you", !own && m.Kind == chat.KindMessage && m.Addresses(agent))
	b.WriteString("] ")
	if m.Kind != chat.KindGap {
		b.WriteString(Author(m.Author) + ": ")
	}
	b.WriteString(clip(Text(m.Text), most))
	return b.String()
}

// clip keeps the head and tail of a text that is longer than most bytes, and
// counts what it leaves out. It joins them on one line, so quoting still holds.
func clip(text string, most int) string {
	if len(text) <= most {
		return text
	}
	head, tail := most*2/3, len(text)-most/3
	for head > 0 && !utf8.RuneStart(text[head]) {
		head--
	}
	for tail < len(text) && !utf8.RuneStart(text[tail]) {
		tail++
	}
	return fmt.Sprintf("%s <omitted characters=\"%d\"/> %s",
		strings.TrimRight(text[:head], " \n"), utf8.RuneCountInString(text[head:tail]), text[tail:])
}

// visible reports whether a message belongs in an agent's prompts. Gavel's own
// notices do not, so that no error becomes part of the agent's context.
func visible(m *record.Message) bool {
	return !m.Deleted && m.Kind != chat.KindInvitation && (m.Agent == "" || m.Kind == chat.KindReply)
}

func omitted(messages int64) string { return fmt.Sprintf("<omitted messages=\"%d\"/>", messages) }
