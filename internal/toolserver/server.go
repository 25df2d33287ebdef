// Package toolserver offers a turn's tools to an outside agent over MCP.
//
// It keeps no MCP sessions: every request stands alone, so one server answers
// clients of every protocol version, and a script can call a tool with one POST.
package toolserver

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/gavel/gavel/turn"
)

// Name is the MCP server's name.
const Name = "gavel"

// These variables tell a child process where its seat is.
const (
	URLVariable   = "GAVEL_TOOLS_URL"
	TokenVariable = "GAVEL_TOOLS_TOKEN"
)

// A Server serves seats on a loopback port of its own, from when the first is asked for.
type Server struct {
	listen func() (net.Listener, error)

	mu     sync.Mutex
	http   *http.Server
	url    string
	closed bool
	seats  map[seatKey]*Seat
	// byToken is keyed by digest, so that a lookup's timing tells nothing of a token.
	byToken map[[sha256.Size]byte]*Seat
}

type seatKey struct{ agent, seat string }

// New returns a server that is not yet listening.
func New() *Server {
	return &Server{
		listen: func() (net.Listener, error) { return net.Listen("tcp", "127.0.0.1:0") },
		seats:  map[seatKey]*Seat{}, byToken: map[[sha256.Size]byte]*Seat{},
	}
}

// Seat returns the turn's seat, which from now on lists the turn's tools. It is
// the same for every turn with the same Agent and Seat, until it is released.
func (s *Server) Seat(t *turn.Turn) (*Seat, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.start(); err != nil {
		return nil, fmt.Errorf("starting the tool server: %w", err)
	}
	key := seatKey{t.Agent, t.Seat}
	seat := s.seats[key]
	if seat == nil {
		seat = &Seat{URL: s.url, Token: rand.Text(), server: s, key: key}
		s.seats[key], s.byToken[digest(seat.Token)] = seat, seat
	}
	seat.offer(t.Tools)
	return seat, nil
}

func digest(token string) [sha256.Size]byte { return sha256.Sum256([]byte(token)) }

func (s *Server) start() error {
	if s.closed {
		return errors.New("it has been closed")
	}
	if s.http != nil {
		return nil
	}
	listener, err := s.listen()
	if err != nil {
		return err
	}
	s.url = "http://" + listener.Addr().String() + "/mcp"
	mux := http.NewServeMux()
	mux.Handle("/mcp", s.authorize(newHandler()))
	// There is no timeout on a response, since a call may wait for a person.
	s.http = &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}
	go s.http.Serve(listener) //nolint:errcheck // it ends with Close
	return nil
}

func (s *Server) authorize(next *handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		s.mu.Lock()
		seat := s.byToken[digest(token)]
		s.mu.Unlock()
		if seat == nil || !strings.EqualFold(scheme, "Bearer") {
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, "The token is missing, wrong or no longer valid.", http.StatusUnauthorized)
			return
		}
		seat.reached.Store(true)
		next.serve(w, r, seat)
	}
}

func (s *Server) release(seat *Seat) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.seats[seat.key] == seat {
		delete(s.seats, seat.key)
		delete(s.byToken, digest(seat.Token))
	}
}

// Close stops listening and drops every connection.
func (s *Server) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	clear(s.seats)
	clear(s.byToken)
	if s.http == nil {
		return nil
	}
	return s.http.Close()
}
