package api

import (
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
		return 0, invalid("%s must be a whole number from %d to %d", name, least, most)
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
		return 0, nil, errNoText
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
