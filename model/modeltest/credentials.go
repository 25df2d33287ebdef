package modeltest

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/gavel/gavel/model"
)

const password = "dummy-password"

func testBadConfig(t *testing.T, p Provider) {
	for _, test := range []struct {
		name string
		cfg  Config
		fix  string
	}{
		{"no name", Config{APIKey: apiKey}, "name"},
		{"line break in the key", Config{Name: modelName, APIKey: apiKey + "\n"}, "api_key"},
		{"no scheme", Config{Name: modelName, BaseURL: "localhost:8080"}, "base_url"},
		{"unparseable URL", Config{Name: modelName, BaseURL: "http://kim:" + password + "/x@localhost"}, "base_url"},
		{"query", Config{Name: modelName, BaseURL: "http://localhost?key=" + apiKey}, "base_url"},
		{"negative limit", Config{Name: modelName, APIKey: apiKey, MaxOutputTokens: -1}, "max_output_tokens"},
		{"unknown effort", Config{Name: modelName, APIKey: apiKey, Effort: apiKey}, "effort"},
		{"unknown lifetime", Config{Name: modelName, APIKey: apiKey, CacheLifetime: "2h"}, "cache_lifetime"},
	} {
		t.Run(test.name, func(t *testing.T) {
			_, err := p.New(test.cfg)
			if err == nil || !strings.Contains(err.Error(), test.fix) {
				t.Fatalf("error = %v, want one that names %s", err, test.fix)
			}
			wantNoSecrets(t, err)
		})
	}
}

func testEnvironmentIsIgnored(t *testing.T, p Provider) {
	const ambient = "X-Ambient: from-the-environment" // also valid as a list of headers
	for _, name := range p.Env {
		t.Setenv(name, ambient)
	}
	if _, err := p.New(Config{Name: modelName}); !p.Signs && (err == nil || !strings.Contains(err.Error(), "api_key")) {
		t.Errorf("with no key or URL of its own, error = %v, want one that names api_key", err)
	}
	for _, key := range []string{apiKey, ""} {
		x := p.Call(t, Greeting(), p.Text, func(c *Config) { c.APIKey = key })
		x.WantResponse(t, model.Response{Message: hello, Usage: billed})
		sent := fmt.Sprint(x.Header)
		if strings.Contains(x.Path+sent, "from-the-environment") || !strings.Contains(sent, key) {
			t.Errorf("with key %q, headers = %s", key, sent)
		}
		if key == "" && !p.Signs && (strings.Contains(sent, "Authorization") || strings.Contains(sent, "Api-Key")) {
			t.Errorf("with no key, headers = %s", sent)
		}
	}
}

func testRedirects(t *testing.T, p Provider) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		t.Error("the redirect was followed")
	}))
	defer elsewhere.Close()
	redirect := http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect)
	for _, client := range []*http.Client{nil, elsewhere.Client()} {
		x := p.Call(t, Greeting(), redirect, func(c *Config) { c.HTTPClient = client })
		if err := wantError(t, x.Err, model.Permanent, "bad-url").Err; !strings.Contains(err.Error(), elsewhere.URL) {
			t.Errorf("error = %v, want the redirect's target in it", err)
		}
	}
}

func testErrorsHoldNoSecrets(t *testing.T, p Provider) {
	for name, handler := range map[string]http.HandlerFunc{
		"echoed": func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, strings.Repeat(apiKey+"\n"+password, 1000), http.StatusUnauthorized)
		},
		"hang-up": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	} {
		t.Run(name, func(t *testing.T) {
			x := p.Call(t, Greeting(), handler, func(c *Config) {
				c.BaseURL = strings.Replace(c.BaseURL, "//", "//dummy-user:"+password+"@", 1)
			})
			if x.Err == nil {
				t.Fatal("the call succeeded")
			}
			wantNoSecrets(t, x.Err)
			if text := x.Err.Error(); len(text) > 1000 || strings.Contains(text, "\n") {
				t.Errorf("error = %q, want one short line", text)
			}
		})
	}
}

// wantNoSecrets looks for how every secret of the suite starts, so that it
// finds one that was cut short.
func wantNoSecrets(t *testing.T, err error) {
	t.Helper()
	if strings.Contains(err.Error(), "dummy-") {
		t.Errorf("error = %q, with a secret in it", err)
	}
}
