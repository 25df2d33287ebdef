package main

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
)

// newJudgedProject has all that does not address ada judged at once. More of her judge's table can follow.
func newJudgedProject(t *testing.T, model *standIn, more string) project {
	t.Helper()
	p := newProject(t, model, "gate = 'gate.json'\n[agents.ada.judge]\n"+more)
	p.write("gate.json", `{"default": "defer", "policies": [
		{"name": "addressed", "match": {"tagsAny": ["chat:addressed"]}, "behavior": "always"},
		{"name": "talk", "match": {}, "behavior": {"judge": {"debounceMs": 100, "instructions": "Wake for outages."}}}]}`)
	return p
}

// document returns a call's messages as one text, with a blank line after the system prompt.
func (c call) document(t *testing.T) string {
	t.Helper()
	var request struct{ Messages []struct{ Content string } }
	must(t, json.Unmarshal([]byte(c.body), &request))
	text := request.Messages[0].Content + "\n\n"
	for _, m := range request.Messages[1:] {
		text += m.Content + "\n"
	}
	return text
}

func TestTalkIsJudgedThroughCrashAndThenForgotten(t *testing.T) {
	t.Parallel()
	const private = "my door code is zq7431x"
	model := newStandIn(t)
	p := newJudgedProject(t, model, "")
	host := p.start()

	host.say("ops", private)
	first := model.next()
	first.say("WAIT: Kim tells of zq7431x")
	host.awaitState("g1", "passed")
	p.gavel("why", "g1").wantParts(0, "ada: passed", "judge, call 1: WAIT: Kim tells of zq7431x; ", "(100 tokens, ", " ms)")
	p.gavel("why", "g1", "--json").wantParts(0, `"ruling": "wait"`, `"input": 90`, `"latency_ms": `)
	p.gavel("why", "--document", "g1").wantDocument(first.document(t), "What ada's judge read about g1, in call 1:\n")

	host.say("ops", "the site is down")
	model.next()
	host.kill()
	host = p.start()
	second := model.next()
	second.say("REPLY: an outage")
	turn := model.next()
	if !strings.Contains(turn.body, "the site is down") || !strings.Contains(turn.body, private) {
		t.Errorf("the agent got %s", turn.body)
	}
	turn.say("looking")
	host.awaitState("g2", "replied")
	p.gavel("why", "g2").wantParts(0, "REPLY: an outage")
	p.gavel("why", "--document", "g2").wantDocument(second.document(t), "What ada's judge read about g2, in call 3:\n")

	p.gavel("forget", "g1").want(0, "Messages forgotten: 1\n")
	rebuilt := p.gavel("why", "--document", "g2")
	rebuilt.wantParts(0, "the site is down", "This is not exactly what it read.")
	host.say("ops", "it is down again")
	third := model.next()
	third.say("REPLY: an outage")
	turn = model.next()
	turn.say("still looking")
	host.awaitState("g4", "replied")
	places := map[string]string{
		"the judge's request": third.body, "the agent's request": turn.body,
		"the rebuilt document": rebuilt.stdout, "the status": p.gavel("status", "--json").stdout,
	}

	host.kill() // which leaves the write-ahead log to be searched too
	files, err := os.ReadDir(p.dir)
	must(t, err)
	for _, file := range files {
		places[file.Name()] = p.read(file.Name())
	}
	for place, text := range places {
		if strings.Contains(text, "zq7431x") {
			t.Errorf("%s still has the forgotten text", place)
		}
	}
	if !strings.Contains(places["gavel.db"], "the site is down") {
		t.Error("the store's text cannot be searched, so finding nothing there shows nothing")
	}
}

func (r result) wantDocument(text, remarks string) {
	r.t.Helper()
	if r.want(0, timestamp.ReplaceAllString(text, "TIME")); r.stderr != remarks {
		r.t.Errorf("gavel %q remarked %q, want %q", r.args, r.stderr, remarks)
	}
}

func TestMessageThatNoJudgeReadHasNoDocument(t *testing.T) {
	t.Parallel()
	p := newProject(t, newStandIn(t), "")
	p.start().say("ops", "lunch?")
	p.gavel("why", "--document", "lunch").wantParts(1, "there is no such call to a judge about that message")
}

func TestJudgesReasonAndDocumentCannotCommandTerminal(t *testing.T) {
	t.Parallel()
	model := newStandIn(t)
	p := newJudgedProject(t, model, "")
	host := p.start()
	host.say("ops", "x\x1b[2J\u202e")
	model.next().say("WAIT: x\x1b[2J\u202e")
	host.awaitState("g1", "passed")
	for _, args := range [][]string{{"status"}, {"why", "g1"}, {"why", "g1", "--document"}, {"why", "g1", "--document", "--json"}} {
		if r := p.gavel(args...); r.status != 0 || strings.ContainsAny(r.stdout, "\x1b\u202e") {
			t.Errorf("gavel %q: status %d, with %q", args, r.status, r.stdout)
		}
	}
}
