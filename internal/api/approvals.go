package api

import (
	"net/http"

	"github.com/gavel/gavel/record"
)

type waiting struct {
	Approvals []record.Approval `json:"approvals"`
}

// An answerRequest has to say that it approves, so that no omission can.
type answerRequest struct {
	Agent   string `json:"agent"`
	ID      string `json:"id"`
	Approve bool   `json:"approve"`
	Always  bool   `json:"always"`
	Decline bool   `json:"decline"`
	Text    string `json:"text"`
}

func (s *Server) approvals(r *http.Request) (int, any, error) {
	open, err := s.host.Approvals(r.Context())
	return http.StatusOK, waiting{append([]record.Approval{}, open...)}, err
}

func (s *Server) answer(r *http.Request) (int, any, error) {
	var in answerRequest
	if err := decodeBody(r, &in); err != nil {
		return 0, nil, err
	}
	switch {
	case in.ID == "":
		return 0, nil, invalid(`id is missing: give that of an approval or a question, such as "12.3"`)
	case in.Approve && in.Decline, (in.Approve || in.Decline) == (in.Text != ""):
		return 0, nil, invalid("give exactly one of approve, decline and text")
	case in.Always && !in.Approve:
		return 0, nil, invalid("always goes only with approve")
	}
	response := record.Response{ID: in.ID, Decline: in.Decline, Text: in.Text, Always: in.Always}
	return http.StatusNoContent, nil, s.host.Answer(r.Context(), in.Agent, response)
}
