package config

import (
	"cmp"
	"log/slog"
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/gavel/gavel/channel/irc"
	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/internal/hint"
	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/model/anthropic"
	"github.com/gavel/gavel/model/openai"
)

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

var channelTypes = map[string]func(r *resolver, key, agent string, c Channel, log *slog.Logger) (chat.Channel, error){
	"irc": func(r *resolver, key, agent string, c Channel, log *slog.Logger) (chat.Channel, error) {
		return irc.New(r.irc(key, agent, c, log))
	},
}

func namesOf[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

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

func (r *resolver) channel(key, agent string, c Channel, log *slog.Logger) (chat.Channel, bool) {
	name := r.text(key+".type", c.Type)
	open, ok := channelTypes[strings.ToLower(name)]
	if !ok {
		r.unknown(key, "type", c.Type, hint.DidYouMean(name, namesOf(channelTypes)))
		return nil, false
	}
	sound := r.soundSince()
	channel, err := open(r, key, agent, c, log)
	if err != nil && sound() {
		r.fail(key, err)
	}
	return channel, err == nil
}

// unknown refuses the name of a driver. It quotes it as written, since a variable may hold a secret.
func (r *resolver) unknown(table, key, written, advice string) {
	if written == "" {
		r.failf(table, "%s is missing: %s", key, advice)
	} else {
		r.failf(table+"."+key, "unknown %s %q: %s", key, written, advice)
	}
}

func (r *resolver) irc(key, agent string, c Channel, log *slog.Logger) irc.Config {
	cfg := irc.Config{
		Name: r.text(key+".name", c.Name), Server: r.text(key+".server", c.Server), NoTLS: !valueOr(c.TLS, true),
		Nick: cmp.Or(r.text(key+".nick", c.Nick), agent), Password: r.secret(key+".password", c.Password),
		SASLUser: r.text(key+".sasl_user", c.SASLUser), SASLPassword: r.secret(key+".sasl_password", c.SASLPassword),
		Rooms: r.list(key+".rooms", c.Rooms), RoomKeys: map[string]string{}, MaxLines: c.MaxLines, Logger: log,
	}
	for room, roomKey := range c.RoomKeys {
		cfg.RoomKeys[room] = r.secret(key+".room_keys", roomKey)
	}
	if c.SendInterval != "" {
		interval, err := time.ParseDuration(r.text(key+".send_interval", c.SendInterval))
		if err != nil || interval < 0 {
			r.failf(key+".send_interval", `it must be a duration with its unit, such as "500ms", or "0s" for no pacing`)
		}
		cfg.SendInterval = cmp.Or(interval, -1) // the channel takes 0 for its default
	}
	return cfg
}
