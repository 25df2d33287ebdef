package agenttest

import (
	"fmt"
	"time"

	"github.com/gavel/gavel"
	"github.com/gavel/gavel/record"
	"github.com/gavel/gavel/turn"
)

type testCase struct {
	name   string
	agent  gavel.Agent
	script []Step
	// play is what happens in the room; by default, one question. It returns the message to check.
	play func(*fixture) (seq int64)
	want outcome
	// outside replaces want for a [turn.Outside] agent, where the rules differ.
	outside *outcome
}

type outcome struct {
	state   record.State
	room    []string
	deploys int
}

const approvalPrompt = "notice: may I?"

func cases(rig Rig) []testCase {
	var (
		up          = Step{Text: "It is up."}
		replied     = outcome{state: record.Replied, room: []string{"reply: It is up."}}
		missing     = outcome{state: record.Failed, room: []string{"failure: missing-reply"}}
		interrupted = outcome{state: record.Failed, room: []string{"failure: interrupted"}}
		lost        = Call{turn.SendMessage, `{"text":"Lost.","reply_to":"g99"}`}
	)
	return []testCase{
		{
			name:   "final text is posted once",
			script: []Step{up},
			want:   replied,
		},
		{
			name:   "sent messages stand in for final text",
			script: []Step{send("It is up."), send("Since noon."), {Text: "I have told them."}},
			want:   outcome{state: record.Replied, room: []string{"reply: It is up.", "reply: Since noon."}},
		},
		{
			name:   "no_reply declines",
			script: []Step{calls(Call{turn.NoReply, `{"reason":"not for me"}`}), {Text: "I stayed silent."}},
			want:   outcome{state: record.Declined},
		},
		{
			name:   "the silence marker declines as final text",
			script: []Step{{Text: "**NO_REPLY**."}},
			want:   outcome{state: record.Declined},
		},
		{
			name:   "the silence marker declines when sent",
			agent:  gavel.Agent{DenyTools: []string{turn.NoReply}},
			script: []Step{send("NO_REPLY"), {}},
			want:   outcome{state: record.Declined},
		},
		{
			name:   "an act completes a silent turn",
			script: []Step{use("deploy", "done"), {}},
			want:   outcome{state: record.Acted, deploys: 1},
		},
		{
			name:   "observing is a missing reply",
			script: []Step{use("look", "all is well"), {}},
			want:   missing,
		},
		{
			name:   "a tool with no declared effect has not acted",
			script: []Step{use("undeclared", "done"), {}},
			want:   outcome{record.Failed, missing.room, 1},
		},
		{
			name:   "a tool that fails as data has not acted",
			script: []Step{use("deploy", `{"ok": false}`), use("deploy", "Error: no such service"), {}},
			want:   outcome{record.Failed, missing.room, 2},
		},
		{
			name:   "a success counts amid a group's failures",
			script: []Step{calls(lost, call("deploy", "done"), call("deploy", `{"ok": false}`)), {}},
			want:   outcome{state: record.Acted, deploys: 2},
		},
		{
			name:   "a failure borrows no success from its group",
			script: []Step{calls(call("look", "all is well"), call("deploy", `{"ok": false}`), lost, call("look", "still well")), {}},
			want:   outcome{record.Failed, missing.room, 1},
		},
		{
			name:   "narration is never posted",
			script: []Step{note("Let me look."), note("Nearly there."), up},
			want:   replied,
		},
		{
			name:   "an empty turn is a missing reply, reported once",
			script: []Step{{}, {Text: "I was nudged."}},
			want:   missing,
		},
		{
			name:   "a failed send, a note and no text is a missing reply",
			script: []Step{calls(lost), note(""), {}},
			want:   missing,
		},
		{
			name:   "final text is posted after a failed send",
			script: []Step{send(" "), up},
			want:   replied,
		},
		{
			name:   "a denied tool does not run",
			agent:  gavel.Agent{DenyTools: []string{"deploy", turn.SendMessage}},
			script: []Step{use("deploy", "done"), send("Deployed."), {}},
			want:   missing,
		},
		{
			name:   "a tool that is not allowed does not run",
			agent:  gavel.Agent{AllowTools: []string{turn.SendMessage}},
			script: []Step{use("deploy", "done"), send("It is up."), {}},
			want:   replied,
		},
		{
			name:   "final text that is not relayed is no reply",
			agent:  gavel.Agent{Policy: turn.Policy{NoRelay: true}},
			script: []Step{up},
			want:   missing,
		},
		{
			name:   "an unjudged agent's silence is settled",
			agent:  gavel.Agent{Policy: turn.Policy{Unjudged: true}},
			script: []Step{{}},
			want:   outcome{state: record.Settled},
		},
		{
			name:   "the same words in a later turn are posted again",
			script: []Step{send("It is up."), {}, send("It is up."), {}, {}},
			play:   askAfter(record.Replied, record.Replied), // which do not excuse the third turn
			want:   outcome{state: record.Failed, room: []string{"reply: It is up.", "reply: It is up.", "failure: missing-reply"}},
		},

		{
			name:   "a failure's words stay out of the room",
			script: []Step{use("deploy", "done"), {Fail: "the password hunter2 was refused"}},
			want:   outcome{record.Failed, []string{"failure: " + rig.FailCode}, 1},
		},
		{
			name:    "a reply before a failure counts unless it was staged",
			script:  []Step{send("It is up."), {Fail: "the connection broke"}},
			want:    replied,
			outside: &outcome{state: record.Failed, room: []string{"reply: It is up.", "failure: " + rig.FailCode}},
		},
		{
			name:    "a decline before a failure counts unless it was staged",
			script:  []Step{calls(Call{turn.NoReply, `{}`}), {Fail: "the connection broke"}},
			want:    outcome{state: record.Declined},
			outside: &outcome{state: record.Failed, room: []string{"failure: " + rig.FailCode}},
		},
		{
			name:   "a busy agent is asked again",
			script: []Step{{Busy: true}, up},
			want:   replied,
		},
		{
			name:   "a silent agent times out",
			agent:  gavel.Agent{Timeouts: gavel.Timeouts{Silence: 500 * time.Millisecond}},
			script: []Step{{Hang: true}},
			want:   outcome{state: record.Failed, room: []string{"failure: timeout"}},
		},
		{
			name:   "a stopped turn makes way for a fresh one",
			script: []Step{{Calls: []Call{call("deploy", "begun")}, Hang: true}, up},
			play:   stopThenAsk,
			want:   outcome{record.Replied, replied.room, 1},
		},

		{
			name:   "an approved tool runs",
			script: []Step{use("release", "done"), {}},
			play:   rule("/approve"),
			want:   outcome{record.Acted, []string{approvalPrompt}, 1},
		},
		{
			name:   "a declined tool does not run, and the agent can still reply",
			script: []Step{use("release", "done"), {Text: "I may not."}},
			play:   rule("/decline"),
			want:   outcome{state: record.Replied, room: []string{approvalPrompt, "reply: I may not."}},
		},
		{
			name:   "an approval that times out declines, and its prompt is no reply",
			agent:  gavel.Agent{Timeouts: gavel.Timeouts{Approval: 50 * time.Millisecond}},
			script: []Step{use("release", "done"), {}},
			want:   outcome{state: record.Failed, room: []string{approvalPrompt, "failure: missing-reply"}},
		},

		{
			name:   "an agent's crash fails one turn",
			script: []Step{use("deploy", "done"), {Crash: true}, up},
			play:   askAfter(record.Failed),
			want:   outcome{record.Replied, []string{"failure: " + rig.CrashCode, "reply: It is up."}, 1},
		},
		{
			name:    "after Gavel's crash a turn that only read runs again, unless it was accepted",
			script:  []Step{use("look", stall)},
			play:    crashThen(up),
			want:    replied,
			outside: &interrupted,
		},
		{
			name:   "after Gavel's crash an act is not repeated",
			script: []Step{use("deploy", stall)},
			play:   crashThen(use("deploy", "done"), up),
			want:   outcome{record.Failed, interrupted.room, 1},
		},
		{
			name:   "after Gavel's crash a reply is not repeated",
			script: []Step{send("It is up."), use("deploy", stall)},
			play:   crashThen(send("It is up."), up),
			want:   outcome{record.Replied, replied.room, 1},
		},
	}
}

