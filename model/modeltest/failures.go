package modeltest

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gavel/gavel/model"
)

func testFailures(t *testing.T, p Provider) {
	missing := map[model.Kind]bool{model.Transient: true, model.TooLong: true, model.Permanent: true}
	for _, f := range p.Failures {
		delete(missing, f.Kind)
		t.Run(f.Name, func(t *testing.T) {
			x := p.Call(t, Greeting(), f.Reply)
			failure := wantError(t, x.Err, f.Kind, f.Code)
			if failure.RetryAfter != f.RetryAfter {
				t.Errorf("RetryAfter = %v, want %v", failure.RetryAfter, f.RetryAfter)
			}
			account := failure.Err.Error()
			if !strings.Contains(account, f.Says) {
				t.Errorf("account = %q, want %q in it", account, f.Says)
			}
			if f.Reply.Status != 0 && !strings.Contains(account, strconv.Itoa(f.Reply.Status)) {
				t.Errorf("account = %q, want the status in it", account)
			}
			if got := x.Response.Usage; f.Billed && got != billed {
				t.Errorf("usage = %+v, want %+v", got, billed)
			}
		})
	}
	for kind := range missing {
		t.Errorf("no failure of kind %s is supplied", kind)
	}
}

func testStatedWaits(t *testing.T, p Provider) {
	const date = "Sun, 06 Nov 1994 08:49:00 GMT"
	for _, test := range []struct {
		name   string
		header http.Header
		kind   model.Kind
		wait   time.Duration
	}{
		{"none", nil, model.Transient, 0},
		{"seconds", http.Header{"Retry-After": {"20"}}, model.Wait, 20 * time.Second},
		{"milliseconds", http.Header{"Retry-After-Ms": {"1500"}, "Retry-After": {"2"}}, model.Wait, 1500 * time.Millisecond},
		{"AWS's milliseconds", http.Header{"X-Amz-Retry-After": {"2500"}}, model.Wait, 2500 * time.Millisecond},
		{"date", http.Header{"Retry-After": {"Sun, 06 Nov 1994 08:49:37 GMT"}, "Date": {date}}, model.Wait, 37 * time.Second},
		{"past date", http.Header{"Retry-After": {date}}, model.Transient, 0},
		{"zero", http.Header{"Retry-After": {"0"}}, model.Transient, 0},
		{"unparseable", http.Header{"Retry-After": {"soon"}}, model.Transient, 0},
		{"overflowing", http.Header{"Retry-After": {"99999999999999999999"}}, model.Wait, 0},
	} {
		t.Run(test.name, func(t *testing.T) {
			reply := p.RateLimit
			reply.Header = http.Header{}
			maps.Copy(reply.Header, p.RateLimit.Header)
			maps.Copy(reply.Header, test.header)
			failure := wantError(t, p.Call(t, Greeting(), reply).Err, test.kind, "rate-limit")
			if failure.RetryAfter != test.wait {
				t.Errorf("RetryAfter = %v, want %v", failure.RetryAfter, test.wait)
			}
		})
	}
}

