package gate

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// An atom is one character of a pattern, or an escape that stands for a set.
type atom struct {
	char rune
	set  string // as members of a Go class
}

func (a atom) inClass() string {
	if a.set != "" {
		return a.set
	}
	return byNumber(fold(a.char))
}

// escapes are those of one letter. Unlike Go's, JavaScript's \s goes beyond ASCII.
var escapes = map[rune]atom{
	'd': {set: `\d`},
	'D': {set: `\D`},
	'w': {set: `\w`},
	'W': {set: `\W`},
	's': {set: `\t-\r \xa0\x{1680}\x{2000}-\x{200a}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff}`},
	'S': {set: `\x00-\x08\x0e-\x1f!-\x9f\xa1-\x{167f}\x{1681}-\x{1fff}\x{200b}-\x{2027}\x{202a}-\x{202e}` +
		`\x{2030}-\x{205e}\x{2060}-\x{2fff}\x{3001}-\x{fefe}\x{ff00}-\x{10ffff}`},
	'b': {char: '\b'}, // in a class; elsewhere it is a word boundary
	'f': {char: '\f'},
	'n': {char: '\n'},
	'r': {char: '\r'},
	't': {char: '\t'},
	'v': {char: '\v'},
}

// foreignEscapes mean something in other dialects. JavaScript would match the
// bare letter, which their author cannot have wanted.
var foreignEscapes = map[string]string{
	"A":  "write ^ for the start of the text",
	"zZ": "write $ for the end of the text",
	"pP": "list the characters instead, as in [a-zà-ÿ]",
	"QE": "escape each character, or use a filter of type text",
	"xu": `write \\xHH or \\uHHHH, or the character itself`,
}

var (
	hexSyntax           = regexp.MustCompile(`^(?:x[[:xdigit:]]{2}|u[[:xdigit:]]{4})`)
	lowSurrogateSyntax  = regexp.MustCompile(`^\\u[dD][c-fC-F][[:xdigit:]]{2}`)
	controlSyntax       = regexp.MustCompile(`^c[a-zA-Z]`)
	backreferenceSyntax = regexp.MustCompile(`^(?:[1-9]\d*|0\d+|k<\w*>)`)
)

func (t *translator) atom() atom {
	if !t.take(`\`) {
		return atom{char: t.takeChar()}
	}
	if t.rest == "" {
		t.refuse("the pattern ends in a backslash", `remove it, or write \\\\ for the character`)
	} else if reference := t.takeMatch(backreferenceSyntax); reference != "" {
		t.refuse(`the backreference or octal escape \`+reference+" is not supported", "write out the text that it stands for")
	} else if hex := t.takeMatch(hexSyntax); hex != "" {
		return atom{char: t.wholeChar(hexValue(hex[1:]))}
	} else if control := t.takeMatch(controlSyntax); control != "" {
		return atom{char: rune(control[1] % 32)}
	} else if t.take("0") {
		return atom{char: 0}
	}
	return t.simpleEscape(t.takeChar())
}

func (t *translator) simpleEscape(char rune) atom {
	if known, ok := escapes[char]; ok {
		return known
	}
	if char < utf8.RuneSelf && unicode.IsLetter(char) {
		fix := "remove the backslash"
		for letters, advice := range foreignEscapes {
			if strings.ContainsRune(letters, char) {
				fix = advice
			}
		}
		t.refuse(fmt.Sprintf(`\%c here would match only the letter %[1]c`, char), fix)
	}
	return atom{char: char}
}

// wholeChar joins the first half of a surrogate pair to the second.
func (t *translator) wholeChar(unit rune) rune {
	if !utf16.IsSurrogate(unit) {
		return unit
	}
	second := strings.TrimPrefix(t.takeMatch(lowSurrogateSyntax), `\u`)
	char := utf16.DecodeRune(unit, hexValue(second))
	if char == unicode.ReplacementChar {
		t.refuse(fmt.Sprintf(`\u%04x is half of a character`, unit), "write the whole character, as in [😀-🙏]")
	}
	return char
}

// hexValue returns 0 for no digits.
func hexValue(digits string) rune {
	value, _ := strconv.ParseUint(digits, 16, 16)
	return rune(value)
}
