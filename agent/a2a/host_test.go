package a2a_test

import (
	"net/http"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/gavel/gavel"
	"github.com/gavel/gavel/agent/a2a"
	"github.com/gavel/gavel/agent/agenttest"
	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/record"
)

// ask posts to a real host, and returns the state in which the last message ends.
func ask(tb testing.TB, host *gavel.Host, texts ...string) record.State {
	tb.Helper()
	var last int64
	for _, text := range texts {
		posted, err := host.Post(tb.Context(), "lobby", chat.Message{Author: chat.Author{ID: "kim"}, Text: text})
		check(tb, err)
		last = posted[0].Seq
	}
	stories, err := host.Wait(tb.Context(), last)
	check(tb, err)
	return stories["ada"].State
}

func TestALostConnectionIsTriedAgainOnlyForAnIdempotentAgent(t *testing.T) {
	for idempotent, want := range map[bool]record.State{false: record.Failed, true: record.Replied} {
		synctest.Test(t, func(t *testing.T) {
			agent, err := a2a.New(a2a.Config{URL: remote, Idempotent: idempotent, HTTPClient: &http.Client{Transport: newRig(t, remote, unplugged, up)}})
			check(t, err)
			equal(t, ask(t, agenttest.Start(t, gavel.Agent{Name: "ada", Driver: agent}), "@ada is it up?"), want)
		})
	}
}

func TestTheNewsThatABusyServerRefusedIsSentAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, remote, up, respond(429, ""), up)
		host := agenttest.Start(t, gavel.Agent{Name: "ada", Driver: r.agent, Instructions: "Be brief."})
		equal(t, ask(t, host, "old talk", "@ada is it up?"), record.Replied)
		equal(t, ask(t, host, "new talk", "@ada and now?"), record.Replied)
		has := func(i int) (found []string) {
			for _, words := range []string{"send_message", "Be brief.", "old talk", "new talk", "and now?"} {
				if strings.Contains(r.sent(i), words) {
					found = append(found, words)
				}
			}
			return found
		}
		equal(t, has(0), []string{"Be brief.", "old talk"})
		equal(t, has(2), []string{"new talk", "and now?"})
	})
}
