package toolserver

import (
	"context"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/gavel/gavel/turn"
)

// versions are one with server/discover and no sessions, and the last and first with initialize.
var versions = []string{"2026-07-28", "2025-11-25", "2025-03-26"}

// A host notes the calls that end, and takes its answers from a channel.
type host struct {
	turn.Host
	answers chan turn.Answer
	mu      sync.Mutex
	log     []string
}

func (h *host) note(line string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.log = append(h.log, line)
}

func (*host) Alive()                                 {}
func (*host) Begin(context.Context, turn.Call) error { return nil }

func (h *host) End(_ context.Context, call turn.Call, result turn.Result, _ turn.Effect, _ bool) error {
	h.note(call.Name + ": " + result.Text)
	return nil
}

func (h *host) Ask(ctx context.Context, _ turn.Question) (turn.Answer, error) {
	select {
	case answer := <-h.answers:
		return answer, nil
	case <-ctx.Done():
		h.note("withdrawn")
		return turn.Answer{}, ctx.Err()
	}
}

func (h *host) want(t *testing.T, log ...string) {
	t.Helper()
	h.mu.Lock()
	defer h.mu.Unlock()
	if diff := cmp.Diff(log, h.log); diff != "" {
		t.Errorf("the turn saw (-want +got):\n%s", diff)
	}
}

type words struct {
	Text string `json:"text"`
}

func echo(name string, effect turn.Effect) turn.Tool {
	return turn.NewTool(name, "Echo.", effect, func(_ context.Context, in words) (string, error) { return in.Text, nil })
}

// newTurn has the tools "look" and "deploy", which needs approval.
func newTurn(agent, seat string) (*turn.Turn, *host) {
	h, deploy := &host{answers: make(chan turn.Answer)}, echo("deploy", turn.Act)
	deploy.NeedsApproval = true
	return &turn.Turn{Agent: agent, Seat: seat, Attempt: 1, Host: h, Tools: []turn.Tool{echo("look", turn.Observe), deploy}}, h
}

// A rig is a server and a way to reach it.
type rig struct {
	*testing.T
	server    *Server
	transport *http.Transport
}

func newRig(t *testing.T) *rig {
	r := &rig{T: t, server: New(), transport: &http.Transport{}}
	t.Cleanup(func() { r.check(r.server.Close()) })
	return r
}

// newBubbleRig uses no sockets, so that a synctest bubble's clock can move.
func newBubbleRig(t *testing.T) *rig {
	r, pipes := newRig(t), make(pipeListener)
	r.server.listen = func() (net.Listener, error) { return pipes, nil }
	r.transport.DialContext = func(context.Context, string, string) (net.Conn, error) {
		near, far := net.Pipe()
		pipes <- far
		return near, nil
	}
	return r
}

type pipeListener chan net.Conn

func (l pipeListener) Accept() (net.Conn, error) {
	if conn, ok := <-l; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}
func (l pipeListener) Close() error { close(l); return nil }
func (pipeListener) Addr() net.Addr { return &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 1} }

func (r *rig) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) seat(t *turn.Turn) *Seat {
	r.Helper()
	seat, err := r.server.Seat(t)
	r.check(err)
	return seat
}

// attached returns a seat whose turn goes on until the test ends.
func (r *rig) attached(agent, name string) (*Seat, *host) {
	t, h := newTurn(agent, name)
	seat := r.seat(t)
	r.Cleanup(seat.Attach(r.Context(), t))
	return seat, h
}

func (r *rig) dial(seat *Seat, version string, options *mcp.ClientOptions) *mcp.ClientSession {
	client := &http.Client{Transport: bearer{seat.Token, r.transport}}
	return r.connect(&mcp.StreamableClientTransport{Endpoint: seat.URL, HTTPClient: client}, version, options)
}

func (r *rig) connect(transport mcp.Transport, version string, options *mcp.ClientOptions) *mcp.ClientSession {
	r.Helper()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, options).
		Connect(r.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: version})
	r.check(err)
	r.Cleanup(func() { session.Close() })
	if got := session.InitializeResult(); got.ProtocolVersion != version || got.ServerInfo.Name != "gavel" {
		r.Errorf("connected to %s at %s", got.ServerInfo.Name, got.ProtocolVersion)
	}
	return session
}

// post sends what a script would, and returns the status and the body.
func (r *rig) post(seat *Seat, body string, headers ...string) (int, string) {
	req, _ := http.NewRequestWithContext(r.Context(), http.MethodPost, seat.URL, strings.NewReader(body))
	req.Header = http.Header{"Authorization": {"Bearer " + seat.Token}, "Content-Type": {"application/json"}, "Accept": {"*/*"}}
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		req.Header.Set(name, value)
	}
	resp, err := r.transport.RoundTrip(req)
	if err != nil {
		return 0, err.Error()
	}
	defer resp.Body.Close()
	answer, _ := io.ReadAll(resp.Body)
	return resp.StatusCode, strings.TrimSpace(string(answer))
}

// call returns a call's text, marked if it failed.
func call(ctx context.Context, session *mcp.ClientSession, tool, text string, meta mcp.Meta) string {
	result, err := session.CallTool(ctx, &mcp.CallToolParams{Meta: meta, Name: tool, Arguments: words{text}})
	if err != nil {
		return "protocol error: " + err.Error()
	}
	if text = result.Content[0].(*mcp.TextContent).Text; result.IsError {
		return "failed: " + text
	}
	return text
}

func want[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}
