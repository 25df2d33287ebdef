package irc

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	capSASL    = "sasl"
	capTags    = "message-tags"
	capTime    = "server-time"
	capAccount = "account-tag"
	capEcho    = "echo-message"
	capBatch   = "batch"
	capLabels  = "labeled-response"
	capHistory = "draft/chathistory"
)

// maxPageLines is the most history asked for at once.
const maxPageLines = 100

// A server is what the other end said of itself during registration.
// It does not change afterwards.
type server struct {
	caps     map[string]bool   // those enabled
	isupport map[string]string // with the protocol's defaults
	skew     time.Duration     // its clock less ours
}

func newServer() *server {
	return &server{
		caps:     map[string]bool{},
		isupport: map[string]string{"CASEMAPPING": "rfc1459", "CHANTYPES": "#&", "MSGREFTYPES": "msgid,timestamp"},
	}
}

// wantedCaps picks from those offered. Asking for history stops the server
// from replaying any unasked, so it is asked for only where it can be used.
func wantedCaps(offered map[string]string) []string {
	lacks := func(name string) bool { _, ok := offered[name]; return !ok }
	wanted := []string{capTags, capTime, capAccount, capEcho}
	if !lacks(capBatch) {
		wanted = append(wanted, capBatch, capLabels)
		if !lacks(capTime) {
			wanted = append(wanted, capHistory)
		}
	}
	return slices.DeleteFunc(wanted, lacks)
}

func (s *server) hasHistory() bool { return s.caps[capHistory] }

func (s *server) marksBots() bool { return s.isupport["BOT"] != "" && s.caps[capTags] }

func (s *server) now() time.Time { return time.Now().Add(s.skew) }

// timeOf says when a line was sent, by the server's clock.
func (s *server) timeOf(l *line) time.Time {
	if t, ok := l.serverTime(); ok {
		return t
	}
	return s.now()
}

// relaysTag reports whether a client's tag, named without its "+", reaches others.
func (s *server) relaysTag(name string) bool {
	denied := s.lists("CLIENTTAGDENY", name) ||
		s.lists("CLIENTTAGDENY", "*") && !s.lists("CLIENTTAGDENY", "-"+name)
	return s.caps[capTags] && !denied
}

// lists reports whether a comma-separated ISUPPORT token includes the item.
func (s *server) lists(token, item string) bool {
	return slices.Contains(strings.Split(s.isupport[token], ","), item)
}

func (s *server) pageLines() int {
	if n, _ := strconv.Atoi(s.isupport["CHATHISTORY"]); n > 0 {
		return min(n, maxPageLines)
	}
	return maxPageLines
}

// maxJoinTargets is zero where there is no limit.
func (s *server) maxJoinTargets() int {
	for limit := range strings.SplitSeq(strings.ToUpper(s.isupport["TARGMAX"]), ",") {
		if digits, ok := strings.CutPrefix(limit, "JOIN:"); ok {
			n, _ := strconv.Atoi(digits)
			return n
		}
	}
	return 0
}

func (s *server) isRoom(name string) bool { return startsWithAny(name, s.isupport["CHANTYPES"]) }

// cutStatus parts a target such as "@#ops", which only the room's operators
// hear, into "@" and "#ops". Some characters can begin either part.
func (s *server) cutStatus(target string) (status, rest string) {
	rest = target
	for i := 0; startsWithAny(target[i:], s.isupport["STATUSMSG"]); i++ {
		if s.isRoom(target[i+1:]) {
			status, rest = target[:i+1], target[i+1:]
		}
	}
	return status, rest
}

// fold gives the one spelling of all names that the server takes to be the same.
func (s *server) fold(name string) string {
	lastUpper := 'Z' // followed by [ \ ], as z is by { | }
	switch s.isupport["CASEMAPPING"] {
	case "rfc1459":
		lastUpper = ']'
		name = strings.ReplaceAll(name, "~", "^") // of this pair, only ^ can be in a nick
	case "rfc1459-strict", "strict-rfc1459":
		lastUpper = ']'
	case "rfc7613", "rfc8265":
		return strings.ToLower(name)
	}
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= lastUpper {
			return r + 'a' - 'A'
		}
		return r
	}, name)
}

func (s *server) same(a, b string) bool { return s.fold(a) == s.fold(b) }

func startsWithAny(s, chars string) bool { return s != "" && strings.IndexByte(chars, s[0]) >= 0 }
