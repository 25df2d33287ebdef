package irc

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ergochat/irc-go/ircmsg"
	"github.com/ergochat/irc-go/ircutils"
)

const (
	connectTime = time.Minute
	userName    = "gavel"
)

var (
	// errRejected marks a refusal that a change of configuration would cure.
	errRejected = errors.New("the server rejected")
	// errNoSASL may pass: servers withdraw SASL while their services are down.
	errNoSASL = errors.New("the server does not offer SASL at present, and a login is configured")
)

// connect dials and registers.
func (c *Channel) connect(ctx context.Context, q *queue, setHealth func(error)) (*session, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, connectTime, errors.New("registration timed out"))
	defer cancel()
	conn, err := dial(ctx, c.cfg)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { _ = conn.close(context.Cause(ctx)) })()

	r := registration{cfg: c.cfg, conn: conn, server: newServer(), offered: map[string]string{}}
	if err := r.run(ctx); err != nil {
		_ = conn.close(err)
		return nil, err
	}
	return newSession(c, &r, q, setHealth), nil
}

// A registration is the dialogue that opens a connection.
type registration struct {
	cfg  Config
	conn *conn

	offered    map[string]string // capabilities and their values
	nicksTried int
	loggedIn   bool

	server *server
	nick   string // set by the server's welcome
	early  []line // what happened before registration ended
}

// run ends with the message of the day, by when the server has described itself.
func (r *registration) run(ctx context.Context) error {
	out := []line{command("CAP", "LS", "302")}
	if r.cfg.Password != "" {
		out = append(out, command("PASS", r.cfg.Password))
	}
	out = append(out, command("NICK", r.cfg.Nick), command("USER", userName, "0", "*", "Gavel agent"))
	for {
		if len(out) > 0 {
			if err := r.conn.write(ctx, out...); err != nil {
				return err
			}
		}
		l, err := r.conn.read()
		if err != nil {
			return err
		}
		if r.nick != "" && (l.Command == rplEndOfMOTD || l.Command == errNoMOTD) {
			return nil
		}
		if out, err = r.answer(&l); err != nil {
			return err
		}
	}
}

func (r *registration) answer(l *line) ([]line, error) {
	switch l.Command {
	case "PING":
		return []line{command("PONG", l.Params...)}, nil
	case "CAP":
		return r.negotiate(l)
	case "AUTHENTICATE":
		return r.credentials(), nil
	case rplSASLSuccess:
		r.loggedIn = true
		return []line{command("CAP", "END")}, nil
	case errNickLocked, errSASLFailed, errSASLTooLong, errSASLAborted:
		return nil, fmt.Errorf("%w the SASL login: %w", errRejected, l.asError())
	case errBadPassword:
		return nil, fmt.Errorf("%w the password: %w", errRejected, l.asError())
	case errBadNick, errNickInUse, errNickCollision, errUnavailable:
		return r.anotherNick(l)
	case "ERROR", errBanned:
		return nil, l.asError()
	case rplWelcome:
		return nil, r.welcome(l)
	case rplISupport:
		for i := 1; i < len(l.Params)-1; i++ {
			name, value, _ := strings.Cut(l.Params[i], "=")
			r.server.isupport[name] = value
		}
	default:
		if r.nick != "" && !l.isNumeric() && len(r.early) < queueLength {
			r.early = append(r.early, *l)
		}
	}
	return nil, nil
}

func (r *registration) negotiate(l *line) ([]line, error) {
	names := strings.Fields(l.lastParam())
	continued := len(l.Params) > 3 && l.param(2) == "*"
	switch l.param(1) {
	case "LS":
		for _, offer := range names {
			name, value, _ := strings.Cut(offer, "=")
			r.offered[name] = value
		}
		if !continued {
			return r.requestCaps()
		}
	case "ACK":
		for _, name := range names {
			r.server.caps[name] = true
		}
		if !continued {
			return r.logIn()
		}
	case "NAK":
		return r.logIn()
	}
	return nil, nil
}

func (r *registration) requestCaps() ([]line, error) {
	wanted := wantedCaps(r.offered)
	if mechanisms, ok := r.offered[capSASL]; ok && r.cfg.SASLUser != "" {
		if mechanisms != "" && !slices.Contains(strings.Split(mechanisms, ","), "PLAIN") {
			return nil, fmt.Errorf("%w SASL PLAIN; it offers %s", errRejected, mechanisms)
		}
		wanted = append(wanted, capSASL)
	}
	if len(wanted) == 0 {
		return r.logIn()
	}
	return []line{command("CAP", "REQ", strings.Join(wanted, " "))}, nil
}

func (r *registration) logIn() ([]line, error) {
	switch {
	case r.cfg.SASLUser == "":
		return []line{command("CAP", "END")}, nil
	case r.server.caps[capSASL]:
		return []line{command("AUTHENTICATE", "PLAIN")}, nil
	default:
		return nil, errNoSASL
	}
}

func (r *registration) credentials() (out []line) {
	for _, chunk := range ircutils.EncodeSASLResponse([]byte("\x00" + r.cfg.SASLUser + "\x00" + r.cfg.SASLPassword)) {
		out = append(out, command("AUTHENTICATE", chunk))
	}
	return out
}

func (r *registration) anotherNick(refusal *line) ([]line, error) {
	if r.nicksTried == 0 && refusal.Command == errBadNick {
		return nil, fmt.Errorf("%w the nick %q: %w", errRejected, r.cfg.Nick, refusal.asError())
	}
	r.nicksTried++
	nicks := candidateNicks(r.cfg.Nick)
	if r.nicksTried >= len(nicks) {
		return nil, fmt.Errorf("no free nick: %w", refusal.asError())
	}
	return []line{command("NICK", nicks[r.nicksTried])}, nil
}

func (r *registration) welcome(l *line) error {
	// A server that knows nothing of CAP welcomes us without a login.
	if r.cfg.SASLUser != "" && !r.loggedIn {
		return errNoSASL
	}
	r.nick = l.param(0)
	if t, ok := l.serverTime(); ok {
		r.server.skew = time.Until(t)
	}
	return nil
}

// candidateNicks lists the nicks to try, best first. The numbered ones fit in
// the nine bytes that every server allows.
func candidateNicks(nick string) []string {
	nicks := []string{nick, nick + "_"}
	for n := 2; n <= 9; n++ {
		nicks = append(nicks, ircmsg.TruncateUTF8Safe(nick, 7)+"_"+strconv.Itoa(n))
	}
	return nicks
}
