package acp_test

import (
	"testing"

	"github.com/gavel/gavel/agent/acp"
	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/turn"
)

func TestWhatCountsAsTheReply(t *testing.T) {
	const (
		thought = `update {"sessionUpdate":"agent_thought_chunk","content":{"type":"text","text":"Hmm."}}`
		warning = `update {"sessionUpdate":"notice","severity":"warning","title":"Unknown model"}`
		second  = `update {"sessionUpdate":"agent_message_chunk","messageId":"2","content":{"type":"text","text":"Two."}}`
		aside   = `print {"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"sub","update":` +
			`{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"Aside."}}}}`
		free = `result {"stopReason":"end_turn","usage":{"inputTokens":0,"outputTokens":0,"totalTokens":0}}`
	)
	look, done := started(`"toolCallId":"#","title":"Read"`), updated(`"toolCallId":"#","status":"completed"`)
	for name, c := range map[string]struct {
		agent  string
		script []string
		want   string
	}{
		"chunks join":                      {script: []string{chunk("It "), chunk("is up.")}, want: "It is up."},
		"messages are paragraphs":          {script: []string{"say One.", second}, want: "One.\n\nTwo."},
		"narration is dropped":             {script: []string{"say Let me look.", look, "say It is", done, chunk(" up.")}, want: "It is up."},
		"with no closing text, all runs":   {script: []string{"say One.", look, "say Two.", look, chunk("\n")}, want: "One.\n\nTwo."},
		"thoughts, warnings and subagents": {script: []string{thought, warning, aside}},
		"unknown news is ignored": {script: []string{
			`update {"sessionUpdate":"weather"}`, `print {"jsonrpc":"2.0","method":"quota/status_update"}`, "print", "say Up.",
		}, want: "Up."},
		"a refusal":                  {script: []string{"say No.", stopped("refusal")}, want: "[refused]"},
		"too many requests":          {script: []string{"say Nearly.", stopped("max_turn_requests")}, want: "[cut-off]"},
		"cut off in its answer":      {script: []string{"say It is", stopped("max_tokens")}, want: "It is"},
		"cut off after narration":    {script: []string{"say Let me look.", look, stopped("max_tokens")}, want: "[cut-off]"},
		"cancelled by no one":        {script: []string{"say Half", stopped("cancelled")}, want: "[agent-error]"},
		"text that cost nothing":     {script: []string{"say Up.", free}, want: "Up."},
		"others may say Error":       {script: []string{"say Error: none."}, want: "Error: none."},
		"Gemini's mode":              {"gemini-cli", []string{"say [MODE_UPDATE] plan", "say Up."}, "Up."},
		"Copilot's warning":          {"Copilot", []string{"say Warning: slow", "say Up."}, "Up."},
		"Copilot's error":            {"Copilot", []string{"say It is", "say Error: quota exceeded"}, "[agent-error]"},
		"Copilot's error, overcome":  {"Copilot", []string{"say Error: retrying", "say Up."}, "Up."},
		"Copilot's word for silence": {"Copilot", []string{"say Error: No response was returned. Send your message again to retry."}, ""},
		"Copilot's model quotes one": {"Copilot", []string{chunk("It said: "), "say Error: 5"}, "It said: Error: 5"},
	} {
		t.Run(name, func(t *testing.T) {
			equal(t, newRig(t, acp.Config{Env: env{"NAME": c.agent}}).run(c.script...), c.want)
		})
	}
}

func TestTheAgentsOwnCallsAreRecordedOnceWhenTheyEnd(t *testing.T) {
	r := newRig(t, acp.Config{Effects: map[string]turn.Effect{"Deploy": turn.Act, "Scratch": turn.Observe, "fetch": turn.Observe}})
	r.run(
		started(`"toolCallId":"1","title":"a.go","name":"Edit","kind":"edit"`),
		started(`"toolCallId":"2","title":"b.go","name":"Edit","kind":"edit"`),
		started(`"toolCallId":"3","title":"…","name":"Pending"`),
		started(`"toolCallId":"unfinished","title":"c.go","kind":"delete"`),
		updated(`"toolCallId":"2","status":"failed"`),
		updated(`"toolCallId":"3","name":"Deploy"`),
		updated(`"toolCallId":"1","status":"completed"`),
		updated(`"toolCallId":"1","status":"completed"`),
		updated(`"toolCallId":"3","status":"completed"`),
		started(`"toolCallId":"4","title":"ls","kind":"execute","status":"completed"`),
		started(`"toolCallId":"5","title":"x","name":"Scratch","kind":"edit","status":"completed"`),
		started(`"toolCallId":"6","title":"x","name":"Get","kind":"fetch","status":"completed"`),
		started(`"toolCallId":"7","title":"x","name":"Deploy","status":"completed","rawOutput":{"ok":false}`),
		started(`"toolCallId":"8","title":"x","kind":"move","status":"completed","rawOutput":"Error: no such file"`),
		`call no_reply {}`,
	)
	equal(t, r.did, []string{
		"end Edit ok=false effect=", "end Edit ok=true effect=act", "end Deploy ok=true effect=act",
		"end execute ok=true effect=", "end Scratch ok=true effect=observe", "end Get ok=true effect=observe",
		"end Deploy ok=false effect=", "end move ok=false effect=", "end no_reply ok=true effect=decline",
	})
	equal(t, r.alive, 1)
}

func TestUsageIsSpent(t *testing.T) {
	for agent, second := range map[string]model.Usage{
		"by the turn": {Input: 60, Cached: 200, Output: 20},
		"Copilot":     {Input: 30, Cached: 100, Output: 10},
	} {
		t.Run(agent, func(t *testing.T) {
			r := newRig(t, acp.Config{Env: env{"NAME": agent}})
			r.run(`result {"stopReason":"end_turn","usage":{"inputTokens":25,"cachedWriteTokens":5,"cachedReadTokens":100,"outputTokens":10,"totalTokens":140}}`)
			r.run(`result {"stopReason":"refusal","usage":{"inputTokens":260,"cachedReadTokens":200,"outputTokens":20,"totalTokens":280}}`)
			equal(t, r.spent, []model.Usage{{Input: 30, Cached: 100, Output: 10}, second})
		})
	}
}
