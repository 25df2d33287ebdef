package model

import "time"

// Kind says what to do about an [Error].
type Kind string

// The kinds of error.
const (
	Transient Kind = "transient" // the same call may work soon
	Wait      Kind = "wait"      // the provider said when to call again
	TooLong   Kind = "too-long"  // a shorter request may work
	Busy      Kind = "busy"      // an outside agent is at other work
	Permanent Kind = "permanent" // calling again cannot help
)

// An Error is a failed model call. Any agent may return one to have its turn
// tried again.
type Error struct {
	Kind Kind
	// Code names the cause in Gavel's own words, such as "bad-key". It is the
	// only part of the error that a room may see.
	Code string
	// RetryAfter is the stated wait of a [Wait] error. Zero means that the
	// provider stated an end that is no valid time, so the wait has none.
	RetryAfter time.Duration
	// Err is the provider's account, for the operator.
	Err error
}

func (e *Error) Error() string {
	if e.Err == nil {
		return e.Code
	}
	return e.Code + ": " + e.Err.Error()
}

func (e *Error) Unwrap() error { return e.Err }
