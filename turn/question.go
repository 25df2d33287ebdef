package turn

import (
	"context"
	"fmt"
)

// A Question is something that a turn needs a person for.
type Question struct {
	// ID is unique in the turn. The same question asked again under it, as by an
	// agent that resumes, is not put to the room twice.
	ID string
	// Text is shown in the conversation.
	Text string
	// Approval says that it takes an operator's yes or no. Otherwise it takes words,
	// from an operator or the person who asked.
	Approval bool
	// Grant names what an approval "for the conversation" covers, such as a tool.
	// If it is empty, there can be none.
	Grant string
}

// An Answer is what came of a [Question].
type Answer struct {
	// Given is false if the question was declined or timed out.
	Given bool `json:"given,omitempty"`
	// Text is the person's words or, if not Given, words for the agent that say why.
	Text string `json:"text,omitempty"`
}

// Ask puts a question to the conversation and waits for up to an hour. Meanwhile
// the turn is detached: it cannot time out, and commands still work. An error
// means that the attempt cannot go on; an agent should be given any [Answer].
func (t *Turn) Ask(ctx context.Context, q Question) (Answer, error) {
	if q.ID == "" {
		q.ID = t.nextCallID()
	}
	if isBlank(q.Text) {
		return Answer{Text: "There was no question to answer. Go on without an answer."}, nil
	}
	return t.Host.Ask(ctx, q)
}

// approve asks whether a tool that needs approval may run.
func (t *Turn) approve(ctx context.Context, call Call) (Answer, error) {
	return t.Ask(ctx, Question{ID: "tool-" + call.ID, Text: fmt.Sprintf("%s %s", call.Name, call.Arguments), Approval: true, Grant: call.Name})
}
