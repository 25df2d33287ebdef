package irc

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gavel/gavel/chat"
)

func mustNew(t testing.TB, cfg Config) *Channel {
	t.Helper()
	ch, err := New(cfg)
	if err != nil {
		t.Fatal(err)
	}
	return ch
}

func partFor(room, text string) chat.Part {
	return chat.Part{Post: chat.Post{Conversation: chat.Conversation{Room: room}, Kind: chat.KindReply, Text: text}, Text: text}
}

func mustSend(t testing.TB, ch *Channel, part chat.Part) chat.Receipt {
	t.Helper()
	receipt, err := ch.Send(t.Context(), part)
	if err != nil {
		t.Fatalf("Send(%q): %v", part.Text, err)
	}
	return receipt
}

// summary puts messages on one line, for comparing.
func summary(messages ...chat.Message) string {
	var texts []string
	for _, m := range messages {
		switch {
		case m.Kind == chat.KindGap:
			texts = append(texts, "gap")
		case m.Backfill:
			texts = append(texts, "backfill "+m.Text)
		default:
			texts = append(texts, m.Text)
		}
	}
	return strings.Join(texts, " | ")
}

func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func wantError(t testing.TB, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got the error %v, want one that says %q", err, text)
	}
}

type fate string

const (
	permanent fate = "refused for good"
	temporary fate = "to be tried again"
	unknown   fate = "of unknown fate"
)

func wantSendError(t testing.TB, err error, want fate, text string) {
	t.Helper()
	wantError(t, err, text)
	got := unknown
	if sendErr, ok := errors.AsType[*chat.SendError](err); ok {
		got = map[bool]fate{true: permanent, false: temporary}[sendErr.Permanent]
	}
	if got != want {
		t.Errorf("%v: the part is %s, want %s", err, got, want)
	}
}
