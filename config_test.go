package gavel_test

import (
	"path/filepath"
	"testing"

	"github.com/gavel/gavel"
	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/store/sqlite"
	"github.com/gavel/gavel/turn"
)

func TestNewNamesWhatIsWrong(t *testing.T) {
	db, err := sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "test.db"))
	check(t, err)
	defer db.Close()
	for want, change := range map[string]func(*gavel.Agent){
		"a name is up to 64 letters":   func(a *gavel.Agent) { a.Name = "ada lovelace" },
		`two agents are named "BOB"`:   func(a *gavel.Agent) { a.Name = "BOB" },
		"it has no driver":             func(a *gavel.Agent) { a.Driver = nil },
		"use at least 500":             func(a *gavel.Agent) { a.ContextTokens = 32 },
		"use 0 for no limit":           func(a *gavel.Agent) { a.Limits = &gavel.Limits{BotTurns: -1} },
		`write it like "local:kim"`:    func(a *gavel.Agent) { a.Allow = []string{"kim"} },
		"make everyone an operator":    func(a *gavel.Agent) { a.Operators = []string{"*"} },
		`channel name "net" is taken`:  func(a *gavel.Agent) { a.Channels = []chat.Channel{newNetwork(), newNetwork()} },
		`tool name "note" is taken`:    func(a *gavel.Agent) { a.Tools = []turn.Tool{{Name: "note"}} },
		`did you mean "read_history"?`: func(a *gavel.Agent) { a.DenyTools = []string{"read-history"} },
		"no tool that replies":         func(a *gavel.Agent) { a.Policy.NoRelay, a.AllowTools = true, []string{"note"} },
		"missing.json":                 func(a *gavel.Agent) { a.GateFile = "missing.json" },
	} {
		agent := ada(echo)
		change(&agent)
		_, err := gavel.New(gavel.Config{Store: db, Agents: []gavel.Agent{{Name: "bob", Driver: turn.AgentFunc(echo)}, agent}})
		if err == nil {
			t.Errorf("no error, want %q", want)
			continue
		}
		contains(t, err.Error(), want)
	}
}
