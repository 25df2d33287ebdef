package gate

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"
)

// An Error is the reason that a rule file was refused.
type Error struct {
	// Line and Column count from 1, the column in characters.
	Line, Column int
	// Path names the value, as in "policies[2].match.tagsAny". It is empty for
	// the file as a whole.
	Path    string
	Problem string
	Fix     string
}

func (e *Error) Error() string {
	place := fmt.Sprintf("%d:%d", e.Line, e.Column)
	if e.Path != "" {
		place += ": " + e.Path
	}
	return place + ": " + e.Problem + "; " + e.Fix
}

func errorAt(text []byte, offset int, path, problem, fix string) *Error {
	before := text[:offset]
	lineStart := bytes.LastIndexByte(before, '\n') + 1
	return &Error{
		Line:    1 + bytes.Count(before, []byte("\n")),
		Column:  1 + utf8.RuneCount(before[lineStart:]),
		Path:    path,
		Problem: problem,
		Fix:     fix,
	}
}

// syntaxError explains why text is not JSON, or returns nil if it is.
func syntaxError(text []byte, path string) *Error {
	// Unmarshal counts its offset from the start of the text; a Decoder does not.
	syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text, new(json.RawMessage)))
	if !ok {
		return nil
	}
	content := bytes.TrimRight(text, jsonSpace)
	if len(content) == 0 {
		return errorAt(text, 0, path, "the file is empty", "write "+exampleFile)
	}
	if syntax.Offset >= int64(len(text)) && endsEarly(text) {
		return errorAt(text, len(content), path, "the file ends too early", "close every quote, [ and {")
	}

	offset := int(syntax.Offset) - 1
	char, _ := utf8.DecodeRune(text[offset:])
	before := bytes.TrimRight(text[:offset], jsonSpace)
	if (char == '}' || char == ']') && bytes.HasSuffix(before, []byte(",")) {
		return errorAt(text, len(before)-1, path, "JSON allows no comma after the last item", "remove it")
	}
	problem, fix := diagnose(char, syntax.Error())
	return errorAt(text, offset, path, problem, fix)
}

// endsEarly reports whether text is sound as far as it goes.
func endsEarly(text []byte) bool {
	err := json.NewDecoder(bytes.NewReader(text)).Decode(new(json.RawMessage))
	return errors.Is(err, io.ErrUnexpectedEOF)
}

// diagnose names the slip that most often puts char where encoding/json gave
// this complaint about it.
func diagnose(char rune, complaint string) (problem, fix string) {
	unexpected := fmt.Sprintf("unexpected %q", char)
	switch {
	case strings.Contains(complaint, "escape"):
		return unexpected + " in a backslash escape", `double the backslash, as in "\\d"`
	case strings.Contains(complaint, "in string"):
		return unexpected + " in a string", `close the quote, or write an escape such as \n`
	case char == '/' || char == '#':
		return "JSON has no comments", "remove this one"
	case char == '`':
		return unexpected, "remove the Markdown marks around the JSON"
	case strings.ContainsRune("'‘’“”„", char):
		return unexpected, `use straight double quotes (")`
	case char != ' ' && unicode.In(char, unicode.Zs, unicode.Cf):
		return unexpected, "remove this invisible character"
	case strings.Contains(complaint, "after top-level"):
		return unexpected + " after the end of the rules", "remove it, or check the brackets before it"
	case strings.Contains(complaint, "after object key:value"), strings.Contains(complaint, "after array"):
		return unexpected, "a comma or a closing bracket is missing before it"
	case strings.Contains(complaint, "after object key"):
		return unexpected, "put a colon after the key"
	}
	return unexpected, "write keys and words in double quotes, and numbers as plain digits"
}
