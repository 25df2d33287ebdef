package guide_test

import (
	"errors"
	"io/fs"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/gavel/gavel"
	"github.com/gavel/gavel/agent/agenttest"
	"github.com/gavel/gavel/agent/guide"
	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/record"
)

var manual = fstest.MapFS{
	"rules.md": {Data: []byte("# Rules\n\n## Debounce\n\nIt waits for quiet.\n\n" +
		"## Limits ##\r\n\r\nA limit also applies after a debounce, to each address.\r\n")},
	"setup.md": {Data: []byte("# Install\n\n```sh\n# as root\nmake\n```\n~~~\n```\n# still code\n~~~\n#ops is the room.\n\n" +
		"# C#\n\nThere is no client.\n")},
	"notes.txt":     {Data: []byte("# Pricing\n\nFree.")},
	"old/prices.md": {Data: []byte("# Pricing\n\nFree.")},
}

const (
	debounce = "**Debounce** (from rules.md)\n\nIt waits for quiet."
	limits   = "**Limits** (from rules.md)\n\nA limit also applies after a debounce, to each address."
)

func start(t *testing.T, pages fs.FS) *gavel.Host {
	driver, err := guide.New(pages)
	check(t, err)
	return agenttest.Start(t, gavel.Agent{Name: "guide", Driver: driver})
}

func TestAnswersWithTheBestSectionOrDeclines(t *testing.T) {
	host := start(t, manual)
	for question, want := range map[string]string{
		"@guide how does DEBOUNCING work?": debounce, // its heading outweighs a mention elsewhere
		"Guide, what is a limit?":          limits,
		"guide: who is addressed?":         limits,
		"installing":                       "**Install** (from setup.md)\n\n```sh\n# as root\nmake\n```\n~~~\n```\n# still code\n~~~\n#ops is the room.",
		"is there a client?":               "**C#** (from setup.md)\n\nThere is no client.",
		"pricing":                          "",
		"@guide what is this?":             "",
		"a quiet beach holiday in spain":   "",
	} {
		answer, err := host.Ask(t.Context(), "guide", question)
		check(t, err)
		got, wantState := "", record.Replied
		for _, m := range answer.Said {
			got += m.Text
		}
		if want == "" {
			wantState = record.Declined
		}
		if got != want || answer.Story.State != wantState {
			t.Errorf("%q: %s with %q, want %s with %q", question, answer.Story.State, got, wantState, want)
		}
	}
}

func TestEachQuestionOfATurnGetsItsOwnAnswer(t *testing.T) {
	host, kim := start(t, manual), chat.Author{ID: "kim"}
	check(t, host.Pause(t.Context(), "guide", "", "", 0))
	_, err := host.Post(t.Context(), "lobby", // with ids that look like each other's refs
		chat.Message{ID: "g2", Author: kim, Text: "@guide debounce?"}, chat.Message{ID: "g1", Author: kim, Text: "@guide limits?"})
	check(t, err)
	_, err = host.Release(t.Context(), "guide", record.HoldKey{})
	check(t, err)
	_, err = host.Wait(t.Context(), 2)
	check(t, err)
	said, err := host.Messages(t.Context(), "lobby", 2, 9)
	check(t, err)
	got := map[string]string{}
	for _, m := range said {
		if m.Kind == chat.KindReply {
			got[m.ReplyTo] = m.Text
		}
	}
	if diff := cmp.Diff(map[string]string{"g2": debounce, "g1": limits}, got); diff != "" {
		t.Errorf("answers by question (-want +got):\n%s", diff)
	}
}

func TestEmptyManualDeclines(t *testing.T) {
	if answer, err := start(t, fstest.MapFS{}).Ask(t.Context(), "guide", "debounce"); err != nil || answer.Story.State != record.Declined {
		t.Errorf("Ask = %+v, %v", answer, err)
	}
}

func TestUnreadablePageIsAnError(t *testing.T) {
	if _, err := guide.New(fstest.MapFS{"folder.md": {Mode: fs.ModeDir}}); !errors.Is(err, fs.ErrInvalid) {
		t.Errorf("New = %v", err)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
