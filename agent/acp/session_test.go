package acp_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/gavel/gavel/agent/acp"
	"github.com/gavel/gavel/turn"
)

func (r *rig) prompts() (texts []string) {
	for _, e := range r.heard("session/prompt") {
		var params struct{ Prompt []struct{ Text string } }
		check(r.t, json.Unmarshal(e.Params, &params))
		texts = append(texts, params.Prompt[0].Text)
	}
	return texts
}

func TestASessionIsToldEverythingOnceAndThenOnlyNews(t *testing.T) {
	r := newRig(t, acp.Config{Mode: "careful"})
	r.instructions = "Be brief."
	r.run("one")
	r.run("two")
	equal(t, r.methods(), "initialize new set_mode prompt prompt")
	equal(t, r.params("session/set_mode"), []string{`{"modeId":"careful","sessionId":"s1"}`})
	equal(t, r.prompts(), []string{"Be brief.\n\none", "two"})
	equal(t, r.news, []bool{false, true})
}

func TestInstructionsAreTheSystemPromptWhereTheAgentTakesOne(t *testing.T) {
	r := newRig(t, acp.Config{Env: env{"CAPABILITIES": `{"sessionCapabilities":{"systemPrompt":{},"resume":{}}}`}})
	r.instructions = "Be brief."
	r.run("one")
	r.restart()
	r.run("two")
	r.instructions = "Be kind."
	r.run("three")
	equal(t, r.methods(), "initialize new prompt initialize resume prompt prompt")
	equal(t, r.prompts(), []string{"one", "two", "Be kind.\n\nthree"})
	for _, method := range []string{"session/new", "session/resume"} {
		contains(t, r.params(method)[0], `"systemPrompt":{"content":[{"text":"Be brief.","type":"text"}],"mode":"append"}`)
	}
}

func TestClaudeIsToldToTakePromptsAsText(t *testing.T) {
	r := newRig(t, acp.Config{Env: env{"NAME": "@agentclientprotocol/claude-agent-acp"}})
	r.run()
	r.restart()
	r.run()
	for _, method := range []string{"session/new", "session/load"} {
		contains(t, r.params(method)[0], `"_meta":{"claudeCode":{"options":{"verbatimPrompts":true}}}`)
	}
}

func TestASessionIsLoadedAfterARestartWithoutItsReplay(t *testing.T) {
	r := newRig(t, acp.Config{Env: env{
		"ON_session_load": "repeat 3000 say Old.\n" + started(`"toolCallId":"old","title":"Edit","kind":"edit","status":"completed"`),
	}})
	r.instructions = "Be brief."
	r.run("one")
	r.restart()
	equal(t, r.run("say New."), "New.")
	r.restart()
	r.instructions = "Be kind."
	r.run("three")
	equal(t, r.methods(), "initialize new prompt initialize load prompt initialize load prompt")
	equal(t, r.prompts(), []string{"Be brief.\n\none", "say New.", "Be kind.\n\nthree"})
	equal(t, r.news, []bool{false, true, true})
	equal(t, r.did, nil)
}

func TestASessionThatCannotBeResumedStartsAfresh(t *testing.T) {
	for methods, variables := range map[string]env{
		"load new":            {"ON_session_load": "error -32002 Not found"},
		"new":                 {"CAPABILITIES": "{}"},
		"load initialize new": {"ON_session_load": "exit"},
	} {
		t.Run(methods, func(t *testing.T) {
			r := newRig(t, acp.Config{Env: variables})
			r.instructions = "Be brief."
			r.run("one")
			r.restart()
			r.run("two")
			equal(t, r.methods(), "initialize new prompt initialize "+methods+" prompt")
			equal(t, r.prompts(), []string{"Be brief.\n\none", "Be brief.\n\ntwo"})
			equal(t, r.news, []bool{false, false})
		})
	}
}

func TestAFreshContextEndsTheSession(t *testing.T) {
	r := newRig(t, acp.Config{})
	r.run("one")
	r.session = ""
	r.run("two")
	equal(t, r.methods(), "initialize new prompt initialize new prompt")
	equal(t, r.news, []bool{false, false})
}

func TestASessionThatWasToldNothingIsNotRemembered(t *testing.T) {
	r := newRig(t, acp.Config{})
	r.held = turn.ErrHeld
	equal(t, r.run("say Hello."), "[the agent is on hold]")
	r.held = nil
	equal(t, r.run("error -32003 Busy"), "[busy]")
	equal(t, r.run("error -32603 session_busy"), "[busy]")
	equal(t, r.session, "")
	equal(t, r.run("say Hello."), "Hello.")
	equal(t, r.methods(), "initialize new prompt prompt prompt")
	equal(t, r.news, []bool{false, false, false, false})
}

