package modeltest

import (
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/gavel/gavel/model"
)

const (
	modelName = "test-model"
	apiKey    = "dummy-key-0123456789"
)

// A Reply is a canned HTTP response.
type Reply struct {
	Status int // zero means 200
	Header http.Header
	Body   string
}

func (r Reply) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	maps.Copy(w.Header(), r.Header)
	w.WriteHeader(cmp.Or(r.Status, http.StatusOK))
	_, _ = io.WriteString(w, r.Body) // the client may rightly hang up
}

// An Exchange is one call to a model, seen from both ends.
type Exchange struct {
	// Path, Header and Body are what the server received.
	Path   string
	Header http.Header
	Body   []byte
	// Response and Err are what Complete returned.
	Response model.Response
	Err      error
}

// Call has a model complete req against a loopback server that runs handler,
// and checks that this took exactly one HTTP request. The model is named
// "test-model"; adjust may change its configuration.
func (p Provider) Call(t *testing.T, req model.Request, handler http.Handler, adjust ...func(*Config)) Exchange {
	t.Helper()
	var (
		mu       sync.Mutex
		received []Exchange
	)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			t.Errorf("reading the request: %v", err)
		}
		mu.Lock()
		received = append(received, Exchange{Path: r.URL.Path, Header: r.Header, Body: body})
		mu.Unlock()
		handler.ServeHTTP(w, r)
	}))
	defer server.Close()

	response, err := p.model(t, server.URL, adjust...).Complete(t.Context(), req)

	mu.Lock()
	defer mu.Unlock()
	if len(received) != 1 {
		t.Fatalf("the call made %d requests, want 1 (error: %v)", len(received), err)
	}
	x := received[0]
	x.Response, x.Err = response, err
	return x
}

// WantSent checks that a top-level field of the request is the JSON want.
// An absent field is null.
func (x Exchange) WantSent(t *testing.T, field, want string) {
	t.Helper()
	sent, _ := decode(t, x.Body).(map[string]any)
	if diff := gocmp.Diff(decode(t, []byte(want)), sent[field]); diff != "" {
		t.Errorf("request's %s (-want +got):\n%s", field, diff)
	}
}

// WantBody checks that the whole request is the JSON want.
func (x Exchange) WantBody(t *testing.T, want string) {
	t.Helper()
	if diff := gocmp.Diff(decode(t, []byte(want)), decode(t, x.Body)); diff != "" {
		t.Errorf("request (-want +got):\n%s", diff)
	}
}

// WantResponse checks that the call succeeded with this response.
func (x Exchange) WantResponse(t *testing.T, want model.Response) {
	t.Helper()
	if x.Err != nil {
		t.Fatalf("Complete: %v", x.Err)
	}
	if diff := gocmp.Diff(want, x.Response); diff != "" {
		t.Errorf("response (-want +got):\n%s", diff)
	}
}

func decode(t *testing.T, data []byte) (v any) {
	t.Helper()
	if err := json.Unmarshal(data, &v); err != nil {
		t.Fatalf("%v in %s", err, data)
	}
	return v
}

func (p Provider) model(tb testing.TB, baseURL string, adjust ...func(*Config)) model.Model {
	tb.Helper()
	cfg := Config{Name: modelName, BaseURL: baseURL, APIKey: apiKey}
	for _, f := range adjust {
		f(&cfg)
	}
	m, err := p.New(cfg)
	if err != nil {
		tb.Fatalf("New: %v", err)
	}
	return m
}

// InProcess returns a client that hands every request to handler, and never
// opens a socket.
func InProcess(handler http.Handler) *http.Client {
	return &http.Client{Transport: handlerTransport{handler}}
}

type handlerTransport struct{ http.Handler }

func (h handlerTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	defer r.Body.Close()
	recorder := httptest.NewRecorder()
	h.ServeHTTP(recorder, r)
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	return recorder.Result(), nil
}

// Addressed returns the request that a model makes, without sending it anywhere.
func (p Provider) Addressed(t *testing.T, baseURL string, adjust ...func(*Config)) (sent *http.Request) {
	t.Helper()
	record := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		sent = r
		p.Text.ServeHTTP(w, r)
	})
	m := p.inProcess(t, record, append(adjust, func(c *Config) { c.BaseURL = baseURL })...)
	if _, err := m.Complete(t.Context(), Greeting()); err != nil {
		t.Fatal(err)
	}
	return sent
}

func (p Provider) inProcess(tb testing.TB, handler http.Handler, adjust ...func(*Config)) model.Model {
	tb.Helper()
	return p.model(tb, "http://127.0.0.1", append(adjust, func(c *Config) { c.HTTPClient = InProcess(handler) })...)
}
