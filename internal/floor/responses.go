package floor

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gavel/gavel/record"
	"github.com/gavel/gavel/turn"
)

const (
	nothingWaits = "Nothing by that id is waiting for an answer or an approval."
	takesNoWords = " takes /approve or /decline."
	punctuation  = ".,:!"
)

func (in Responded) apply(f *Floor) {
	s := f.questions[in.ID]
	if s == nil {
		f.out.Err = record.Refuse(record.ErrNotFound, "nothing with the id %q is waiting for an answer or an approval", in.ID)
	} else if said, ok := f.respond(s, record.Response(in), "an operator outside the chat"); ok {
		f.notify(s, anchor(s.taken), said)
	} else {
		f.out.Err = record.Refuse(record.ErrInvalid, "%s", said)
	}
}

// respondInChat carries out /approve, /decline and /answer, given what follows the command.
func (f *Floor) respondInChat(here *seat, by *wake, command, rest string) string {
	words := strings.Fields(rest)
	if len(words) == 0 {
		return "Give the id too, as in /" + command + " 12.3"
	}
	r := record.Response{ID: strings.TrimRight(words[0], punctuation), Decline: command == "decline"}
	s := f.questions[r.ID]
	if s == nil || s != here && !by.Exempt {
		return nothingWaits
	}
	switch question := s.question(r.ID).Question; {
	case !question && !by.Exempt:
		return "Only an operator can approve or decline that."
	case !s.mayControl(by):
		return "Only an operator or the person who asked can answer that."
	case !question && command == "answer":
		return r.ID + takesNoWords
	case command == "answer":
		r.Text = strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(rest), words[0]))
	case !question && command == "approve":
		// Other words may be a condition, which an approval cannot honour.
		terms := strings.Join(slices.DeleteFunc(words[1:], func(word string) bool { return word[0] == '@' }), " ")
		if r.Always = strings.EqualFold(strings.TrimRight(terms, punctuation), "always"); !r.Always && terms != "" {
			return "Nothing is approved: only the word always can follow the id."
		}
	}
	said, ok := f.respond(s, r, by.Author.ID)
	if ok && s != here {
		f.notify(s, anchor(s.taken), said)
	}
	return said
}

// respond settles an open question if the response fits it, and returns what to tell the room.
func (f *Floor) respond(s *seat, r record.Response, by string) (said string, ok bool) {
	q := s.question(r.ID)
	answer, how := turn.Answer{Given: true}, "approved"
	switch {
	case r.Decline:
		answer, how = turn.Answer{Text: "That was declined. Go on without it."}, "declined"
	case q.Question && strings.TrimSpace(r.Text) == "":
		return r.ID + " is a question, and takes an answer in words.", false
	case q.Question:
		answer.Text, how = r.Text, "answered"
	case r.Text != "": // which may well be "no"
		return r.ID + takesNoWords, false
	case r.Always && q.Grant == "":
		return r.ID + " can be approved only once.", false
	case r.Always:
		how = "approved for this conversation"
		if !slices.Contains(s.Grants, q.Grant) {
			s.Grants = append(slices.Clip(s.Grants), q.Grant)
		}
	}
	f.settle(s, r.ID, answer, how+" by "+by)
	return r.ID + " is " + how + ".", true
}

// Approvals returns what the agent's turns wait on, the soonest to expire first.
func (f *Floor) Approvals() []record.Approval {
	open := []record.Approval{}
	for id, s := range f.questions {
		open = append(open, s.question(id).Approval)
	}
	slices.SortFunc(open, func(a, b record.Approval) int { return cmp.Or(a.Until.Compare(b.Until), cmp.Compare(a.ID, b.ID)) })
	return open
}

// Waits reports whether a turn is waiting on the question with this id.
func (f *Floor) Waits(id string) bool { return f.questions[id] != nil }
