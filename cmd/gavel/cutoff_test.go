package main

import (
	"strings"
	"testing"
	"time"
)

var cutoffNow = time.Date(2030, 3, 10, 12, 0, 0, 0, time.FixedZone("", 2*3600))

func TestCutoffIsLocalDateOrAge(t *testing.T) {
	for text, want := range map[string]string{
		"2030-01-02":                "2030-01-01T22:00:00Z",
		"2030-01-02 15:04":          "2030-01-02T13:04:00Z",
		"2030-01-02 15:04:05":       "2030-01-02T13:04:05Z",
		"2030-01-02t15:04:05z":      "2030-01-02T15:04:05Z",
		"2030-01-02T15:04:05-05:00": "2030-01-02T20:04:05Z",
		"0s":                        "2030-03-10T10:00:00Z",
		"90min":                     "2030-03-10T08:30:00Z",
		"12h":                       "2030-03-09T22:00:00Z",
		"30d":                       "2030-02-08T10:00:00Z",
		"8w":                        "2030-01-13T10:00:00Z",
	} {
		if at, err := parseCutoff(text, cutoffNow); err != nil || at.UTC().Format(time.RFC3339) != want {
			t.Errorf("%s is %v, %v; want %s", text, at.UTC(), err, want)
		}
	}
}

func TestCutoffThatCouldBeMisreadIsRefused(t *testing.T) {
	for want, texts := range map[string][]string{
		"is ambiguous, or is no time": {"", "01/02/2030", "01-02-2030", "30-01-02", "2030-02-30", "2030", "30", "6m", "6M", "-1d", "9999999999999999999d"},
		"is before 1970":              {"0001-01-01T00:00:00Z", "999999999w"},
	} {
		for _, text := range texts {
			if at, err := parseCutoff(text, cutoffNow); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%q is %v, %v; want an error with %q", text, at, err, want)
			}
		}
	}
}
