package irc

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/ergochat/irc-go/ircmsg"
)

// maxLineBytes is the protocol's limit, counting CR LF and not counting tags.
const maxLineBytes = 512

// The numeric replies that are acted on by number.
const (
	rplWelcome       = "001"
	rplISupport      = "005"
	rplTryAgain      = "263"
	rplWhoisUser     = "311"
	rplWhoisAccount  = "330"
	rplEndOfMOTD     = "376"
	errNoSuchNick    = "401"
	errNoTextToSend  = "412"
	errInputTooLong  = "417"
	errNoMOTD        = "422"
	errBadNick       = "432"
	errNickInUse     = "433"
	errNickCollision = "436"
	errUnavailable   = "437"
	errTargetTooFast = "439"
	errBadPassword   = "464"
	errBanned        = "465"
	errTargetChange  = "707"
	errCallerID      = "716"
	errNickLocked    = "902"
	rplSASLSuccess   = "903"
	errSASLFailed    = "904"
	errSASLTooLong   = "905"
	errSASLAborted   = "906"
)

// A line is one message of the protocol. Its accessors return "" for what a
// server left out.
type line struct{ ircmsg.Message }

func command(name string, params ...string) line {
	return line{ircmsg.Message{Command: name, Params: params}}
}

func parseLine(raw []byte) (line, error) {
	m, err := ircmsg.ParseLine(strings.ToValidUTF8(string(raw), "\uFFFD"))
	return line{m}, err
}

func (l *line) param(i int) string {
	if i < 0 || i >= len(l.Params) {
		return ""
	}
	return l.Params[i]
}

func (l *line) lastParam() string { return l.param(len(l.Params) - 1) }

func (l *line) tag(name string) string {
	_, value := l.GetTag(name)
	return value
}

func (l *line) replyTo() string { return cmp.Or(l.tag("+reply"), l.tag("+draft/reply")) }

func (l *line) serverTime() (time.Time, bool) {
	stamp := l.tag("time")
	if stamp == "" {
		return time.Time{}, false
	}
	t, err := time.Parse(time.RFC3339, stamp)
	return t, err == nil
}

// fromUser relies on the dot that server names have and nicks cannot.
func (l *line) fromUser() bool {
	nick := l.Nick()
	return nick != "" && !strings.Contains(nick, ".")
}

func (l *line) isSpeech() bool { return l.Command == "PRIVMSG" || l.Command == "NOTICE" }

func (l *line) isNumeric() bool {
	return len(l.Command) == 3 && '0' <= l.Command[0] && l.Command[0] <= '9'
}

// isRefusal goes by range, since every server has error numerics of its own.
func (l *line) isRefusal() bool {
	switch l.Command {
	case "FAIL", rplTryAgain, errTargetChange, errCallerID:
		return true
	}
	return l.isNumeric() && strings.ContainsAny(l.Command[:1], "459")
}

// asError quotes only the server's explanation, as other parameters may repeat ours.
func (l *line) asError() error { return fmt.Errorf("%s (%s)", plainText(l.lastParam()), l.Command) }

func formatTime(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }
