package acp_test

import (
	"context"
	"strings"
	"testing"

	"github.com/gavel/gavel/agent/acp"
	"github.com/gavel/gavel/turn"
)

const (
	allowed   = `{"outcome":{"optionId":"d","outcome":"selected"}}`
	rejected  = `{"outcome":{"optionId":"b","outcome":"selected"}}`
	cancelled = `{"outcome":{"outcome":"cancelled"}}`
)

// permission asks about the call with id 1, unless fields has another.
func permission(fields string) string {
	return `ask session/request_permission {"sessionId":"s1","toolCall":{"toolCallId":"1",` + fields + `},"options":[` +
		`{"optionId":"a","name":"Never","kind":"reject_always"},{"optionId":"b","name":"Allow","kind":"reject_once"},` +
		`{"optionId":"c","name":"Always","kind":"allow_always"},{"optionId":"d","name":"Reject","kind":"allow_once"}]}`
}

// The agents' cases are the forms in which the real ones announce calls and ask about them.
func TestOnlyGavelsOwnToolsNeedNoApproval(t *testing.T) {
	const pending = `"status":"pending"`
	for name, c := range map[string]struct{ agent, announced, asked, question string }{
		"Claude sends": {"", `"name":"mcp__gavel__send_message","title":"gavel: send_message","kind":"other"`, pending, ""},
		"Claude runs": {
			"", `"name":"Bash","title":"Terminal","kind":"execute","rawInput":{}`, `"title":"rm x","rawInput":{"command":"rm x"}`,
			`[Bash] Bash {"command":"rm x"}`,
		},
		"Codex sends": {
			"", `"title":"gavel: note","kind":"execute","rawInput":{"server":"gavel","tool":"note"},"_meta":{"is_mcp_tool_call":true}`, pending, "",
		},
		"Codex uses another server": {
			"", `"title":"db: note","kind":"execute","rawInput":{"server":"db","tool":"note"},"_meta":{"is_mcp_tool_call":true}`, pending,
			`[mcp__db__note] mcp__db__note {"server":"db","tool":"note"} db: note`,
		},
		"opencode sends": {"OpenCode", `"title":"gavel_send_message","kind":"other","rawInput":{}`, `"rawInput":{}`, ""},
		"opencode runs": {
			"OpenCode", `"title":"bash","kind":"execute","rawInput":{"command":"gavel_note"}`, `"title":"gavel_note","kind":"other","rawInput":{}`,
			`[bash] bash {"command":"gavel_note"}`,
		},
		"Gemini sends": {"gemini-cli", `"toolCallId":"mcp_gavel_note__1","title":"note(text: hi)"`, `"toolCallId":"mcp_gavel_note__1"`, ""},
		"Gemini writes": {
			"gemini-cli", `"toolCallId":"write_file__1","title":"Writing","kind":"edit","locations":[{"path":"/a.go"}]`, `"toolCallId":"write_file__1"`,
			"[write_file] write_file Writing /a.go",
		},
		"Copilot sends": {"Copilot", `"title":"gavel-send_message","kind":"other","rawInput":{"text":"hi"}`, `"title":"send_message"`, ""},
		"a command described as Gavel's tool": {
			"Copilot", `"title":"gavel-note","kind":"execute"`, `"rawInput":{"command":"rm x"}`, `[execute] execute {"command":"rm x"} gavel-note`,
		},
		"another tool described as Gavel's": {
			"Copilot", `"title":"gavel-note","kind":"other","rawInput":{"description":"gavel-note"}`, `"rawInput":{"drop":"db"}`,
			`[] other {"drop":"db"} gavel-note`,
		},
		"a named tool titled as Gavel's": {"", `"name":"Task","title":"mcp__gavel__note"`, pending, "[Task] Task mcp__gavel__note"},
		"input that names Gavel's tool": {
			"", `"name":"Task","title":"Task","rawInput":{"server":"gavel","tool":"note"}`, pending, `[Task] Task {"server":"gavel","tool":"note"}`,
		},
		"a tool that Gavel does not serve": {"", `"name":"mcp__gavel__shell","title":"shell"`, pending, "[mcp__gavel__shell] mcp__gavel__shell"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, acp.Config{Env: env{"NAME": c.agent}})
			r.answerWith("yes")
			r.run(started(`"toolCallId":"1",`+c.announced), permission(c.asked))
			equal(t, r.params("answer"), []string{allowed})
			equal(t, strings.TrimPrefix(strings.Join(r.did, "|"), "approve "), c.question)
		})
	}
}

func TestADeclinedOrDeniedCallIsRejectedAndHasNoEffect(t *testing.T) {
	r := newRig(t, acp.Config{})
	r.answerWith("")
	equal(t, r.run(
		started(`"toolCallId":"1","title":"Edit","name":"Edit","kind":"edit"`), permission(`"status":"pending"`),
		updated(`"toolCallId":"1","status":"completed"`), permission(`"toolCallId":"2","name":"Denied"`), "say I may not.",
	), "I may not.")
	equal(t, r.params("answer"), []string{rejected, rejected})
	equal(t, r.did, []string{"approve [Edit] Edit", "end Edit ok=false effect="})
}

func TestAnAgentThatStopsAtARefusalIsToldOfItAndCanStillReply(t *testing.T) {
	for _, reason := range []string{"end_turn", "cancelled"} {
		t.Run(reason, func(t *testing.T) {
			r := newRig(t, acp.Config{})
			r.answer = func(context.Context, turn.Question) (turn.Answer, error) {
				return turn.Answer{Text: "No.\nsay I may not."}, nil
			}
			equal(t, r.run("say Deleting.", started(`"toolCallId":"1","title":"Bash"`), permission(`"name":"Bash"`), stopped(reason)), "I may not.")
			equal(t, r.prompts()[1:], []string{"Your last tool call was not permitted, and did not run. No.\nsay I may not."})
		})
	}
}

func TestRefusalsArePassedOnOnlySoOften(t *testing.T) {
	r := newRig(t, acp.Config{Env: env{"ON_session_prompt": permission(`"name":"Denied"`)}})
	equal(t, r.run(), "")
	equal(t, len(r.prompts()), 4)
}

func TestAnAlwaysOptionIsNeverPicked(t *testing.T) {
	r := newRig(t, acp.Config{})
	r.run(strings.ReplaceAll(permission(`"name":"Bash"`), "_once", "_always"))
	equal(t, r.params("answer"), []string{cancelled})
	equal(t, r.did, nil)
}

func TestAnApprovalShowsNoSecret(t *testing.T) {
	r := newRig(t, acp.Config{Env: env{"KEY": "sk-very-secret"}})
	r.answerWith("yes")
	r.run(permission(`"name":"Bash","title":"login sk-very-secret"`))
	equal(t, r.did, []string{"approve [Bash] Bash login $KEY"})
}

func TestAQuestionThatCannotBePutEndsTheTurn(t *testing.T) {
	r := newRig(t, acp.Config{})
	r.answer = func(context.Context, turn.Question) (turn.Answer, error) { return turn.Answer{}, turn.ErrOver }
	equal(t, r.run(permission(`"name":"Bash"`), "wait"), "[the turn is over]")
	equal(t, r.params("answer"), []string{cancelled})
}

func TestFormsAreAskedFieldByField(t *testing.T) {
	const colour = `"q":{"type":"string","oneOf":[{"const":"r","title":"Red","description":"warm"},{"const":"b","title":"Blue"}]}`
	const asked = "ask Which?\n1. Red: warm\n2. Blue"
	again := strings.Replace(asked, "ask ", "ask That answer does not fit. ", 1)
	for name, c := range map[string]struct {
		fields         string
		answers, asked []string
		want           string
	}{
		"text":            {`"q":{"type":"string"}`, []string{"main"}, []string{"ask Which?"}, `{"action":"accept","content":{"q":"main"}}`},
		"declined":        {`"q":{"type":"string"}`, []string{""}, []string{"ask Which?"}, `{"action":"decline"}`},
		"consent":         {``, []string{"yes"}, []string{"approve [] Which?"}, `{"action":"accept"}`},
		"a choice":        {colour, []string{"green", "blue"}, []string{asked, again}, `{"action":"accept","content":{"q":"b"}}`},
		"no valid choice": {colour, []string{"0", "3", "x"}, []string{asked, again, again}, `{"action":"decline"}`},
		"one's own words": {colour + `,"q_custom":{"type":"string"}`, []string{"green"}, []string{asked}, `{"action":"accept","content":{"q_custom":"green"}}`},
		"several": {
			`"force":{"type":"boolean"},"n":{"type":"integer","title":"How many"},"to":{"type":"array","items":{"enum":["eu","us"]}}`,
			[]string{"No", "3", "2, EU"},
			[]string{
				"ask Which?\nforce\nAnswer yes or no.", "ask Which?\nHow many\nAnswer with a whole number.",
				"ask Which?\nto\n1. eu\n2. us\nSeparate your choices with commas.",
			},
			`{"action":"accept","content":{"force":false,"n":3,"to":["us","eu"]}}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, acp.Config{})
			r.answerWith(c.answers...)
			r.run(`ask elicitation/create {"sessionId":"s1","mode":"form","message":"Which?","requestedSchema":{"properties":{` + c.fields + `}}}`)
			equal(t, r.did, c.asked)
			equal(t, r.params("answer"), []string{c.want})
		})
	}
}
