package gavel

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"regexp"
	"slices"
	"strings"

	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/gate"
	"github.com/gavel/gavel/internal/hint"
	"github.com/gavel/gavel/record"
	"github.com/gavel/gavel/store"
	"github.com/gavel/gavel/turn"
)

// Config describes a [Host]. Only Store and Agents are required.
type Config struct {
	// Store is the host's alone while it runs. The caller closes it afterwards.
	Store  *store.Store
	Agents []Agent

	// Listener, if set, serves the HTTP API and the console while the host runs.
	Listener net.Listener
	// Token is what callers of the HTTP API must present. Without one, it refuses all.
	Token string
	// Secrets are blanked out of all that is posted, logged or stored, as is
	// Token. One shorter than eight bytes is taken for a placeholder.
	Secrets []string

	// Logger defaults to [slog.Default].
	Logger *slog.Logger
	// OnAlert is told of each alert, after it is logged and stored.
	OnAlert func(record.Alert)
}

// Agent describes one agent. Only Name and Driver are required.
type Agent struct {
	// Name is what people call the agent in local rooms.
	Name string
	// Driver takes its turns. Package llm has one that calls a model.
	Driver turn.Agent
	// Model names the driver's model. Agents with the same Model honour each
	// other's stated waits.
	Model string

	Instructions string
	// ContextTokens is how much of the conversation a turn is shown; 0 is 32,000.
	ContextTokens int
	// Tools are given besides Gavel's own.
	Tools []turn.Tool
	// AllowTools, if not nil, names the only tools that the agent has. It never
	// has those in DenyTools.
	AllowTools, DenyTools []string

	// GateFile is a rule file, read again whenever it changes. Gate is fixed
	// rules. With neither, the rules are [gate.Default].
	GateFile string
	Gate     *gate.Rules

	Channels []chat.Channel
	// Rooms, if not nil, names the only local rooms that the agent is in.
	Rooms []string
	// Operators and Allow hold author ids such as "irc:kim". On open networks
	// only they can reach the agent in private. Allow may hold "*".
	Operators, Allow []string

	// Limits defaults to [DefaultLimits].
	Limits *Limits
	// Policy adjusts how its turns are judged.
	Policy turn.Policy
	// QuietFailures keeps failure reports out of rooms. They are still logged and stored.
	QuietFailures bool
}

// Limits bound what an agent does. A limit of 0 is none. Days are UTC.
type Limits struct {
	// DailyTokens is for the agent; RoomDailyTokens, for it in any one room.
	DailyTokens     int64
	RoomDailyTokens int64
	DailyTurns      int64
	// AuthorTurns is how many turns one author can wake in an hour.
	AuthorTurns int64
	// BotTurns is how many turns bots can wake in a conversation before a person speaks.
	BotTurns        int
	ConcurrentTurns int
}

// DefaultLimits returns the limits of an agent that sets none.
func DefaultLimits() Limits {
	return Limits{DailyTokens: 10_000_000, DailyTurns: 2_000, AuthorTurns: 60, BotTurns: 6, ConcurrentTurns: 16}
}

const (
	defaultContextTokens = 32_000
	minContextTokens     = 500
	// agentChannel begins the author ids of this host's agents, so no channel may have its name.
	agentChannel = "agent"
)

// contextTokens keeps a prompt within half of a day's budget: one larger than
// the whole would be held for ever.
func (l Limits) contextTokens(wanted int) int {
	tokens := int64(cmp.Or(wanted, defaultContextTokens))
	for _, budget := range []int64{l.DailyTokens, l.RoomDailyTokens} {
		if budget > 0 {
			tokens = min(tokens, max(budget/2, minContextTokens))
		}
	}
	return int(tokens)
}

var (
	namePattern     = regexp.MustCompile(`^[\pL\pN_][\pL\pN_-]{0,63}$`)
	toolNamePattern = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)
)

func (a *Agent) check() error {
	switch {
	case !namePattern.MatchString(a.Name):
		return errors.New("a name is up to 64 letters, digits, hyphens and underscores")
	case a.Driver == nil:
		return errors.New("it has no driver")
	case a.ContextTokens != 0 && a.ContextTokens < minContextTokens:
		return fmt.Errorf("a context of %d tokens is too small: use at least %d", a.ContextTokens, minContextTokens)
	case a.Gate != nil && a.GateFile != "":
		return errors.New("it has both rules and a rule file: set only one")
	}
	if l := a.Limits; l != nil && min(l.DailyTokens, l.RoomDailyTokens, l.DailyTurns, l.AuthorTurns, int64(min(l.BotTurns, l.ConcurrentTurns))) < 0 {
		return errors.New("a limit is negative: use 0 for no limit")
	}
	channels := []string{chat.Local}
	for _, c := range a.Channels {
		name := c.Name()
		if !namePattern.MatchString(name) || name == agentChannel || slices.Contains(channels, name) {
			return fmt.Errorf("the channel name %q is taken or is not a plain word: give the channel a name of its own", name)
		}
		channels = append(channels, name)
	}
	if slices.Contains(a.Operators, "*") {
		return errors.New(`"*" would make everyone an operator: list their ids`)
	}
	for _, id := range slices.Concat(a.Operators, a.Allow) {
		if channel, rest, _ := strings.Cut(id, ":"); id != "*" && (channel == "" || rest == "") {
			return fmt.Errorf("the id %q does not name its channel: write it like %q", id, channels[len(channels)-1]+":"+channel+rest)
		}
	}
	return nil
}

// tools returns Gavel's tools and the agent's own, less those that it may not use.
func (a *Agent) tools() ([]turn.Tool, error) {
	tools := append(turn.Builtin(), a.Tools...)
	var names []string
	for _, tool := range tools {
		switch {
		case !toolNamePattern.MatchString(tool.Name) || slices.Contains(names, tool.Name):
			return nil, fmt.Errorf("the tool name %q is taken or is not a plain word", tool.Name)
		case tool.Run == nil:
			return nil, fmt.Errorf("the tool %q has no Run function", tool.Name)
		case !slices.Contains([]turn.Effect{"", turn.Observe, turn.Act, turn.Reply, turn.Decline}, tool.Effect):
			return nil, fmt.Errorf("the tool %q has the unknown effect %q", tool.Name, tool.Effect)
		}
		names = append(names, tool.Name)
	}
	for _, name := range slices.Concat(a.AllowTools, a.DenyTools) {
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("there is no tool %q to allow or deny: %s", name, hint.DidYouMean(name, names))
		}
	}
	tools = slices.DeleteFunc(tools, func(t turn.Tool) bool {
		return slices.Contains(a.DenyTools, t.Name) || a.AllowTools != nil && !slices.Contains(a.AllowTools, t.Name)
	})
	if a.Policy.NoRelay && !slices.ContainsFunc(tools, func(t turn.Tool) bool { return t.Effect == turn.Reply }) {
		return nil, fmt.Errorf("its final text is not relayed and it has no tool that replies: allow %s", turn.SendMessage)
	}
	return tools, nil
}
