package record

import (
	"time"

	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/turn"
)

// An Approval is a question, or a request for approval, that a turn waits on.
type Approval struct {
	// ID is unique among an agent's.
	ID    string `json:"id"`
	Agent string `json:"agent"`
	chat.Conversation
	Text string `json:"text"`
	// Question says that it takes words, not a yes or no.
	Question bool `json:"question,omitempty"`
	// Grant is what approving it for the conversation would cover, if anything.
	Grant string `json:"grant,omitempty"`
	// Until is when it is declined for want of an answer.
	Until time.Time `json:"until"`
}

// A Question is an [Approval] as its turn keeps it.
type Question struct {
	Approval
	// Key is how the turn knows it when it is asked again.
	Key string `json:"key"`
	// Answer is nil while it is open.
	Answer *turn.Answer `json:"answer,omitempty"`
}

// A Response is a person's answer to an [Approval].
type Response struct {
	ID string `json:"id"`
	// Decline refuses it. Otherwise a question is answered with Text, and a request
	// for approval, which takes no Text, is approved.
	Decline bool   `json:"decline,omitempty"`
	Text    string `json:"text,omitempty"`
	// Always approves its Grant for the rest of the conversation.
	Always bool `json:"always,omitempty"`
}

// A Session is an outside agent's own memory of a seat.
type Session struct {
	// ID is the driver's.
	ID string `json:"id,omitempty"`
	// Told is the newest message that it is known to have had.
	Told int64 `json:"told,omitempty"`
	// Forgettings is how often the room had had messages forgotten when it began.
	Forgettings int64 `json:"forgettings,omitempty"`
}
