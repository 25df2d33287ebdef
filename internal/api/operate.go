package api

import (
	"fmt"
	"math"
	"net/http"
	"time"

	"github.com/gavel/gavel/record"
)

type askRequest struct {
	Agent string `json:"agent"`
	Text  string `json:"text"`
}

type pauseRequest struct {
	Agent  string `json:"agent"`
	Room   string `json:"room"`
	Reason string `json:"reason"`
	For    string `json:"for"`
}

type releaseRequest struct {
	Agent string `json:"agent"`
	record.HoldKey
}

type released struct {
	Released int `json:"released"`
}

type retryRequest struct {
	Agent   string `json:"agent"`
	Message string `json:"message"`
}

type retried struct {
	Retried []string `json:"retried"`
}

const healthPath = "/healthz"

// health is open to all, so it tells nothing but whether messages are being accepted.
func (s *Server) health(w http.ResponseWriter, r *http.Request) {
	if s.host.Healthy(r.Context()) != nil {
		refuse(w, http.StatusServiceUnavailable, "unavailable")
		return
	}
	fmt.Fprintln(w, "ok")
}

func (s *Server) why(r *http.Request) (int, any, error) {
	explanations, err := s.host.Why(r.Context(), r.URL.Query().Get("q"))
	return http.StatusOK, page[record.Explanation]{explanations}, err
}

func (s *Server) document(r *http.Request) (int, any, error) {
	call, err := number(r, "call", 0, 1, math.MaxInt64)
	if err != nil {
		return 0, nil, err
	} else if call == 0 {
		return 0, nil, invalid("call is missing: give the number of a call to the judge, as in a message's story")
	}
	document, err := s.host.Document(r.Context(), r.URL.Query().Get("agent"), call)
	return http.StatusOK, document, err
}

func (s *Server) status(r *http.Request) (int, any, error) {
	status, err := s.host.Status(r.Context())
	return http.StatusOK, status, err
}

func (s *Server) rules(r *http.Request) (int, any, error) {
	rules, err := s.host.Rules(r.Context(), r.URL.Query().Get("agent"))
	return http.StatusOK, rules, err
}

func (s *Server) ask(r *http.Request) (int, any, error) {
	var in askRequest
	if err := decodeBody(r, &in); err != nil {
		return 0, nil, err
	}
	answer, err := s.host.Ask(r.Context(), in.Agent, in.Text)
	return http.StatusOK, answer, err
}

func (s *Server) pause(r *http.Request) (int, any, error) {
	var in pauseRequest
	if err := decodeBody(r, &in); err != nil {
		return 0, nil, err
	}
	duration, err := time.ParseDuration(in.For)
	if err != nil && in.For != "" {
		return 0, nil, invalid(`for must be a duration such as "30m"`)
	}
	return http.StatusNoContent, nil, s.host.Pause(r.Context(), in.Agent, in.Room, in.Reason, duration)
}

func (s *Server) release(r *http.Request) (int, any, error) {
	var in releaseRequest
	if err := decodeBody(r, &in); err != nil {
		return 0, nil, err
	}
	n, err := s.host.Release(r.Context(), in.Agent, in.HoldKey)
	return http.StatusOK, released{n}, err
}

func (s *Server) retry(r *http.Request) (int, any, error) {
	var in retryRequest
	if err := decodeBody(r, &in); err != nil {
		return 0, nil, err
	}
	refs, err := s.host.Retry(r.Context(), in.Agent, in.Message)
	return http.StatusAccepted, retried{refs}, err
}
