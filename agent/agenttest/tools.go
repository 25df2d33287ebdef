package agenttest

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Tools is a stand-in agent's connection to Gavel's tool server.
type Tools struct{ session *mcp.ClientSession }

// Dial connects to the tool server over HTTP.
func Dial(ctx context.Context, url, token string) (*Tools, error) {
	return Connect(ctx, &mcp.StreamableClientTransport{
		Endpoint: url, HTTPClient: &http.Client{Transport: bearer(token)}, MaxRetries: -1, DisableStandaloneSSE: true,
	})
}

// Connect connects to the tool server by any transport, such as a bridge's stdio.
func Connect(ctx context.Context, transport mcp.Transport) (*Tools, error) {
	session, err := mcp.NewClient(&mcp.Implementation{Name: "stand-in", Version: "1"}, nil).Connect(ctx, transport, nil)
	if err != nil {
		return nil, err
	}
	return &Tools{session}, nil
}

// Call makes a call for [Tape.Play]. A script goes on whatever comes of it.
func (t *Tools) Call(ctx context.Context, call Call) {
	_, _ = t.session.CallTool(ctx, &mcp.CallToolParams{Name: call.Tool, Arguments: json.RawMessage(call.Arguments)})
}

// Close ends the connection.
func (t *Tools) Close() error { return t.session.Close() }

type bearer string

func (token bearer) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	req.Header.Set("Authorization", "Bearer "+string(token))
	return http.DefaultTransport.RoundTrip(req)
}
