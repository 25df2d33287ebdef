package irc

import (
	"context"
	"slices"
	"strings"
)

func (s *session) currentNick() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.nick
}

func (s *session) isUs(nick string) bool { return s.server.same(nick, s.currentNick()) }

// wasUs reports whether a line of history is our own. We may have had another
// nick then, and someone else may have had ours.
func (s *session) wasUs(l *line) bool {
	source, _ := l.NUH()
	s.mu.Lock()
	nick, user := s.nick, s.user
	s.mu.Unlock()

	ours := append(candidateNicks(s.channel.cfg.Nick), nick)
	if !slices.ContainsFunc(ours, func(nick string) bool { return s.server.same(nick, source.Name) }) {
		return false
	}
	// A leading tilde says only that an ident lookup failed on that connection.
	return source.User == "" || strings.TrimPrefix(source.User, "~") == strings.TrimPrefix(user, "~")
}

// nickReleased handles a NICK or a QUIT, either of which frees the sender's nick.
func (s *session) nickReleased(ctx context.Context, l *line, own bool) {
	if l.Command == "NICK" && l.param(0) != "" {
		if own {
			s.mu.Lock()
			s.nick = l.param(0)
			s.mu.Unlock()
			return
		}
		s.followRename(l)
	}
	if s.server.same(l.Nick(), s.channel.cfg.Nick) {
		s.regainNick(ctx)
	}
}

func (s *session) regainNick(ctx context.Context) {
	if wanted := s.channel.cfg.Nick; !s.isUs(wanted) {
		s.conn.tell(ctx, command("NICK", wanted))
	}
}
