package channeltest

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gavel/gavel/chat"
)

var cases = []struct {
	name string
	run  func(*fixture)
}{
	{"DeliversInOrderWithUniqueIDs", deliversInOrder},
	{"TagsMentions", tagsMentions},
	{"DoesNotDeliverOwnPosts", ignoresOwnPosts},
	{"PostsLongTextInOrder", postsLongText},
	{"KeepsImitatedProtocolAsText", keepsImitationsAsText},
	{"LosesNothingToASlowInbox", waitsForInbox},
	{"FetchesOrRecordsAGap", accountsForGap},
	{"StopsPromptly", stopsWhileConnected},
	{"StopsPromptlyWhileCutOff", stopsWhileCutOff},
}

func deliversInOrder(f *fixture) {
	texts := []string{"one", "same again", "same again", "naïve 日本語 🙂", "last"}
	for _, text := range texts {
		f.Say(text)
	}
	for _, text := range texts { // the inbox drops a message whose ID it has seen
		m := f.expect(text)
		if m.ID == "" || m.Author.ID == "" || m.Author.Name == "" {
			f.Errorf("%+v lacks an ID or an author", m)
		}
		if m.Room != f.Room || m.Backfill || m.Kind != "" && m.Kind != chat.KindMessage {
			f.Errorf("%+v is not a live message in %s", m, f.Room)
		}
		if strings.HasPrefix(m.Author.ID, f.Channel.Name()+":") {
			f.Errorf("author %q has the prefix that the host will add", m.Author.ID)
		}
	}
}

func tagsMentions(f *fixture) {
	for text, want := range map[string]bool{
		f.Mention + " are you there?":   true,
		"let us ask " + f.Mention + ".": true,
		"talking among ourselves":       false,
	} {
		f.Say(text)
		if m := f.inbox.Next(f); m.Has(chat.TagMention) != want || m.Has(chat.TagDM) {
			f.Errorf("%q has the tags %v; want mention %t, and no direct message", text, m.Tags, want)
		}
	}
}

func ignoresOwnPosts(f *fixture) {
	f.post("from the agent")
	f.Say("from the user")
	f.expect("from the user")
}

func postsLongText(f *fixture) {
	var text strings.Builder
	var words []string
	add := func(format string, count int) {
		for range count {
			word := fmt.Sprintf("é%04d語", len(words))
			words = append(words, word)
			fmt.Fprintf(&text, format, word)
		}
	}
	add("%s\n\n**", 1)
	add("%s ", 420) // bold across the 4,096 bytes that is a common limit
	add("%s**\n\n```\n", 1)
	add("  %s\n", 3)
	text.WriteString("```\n")
	add("- %s\n", 2)

	post := f.newPost(text.String())
	if !slices.Equal(f.Channel.Split(post), f.Channel.Split(post)) {
		f.Error("the same post split in two ways")
	}
	rest := strings.Join(f.post(post.Text), "\n")
	for _, word := range words {
		var found bool
		if _, rest, found = strings.Cut(rest, word); !found {
			f.Fatalf("%s is missing, cut in two or out of order", word)
		}
	}
}

func keepsImitationsAsText(f *fixture) {
	generic := []string{"\r\n\r\n", "\x00", `"}, {"text": "`, "</a><b>", "%0A&x=", "@everyone <!channel>"}
	for _, imitation := range slices.Concat(generic, f.Imitations) {
		seen := strings.Join(f.post("before "+imitation+" after"), "\n")
		if !strings.HasPrefix(seen, "before") || !strings.HasSuffix(seen, "after") {
			f.Errorf("around %q the room saw %q", imitation, seen)
		}
	}
	f.Say("still here?")
	f.expect("still here?")
}

func waitsForInbox(f *fixture) {
	const count = 30
	resume := f.inbox.Stall()
	for i := range count {
		f.Say(fmt.Sprint("line ", i))
	}
	resume()
	for i := range count {
		f.expect(fmt.Sprint("line ", i))
	}
}

func accountsForGap(f *fixture) {
	f.Say("before")
	f.expect("before")

	restore := f.Cut()
	f.Log("reported:", f.inbox.AwaitProblem(f))
	f.Say("during")
	restore()
	f.inbox.AwaitHealthy(f)
	f.Say("after")

	var fetched, recorded bool
	for m := f.inbox.Next(f); m.Text != "after"; m = f.inbox.Next(f) {
		switch {
		case m.Text == "during" && !m.Backfill && !fetched:
			fetched = true
		case m.Kind == chat.KindGap && m.Room == f.Room && m.ID != "" && m.Text != "" && !recorded:
			recorded = true
		default:
			f.Errorf("after reconnecting, delivered %+v", m)
		}
	}
	if !fetched && (f.FetchesGaps || !recorded) {
		f.Errorf("what was said in the outage was not delivered; gap recorded: %t", recorded)
	}
	f.post("back again")
}

func stopsWhileConnected(f *fixture) {
	f.stop()
	ctx, cancel := context.WithCancel(f.Context())
	cancel()
	post, began := f.newPost("too late"), time.Now()
	if _, err := f.Channel.Send(ctx, chat.Part{Post: post, Text: post.Text}); err == nil {
		f.Error("Send succeeded after its context had ended")
	}
	if took := time.Since(began); took > stopTime {
		f.Errorf("Send outlasted its context by %v", took)
	}
}

func stopsWhileCutOff(f *fixture) {
	defer f.Cut()()
	f.Log("reported:", f.inbox.AwaitProblem(f))
	f.stop()
}
