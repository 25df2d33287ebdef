package irc

import (
	"fmt"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ergochat/irc-go/ircmsg"

	"github.com/gavel/gavel/chat"
)

// Allowances for what a server puts around our text when it relays it. They are
// fixed so that a post splits the same way on every connection.
const (
	nickBytes    = 32
	userBytes    = 12
	hostBytes    = 64
	framingBytes = len(":!@ PRIVMSG  :\r\n")
	minTextBytes = 64
)

// Split implements [chat.Channel]. Each part is one line.
func (c *Channel) Split(post chat.Post) []string {
	source := max(len(c.cfg.Nick)+len("_"), nickBytes) + userBytes + hostBytes
	target := max(len(post.Thread)+len(post.Room), nickBytes)
	width := max(maxLineBytes-framingBytes-source-target, minTextBytes)

	text := sanitize(post.Text)
	if parts := fit(renderMarkdown(text), width, c.cfg.MaxLines); len(parts) > 0 {
		return parts
	}
	return fit(text, width, c.cfg.MaxLines) // it was all markup, such as "---"
}

var whitespace = strings.NewReplacer("\r\n", "\n", "\t", "    ")

// sanitize leaves valid UTF-8 whose only control character is LF. So text cannot
// end a line early, open a CTCP request, or set formatting that we do not know of.
func sanitize(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case strings.ContainsRune("\n\r\v\f\u0085\u2028\u2029", r):
			return '\n'
		case unicode.IsControl(r):
			return utf8.RuneError
		}
		return r
	}, whitespace.Replace(text))
}

// fit cuts formatted text into at most maxLines lines of at most width bytes.
// Clients reset formatting at each line, so each opens and closes its own.
func fit(text string, width, maxLines int) []string {
	var parts []string
	var open string // the formatting codes in force
	total := 0
	for piece := range wrap(text, width-2*len(styleCodes)) {
		before := open
		open = toggle(open, piece)
		if strings.TrimFunc(piece, isInvisible) == "" {
			continue // IRC has no empty message
		}
		if total++; total <= maxLines {
			parts = append(parts, before+piece+open)
		}
	}
	if total > maxLines {
		parts[maxLines-1] = fmt.Sprintf("[%d more lines left out]", total-maxLines+1)
	}
	return parts
}

// toggle returns the codes in force after text, given those in force before it.
func toggle(open, text string) string {
	for code := range strings.SplitSeq(styleCodes, "") {
		switch {
		case strings.Count(text, code)%2 == 0:
		case strings.Contains(open, code):
			open = strings.Replace(open, code, "", 1)
		default:
			open += code
		}
	}
	return open
}

func isInvisible(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }

// wrap yields the lines of text, cutting those longer than width.
func wrap(text string, width int) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := range strings.SplitSeq(text, "\n") {
			for rest != "" {
				at := cutPoint(rest, width)
				if !yield(strings.TrimRight(rest[:at], " ")) {
					return
				}
				rest = strings.TrimLeft(rest[at:], " ")
			}
		}
	}
}

// cutPoint prefers the end of a sentence, then of a word, then of a character.
func cutPoint(text string, width int) int {
	if len(text) <= width {
		return len(text)
	}
	head := ircmsg.TruncateUTF8Safe(text, width)
	sentence := 0
	for _, end := range []string{". ", "! ", "? ", "。", "！", "？"} {
		if i := strings.LastIndex(head, end); i >= 0 {
			sentence = max(sentence, i+len(end))
		}
	}
	if sentence > width*2/3 {
		return sentence
	}
	// Even an early space is worth it if the next line then holds a URL whole.
	if space := strings.LastIndexByte(head, ' ') + 1; space > width/2 || space > 0 && startsWithShortWord(text[space:], width) {
		return space
	}
	for at := len(head); at > width/2; at-- {
		if utf8.RuneStart(text[at]) && !joinedAt(text, at) {
			return at
		}
	}
	return len(head)
}

func startsWithShortWord(text string, width int) bool {
	return len(text) <= width || strings.Contains(text[:width], " ")
}

// joinedAt reports whether the runes on both sides of i are drawn as one, as an
// accent is with its letter and the members of an emoji are with each other.
func joinedAt(text string, i int) bool {
	const zeroWidthJoiner = '\u200d'
	before, _ := utf8.DecodeLastRuneInString(text[:i])
	after, _ := utf8.DecodeRuneInString(text[i:])
	return before == zeroWidthJoiner || after == zeroWidthJoiner || unicode.In(after, unicode.Mark, unicode.Sk)
}
