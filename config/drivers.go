package config

import (
	"cmp"
	"log/slog"
	"maps"
	"slices"
	"strings"

	"github.com/gavel/gavel/channel/irc"
	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/internal/hint"
)

var channelTypes = map[string]func(r *resolver, key, agent string, c Channel, log *slog.Logger) (chat.Channel, error){
	"irc": func(r *resolver, key, agent string, c Channel, log *slog.Logger) (chat.Channel, error) {
		return irc.New(r.irc(key, agent, c, log))
	},
}

func namesOf[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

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
		interval := r.duration(key+".send_interval", c.SendInterval, 0, `"500ms", or "0s" for no pacing`)
		cfg.SendInterval = cmp.Or(interval, -1) // the channel takes 0 for its default
	}
	return cfg
}
