package provider

import (
	"errors"
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// statedWait reports whether a response says when to call again. The wait is
// zero if it is too long to represent.
//
// OpenAI's x-ratelimit-reset-* headers are not read. They say when a limit will
// be wholly restored, which can be hours after the next call would be let in.
func statedWait(h http.Header, now time.Time) (time.Duration, bool) {
	for _, name := range []string{"Retry-After-Ms", "X-Amz-Retry-After"} {
		if wait, ok := parseCount(h.Get(name), time.Millisecond); ok {
			return wait, true
		}
	}
	retryAfter := h.Get("Retry-After")
	end, err := http.ParseTime(retryAfter)
	if err != nil {
		return parseCount(retryAfter, time.Second)
	}
	if date, err := http.ParseTime(h.Get("Date")); err == nil {
		now = date // the server's clock set the end, and ours may differ
	}
	return asWait(float64(end.Sub(now)))
}

// parseCount reads a decimal number of units.
func parseCount(s string, unit time.Duration) (time.Duration, bool) {
	if strings.Trim(s, "0123456789.eE+") != "" {
		return 0, false // ParseFloat would take "inf" and "0x1p4"
	}
	n, err := strconv.ParseFloat(s, 64)
	if err != nil && !errors.Is(err, strconv.ErrRange) {
		return 0, false
	}
	return asWait(math.Round(n * float64(unit)))
}

func asWait(nanoseconds float64) (time.Duration, bool) {
	switch {
	case nanoseconds < 1:
		return 0, false
	case nanoseconds >= math.MaxInt64:
		return 0, true
	}
	return time.Duration(nanoseconds), true
}
