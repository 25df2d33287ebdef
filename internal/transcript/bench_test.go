package transcript_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/internal/transcript"
	"github.com/gavel/gavel/record"
)

// An agent's first prompt in a room has to count what it leaves out. Later
// ones read only their window, which is from two thirds full to full.
func BenchmarkPrompt(b *testing.B) {
	for _, messages := range []int{100, 200_000} {
		r := newRoom(b)
		chatter := make([]*record.Message, messages)
		for i := range chatter {
			chatter[i] = r.message(fmt.Sprint("user", i%7), strings.Repeat("the deploy is slow today ", 1+i%6))
			chatter[i].Tags = []string{chat.TagGroup, chat.TagFromHuman}
		}
		r.add(chatter...)
		question := r.say("kim", "@ada why?")
		for _, tokens := range []int{8_000, 32_000} {
			for _, which := range []string{"first", "later"} {
				b.Run(fmt.Sprintf("messages=%d/tokens=%d/%s", messages, tokens, which), func(b *testing.B) {
					r.budget, r.window = tokens*transcript.BytesPerToken, record.Window{}
					r.prompt(question)
					b.ReportAllocs()
					for b.Loop() {
						if which == "first" {
							r.window = record.Window{}
						}
						r.prompt(question)
					}
				})
			}
		}
	}
}
