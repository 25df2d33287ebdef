package acp_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/gavel/gavel/agent/acp"
	"github.com/gavel/gavel/turn"
)

func TestBadConfigsAreRefused(t *testing.T) {
	self := []string{os.Args[0]}
	for want, config := range map[string]acp.Config{
		"the command is empty":                 {},
		"; to install it: npm install nothing": {Command: []string{"no-such-agent"}, Install: "npm install nothing"},
		"the bridge: cannot run no-such-thing": {Command: self, Bridge: []string{"no-such-thing"}},
		`the effect of Bash is "acts"`:         {Command: self, Effects: map[string]turn.Effect{"Bash": "acts"}},
		"cannot be negative":                   {Command: self, IdleTimeout: -1},
	} {
		_, err := acp.New(config)
		contains(t, fmt.Sprint(err), want)
	}
}

func TestAPresetInheritsOnlyItsOwnLogin(t *testing.T) {
	t.Setenv("ANTHROPIC_API_KEY", "anthropic")
	t.Setenv("CLAUDE_CODE_OAUTH_TOKEN", "")
	t.Setenv("CODEX_API_KEY", "codex")
	t.Setenv("OPENAI_API_KEY", "")
	claude, _ := acp.Preset("claude")
	equal(t, claude.Env, env{"ENABLE_TOOL_SEARCH": "false", "ANTHROPIC_API_KEY": "anthropic"})
	codex, _ := acp.Preset("codex")
	equal(t, codex.Env, env{"INITIAL_AGENT_MODE": "workspace-write", "CODEX_API_KEY": "codex", "DEFAULT_AUTH_REQUEST": `{"methodId":"api-key"}`})
}

func TestAMissingPresetSaysHowToInstallIt(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	equal(t, acp.Presets(), []string{"claude", "codex", "copilot", "cursor", "gemini", "opencode"})
	for _, name := range acp.Presets() {
		config, _ := acp.Preset(name)
		_, err := acp.New(config)
		contains(t, fmt.Sprint(err), "cannot run "+name, "to install it: ")
	}
	if _, ok := acp.Preset("clippy"); ok {
		t.Error("there is a preset for clippy")
	}
}

func TestAnAgentThatNeverReachesTheToolsIsAProblem(t *testing.T) {
	r := newRig(t, acp.Config{})
	equal(t, r.agent.Problems(), nil)
	equal(t, r.run("say Hello."), "Hello.")
	contains(t, fmt.Sprint(r.agent.Problems()), "never connected to Gavel's tools")
	r.run(`call note {"text":"here"}`)
	equal(t, r.agent.Problems(), nil)
}

func TestAnAgentWithoutHTTPUsesTheBridge(t *testing.T) {
	r := newRig(t, acp.Config{Env: env{"CAPABILITIES": "{}"}, Bridge: []string{os.Args[0], "bridge"}})
	r.run(`call send_message {"text":"Hello."}`)
	equal(t, r.did, []string{"post Hello.", "end send_message ok=true effect="})
}

func TestFilesAndTerminalsAreNotOffered(t *testing.T) {
	r := newRig(t, acp.Config{})
	r.run(`ask fs/read_text_file {"sessionId":"s1","path":"/notes"}`, `ask terminal/create {"sessionId":"s1","command":"ls"}`)
	contains(t, r.params("initialize")[0], `"session":{"notices":{}}`, `"elicitation":{"form":{}}`)
	equal(t, r.params("answer"), []string{
		`{"code":-32601,"message":"Method not found","data":{"method":"fs/read_text_file"}}`,
		`{"code":-32601,"message":"Method not found","data":{"method":"terminal/create"}}`,
	})
}
