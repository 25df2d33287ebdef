package floor_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/internal/floor"
	"github.com/gavel/gavel/record"
	"github.com/gavel/gavel/turn"
)

// shown is a question as a person saw it.
type shown struct {
	floor.Asks
	// open is false once it has been answered, or has ended in any other way.
	open bool
}

type grant struct {
	chat.Conversation
	name string
}

// ask draws on few ids and texts, so that they are often used again.
func (w *world) ask() {
	at, ok := w.someAttempt()
	if !ok {
		return
	}
	asks := floor.Asks{Attempt: at, Question: turn.Question{
		ID: pick(w, "a", "b"), Text: pick(w, "ls", "rm"), Approval: !w.oneIn(3), Grant: pick(w, "", "shell"),
	}}
	if w.oneIn(4) {
		w.step(floor.Withdraws{Attempt: at, Question: asks.Key()})
	} else {
		w.step(asks)
	}
}

// respond has anyone answer an open question or, now and then, one that may be over.
func (w *world) respond() {
	ids := slices.Sorted(maps.Keys(w.shown))
	if !w.oneIn(10) {
		ids = slices.DeleteFunc(ids, func(id string) bool { return !w.shown[id].open })
	}
	if len(ids) == 0 {
		return
	}
	id := pick(w, ids...)
	if w.oneIn(4) {
		w.step(floor.Responded{ID: id, Decline: w.oneIn(4), Always: w.oneIn(4), Text: pick(w, "", "words")})
		return
	}
	conv := pick(w, w.shown[id].Conversation, w.shown[id].Conversation, pick(w, conversations...))
	w.arrive(&record.Message{Message: chat.Message{
		Conversation: conv, Kind: chat.KindMessage, Tags: []string{chat.TagMention},
		Author: chat.Author{ID: conv.Channel + ":" + pick(w, "op", "op", "kim", "lee"), Guest: w.oneIn(10)},
		Text:   fmt.Sprintf(pick(w, "/approve %s", "/approve %s always", "/decline %s", "/answer %s words"), id),
	}}, false)
}

// checkQuestions wants every yes to be that of someone with the right, to the very
// question that they were shown, and every wait to have a question that can end it.
func (w *world) checkQuestions(in floor.Input, out floor.Output) {
	w.noteConsent(in)
	for _, action := range out.Actions {
		answer, ok := action.(floor.Answer)
		at := w.live(answer.Attempt)
		if !ok || at == nil || !strings.HasPrefix(answer.Call, "ask-") {
			continue
		}
		q, waits := at.waiting[answer.Call]
		granted := q.Approval && w.grants[grant{at.Conversation, q.Grant}]
		w.require(!answer.Given.Given || waits && (granted || w.turns[at.Turn].agreed[answer.Call]), "%v is told yes to %+v", at.Attempt, q)
		delete(at.waiting, answer.Call)
	}

	open := w.floor.Approvals()
	for id, q := range w.shown {
		q.open = q.open && w.floor.Waits(id)
	}
	for _, a := range open {
		if asks, ok := in.(floor.Asks); ok && w.shown[a.ID] == nil {
			w.shown[a.ID] = &shown{asks, true}
		}
		q, row := w.shown[a.ID], w.records.seats[a.Conversation].Turn
		w.require(q != nil && q.open && q.Question.Text == a.Text, "%+v is open, and was asked as %+v", a, q)
		w.require(row != nil && row.ID == q.Turn && a.Until.After(w.now), "%+v outlasts its turn or its time", a)
	}
	for _, at := range w.running {
		for key, q := range at.waiting {
			ends := func(a record.Approval) bool { return w.shown[a.ID].Key() == key && a.Conversation == at.Conversation }
			w.require(slices.ContainsFunc(open, ends), "%v waits on %+v, which no one can answer", at.Attempt, q)
		}
	}
}

// noteConsent records what an input says yes to.
func (w *world) noteConsent(in floor.Input) {
	var r record.Response
	operator := true
	switch in := in.(type) {
	case floor.Responded:
		r = record.Response(in)
	case floor.Arrived:
		m := in.Message
		command, rest := cut(m.Text)
		r.ID, rest = cut(rest)
		r.Decline, r.Always = command == "/decline", rest == "always"
		if command == "/answer" {
			r.Text = rest
		}
		operator = !m.Author.Guest && strings.HasSuffix(m.Author.ID, ":op")
		if q := w.shown[r.ID]; q != nil && !operator && (m.Conversation != q.Conversation || !slices.Contains(w.askers[m.Conversation], m.Author)) {
			return
		}
	}
	q := w.shown[r.ID]
	if q == nil || !q.open || r.Decline || q.Question.Approval != (r.Text == "") || q.Question.Approval && !operator {
		return
	}
	w.turns[q.Turn].agreed[q.Key()] = true
	if r.Always && q.Question.Approval && q.Question.Grant != "" {
		w.grants[grant{q.Conversation, q.Question.Grant}] = true
	}
}

// places is how many turns may run together, detached ones included; 0 is any number.
func (w *world) places() int {
	places := w.atOnce()
	switch {
	case w.cfg.Shared || w.cfg.Outside != nil && w.cfg.Outside.Serial:
		return 1
	case places > 0:
		for _, at := range w.running {
			places += min(len(at.waiting), 1)
		}
	}
	return places
}

// checkPlaces wants no place to stay free while a message waits for nothing but a turn.
func (w *world) checkPlaces() {
	if len(w.records.holds) > 0 || w.stopping || w.places() > 0 && len(w.running) >= w.places() {
		return
	}
	for _, m := range w.records.messages {
		w.require(m.state != record.Pending || m.wake.Batch != "" || w.records.seats[m.Conversation].Turn != nil, "%s waits, and a place is free", m.ID)
	}
}
