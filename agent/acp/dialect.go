package acp

import (
	"strings"

	sdk "github.com/coder/acp-go-sdk"
)

// A dialect is how one agent departs from what the protocol would have it do.
type dialect struct {
	// meta goes with each request that opens a session.
	meta sdk.Meta
	// nameInID says that a call's id is its tool's name, "__" and more.
	nameInID bool
	// nameInTitle says that every call is announced under its tool's name.
	nameInTitle bool
	// runningTotal says that usage covers all of the process's prompts so far.
	runningTotal bool
	// notices start the chunks that are the agent's words and not its model's.
	notices []string
	// failed starts those of them that tell of a failure, and silent the one that says only that the model was.
	failed, silent string
}

// dialects are by the name that an agent gives itself.
var dialects = map[string]dialect{
	// Or it reads any file that a message mentions as @path, and asks no one.
	"@agentclientprotocol/claude-agent-acp": {meta: sdk.Meta{"claudeCode": []byte(`{"options":{"verbatimPrompts":true}}`)}},

	"gemini-cli": {nameInID: true, notices: []string{"[MODE_UPDATE] "}},
	"OpenCode":   {nameInTitle: true},
	"Copilot": {
		runningTotal: true, notices: []string{"Error: ", "Warning: ", "Info: "},
		failed: "Error: ", silent: "Error: No response was returned",
	},
}

// isNotice reports whether a chunk is the agent's own. A model that is part-way
// through its text would have led up to such words with a space or a mark.
func (d dialect) isNotice(before, chunk string) bool {
	if before != "" && strings.ContainsAny(before[len(before)-1:], " \t\n`\"'*_(>") {
		return false
	}
	for _, start := range d.notices {
		if strings.HasPrefix(chunk, start) {
			return true
		}
	}
	return false
}

func (d dialect) isFailure(notice string) bool {
	return d.failed != "" && strings.HasPrefix(notice, d.failed) && !strings.HasPrefix(notice, d.silent)
}
