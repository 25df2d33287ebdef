package main

import "testing"

func TestForgetTakesOnlyWhatMatchesEveryFilter(t *testing.T) {
	t.Parallel()
	p := newProject(t, newStandIn(t), "")
	host := p.start()
	host.post("ops", []byte(`[
		{"author": {"id": "kim"}, "text": "old", "time": "2020-01-01T00:00:00Z"},
		{"author": {"id": "lee"}, "text": "old", "time": "2020-01-01T00:00:00Z"},
		{"author": {"id": "kim"}, "text": "new", "id": "m3"},
		{"author": {"id": "lee"}, "text": "new"}]`))
	host.say("dev", "elsewhere")

	p.gavel("forget").wantParts(1, "name either messages, or any of a room, an author and a time")
	p.gavel("forget", "g1", "--room", "local:ops").wantParts(1, "name either messages")
	p.gavel("forget", "--room", "local:OPS").want(0, "Messages forgotten: 0\n")
	p.gavel("forget", "--room", "local:ops", "--author", "local:kim", "--before", "30d").want(0, "Messages forgotten: 1\n")
	p.gavel("why", "g1").wantParts(1, "no stored message")
	p.gavel("forget", "--before", "2021-01-01").want(0, "Messages forgotten: 1\n")
	p.gavel("forget", "m3", "g4").want(0, "Messages forgotten: 2\n")
	p.gavel("why", "g5").wantParts(0, "> elsewhere")
}
