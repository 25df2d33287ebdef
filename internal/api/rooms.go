package api

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"time"

	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/record"
)

const (
	defaultPage = 100
	maxPage     = 1000
)

type newMessage struct {
	ID     string `json:"id"`
	Author struct {
		ID   string `json:"id"`
		Name string `json:"name"`
		Bot  bool   `json:"bot"`
	} `json:"author"`
	Text     *string        `json:"text"`
	Thread   string         `json:"thread"`
	ReplyTo  string         `json:"reply_to"`
	Kind     chat.Kind      `json:"kind"`
	Time     time.Time      `json:"time"`
	Tags     []string       `json:"tags"`
	Metadata map[string]any `json:"metadata"`
}

type receipt struct {
	Seq int64  `json:"seq"`
	ID  string `json:"id"`
	Ref string `json:"ref"`
}

type page[T any] struct {
	Messages []T `json:"messages"`
}

func (s *Server) postMessages(r *http.Request) (int, any, error) {
	body, err := readBody(r)
	if err != nil {
		return 0, nil, err
	}
	messages, err := decodeMessages(body)
	if err != nil {
		return 0, nil, err
	}
	stored, err := s.host.Post(r.Context(), r.PathValue("room"), messages...)
	receipts := make([]receipt, len(stored))
	for i, m := range stored {
		receipts[i] = receipt{m.Seq, m.ID, chat.Ref(m.Seq)}
	}
	return http.StatusAccepted, page[receipt]{receipts}, err
}

// decodeMessages reads one message or an array of them. It takes the array a
// message at a time, so that an overlong one is refused before it fills memory.
func decodeMessages(body []byte) (messages []chat.Message, err error) {
	decodeOne := func(d *json.Decoder) error {
		var in newMessage
		if err := d.Decode(&in); err != nil {
			return err
		} else if in.Text == nil {
			return record.Refuse(record.ErrInvalid, "text is missing")
		}
		messages = append(messages, chat.Message{
			ID: in.ID, Conversation: chat.Conversation{Thread: in.Thread}, Kind: in.Kind, Text: *in.Text, Time: in.Time,
			Author:  chat.Author{ID: in.Author.ID, Name: in.Author.Name, Bot: in.Author.Bot},
			ReplyTo: in.ReplyTo, Tags: in.Tags, Metadata: in.Metadata,
		})
		return nil
	}
	if !bytes.HasPrefix(body, []byte("[")) {
		err = decodeWhole(body, decodeOne)
		return messages, err
	}
	err = decodeWhole(body, func(d *json.Decoder) error {
		_, err := d.Token()
		for err == nil && d.More() {
			if len(messages) == record.MaxBatch {
				return record.ErrBatchTooLarge
			}
			err = decodeOne(d)
		}
		if err == nil {
			_, err = d.Token()
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("at message %d: %w", len(messages)+1, err)
	}
	return messages, nil
}

// listedMessage has every field of the contract, whether empty or not.
type listedMessage struct {
	Seq     int64                   `json:"seq"`
	ID      string                  `json:"id"`
	Ref     string                  `json:"ref"`
	Kind    chat.Kind               `json:"kind"`
	Author  chat.Author             `json:"author"`
	Text    string                  `json:"text"`
	Thread  string                  `json:"thread"`
	ReplyTo string                  `json:"reply_to"`
	Time    time.Time               `json:"time"`
	Edited  bool                    `json:"edited,omitempty"`
	States  map[string]record.State `json:"states"`
}

func (s *Server) listMessages(r *http.Request) (int, any, error) {
	after, err := number(r, "after", 0, 0, math.MaxInt64)
	if err != nil {
		return 0, nil, err
	}
	limit, err := number(r, "limit", defaultPage, 1, maxPage)
	if err != nil {
		return 0, nil, err
	}
	messages, err := s.host.Messages(r.Context(), r.PathValue("room"), after, int(limit))
	listed := make([]listedMessage, len(messages))
	for i, m := range messages {
		listed[i] = listedMessage{m.Seq, m.ID, chat.Ref(m.Seq), m.Kind, m.Author, m.Text, m.Thread, m.ReplyTo, m.Time, m.Edited, m.States}
	}
	return http.StatusOK, page[listedMessage]{listed}, err
}

func number(r *http.Request, name string, absent, least, most int64) (int64, error) {
	text := r.URL.Query().Get(name)
	if text == "" {
		return absent, nil
	}
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil || n < least || n > most {
		return 0, record.Refuse(record.ErrInvalid, "%s must be a whole number from %d to %d", name, least, most)
	}
	return n, nil
}

func (s *Server) editMessage(r *http.Request) (int, any, error) {
	var in struct {
		Text *string `json:"text"`
	}
	if err := decodeBody(r, &in); err != nil {
		return 0, nil, err
	} else if in.Text == nil {
		return 0, nil, record.Refuse(record.ErrInvalid, "text is missing")
	}
	return http.StatusNoContent, nil, s.host.Edit(r.Context(), r.PathValue("room"), r.PathValue("id"), *in.Text)
}

func (s *Server) deleteMessage(r *http.Request) (int, any, error) {
	return http.StatusNoContent, nil, s.host.Delete(r.Context(), r.PathValue("room"), r.PathValue("id"))
}

func (s *Server) explainMessage(r *http.Request) (int, any, error) {
	explanation, err := s.host.Explain(r.Context(), r.PathValue("room"), r.PathValue("id"))
	return http.StatusOK, explanation, err
}
