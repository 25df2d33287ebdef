package main

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// A cutoff is a time, given as a date or as an age.
type cutoff struct{ at time.Time }

func (c *cutoff) UnmarshalText(text []byte) (err error) {
	c.at, err = parseCutoff(string(text), time.Now())
	return err
}

var (
	dateLayouts = []string{time.DateOnly, "2006-01-02T15:04", "2006-01-02T15:04:05", time.RFC3339}
	// age has no "m": whoever means months by it would lose nearly everything.
	age      = regexp.MustCompile(`^(\d{1,9})(s|min|h|d|w)$`)
	ageUnits = map[string]int64{"s": 1, "min": 60, "h": 3600, "d": 24 * 3600, "w": 7 * 24 * 3600}
)

// parseCutoff takes a date with no zone to be in that of now.
func parseCutoff(text string, now time.Time) (time.Time, error) {
	at, ok := readCutoff(text, now)
	if !ok {
		return at, fmt.Errorf(`%q is ambiguous, or is no time: write 2030-01-02, "2030-01-02 15:04", `+
			`2030-01-02T15:04:05Z, or an age such as 90min, 12h, 30d or 8w`, text)
	} else if at.Unix() < 0 { // the zero time would be no filter at all
		return at, fmt.Errorf("%q is before 1970", text)
	}
	return at, nil
}

func readCutoff(text string, now time.Time) (time.Time, bool) {
	if match := age.FindStringSubmatch(text); match != nil {
		n, _ := strconv.ParseInt(match[1], 10, 64) // nine digits fit
		return time.Unix(now.Unix()-n*ageUnits[match[2]], int64(now.Nanosecond())), true
	}
	for _, layout := range dateLayouts {
		if at, err := time.ParseInLocation(layout, strings.Replace(strings.ToUpper(text), " ", "T", 1), now.Location()); err == nil {
			return at, true
		}
	}
	return time.Time{}, false
}
