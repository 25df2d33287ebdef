package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
)

// A standIn is a Chat Completions server whose every call the test answers itself.
type standIn struct {
	t     *testing.T
	url   string
	calls chan call
}

type call struct {
	body, credential string
	respond          chan func(http.ResponseWriter)
}

func newStandIn(t *testing.T) *standIn {
	s := &standIn{t: t, calls: make(chan call, 100)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // a short one fails the test that reads it
		c := call{string(body), r.Header.Get("Authorization"), make(chan func(http.ResponseWriter), 1)}
		s.calls <- c
		select {
		case respond := <-c.respond:
			w.Header().Set("Content-Type", "application/json")
			respond(w)
		case <-r.Context().Done():
		}
	}))
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

func (s *standIn) next() call {
	s.t.Helper()
	return receive(s.t, "a call to the model", s.calls)
}

// during runs a command that waits for the model, and has answer deal with the call.
func (s *standIn) during(command func() result, answer func(call)) result {
	s.t.Helper()
	done := make(chan result, 1)
	go func() { done <- command() }()
	answer(s.next())
	return receive(s.t, "the command", done)
}

func (c call) complete(message string) {
	c.respond <- func(w http.ResponseWriter) {
		fmt.Fprintf(w, `{"choices":[{"message":%s,"finish_reason":"stop"}],"usage":{"prompt_tokens":90,"completion_tokens":10}}`, message)
	}
}

func (c call) say(text string) {
	quoted, _ := json.Marshal(text)
	c.complete(fmt.Sprintf(`{"role":"assistant","content":%s}`, quoted))
}

func (c call) refuse(status int, retryAfter, text string) {
	c.respond <- func(w http.ResponseWriter) {
		w.Header().Set("Retry-After", retryAfter)
		w.WriteHeader(status)
		fmt.Fprintf(w, `{"error":{"message":%q}}`, text)
	}
}

func saying(text string) func(call) { return func(c call) { c.say(text) } }
