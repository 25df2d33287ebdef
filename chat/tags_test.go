package chat_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gavel/gavel/chat"
)

func TestMentions(t *testing.T) {
	for _, c := range []struct {
		name    string
		yes, no []string
	}{
		{
			"ada",
			[]string{
				"@ada", "hi @ADA!", "(@ada)", "@ada's turn", "**@ada**", "@adam and @ada", "@@ada", "❤️@ada", "@bob/@ada",
				"ada: hi", " \nAda, hi", "ada:", "ada：你好", "请问@ada你好",
			},
			[]string{
				"", "@", "ada", "ada is right", "ask ada: now", "adam: hi", "@adam", "@ada2", "@ada_bot", "@ada-bot", "@ ada",
				"kim@ada.org", "ada://host", "@ada\u0301",
			},
		},
		{"Zoë", []string{"@ZOË", "zoë, hi"}, []string{"@zoe", "@zoëy"}},
		{"groß", []string{"@GROẞ", "GROẞ: hi"}, []string{"@gro"}},
		{"", nil, []string{"", "@", ": hi"}},
	} {
		for want, texts := range map[bool][]string{true: c.yes, false: c.no} {
			for _, text := range texts {
				if chat.Mentions(text, c.name) != want {
					t.Errorf("Mentions(%q, %q) = %v", text, c.name, !want)
				}
			}
		}
	}
}

func FuzzMentions(f *testing.F) {
	f.Add("hi @ada", "ada")
	f.Add("@\xff@", "é")
	f.Fuzz(func(t *testing.T, text, name string) {
		if chat.Mentions(text, name) && !strings.ContainsAny(text, "@:,：，、") {
			t.Errorf("%q mentions %q with nothing to mark it", text, name)
		}
		if name != "" && !chat.Mentions(text+" @"+name+" "+text, name) {
			t.Errorf("%q around it hides a mention of %q", text, name)
		}
	})
}

func ExampleMentions() {
	fmt.Println(chat.Mentions("Ada, is it up?", "ada"))
	fmt.Println(chat.Mentions("thanks @ada!", "ada"))
	fmt.Println(chat.Mentions("I asked ada already", "ada"))
	// Output:
	// true
	// true
	// false
}