func testBrokenResponses(t *testing.T, p Provider) {
	waitAMinute := http.Header{"Retry-After": {"60"}}
	promiseMore := http.Header{"Content-Length": {"100000"}}
	for _, test := range []struct {
		name    string
		handler http.Handler
		kind    model.Kind
		code    string
	}{
		{"no body", Reply{}, model.Transient, "provider-error"},
		{"no answer", Reply{Body: "{}"}, model.Transient, "provider-error"},
		{"web page", Reply{Body: "<html>Welcome</html>"}, model.Transient, "provider-error"},
		{"half the JSON", Reply{Body: p.Text.Body[:len(p.Text.Body)/2]}, model.Transient, "provider-error"},
		{"dropped answer", Reply{Header: promiseMore, Body: p.Text.Body}, model.Transient, "provider-error"},
		{"endless answer", endless(http.StatusOK), model.Transient, "provider-error"},
		{"dropped error", Reply{Status: 401, Header: promiseMore, Body: `{"err`}, model.Permanent, "bad-key"},
		{"endless error", endless(http.StatusInternalServerError), model.Transient, "provider-error"},
		{"proxy's page", Reply{Status: 502, Body: "<html>Bad Gateway</html>"}, model.Transient, "provider-error"},
		{"bare 404", Reply{Status: 404, Body: "404 page not found"}, model.Permanent, "bad-url"},
		{"bare 408", Reply{Status: 408}, model.Transient, "timeout"},
		{"bare 409", Reply{Status: 409}, model.Transient, "provider-error"},
		{"bare 413", Reply{Status: 413}, model.TooLong, "too-long"},
		{"outage with a wait", Reply{Status: 503, Header: waitAMinute}, model.Wait, "overloaded"},
		{"no wait mends a key", Reply{Status: 401, Header: waitAMinute}, model.Permanent, "bad-key"},
	} {
		t.Run(test.name, func(t *testing.T) {
			wantError(t, p.Call(t, Greeting(), test.handler).Err, test.kind, test.code)
		})
	}
}

// endless writes until the client hangs up.
func endless(status int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		chunk := strings.Repeat(" ", 1<<16)
		for {
			if _, err := io.WriteString(w, chunk); err != nil {
				return
			}
		}
	}
}

func testBrokenConnections(t *testing.T, p Provider) {
	t.Run("hang-up", func(t *testing.T) {
		hangUp := http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
		wantError(t, p.Call(t, Greeting(), hangUp).Err, model.Transient, "unreachable")
	})
	t.Run("untrusted certificate", func(t *testing.T) {
		server := httptest.NewUnstartedServer(p.Text)
		server.Config.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)
		server.StartTLS()
		defer server.Close()
		_, err := p.model(t, server.URL).Complete(t.Context(), Greeting())
		wantError(t, err, model.Permanent, "bad-certificate")
	})
	t.Run("https to a plain server", func(t *testing.T) {
		server := httptest.NewServer(p.Text)
		defer server.Close()
		_, err := p.model(t, "https://"+server.Listener.Addr().String()).Complete(t.Context(), Greeting())
		wantError(t, err, model.Permanent, "bad-url")
	})
}

func testCancellation(t *testing.T, p Provider) {
	for name, headersSent := range map[string]bool{"before the response": false, "during the body": true} {
		t.Run(name, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				_, _ = io.Copy(io.Discard, r.Body) // only then does the server notice a hang-up
				if headersSent {
					_ = http.NewResponseController(w).Flush()
				}
				cancel()
				<-r.Context().Done()
			}))
			defer server.Close()
			_, err := p.model(t, server.URL).Complete(ctx, Greeting())
			if _, sorted := errors.AsType[*model.Error](err); sorted || !errors.Is(err, context.Canceled) {
				t.Errorf("error = %#v, want the context's", err)
			}
		})
	}
}

func testSilentServer(t *testing.T, p Provider) {
	silent := http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	synctest.Test(t, func(t *testing.T) {
		for tokens, patience := range map[int]time.Duration{0: 10 * time.Minute, 100_000: 50 * time.Minute} {
			m, start := p.inProcess(t, silent, func(c *Config) { c.MaxOutputTokens = tokens }), time.Now()
			_, err := m.Complete(t.Context(), Greeting())
			wantError(t, err, model.Transient, "timeout")
			if errors.Is(err, context.DeadlineExceeded) {
				t.Error("the call's own timeout passes for the caller's")
			}
			if waited := time.Since(start); waited != patience {
				t.Errorf("with a limit of %d tokens, waited %v, want %v", tokens, waited, patience)
			}
		}

		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if _, err := p.inProcess(t, silent).Complete(ctx, Greeting()); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("error = %v, want the context's", err)
		}
	})
}
