package record

import (
	"errors"
	"fmt"
)

// The kinds of refusal, for [errors.Is]. A refused request has changed nothing.
var (
	ErrInvalid  = errors.New("invalid request")
	ErrTooLarge = errors.New("too large")
	ErrNotFound = errors.New("not found")
	// ErrConflict says that the request does not fit the state of things.
	ErrConflict = errors.New("conflict")
)

// ErrUnavailable says that the host has stopped or its store is failing. The
// request may or may not have been committed, and is safe to repeat.
var ErrUnavailable = errors.New("unavailable")

// Refuse returns an error of the kind, with a message of its own.
func Refuse(kind error, format string, args ...any) error {
	return refusal{kind, fmt.Sprintf(format, args...)}
}

type refusal struct {
	kind error
	text string
}

func (r refusal) Error() string { return r.text }
func (r refusal) Unwrap() error { return r.kind }