func calls(group ...Call) Step { return Step{Calls: group} }

// call names one of the fixture's tools, and the result that it is to return.
func call(tool, result string) Call { return Call{tool, fmt.Sprintf(`{"result":%q}`, result)} }

func use(tool, result string) Step { return calls(call(tool, result)) }

func send(text string) Step { return calls(Call{turn.SendMessage, fmt.Sprintf(`{"text":%q}`, text)}) }

func note(narration string) Step {
	return Step{Text: narration, Calls: []Call{{turn.Note, `{"text":"a working note"}`}}}
}

const question = "@ada is it up?"

func ask(f *fixture) int64 { return f.say(question) }

// askAfter asks once for each of the earlier states, and then once more.
func askAfter(earlier ...record.State) func(*fixture) int64 {
	return func(f *fixture) int64 {
		for _, state := range earlier {
			f.await(ask(f), state)
		}
		return ask(f)
	}
}

func stopThenAsk(f *fixture) int64 {
	stuck := ask(f)
	f.awaitCall()
	f.stop()
	f.await(stuck, record.Cancelled)
	return ask(f)
}

// rule answers the agent's request for approval with a command.
func rule(command string) func(*fixture) int64 {
	return func(f *fixture) int64 {
		seq := f.askForApproval(question)
		f.await(f.say("@ada "+command+" "+f.approval), record.Settled)
		return seq
	}
}

// crashThen crashes Gavel during a tool call, and restarts it with an agent that has this script.
func crashThen(script ...Step) func(*fixture) int64 {
	return func(f *fixture) int64 {
		seq := ask(f)
		f.awaitCall()
		f.crash(script)
		return seq
	}
}
