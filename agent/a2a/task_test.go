package a2a_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gavel/gavel/turn"
)

func TestWhatATaskComesTo(t *testing.T) {
	const tooLarge = "permanent too-large: the agent sent too much: over 1 MiB of text or 1000 artifacts"
	var manyArtifacts []string
	for i := range 1001 {
		manyArtifacts = append(manyArtifacts, chunk(fmt.Sprint(i), "x", false))
	}
	for _, c := range []struct {
		name   string
		events []string
		want   string
	}{
		{"a bare message", []string{bare("It is up.")}, "It is up."},
		{"chunks", []string{chunk("a", "It i", false), chunk("b", "Noon.", false), chunk("a", "s up.", true), completed}, "It is up.\n\nNoon."},
		{"a replaced artifact", []string{chunk("a", "Draft.", false), chunk("a", "Final.", false), completed}, "Final."},
		{"an artifact and closing words", []string{chunk("a", "Report.", false), update("COMPLETED", "Enjoy.")}, "Report.\n\nEnjoy."},
		{"closing words that repeat it", []string{chunk("a", "Report.\n", false), update("COMPLETED", "Report.")}, "Report."},
		{"a declining artifact", []string{chunk("a", "NO_REPLY", false), update("COMPLETED", "Done.")}, "NO_REPLY"},
		{"narration and closing words", []string{update("WORKING", "Looking."), update("COMPLETED", "It is up.")}, "It is up."},
		{"narration alone", []string{update("WORKING", "Looking."), update("WORKING", "It is up."), completed}, "Looking.\n\nIt is up."},
		{"history alone", []string{`{"task":` + task("COMPLETED", "", `"history":[null,{"role":"ROLE_USER","parts":[{"text":"Up?"}]},`+message("Yes.")+`]`) + `}`}, "Yes."},
		{"files and data", []string{parts("a", `{"text":"See"},{"url":"https://x.example/r"},{"raw":"AAAA"},{"data":{"a":1}},null`, false), completed}, "See\nhttps://x.example/r"},
		{"nothing", []string{submitted, completed}, ""},
		{"failed", []string{chunk("a", "Half", false), update("FAILED", "No disk.")}, "permanent task-failed: No disk."},
		{"rejected", []string{update("REJECTED", "")}, "permanent task-rejected: the agent gave no reason"},
		{"cancelled by another", []string{update("CANCELED", "Admin.")}, "permanent task-cancelled: Admin."},
		{"in need of credentials", []string{update("AUTH_REQUIRED", "Sign in.")}, "permanent auth-required: Sign in."},
		{"a failure that echoes a header", []string{update("FAILED", "bad "+key)}, "permanent task-failed: bad [secret]"},
		{"a long failure", []string{update("FAILED", strings.Repeat("x", 9000))}, "permanent task-failed: " + strings.Repeat("x", 2000) + "…"},
		{"no event", nil, "permanent bad-response: the stream ended with no event"},
		{"no task id", []string{`{"task":{"status":{}}}`}, "permanent bad-response: an event names no task"},
		{"too much text", slices.Repeat([]string{chunk("a", strings.Repeat("x", 1<<16), true)}, 17), tooLarge},
		{"too many artifacts", manyArtifacts, tooLarge},
		{
			"too long a stream", slices.Repeat([]string{submitted + strings.Repeat(" ", 1<<20)}, 33),
			"permanent too-large: SSE stream error: the agent sent too much: a response of over 32 MiB",
		},
	} {
		bubble(t, c.name, func(t *testing.T) { equal(t, newRig(t, remote, stream(c.events...)).run(), c.want) })
	}
}

func TestABrokenStreamIsPickedUpByPolling(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, remote, stream(submitted, chunk("a", "It i", false), `{"cut`), unplugged, respond(503, ""),
			result(task("COMPLETED", "", `"artifacts":[{"artifactId":"a","parts":[{"text":"It i"},{"text":"s up."}]}]`)))
		equal(t, r.run(), "It is up.")
		equal(t, r.log, []string{"accept", "SendStreamingMessage", "GetTask t1", "GetTask t1", "GetTask t1"})
	})
}

func TestPollingGivesUp(t *testing.T) {
	bubble(t, "on a server that stays away", func(t *testing.T) {
		r, began := newRig(t, remote, stream(submitted), unplugged), time.Now()
		equal(t, r.run(), "transient disconnected: no route")
		equal(t, time.Since(began).Round(time.Second), 30*time.Second)
	})
	bubble(t, "on a task that is lost", func(t *testing.T) {
		equal(t, newRig(t, remote, stream(submitted), rpcError(-32001, "task not found")).run(), "permanent task-lost: task not found")
	})
}

func TestOnlyPollsThatShowProgressAreSignsOfLifeAndAStopCancelsTheTask(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, remote, result(submitted), result(task("WORKING", "One.")), result(task("WORKING", "One.")), result(task("WORKING", "Two.")))
		r.card = card(remote, false)
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		equal(t, r.runIn(ctx), "context deadline exceeded")
		equal(t, r.lives, 3)
		equal(t, slices.Compact(r.log), []string{"accept", "SendMessage", "GetTask t1", "CancelTask t1"})
	})
}

func TestAQuestionIsAnsweredInTheSameTask(t *testing.T) {
	for _, answer := range []turn.Answer{{Given: true, Text: "Staging."}, {Text: "No one answered."}} {
		bubble(t, answer.Text, func(t *testing.T) {
			asking := task("INPUT_REQUIRED", "Which one?")
			r := newRig(t, remote, stream(submitted, update("INPUT_REQUIRED", "Which one?")), respond(429, ""),
				stream(`{"task":`+asking+`}`), result(asking), // before the server has taken the answer up
				result(task("COMPLETED", "", `"history":[`+message("Which one?")+`,`+message("Deployed.")+`]`)))
			r.answer = answer
			equal(t, r.run(), "Deployed.")
			equal(t, r.log, []string{
				"accept", "SendStreamingMessage", "ask Which one?", "SendStreamingMessage t1", "SendStreamingMessage t1", "GetTask t1", "GetTask t1",
			})
			equal(t, r.sent(2), answer.Text)
			equal(t, r.requests[2].Params.Message.ContextID, "c1")
		})
	}
}

func TestATaskThatNeverStopsAskingIsCancelled(t *testing.T) {
	r := newRig(t, remote, stream(update("WORKING", ""), update("INPUT_REQUIRED", "")))
	equal(t, r.run(), "permanent question-loop: still asking after 20 answers")
	equal(t, r.log[len(r.log)-1], "CancelTask t1")
}

func FuzzEvents(f *testing.F) {
	f.Add(submitted, chunk("a", "x", true), task("COMPLETED", "Done."))
	f.Add(update("INPUT_REQUIRED", "Which?"), `{"artifactUpdate":{"taskId":"t1"}}`, task("WORKING", "", `"artifacts":[null]`))
	f.Fuzz(func(t *testing.T, first, second, polled string) {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
			defer cancel()
			if got := newRig(t, remote, stream(first, second), result(polled)).runIn(ctx); strings.HasPrefix(got, "permanent ") && len(got) > 2100 {
				t.Errorf("a failure of %d bytes", len(got))
			}
		})
	})
}
