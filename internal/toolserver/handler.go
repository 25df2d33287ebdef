package toolserver

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/gavel/gavel/internal/child"
	"github.com/gavel/gavel/turn"
)

const (
	// maxRequestBytes has room for the longest post, with every byte escaped.
	maxRequestBytes = 8 << 20
	// progressInterval is well inside the minute after which clients give up on a silent call.
	progressInterval = 15 * time.Second
	sessionHeader    = "Mcp-Session-Id"
)

// A handler speaks MCP for all seats. It answers in plain JSON, which any script
// can read, unless the client asks for progress, which takes a stream.
type handler struct{ plain, streaming http.Handler }

func newHandler() *handler {
	server := mcp.NewServer(&mcp.Implementation{Name: Name, Version: "1"}, &mcp.ServerOptions{
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
	})
	server.AddReceivingMiddleware(route)
	over := func(plain bool) http.Handler {
		return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server },
			&mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: plain, MaxRequestBodyBytes: maxRequestBytes})
	}
	return &handler{plain: over(true), streaming: over(false)}
}

// An origin is what a method needs of its HTTP request. The SDK passes on a
// context's values but not its end.
type origin struct {
	seat *Seat
	ctx  context.Context
}

type originKey struct{}

// An envelope is as much of a message as it takes to route it.
type envelope struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Params struct {
		RequestID json.RawMessage `json:"requestId"`
		Meta      struct {
			ProgressToken any `json:"progressToken"`
		} `json:"_meta"`
	} `json:"params"`
}

func (h *handler) serve(w http.ResponseWriter, r *http.Request, seat *Seat) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequestBytes))
	if err != nil {
		http.Error(w, fmt.Sprintf("A request may have at most %d bytes.", maxRequestBytes), http.StatusRequestEntityTooLarge)
		return
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	var message envelope
	_ = json.Unmarshal(body, &message) // the SDK says what is wrong with it

	// Without sessions the SDK cannot match a cancellation to its call, so that is
	// done here. The session id serves only to tell one client's ids from another's.
	ctx, client := r.Context(), r.Header.Get(sessionHeader)
	switch message.Method {
	case "initialize":
		w.Header().Set(sessionHeader, rand.Text())
	case "notifications/cancelled":
		seat.cancel(requestKey{client, string(message.Params.RequestID)})
	case "tools/call":
		var done func()
		ctx, done = seat.track(ctx, requestKey{client, string(message.ID)})
		defer done()
	}
	next := h.plain
	if message.Params.Meta.ProgressToken != nil {
		next = h.streaming
	}
	next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), originKey{}, origin{seat, ctx})))
}

// route answers for the tools of the caller's seat, in place of the SDK's one list.
func route(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		from, _ := ctx.Value(originKey{}).(origin)
		switch req := req.(type) {
		case *mcp.ListToolsRequest:
			return list(from.seat.offered()), nil
		case *mcp.CallToolRequest:
			defer reportProgress(ctx, req)()
			result := from.seat.call(from.ctx, turn.Call{Name: req.Params.Name, Arguments: req.Params.Arguments})
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: result.Text}}, IsError: !result.OK}, nil
		}
		return next(ctx, method, req)
	}
}

func list(tools []turn.Tool) *mcp.ListToolsResult {
	result := &mcp.ListToolsResult{Tools: []*mcp.Tool{}, Cacheable: mcp.Cacheable{CacheScope: "private"}}
	for _, tool := range tools {
		schema := tool.Schema
		if len(schema) == 0 {
			schema = json.RawMessage(`{"type":"object"}`)
		}
		result.Tools = append(result.Tools, &mcp.Tool{
			Name: tool.Name, Description: tool.Description, InputSchema: schema,
			Annotations: &mcp.ToolAnnotations{ReadOnlyHint: tool.Effect == turn.Observe},
		})
	}
	return result
}

// reportProgress keeps a client that asked for progress from timing the call out.
func reportProgress(ctx context.Context, req *mcp.CallToolRequest) (stop func()) {
	token := req.Params.GetProgressToken()
	if token == nil {
		return func() {}
	}
	var beats float64
	return child.Every(progressInterval, func() {
		beats++
		_ = req.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: token, Progress: beats})
	})
}
