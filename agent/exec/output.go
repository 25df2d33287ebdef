package exec

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"github.com/gavel/gavel/record"
)

// An output collects a command's stdout.
type output struct {
	kept strings.Builder
	// size may be read while the output is still coming.
	size atomic.Int64
}

// readFrom reads to the end, or fails as soon as there is more than a post can hold.
func (o *output) readFrom(r io.Reader) error {
	_, err := io.Copy(o, r)
	return err
}

func (o *output) Write(b []byte) (int, error) {
	if o.size.Add(int64(len(b))) > record.MaxTextBytes {
		return 0, fmt.Errorf("the command wrote more than %d bytes", record.MaxTextBytes)
	}
	return o.kept.Write(b)
}

// text drops the byte order mark and the last line's end that many programs add.
func (o *output) text() (string, error) {
	text := o.kept.String()
	if !utf8.ValidString(text) || strings.Contains(text, "\x00") {
		return "", errors.New("the command's output is not UTF-8 text")
	}
	return strings.TrimRight(strings.TrimPrefix(text, "\uFEFF"), "\r\n"), nil
}
