// Package agenttest runs agents on a real host, for tests.
//
// [Ask] and [Start] are for testing an agent of your own. They work inside a
// [testing/synctest] bubble, where retries and timeouts take no time. [Run] is
// the suite that every agent driver passes.
package agenttest

import (
	"log/slog"
	"path/filepath"
	"testing"

	"github.com/gavel/gavel"
	"github.com/gavel/gavel/record"
	"github.com/gavel/gavel/store/sqlite"
)

// Ask gives the agent one judged turn on a new host, as [gavel.Host.Ask] does.
func Ask(tb testing.TB, agent gavel.Agent, text string) record.Answer {
	tb.Helper()
	answer, err := Start(tb, agent).Ask(tb.Context(), agent.Name, text)
	check(tb, err)
	return answer
}

// Start runs the agents on a temporary store until the test ends. The host logs
// to the test's output.
func Start(tb testing.TB, agents ...gavel.Agent) *gavel.Host {
	tb.Helper()
	return startIn(tb, tb.TempDir(), agents...)
}

func startIn(tb testing.TB, dir string, agents ...gavel.Agent) *gavel.Host {
	tb.Helper()
	store, err := sqlite.Open(tb.Context(), filepath.Join(dir, "gavel.db"))
	check(tb, err)
	tb.Cleanup(func() { check(tb, store.Close()) })

	host, err := gavel.New(gavel.Config{Store: store, Agents: agents, Logger: slog.New(slog.NewTextHandler(tb.Output(), nil))})
	check(tb, err)
	stopped := make(chan error, 1)
	go func() { stopped <- host.Run(tb.Context()) }()
	tb.Cleanup(func() { check(tb, <-stopped) })
	check(tb, host.Healthy(tb.Context()))
	return host
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
