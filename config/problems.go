package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// maxProblems keeps the wrong file altogether from filling the screen.
const maxProblems = 20

// problems gathers what is wrong with a file, so that one run reports it all.
type problems struct {
	file  *File
	errs  []error
	count int
}

func (p *problems) err() error { return errors.Join(p.errs...) }

// failf notes a problem with the value at a key.
func (p *problems) failf(key, format string, args ...any) {
	if p.count++; len(p.errs) == maxProblems {
		return
	}
	err := p.file.errorf(key, format, args...)
	if !slices.ContainsFunc(p.errs, func(noted error) bool { return noted.Error() == err.Error() }) {
		p.errs = append(p.errs, err)
	}
}

// fail notes each line of a driver's error as a problem of its own.
func (p *problems) fail(key string, err error) {
	for line := range strings.SplitSeq(err.Error(), "\n") {
		p.failf(key, "%s", line)
	}
}

// soundSince returns a function that reports whether no problem has been noted
// since, so that one mistake is not reported again by all that it leads to.
func (p *problems) soundSince() func() bool {
	before := p.count
	return func() bool { return p.count == before }
}

// errorf begins an error with the file, the line and the key, as far as they are known.
func (f *File) errorf(key, format string, args ...any) error {
	err, place := fmt.Errorf(format, args...), f.path
	if key != "" {
		err = fmt.Errorf("%s: %w", key, err)
	}
	// A key that is not written is placed at its table.
	for ; key != ""; key = key[:max(strings.LastIndexAny(key, ".["), 0)] {
		if line, ok := f.lines[key]; ok {
			place = fmt.Sprintf("%s:%d", f.path, line)
			break
		}
	}
	if place == "" {
		return err
	}
	return fmt.Errorf("%s: %w", place, err)
}
