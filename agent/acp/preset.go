package acp

import (
	"maps"
	"os"
	"slices"
)

// A preset's settings have the agent see Gavel's tools, and put what it would
// ask its user to the conversation.
type preset struct {
	Config
	// keys are the agent's own login variables, which it inherits.
	keys []string
	// withKey is added to its environment if one of them is set.
	withKey map[string]string
}

var presets = map[string]preset{
	"claude": {
		Config: Config{
			Command: []string{"claude-agent-acp"},
			Env:     map[string]string{"ENABLE_TOOL_SEARCH": "false"}, // or the model has to search for Gavel's tools
			Mode:    "default",                                        // in "auto", a model gives the approvals
			Install: "npm install -g @agentclientprotocol/claude-agent-acp",
			Login:   "run claude and enter /login, or set ANTHROPIC_API_KEY",
		},
		keys: []string{"ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN"},
	},
	"codex": {
		Config: Config{
			Command: []string{"codex-acp"},
			Env:     map[string]string{"INITIAL_AGENT_MODE": "workspace-write"}, // in "agent", a model gives the approvals
			Install: "npm install -g @agentclientprotocol/codex-acp",
			Login:   "run codex login, or set CODEX_API_KEY",
		},
		keys:    []string{"CODEX_API_KEY", "OPENAI_API_KEY"},
		withKey: map[string]string{"DEFAULT_AUTH_REQUEST": `{"methodId":"api-key"}`},
	},
	"copilot": {
		Config: Config{
			Command: []string{"copilot", "--acp", "--no-auto-update"},
			Install: "npm install -g @github/copilot",
			Login:   "run copilot login, or set COPILOT_GITHUB_TOKEN",
		},
		keys: []string{"COPILOT_GITHUB_TOKEN"},
	},
	"cursor": {
		Config: Config{
			Command: []string{"cursor-agent", "acp"},
			Install: "see https://cursor.com/docs/cli/installation",
			Login:   "run cursor-agent login, or set CURSOR_API_KEY",
		},
		keys: []string{"CURSOR_API_KEY"},
	},
	"gemini": {
		Config: Config{
			Command: []string{"gemini", "--acp"},
			Env:     map[string]string{"GEMINI_CLI_TRUST_WORKSPACE": "true"}, // or it silently drops MCP servers
			Install: "npm install -g @google/gemini-cli",
			Login:   "run gemini and sign in, or set GEMINI_API_KEY",
		},
		keys: []string{"GEMINI_API_KEY"},
	},
	"opencode": {
		Config: Config{
			Command: []string{"opencode", "acp"},
			Env: map[string]string{
				"OPENCODE_DISABLE_AUTOUPDATE": "1",
				"OPENCODE_PERMISSION":         `{"bash":"ask","edit":"ask","webfetch":"ask"}`, // or it asks for nothing
			},
			Install: "npm install -g opencode-ai",
			Login:   "run opencode auth login, or set OPENCODE_API_KEY",
		},
		keys: []string{"OPENCODE_API_KEY"},
	},
}

// Presets returns the names that [Preset] knows, in order.
func Presets() []string { return slices.Sorted(maps.Keys(presets)) }

// Preset returns the config of a well-known agent. Its Env, which is never nil,
// has that agent's login variables if Gavel's environment does: add to it.
func Preset(name string) (Config, bool) {
	p, ok := presets[name]
	if !ok {
		return Config{}, false
	}
	config := p.Config
	config.Command, config.Env = slices.Clone(p.Command), map[string]string{}
	maps.Copy(config.Env, p.Env)
	for _, key := range p.keys {
		if value := os.Getenv(key); value != "" {
			config.Env[key] = value
			maps.Copy(config.Env, p.withKey)
		}
	}
	return config, true
}
