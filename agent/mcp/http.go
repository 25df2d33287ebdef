package mcp

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
)

const maxRedirects = 5

func httpClient(headers map[string]string) *http.Client {
	return &http.Client{
		Transport: transport{headers},
		CheckRedirect: func(next *http.Request, via []*http.Request) error {
			if first := via[0].URL; next.URL.Scheme != first.Scheme || next.URL.Host != first.Host {
				return errors.New("a redirect to another host is not followed")
			}
			if len(via) > maxRedirects {
				return errors.New("too many redirects")
			}
			return nil
		},
	}
}

// A transport adds the configured headers and bounds what comes back.
type transport struct{ headers map[string]string }

func (t transport) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	for name, value := range t.headers {
		req.Header.Set(name, value)
	}
	resp, err := http.DefaultTransport.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	if resp.StatusCode != http.StatusOK || !strings.HasPrefix(resp.Header.Get("Content-Type"), "text/event-stream") {
		resp.Body = http.MaxBytesReader(nil, resp.Body, maxMessageBytes) // a stream is bounded event by event
	}
	if unknown, ok := req.Context().Value(sessionKey{}).(*atomic.Bool); ok && req.Method == http.MethodPost {
		unknown.Store(resp.StatusCode == http.StatusNotFound && req.Header.Get("Mcp-Session-Id") != "")
	}
	return resp, nil
}

type sessionKey struct{}

// watchSession notes whether a call was turned away, unrun, because the server
// does not know its session. The SDK gives the same error when the session is
// lost in the middle of a call, which must not be made again.
func watchSession(ctx context.Context) (_ context.Context, unknown *atomic.Bool) {
	unknown = new(atomic.Bool)
	return context.WithValue(ctx, sessionKey{}, unknown), unknown
}
