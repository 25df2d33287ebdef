// Package hint suggests what a mistyped word was meant to be.
package hint

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// maxEdits is the most by which even a long word may miss.
const maxEdits = 3

// Closest returns the known word that is fewest edits from word, ignoring
// letter case, if it is near enough to be a likely slip. The first wins a tie.
func Closest(word string, known []string) (string, bool) {
	word = strings.ToLower(word)
	length := utf8.RuneCountInString(word)
	// One edit for every three letters begun, but never the whole word.
	allowed := min((length+2)/3, length-1, maxEdits)

	best, found := "", false
	for _, candidate := range known {
		if edits := levenshtein.ComputeDistance(word, strings.ToLower(candidate)); edits <= allowed {
			best, found, allowed = candidate, true, edits-1
		}
	}
	return best, found
}

// DidYouMean returns advice for an error message: `did you mean "x"?` if a
// known word is close, else `use one of: a, b, c`. With no known words it
// returns "".
func DidYouMean(word string, known []string) string {
	if closest, ok := Closest(word, known); ok {
		return fmt.Sprintf("did you mean %q?", closest)
	}
	if len(known) == 0 {
		return ""
	}
	return "use one of: " + strings.Join(known, ", ")
}
