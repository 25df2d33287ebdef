package config

import (
	"bytes"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/gavel/gavel"
	"github.com/gavel/gavel/agent/acp"
	"github.com/gavel/gavel/agent/mcp"
	"github.com/gavel/gavel/turn"
)

// script is a sound file of two lines, which ends inside the agent's table.
const script = "[agents.ada]\nexec = [\"${PROGRAM}\"]\n"

// setProgram has ${PROGRAM} name a command that exists. No test runs it.
func setProgram(t *testing.T) string {
	self, err := os.Executable()
	must(t, err)
	t.Setenv("PROGRAM", self)
	return self
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func outsideFile(t *testing.T) *File {
	for name, value := range map[string]string{"TEAM": "blue", "DB_PASSWORD": "db-password", "TICKETS_KEY": "tickets-key"} {
		t.Setenv(name, value)
	}
	f, err := Load("testdata/outside.toml")
	must(t, err)
	return f
}

func TestOutsideAgentsBecomeHostConfig(t *testing.T) {
	setProgram(t)
	cfg, err := outsideFile(t).Host(quiet)
	must(t, err)
	must(t, Close(cfg))

	var traits []turn.Traits
	for _, agent := range cfg.Agents {
		traits = append(traits, agent.Driver.(turn.Outside).Traits())
	}
	equal(t, "traits", traits, []turn.Traits{{Idempotent: true, Commands: true}, {Idempotent: true}, {Commands: true, Serial: true}})
	coder := cfg.Agents[0]
	equal(t, "timeouts", coder.Timeouts, gavel.Timeouts{Silence: 2 * time.Minute, Turn: 3 * time.Minute, Approval: 4 * time.Minute})
	equal(t, "context_from", coder.ContextFrom, []string{"agent:script"})
	equal(t, "allow", cfg.Agents[2].Allow, []string{"agent:Coder"})
	equal(t, "judge", coder.Judge.Model, "small")
	equal(t, "tool sources", len(coder.ToolSources), 2)
	equal(t, "secrets", cfg.Secrets, []string{
		"team-blue", "written-key", "db-password", "postgres://kim:db-password@db", "tickets-key", "header-value",
		"Bearer remote-credential", "remote-credential",
	})
}

func TestTablesBecomeDriversConfigs(t *testing.T) {
	self, f := setProgram(t), outsideFile(t)
	f.UseBridge("gavel", "mcp-bridge")
	coder := f.Agents["Coder"]
	equal(t, "acp", f.resolver().acpConfig(agentTable{Agent: coder}), acp.Config{
		Command: []string{self, "--acp"}, Dir: filepath.FromSlash("testdata/project"), PerConversation: true,
		Env:     map[string]string{"LEVEL": "plain-and-long", "TEAM": "team-blue", "MY_API_KEY": "written-key"},
		Effects: map[string]turn.Effect{"execute": turn.Act}, Mode: "plan", IdleTimeout: time.Minute, MaxProcesses: 2,
		Idempotent: true, Bridge: []string{"gavel", "mcp-bridge"},
	})
	here, err := os.Getwd()
	must(t, err)
	equal(t, "mcp", f.resolver().mcp("", "files", coder.MCP["files"]), mcp.Config{
		Name: "files", Command: []string{filepath.Join(here, "testdata", "bin", "files"), "./docs"}, Dir: "testdata",
		Env: map[string]string{"DB": "postgres://kim:db-password@db"}, Effects: map[string]turn.Effect{"write": turn.Act}, Approve: []string{"write"},
	})
}

func TestPresetIsAddedToAndItsKeyIsSecret(t *testing.T) {
	t.Setenv("GEMINI_API_KEY", secret)
	f := mustLoad(t, "[agents.ada]\nacp = \"Gemini\"\nenv.GEMINI_CLI_TRUST_WORKSPACE = \"false\"")
	r := f.resolver()
	cfg := r.acpConfig(agentTable{Agent: f.Agents["ada"], name: "ada"})
	equal(t, "command", cfg.Command, []string{"gemini", "--acp"})
	equal(t, "env", cfg.Env, map[string]string{"GEMINI_API_KEY": secret, "GEMINI_CLI_TRUST_WORKSPACE": "false"})
	equal(t, "folder", cfg.Dir, filepath.Join("workspaces", "ada"))
	equal(t, "secrets", r.secrets, []string{secret})
}

func TestRiskyOrUselessSettingsAreWarnedOf(t *testing.T) {
	setProgram(t)
	const irc = "\n" + `channels = [{ type = "irc", server = "127.0.0.1" }]`
	for text, want := range map[string]string{
		script + irc: "no one on this channel can reach it",
		script + `operators = ["local:lee"]` + irc:           "no one on this channel can reach it",
		script + `operators = ["IRC:kim"]` + irc:             "",
		script + `allow = ["irc:*"]` + irc:                   "",
		script + `allow = ["*"]` + irc:                       "",
		`agents.ada.a2a = "http://127.0.0.1:9"`:              "",
		ada + irc:                                            "",
		script + `cwd = "."`:                                 "the folder that holds the store and its token",
		"store = \"data/a.db\"\n" + script + `cwd = "."`:     "",
		strings.Replace(script, `"]`, `", "gavel.toml"]`, 1): "the command runs elsewhere",
	} {
		var log bytes.Buffer
		cfg, err := mustLoad(t, text).Host(slog.New(slog.NewTextHandler(&log, nil)))
		must(t, err)
		must(t, Close(cfg))
		if !strings.Contains(log.String(), want) || want == "" && log.Len() > 0 {
			t.Errorf("%s\nlogged %q, want %q", text, &log, want)
		}
	}
}
