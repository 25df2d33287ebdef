package main

import (
	"testing"
	"time"

	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/record"
)

func TestDocumentIsOfLastCallThatFlagsAllow(t *testing.T) {
	read := func(call, second int64) record.Verdict {
		return record.Verdict{Call: call, At: time.Unix(second, 0), Reading: &record.Reading{}}
	}
	neverAsked := record.Verdict{Call: 3, At: time.Unix(40, 0), Ruling: record.RuledRefused}
	explained := func(seq int64, agents map[string]record.Story) record.Explanation {
		return record.Explanation{Message: record.Message{Message: chat.Message{Seq: seq}}, Agents: agents}
	}
	newestFirst := []record.Explanation{
		explained(9, map[string]record.Story{"ada": {}}),
		explained(8, map[string]record.Story{
			"ada": {Verdicts: []record.Verdict{read(1, 10), read(2, 30), neverAsked}},
			"bob": {Verdicts: []record.Verdict{read(7, 20)}},
		}),
		explained(7, map[string]record.Story{"bob": {Verdicts: []record.Verdict{read(8, 50)}}}),
	}
	for flags, want := range map[documentFlags]reading{
		{}:                      {Ref: "g8", Agent: "ada", Call: 2},
		{Agent: "BOB"}:          {Ref: "g8", Agent: "bob", Call: 7},
		{Call: 1}:               {Ref: "g8", Agent: "ada", Call: 1},
		{Call: 8}:               {Ref: "g7", Agent: "bob", Call: 8},
		{Call: 3}:               {},
		{Agent: "bob", Call: 1}: {},
	} {
		if got, ok := flags.latest(newestFirst); got != want || ok != (want != reading{}) {
			t.Errorf("%+v picked %+v, %t; want %+v", flags, got, ok, want)
		}
	}
}
