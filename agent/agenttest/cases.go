package agenttest

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/gavel/gavel"
	"github.com/gavel/gavel/record"
	"github.com/gavel/gavel/turn"
)

func send(text string) Step {
	return Step{Tool: turn.SendMessage, Arguments: fmt.Sprintf(`{"text":%q}`, text)}
}

// deploy calls a tool that acts, and that returns the result.
func deploy(result string) Step {
	return Step{Tool: "deploy", Arguments: fmt.Sprintf(`{"result":%q}`, result)}
}

func note(narration string) Step {
	return Step{Text: narration, Tool: turn.Note, Arguments: `{"text":"a working note"}`}
}

// failureCode reduces a whole failure report to its code, and matches no other text.
var failureCode = regexp.MustCompile(`^Sorry, I could not answer that\. \(([a-z-]+), ref g1\)$`)

var missingReply = []string{"failure: missing-reply"}

// cases are single turns.
var cases = []struct {
	name    string
	agent   gavel.Agent
	script  []Step
	state   record.State
	room    []string
	deploys int
}{
	{
		name:   "final text is posted once",
		script: []Step{{Text: "It is up."}},
		state:  record.Replied, room: []string{"reply: It is up."},
	},
	{
		name:   "sent messages stand in for final text",
		script: []Step{send("It is up."), send("Since noon."), {Text: "I have told them."}},
		state:  record.Replied, room: []string{"reply: It is up.", "reply: Since noon."},
	},
	{
		name:   "no_reply declines",
		script: []Step{{Tool: turn.NoReply, Arguments: `{"reason":"not for me"}`}, {Text: "I stayed silent."}},
		state:  record.Declined,
	},
	{
		name:   "the silence marker declines as final text",
		script: []Step{{Text: "**NO_REPLY**."}},
		state:  record.Declined,
	},
	{
		name:   "the silence marker declines when sent",
		agent:  gavel.Agent{DenyTools: []string{turn.NoReply}},
		script: []Step{send("NO_REPLY"), {}},
		state:  record.Declined,
	},
	{
		name:   "an act completes a silent turn",
		script: []Step{deploy("done"), {}},
		state:  record.Acted, deploys: 1,
	},
	{
		name:   "a tool that fails as data has not acted",
		script: []Step{deploy(`{"ok": false}`), {}},
		state:  record.Failed, room: missingReply, deploys: 1,
	},
	{
		name:   "narration is never posted",
		script: []Step{note("Let me look."), note("Nearly there."), {Text: "It is up."}},
		state:  record.Replied, room: []string{"reply: It is up."},
	},
	{
		name:   "an empty turn is a missing reply, reported once",
		script: []Step{{}, {Text: "I was nudged."}},
		state:  record.Failed, room: missingReply,
	},
	{
		name:   "a failed send, a note and no text is a missing reply",
		script: []Step{{Tool: turn.SendMessage, Arguments: `{"text":"Lost.","reply_to":"g99"}`}, note(""), {}},
		state:  record.Failed, room: missingReply,
	},
	{
		name:   "final text is posted after a failed send",
		script: []Step{send(" "), {Text: "It is up."}},
		state:  record.Replied, room: []string{"reply: It is up."},
	},
	{
		name:   "a denied tool does not run",
		agent:  gavel.Agent{DenyTools: []string{"deploy", turn.SendMessage}},
		script: []Step{deploy("done"), send("Deployed."), {}},
		state:  record.Failed, room: missingReply,
	},
	{
		name:   "a tool that is not allowed does not run",
		agent:  gavel.Agent{AllowTools: []string{turn.SendMessage}},
		script: []Step{deploy("done"), send("I cannot."), {}},
		state:  record.Replied, room: []string{"reply: I cannot."},
	},
	{
		name:   "final text that is not relayed is no reply",
		agent:  gavel.Agent{Policy: turn.Policy{NoRelay: true}},
		script: []Step{{Text: "It is up."}},
		state:  record.Failed, room: missingReply,
	},
	{
		name:   "an unjudged agent's silence is settled",
		agent:  gavel.Agent{Policy: turn.Policy{Unjudged: true}},
		script: []Step{{}},
		state:  record.Settled,
	},
	{
		name:   "an error's words stay out of the room",
		script: []Step{deploy("done"), {Fail: "the password hunter2 was refused"}},
		state:  record.Failed, room: []string{"failure: agent-error"}, deploys: 1,
	},
	{
		name:   "a reply stands though an error follows",
		script: []Step{send("It is up."), {Fail: "the connection broke"}},
		state:  record.Replied, room: []string{"reply: It is up."},
	},
}

func stopThenAskAgain(t *testing.T, rig Rig) {
	hang := deploy("begun")
	hang.Hang = true
	f := newFixture(t, rig, []Step{hang, {Text: "I am back."}}, gavel.Agent{})
	stuck := f.say("@ada deploy")
	select {
	case <-f.deployed:
	case <-f.ctx.Done():
		t.Fatal("the agent never called the tool")
	}
	f.await(f.say("@ada /stop"), record.Settled)
	f.await(stuck, record.Cancelled)
	f.await(f.say("@ada are you there?"), record.Replied)
	f.wantRoom("notice: Stopped.", "reply: I am back.")
}

func repeatInLaterTurn(t *testing.T, rig Rig) {
	f := newFixture(t, rig, []Step{send("It is up."), {}, send("It is up."), {}, {}}, gavel.Agent{})
	f.await(f.say("@ada is it up?"), record.Replied)
	f.await(f.say("@ada and now?"), record.Replied)
	f.wantRoom("reply: It is up.", "reply: It is up.")
	f.await(f.say("@ada and now?"), record.Failed) // which earlier replies do not excuse
}
