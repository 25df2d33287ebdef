//go:build interop

// Package a2a_test runs the A2A driver against a server on the official Python SDK.
package a2a_test

import (
	"bufio"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gavel/gavel"
	"github.com/gavel/gavel/agent/a2a"
	"github.com/gavel/gavel/agent/agenttest"
	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/record"
)

func TestPythonSDK(t *testing.T) {
	for _, binding := range []string{"JSONRPC", "HTTP+JSON"} {
		for _, mode := range []string{"streaming", "polling"} {
			t.Run(binding+" "+mode, func(t *testing.T) { converse(t, startServer(t, binding, mode)) })
		}
	}
}

func converse(t *testing.T, printed *bufio.Scanner) {
	if !printed.Scan() {
		t.Fatal("the server did not start")
	}
	url := printed.Text()
	run := func(name string, agent gavel.Agent, test func(*room)) {
		t.Run(name, func(t *testing.T) { test(newRoom(t, url, agent)) })
	}
	run("replies in chunks, without its narration", gavel.Agent{}, func(r *room) {
		r.want(r.say("do:reply"), record.Replied, "It is up.")
	})
	run("declines", gavel.Agent{}, func(r *room) {
		r.want(r.say("do:decline"), record.Declined)
	})
	run("is reported when silent", gavel.Agent{}, func(r *room) {
		r.want(r.say("do:nothing"), record.Failed, "Sorry, I could not answer that. (missing-reply, ref g1)")
	})
	run("fails", gavel.Agent{}, func(r *room) {
		r.want(r.say("do:fail"), record.Failed, "Sorry, I could not answer that. (task-failed, ref g1)")
	})
	run("keeps its context, and is sent only the news", gavel.Agent{}, func(r *room) {
		r.want(r.say("do:count"), record.Replied, "Turn 1, with 1 order.")
		r.want(r.say("do:count"), record.Replied, "Turn 2, with 1 order.")
	})
	run("has its question answered", gavel.Agent{}, func(r *room) {
		seq, id := r.sayUntilAsked("do:ask", "Which cluster?")
		r.say("/answer " + id + " staging")
		r.want(seq, record.Replied, "You said: staging")
	})
	run("has its task cancelled on a timeout", gavel.Agent{Timeouts: gavel.Timeouts{Silence: time.Second}}, func(r *room) {
		r.want(r.say("do:hang"), record.Failed, "Sorry, that took too long and I gave up. (timeout, ref g1)")
		if !printed.Scan() || printed.Text() != "cancelled" {
			r.Errorf("the server printed %q", printed.Text())
		}
	})
}

// startServer returns the lines that the server prints.
func startServer(t *testing.T, arguments ...string) *bufio.Scanner {
	venv := os.Getenv("GAVEL_A2A_VENV")
	if venv == "" {
		t.Skip("set GAVEL_A2A_VENV to the folder that a2a-install.sh made")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	cmd := exec.CommandContext(ctx, filepath.Join(venv, "bin", "python"), append([]string{"server.py"}, arguments...)...)
	cmd.Env, cmd.Stderr = []string{"HOME=" + t.TempDir()}, t.Output()
	stdout, err := cmd.StdoutPipe()
	check(t, err)
	check(t, cmd.Start())
	t.Cleanup(func() {
		cancel()
		_ = cmd.Wait() // which reports the kill
	})
	return bufio.NewScanner(stdout)
}

type room struct {
	*testing.T
	ctx  context.Context
	host *gavel.Host
}

func newRoom(t *testing.T, url string, agent gavel.Agent) *room {
	driver, err := a2a.New(a2a.Config{URL: url})
	check(t, err)
	agent.Name, agent.Driver = "ada", driver
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	t.Cleanup(cancel)
	return &room{t, ctx, agenttest.Start(t, agent)}
}

func (r *room) say(text string) (seq int64) {
	posted, err := r.host.Post(r.ctx, "lobby", chat.Message{Author: chat.Author{ID: "kim"}, Text: "@ada " + text})
	check(r.T, err)
	return posted[0].Seq
}

func (r *room) sayUntilAsked(text, question string) (seq int64, id string) {
	events := r.host.Events(r.ctx)
	seq = r.say(text)
	for range events {
		open, err := r.host.Approvals(r.ctx)
		check(r.T, err)
		if len(open) > 0 && strings.Contains(open[0].Text, question) {
			return seq, open[0].ID
		}
	}
	r.Fatalf("the agent never asked %q", question)
	return 0, ""
}

// want checks how a message ended and what ada has said since, notices aside.
func (r *room) want(seq int64, state record.State, said ...string) {
	r.Helper()
	stories, err := r.host.Wait(r.ctx, seq)
	check(r.T, err)
	messages, err := r.host.Messages(r.ctx, "lobby", seq, 100)
	check(r.T, err)
	var got []string
	for _, m := range messages {
		if m.Agent == "ada" && m.Kind != chat.KindNotice {
			got = append(got, m.Text)
		}
	}
	if story := stories["ada"]; story.State != state || !slices.Equal(got, said) {
		r.Errorf("%s with %q, want %s with %q; its steps: %+v", story.State, got, state, said, story.Steps)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
