package exec

import (
	"bytes"
	"context"
	"encoding/json"
	"time"

	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/internal/toolserver"
	"github.com/gavel/gavel/turn"
)

// input is what a command reads on stdin. Scripts depend on it: add fields, but change none.
type input struct {
	ID           string            `json:"id"`
	Attempt      int               `json:"attempt"`
	Agent        string            `json:"agent"`
	Conversation chat.Conversation `json:"conversation"`
	Instructions string            `json:"instructions"`
	Messages     []message         `json:"messages"`
	Transcript   string            `json:"transcript"`
	Tools        tools             `json:"tools"`
}

type message struct {
	ID     string      `json:"id"`
	Ref    string      `json:"ref"`
	Author chat.Author `json:"author"`
	Text   string      `json:"text"`
	Time   time.Time   `json:"time"`
}

type tools struct {
	URL   string `json:"url"`
	Token string `json:"token"`
}

// encode returns the turn as one line.
func encode(ctx context.Context, t *turn.Turn, seat *toolserver.Seat) ([]byte, error) {
	transcript, err := t.Transcript(ctx, false) // a new process remembers nothing
	if err != nil {
		return nil, err
	}
	in := input{
		ID: t.ID, Attempt: t.Attempt, Agent: t.Agent, Conversation: t.Conversation,
		Instructions: t.Instructions, Transcript: transcript, Tools: tools{seat.URL, seat.Token},
	}
	for _, m := range t.Messages {
		in.Messages = append(in.Messages, message{m.ID, chat.Ref(m.Seq), m.Author, m.Text, m.Time.UTC()})
	}
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	err = encoder.Encode(in)
	return line.Bytes(), err
}
