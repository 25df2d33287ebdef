package config

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/gavel/gavel/model"
)

func withModel(keys string) string {
	return fmt.Sprintf("models.main = { name = \"m\", %s }\nagents.ada.model = \"main\"", keys)
}

func TestEachProviderIsGivenItsKeys(t *testing.T) {
	for name, want := range map[string][]string{
		"anthropic":        {"/v1/messages", `"effort":"low"`, `"ttl":"1h"`},
		"bedrock":          {"/model/m/converse", `"effort":"low"`, `"ttl":"1h"`},
		"gemini":           {"/v1beta/models/m:generateContent", `"thinkingLevel":"LOW"`},
		"openai":           {"/chat/completions", `"reasoning_effort":"low"`},
		"openai-responses": {"/responses", `"effort":"low"`},
	} {
		t.Run(name, func(t *testing.T) {
			requests := make(chan string, 1)
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				body, _ := io.ReadAll(r.Body)
				requests <- fmt.Sprint(r.URL.Path, r.Header, string(body))
				w.WriteHeader(http.StatusServiceUnavailable)
			}))
			defer server.Close()
			t.Setenv("EFFORT", "low")
			r := new(File).resolver()
			m := r.model("models.main", Model{
				Provider: name, Name: "m", BaseURL: server.URL, APIKey: secret,
				MaxOutputTokens: 321, Effort: "${EFFORT}", CacheLifetime: "1h",
			})
			must(t, r.err())

			_, err := m.Complete(t.Context(), model.Request{System: "Be brief.", Messages: []model.Message{{Role: model.User, Text: "Hi."}}})
			if len(requests) == 0 {
				t.Fatalf("no request was made: %v", err)
			}
			sent := <-requests
			for _, part := range append(want, secret, ":321") {
				if !strings.Contains(sent, part) {
					t.Errorf("request = %s, want %s in it", sent, part)
				}
			}
		})
	}
}

func TestKeyVariableIsReadOnlyForTheProvidersOwnServer(t *testing.T) {
	t.Setenv("AWS_REGION", "eu-west-1")
	for name, variable := range map[string]string{
		"bedrock": "AWS_BEARER_TOKEN_BEDROCK", "gemini": "GEMINI_API_KEY", "openai-responses": "OPENAI_API_KEY",
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv(variable, secret)
			for more, want := range map[string]bool{"": true, `, base_url = "http://127.0.0.1"`: false} {
				cfg := hostConfig(t, withModel(fmt.Sprintf("provider = %q%s", name, more)))
				if got := slices.Contains(cfg.Secrets, secret); got != want {
					t.Errorf("with %q, key read = %t, want %t", more, got, want)
				}
			}
		})
	}
}

func TestBedrockNeedsNoKeyAndItsCredentialsAreSecrets(t *testing.T) {
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	t.Setenv("AWS_SECRET_ACCESS_KEY", secret)
	if cfg := hostConfig(t, withModel(`provider = "bedrock", region = "eu-west-1"`)); !slices.Equal(cfg.Secrets, []string{secret}) {
		t.Errorf("secrets = %q, want the secret access key", cfg.Secrets)
	}
}

func TestModelMistakes(t *testing.T) {
	for keys, want := range map[string]string{
		`provider = "gemini"`:  `models.main: there is no key: set GEMINI_API_KEY or api_key, or base_url for a server that needs none`,
		`provider = "bedrock"`: `models.main: bedrock: region must be set to an AWS region, such as "us-east-1"`,

		`provider = "gemini", api_key = "k", region = "eu"`:           `models.main.region: only bedrock has a region: remove it, or set base_url`,
		`provider = "openai", api_key = "k", effort = "most"`:         `models.main: openai: effort must be "low", "medium" or "high"`,
		`provider = "anthropic", api_key = "k", cache_lifetime = "1"`: `models.main: anthropic: cache_lifetime must be "off", "5m" or "1h"`,
	} {
		f, err := load(t, withModel(keys))
		if err == nil {
			_, err = f.Host(quiet)
		}
		wantError(t, err, "gavel.toml:1: "+want)
	}
}
