package hint_test

import (
	"testing"

	"github.com/gavel/gavel/internal/hint"
)

func TestClosest(t *testing.T) {
	known := []string{"name", "tagsAny", "tagsAll", "rate_limit", "x", "größe"}
	tests := []struct{ name, word, want string }{
		{"the word itself", "name", "name"},
		{"another case", "TAGSANY", "tagsAny"},
		{"swapped letters", "naem", "name"},
		{"another convention", "rateLimit", "rate_limit"},
		{"the nearer of two", "tagAll", "tagsAll"},
		{"the first of a tie", "tagsA", "tagsAny"},
		{"letters, not bytes", "grose", "größe"},
		{"nothing like it", "channel", ""},
		{"nothing in common", "y", ""},
		{"no word", "", ""},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			if got, ok := hint.Closest(tt.word, known); got != tt.want || ok != (tt.want != "") {
				t.Errorf("Closest(%q) = %q, %t; want %q", tt.word, got, ok, tt.want)
			}
		})
	}
}

func TestDidYouMean(t *testing.T) {
	tests := []struct {
		word  string
		known []string
		want  string
	}{
		{"slak", []string{"irc", "slack"}, `did you mean "slack"?`},
		{"pigeon", []string{"irc", "slack"}, "use one of: irc, slack"},
		{"pigeon", nil, ""},
	}
	for _, tt := range tests {
		if got := hint.DidYouMean(tt.word, tt.known); got != tt.want {
			t.Errorf("DidYouMean(%q, %q) = %q, want %q", tt.word, tt.known, got, tt.want)
		}
	}
}
