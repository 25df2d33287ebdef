package gate

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"
)

const watchInterval = time.Second

// Load reads the rule file at path. A mistake in it is a wrapped [*Error], with
// text that starts "path:line:column".
func Load(path string) (*Rules, error) { return read(path).parse() }

// Watch calls changed with what [Load] gives for path: at once, and then within
// a second of each change to the file's text. A file that is missing or bad is
// reported once, and the caller should keep the rules it has. Watch returns
// when ctx ends.
func Watch(ctx context.Context, path string, changed func(*Rules, error)) {
	ticker := time.NewTicker(watchInterval)
	defer ticker.Stop()

	// Comparing text works where timestamps and notifications do not: with two
	// edits in one tick, a swapped symbolic link, or a network file system.
	last := read(path)
	changed(last.parse())
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if current := read(path); !current.equal(last) {
			last = current
			changed(current.parse())
		}
	}
}

// A reading is one attempt to read a rule file.
type reading struct {
	path string
	data []byte
	err  error
}

func read(path string) reading {
	script := filepath.Join(filepath.Dir(path), "gate.js")
	if _, err := os.Stat(script); err == nil {
		return reading{err: fmt.Errorf(
			"%s: gate scripts are not supported, and ignoring this one would let through what it stops; write it as rules in %s, then remove it",
			script, filepath.Base(path))}
	}
	file, err := os.Open(path)
	if err != nil {
		return reading{err: err}
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFileSize+1)) // enough for Parse to refuse it
	return reading{path, data, err}
}

func (r reading) equal(other reading) bool {
	return bytes.Equal(r.data, other.data) && fmt.Sprint(r.err) == fmt.Sprint(other.err)
}

func (r reading) parse() (*Rules, error) {
	if r.err != nil {
		return nil, r.err
	}
	rules, err := Parse(r.data)
	if err != nil {
		return nil, fmt.Errorf("%s:%w", r.path, err)
	}
	return rules, nil
}
