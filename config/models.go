package config

import (
	"net/url"
	"os"
	"strings"

	"github.com/gavel/gavel/internal/hint"
	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/model/anthropic"
	"github.com/gavel/gavel/model/openai"
)

// A Model is a table under [models].
type Model struct {
	Provider        string `toml:"provider"`
	Name            string `toml:"name"`
	BaseURL         string `toml:"base_url"`
	APIKey          string `toml:"api_key"`
	MaxOutputTokens int    `toml:"max_output_tokens"`
}

var providers = map[string]struct {
	keyVariable string
	open        func(Model) (model.Model, error)
}{
	"openai": {"OPENAI_API_KEY", func(m Model) (model.Model, error) {
		return openai.New(openai.Config{Name: m.Name, BaseURL: m.BaseURL, APIKey: m.APIKey, MaxOutputTokens: m.MaxOutputTokens})
	}},
	"anthropic": {"ANTHROPIC_API_KEY", func(m Model) (model.Model, error) {
		return anthropic.New(anthropic.Config{Name: m.Name, BaseURL: m.BaseURL, APIKey: m.APIKey, MaxOutputTokens: m.MaxOutputTokens})
	}},
}

func (r *resolver) model(key string, m Model) model.Model {
	name := r.text(key+".provider", m.Provider)
	provider, ok := providers[strings.ToLower(name)]
	if !ok {
		r.unknown(key, "provider", m.Provider, hint.DidYouMean(name, namesOf(providers)))
		return nil
	}
	sound := r.soundSince()
	keyless := m.APIKey == "" && m.BaseURL == ""
	m.Name, m.BaseURL = r.text(key+".name", m.Name), r.text(key+".base_url", m.BaseURL)
	m.APIKey = strings.TrimSpace(r.secret(key+".api_key", m.APIKey))
	// The provider's own key must never be sent to another server unasked.
	if keyless {
		if m.APIKey = strings.TrimSpace(os.Getenv(provider.keyVariable)); m.APIKey == "" {
			r.failf(key, "there is no key: set %s or api_key, or base_url for a server that needs none", provider.keyVariable)
		}
		r.keep(m.APIKey)
	}
	if u, err := url.Parse(m.BaseURL); err == nil {
		password, _ := u.User.Password()
		r.keep(password)
	}
	opened, err := provider.open(m)
	if err != nil && sound() {
		r.fail(key, err)
	}
	return opened
}
