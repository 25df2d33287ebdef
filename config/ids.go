package config

import (
	"log/slog"
	"slices"
	"strings"

	"github.com/gavel/gavel/channel/irc"
	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/internal/hint"
)

// ids returns people's ids as their channels spell them. Rights go by an exact
// match, so "irc:Kim" would otherwise give Kim none, without a word.
func (r *resolver) ids(key string, written []string, channels []chat.Channel, log *slog.Logger) []string {
	ids := r.list(key, written)
	for i, id := range ids {
		name, person, _ := strings.Cut(id, ":")
		at := slices.IndexFunc(channels, func(c chat.Channel) bool { return strings.EqualFold(c.Name(), name) })
		switch {
		case id == "*" || id == "" && written[i] != "": // a missing variable has been reported
		case name == "" || person == "":
			r.failf(key, `%q is not an id: put its channel first, as in "irc:kim" or "local:kim"`, written[i])
		case strings.EqualFold(name, chat.Local):
			ids[i] = chat.Local + ":" + person
		case strings.EqualFold(name, "agent"):
			ids[i] = "agent:" + r.fellow(key, written[i], person)
		case at < 0:
			log.Warn("an id names no channel of the agent's, and gives no rights", "key", key, "id", written[i])
		default:
			ids[i] = channels[at].Name() + ":" + r.person(key, channels[at], person)
		}
	}
	return ids
}

func (r *resolver) operators(key string, written []string, channels []chat.Channel, log *slog.Logger) []string {
	ids := r.ids(key, written, channels, log)
	for i, id := range ids {
		if id == "*" || strings.HasSuffix(id, ":*") {
			r.failf(key, "%q would make everyone an operator: list their ids, or put it in allow", written[i])
		}
	}
	return ids
}

// fellow returns the name of one of the file's agents as its table spells it.
func (r *resolver) fellow(key, written, name string) string {
	names := namesOf(r.file.Agents)
	if at := slices.IndexFunc(names, func(known string) bool { return strings.EqualFold(known, name) }); at >= 0 {
		return names[at]
	}
	r.failf(key, "%q names no agent of this file: %s", written, hint.DidYouMean(name, names))
	return name
}

func (r *resolver) person(key string, channel chat.Channel, person string) string {
	if _, ok := channel.(*irc.Channel); !ok {
		return person
	}
	if strings.HasPrefix(person, "~") {
		r.failf(key, "anyone can take the nick %q, so it cannot have rights: name an account, without the ~", person[1:])
	} else if strings.HasPrefix(person, "#") || strings.Contains(person, ":") {
		r.failf(key, `IRC has no groups, and rooms have no rights: name accounts, or write "%s:*" for everyone who has one`, channel.Name())
	}
	return strings.ToLower(person)
}
