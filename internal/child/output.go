package child

import (
	"cmp"
	"errors"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// An output is a pipe from a child. A process that has left the child's group
// can hold it open for ever, so once the child has exited, reads wait for only
// so long in all. A slow reader still gets everything that was written.
type output struct {
	pipe     *os.File
	finished atomic.Bool
	patience time.Duration
}

func newOutput(pipe *os.File) *output { return &output{pipe: pipe, patience: grace} }

// finish says that the child has exited. Pipes on Windows take no deadline, and
// need none, since nothing leaves a job.
func (o *output) finish() {
	_ = o.pipe.SetReadDeadline(time.Now().Add(grace))
	o.finished.Store(true)
}

func (o *output) Read(b []byte) (int, error) {
	if o.finished.Load() {
		start := time.Now()
		_ = o.pipe.SetReadDeadline(start.Add(o.patience))
		defer func() { o.patience -= time.Since(start) }()
	}
	n, err := o.pipe.Read(b)
	if errors.Is(err, os.ErrDeadlineExceeded) || errors.Is(err, os.ErrClosed) {
		err = io.EOF
	}
	return n, err
}

const (
	tailBytes = 2 << 10
	// keptBytes is more, so that a secret which straddles the tail's start is seen whole.
	keptBytes = 16 << 10
	// shortestSecret keeps a value such as "1" from being replaced everywhere.
	shortestSecret = 8
)

// A tail keeps the end of what is written to it.
type tail struct {
	env map[string]string

	mu      sync.Mutex
	kept    []byte
	written int64
}

func (t *tail) Write(b []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.written += int64(len(b))
	t.kept = append(t.kept, b...)
	t.kept = slices.Delete(t.kept, 0, max(0, len(t.kept)-keptBytes))
	return len(b), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	text := string(t.kept)
	t.mu.Unlock()
	text = Redact(text, t.env)
	if len(text) > tailBytes {
		text = "…" + text[len(text)-tailBytes:]
	}
	return strings.TrimSpace(strings.ToValidUTF8(text, ""))
}

// Redact replaces each value in text by $NAME, unless it is too short to be a secret.
func Redact(text string, values map[string]string) string {
	// One value may contain another, so the longest goes first.
	names := slices.SortedFunc(maps.Keys(values), func(a, b string) int {
		return cmp.Or(cmp.Compare(len(values[b]), len(values[a])), cmp.Compare(a, b))
	})
	for _, name := range names {
		if value := values[name]; len(value) >= shortestSecret {
			text = strings.ReplaceAll(text, value, "$"+name)
		}
	}
	return text
}

// StderrBytes counts what the child has written to stderr.
func (p *Process) StderrBytes() int64 {
	p.tail.mu.Lock()
	defer p.tail.mu.Unlock()
	return p.tail.written
}
