// Package channeltest checks that a [chat.Channel] keeps its contract.
//
// Every driver runs the suite with [Run], against a real server or a stand-in.
// [Inbox] is useful on its own, for a driver's other tests.
package channeltest

import (
	"fmt"
	"testing"

	"github.com/gavel/gavel/chat"
)

// A Rig is a channel that is not yet running, and a room on its network with one
// other user in it. Its functions are called on the test's goroutine and may fail the test.
type Rig struct {
	// Channel must report good health once it hears what is said in Room.
	Channel chat.Channel
	// Room is spelled as in the messages that Channel delivers.
	Room string
	// Mention is what the user writes to address the agent, such as "@ada".
	Mention string

	// Say posts in the room as the user, and returns once the network has it.
	Say func(text string)
	// Seen waits for the agent's next message in the room, and returns the
	// text that the network shows. It fails the test if the agent does
	// anything else there, such as leave.
	Seen func() string
	// Cut breaks the channel's connection, and keeps it broken until restore is called.
	Cut func() (restore func())

	// CheckPart says why a part would be invalid on the network, if it would.
	CheckPart func(part string) error
	// Imitations are texts that would be commands or mass mentions if they were
	// sent as they are. The suite adds some of its own.
	Imitations []string
	// FetchesGaps says that what is said during an outage must be delivered
	// afterwards. Otherwise it is enough to record the gap.
	FetchesGaps bool
}

// Run runs the suite as parallel subtests, each with a rig of its own.
func Run(t *testing.T, newRig func(t *testing.T) Rig) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			f := &fixture{T: t, Rig: newRig(t), inbox: new(Inbox)}
			f.stop = f.inbox.Start(t, f.Channel)
			f.inbox.AwaitHealthy(t)
			c.run(f)
		})
	}
}

// A fixture is a rig whose channel is running and healthy.
type fixture struct {
	*testing.T
	Rig
	inbox *Inbox
	stop  func()
	posts int
}

func (f *fixture) newPost(text string) chat.Post {
	f.posts++
	return chat.Post{
		ID:           fmt.Sprint("post-", f.posts),
		Conversation: chat.Conversation{Channel: f.Channel.Name(), Room: f.Room},
		Kind:         chat.KindReply,
		Text:         text,
	}
}

// post sends text as the host would, and returns the messages that the room saw.
func (f *fixture) post(text string) (seen []string) {
	f.Helper()
	post := f.newPost(text)
	parts := f.Channel.Split(post)
	if len(parts) == 0 {
		f.Fatalf("Split(%q) gave no parts", text)
	}
	for i, part := range parts {
		if err := f.CheckPart(part); err != nil {
			f.Errorf("part %d, %q: %v", i, part, err)
		}
		if _, err := f.Channel.Send(f.Context(), chat.Part{Post: post, Index: i, Text: part}); err != nil {
			f.Fatalf("Send(%q): %v", part, err)
		}
		seen = append(seen, f.Seen())
	}
	return seen
}

// expect returns the next message delivered, which must have this text.
func (f *fixture) expect(text string) chat.Message {
	f.Helper()
	m := f.inbox.Next(f)
	if m.Text != text {
		f.Fatalf("delivered %+v, want the text %q", m, text)
	}
	return m
}
