package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxFileBytes = 1 << 20

// Load reads a config file. Its errors name the place and the likely fix, and
// never quote a value, which might be a secret.
func Load(path string) (*File, error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	f := &File{path: path}
	// The decoder matches keys loosely and misplaces mistakes in inline tables,
	// so it is given the File only once the shape is known to be right.
	if err := toml.Unmarshal(text, new(map[string]any)); err != nil {
		return nil, f.syntaxError(err)
	}
	if err := f.checkShape(text); err != nil {
		return nil, err
	}
	if err := toml.Unmarshal(text, f); err != nil {
		return nil, f.syntaxError(err)
	}
	return f, nil
}

// readText returns a file as UTF-8 with no byte order mark, and LF for CRLF.
func readText(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxFileBytes+1))
	if err != nil {
		return nil, err
	} else if len(text) > maxFileBytes {
		return nil, fmt.Errorf("%s: the file is larger than the limit of %d bytes", path, maxFileBytes)
	}
	for i, line := range bytes.Split(text, []byte("\n")) {
		if !utf8.Valid(line) || bytes.ContainsRune(line, 0) {
			return nil, fmt.Errorf("%s:%d: the text is not UTF-8: save the file as UTF-8", path, i+1)
		}
	}
	return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), nil
}

var (
	// quotation matches where the parser's messages repeat the file.
	quotation = regexp.MustCompile(`: .*|( but got)? U\+[0-9A-F]+( '.')?`)
	// pasted matches a message about a byte beyond ASCII.
	pasted = regexp.MustCompile(`U\+00[89A-F]`)
)

func (f *File) syntaxError(err error) error {
	problem := quotation.ReplaceAllString(strings.TrimPrefix(err.Error(), "toml: "), "")
	fix := `a line is a [table] or a key = value, with text in "straight quotes"`
	switch {
	case strings.Contains(problem, "escape"):
		fix = "put text that has backslashes in 'single quotes'"
	case pasted.MatchString(err.Error()):
		fix = "retype it, since pasted text can have curly quotes or no-break spaces"
	case strings.Contains(problem, "carriage return"):
		fix = "save the file with LF or CRLF line endings"
	case strings.Contains(problem, "already"):
		fix = "write it only once"
	case strings.Contains(problem, "new lines"):
		fix = `close the quotes, or put text of several lines in """three quotes"""`
	}
	place := f.path
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := bad.Position()
		place = fmt.Sprintf("%s:%d:%d", f.path, line, column)
	}
	return fmt.Errorf("%s: %s: %s", place, problem, fix)
}