func TestALoggedOutAgentSaysHowToLogIn(t *testing.T) {
	for name, script := range map[string]string{
		"by an error":      "error -32000 Authentication required",
		"by doing nothing": `result {"stopReason":"end_turn","usage":{"inputTokens":0,"outputTokens":0,"totalTokens":0}}`,
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, acp.Config{Login: "run stand-in login"})
			_, err := r.agent.Run(t.Context(), r.turn(script))
			contains(t, fmt.Sprint(err), "not-logged-in: ", "; run stand-in login")
			equal(t, r.agent.Problems(), []string{"the agent seems not to be logged in: run stand-in login"})
			r.run(`call note {"text":"back"}`)
			equal(t, r.methods(), "initialize new prompt initialize new prompt")
			equal(t, r.agent.Problems(), nil)
		})
	}
}

func TestAnAgentThatCannotStartFailsTheTurn(t *testing.T) {
	for name, c := range map[string]struct{ variable, script, want string }{
		"exits":           {"ON_initialize", "exit", "[agent-exited]"},
		"is another tool": {"ON_initialize", "print Usage: ls [FILE]", "[bad-output]"},
		"is too new":      {"ON_initialize", `result {"protocolVersion":2}`, "[bad-output]"},
		"is logged out":   {"ON_session_new", "error -32000 Authentication required", "[not-logged-in]"},
		"gives no id":     {"ON_session_new", "result {}", "[bad-output]"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, acp.Config{Env: env{c.variable: c.script}})
			equal(t, r.run(), c.want)
			equal(t, r.running(), 0)
		})
	}
}

func TestAMisbehavingAgentFailsOneTurnAndIsReplaced(t *testing.T) {
	for name, c := range map[string]struct{ script, want string }{
		"dies":                {"say Half of\nexit", "[agent-exited]"},
		"prints garbage":      {"print Segmentation fault\nhang", "[bad-output]"},
		"prints JSON":         {`print {"level":"debug"}` + "\nhang", "[bad-output]"},
		"has an endless line": {"babble", "[bad-output]"},
		"writes too much":     {"repeat 2000 say " + strings.Repeat("x", 1000), "[bad-output]"},
		"calls too much":      {"repeat 10001 " + started(`"toolCallId":"#","title":"t"`), "[bad-output]"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, acp.Config{})
			equal(t, r.run(c.script), c.want)
			equal(t, r.running(), 0)
			equal(t, r.run("say I am back."), "I am back.")
			equal(t, len(r.heard("session/load")), 1)
		})
	}
}

func TestAFailureTellsTheOperatorWhyButNoSecret(t *testing.T) {
	r := newRig(t, acp.Config{Env: env{"KEY": "sk-very-secret"}})
	_, err := r.agent.Run(t.Context(), r.turn("leak KEY", "exit"))
	contains(t, fmt.Sprint(err), "agent-exited: the agent ended during session/prompt (exit status 3); stderr: $KEY Bearer $GAVEL_TOOLS_TOKEN")
	_, err = r.agent.Run(t.Context(), r.turn("error -32603 sk-very-secret is wrong"))
	equal(t, fmt.Sprint(err), `agent-error: session/prompt: {"code":-32603,"message":"$KEY is wrong"}`)
}

// stopWhileAsking runs a script, and stops the turn when it asks for permission.
func (r *rig) stopWhileAsking(then string) string {
	ctx, stop := context.WithCancel(r.t.Context())
	r.answer = func(context.Context, turn.Question) (turn.Answer, error) {
		stop()
		return turn.Answer{Given: true}, nil // which the stop beats
	}
	return outcome(r.agent.Run(ctx, r.turn("say Stale.", permission(`"title":"Bash"`), then)))
}

func TestAStoppedTurnIsCancelledAndKeepsItsProcess(t *testing.T) {
	r := newRig(t, acp.Config{})
	equal(t, r.stopWhileAsking("wait"), "[context canceled]")
	equal(t, r.params("answer"), []string{`{"outcome":{"outcome":"cancelled"}}`})
	equal(t, r.params("session/cancel"), []string{`{"sessionId":"s1"}`})
	equal(t, r.run("say Fresh."), "Fresh.")
	equal(t, len(r.heard("initialize")), 1)
}

func TestAnAgentThatWillNotStopIsEnded(t *testing.T) {
	r := newRig(t, acp.Config{})
	equal(t, r.stopWhileAsking("hang"), "[context canceled]")
	equal(t, r.running(), 0)
}
