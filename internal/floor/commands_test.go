package floor_test

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/gate"
	"github.com/gavel/gavel/internal/floor"
	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/record"
	"github.com/gavel/gavel/store"
	"github.com/gavel/gavel/turn"
)

// run carries out a script and returns its transcript. A line that begins
// "given" is left out of it; "repeat N A; B" is too.
func (r *rig) run(script []string) string {
	r.out = nil
	for _, line := range script {
		shown := r.out
		switch verb, rest := cut(line); verb {
		case "#":
		case "given":
			r.command(rest)
			r.out = shown
		case "repeat":
			times, commands := cut(rest)
			for range r.number(times) {
				for command := range strings.SplitSeq(commands, "; ") {
					r.command(command)
				}
			}
			r.out = shown
		default:
			r.command(line)
		}
	}
	return strings.Join(r.out, "\n")
}

func (r *rig) command(line string) {
	verb, rest := cut(line)
	if !r.chatCommand(verb, rest) && !r.agentCommand(verb, rest) && !r.platformCommand(verb, rest) && !r.hostCommand(verb, rest) {
		r.t.Fatalf("unknown command %q", line)
	}
	status := r.floor.Status()
	stopping := len(status.Holds) > 0 && status.Holds[0].Source == record.Stopping
	if r.restarting && status.Turns == 0 && len(r.sends) == 0 && !stopping {
		r.restart()
	}
}

// chatCommand is "VERB ROOM AUTHOR TEXT". An author that ends in "bot" is marked
// as one, and one that begins with "~" is a guest.
func (r *rig) chatCommand(verb, rest string) bool {
	room, rest := cut(rest)
	author, text := cut(rest)
	conv := conversation(room)
	m := &record.Message{Message: chat.Message{
		Conversation: conv, Kind: chat.KindMessage, Text: text,
		Author: chat.Author{ID: conv.Channel + ":" + strings.TrimPrefix(author, "~"), Bot: strings.HasSuffix(author, "bot"), Guest: strings.HasPrefix(author, "~")},
	}}
	if chat.Mentions(text, agent) {
		m.Tags = []string{chat.TagMention}
	}
	switch verb {
	case "say":
	case "dm":
		m.Tags = []string{chat.TagDM}
	case "reply":
		m.ReplyAgent = agent
	case "follow-up":
		m.Tags = []string{chat.TagFollowUp}
	case "backfill":
		m.Backfill = true
	case "notice", "invitation":
		m.Kind = chat.Kind(verb)
	default:
		return false
	}
	r.within(func(tx *store.Tx) { m.ID = chat.Ref(tx.Work(agent).Latest + 1) })
	r.arrive(m)
	return true
}

// agentCommand is "VERB ROOM …", from the room's latest attempt.
func (r *rig) agentCommand(verb, rest string) bool {
	room, rest := cut(rest)
	at := r.attempts[conversation(room)]
	first, more := cut(rest)
	switch verb {
	case "end": // TEXT
		r.step(floor.Ended{Attempt: at, Text: rest})
	case "fail": // KIND [WAIT]
		failure := &model.Error{Kind: model.Kind(first), Code: first + "-code", Err: errors.New("provider words")}
		if more != "" {
			failure.RetryAfter = r.duration(more)
		}
		r.step(floor.Ended{Attempt: at, Err: failure})
	case "reserve": // TOKENS
		r.step(floor.Reserve{Attempt: at, Tokens: r.number(first)})
	case "spent": // TOKENS
		r.step(floor.Spent{Attempt: at, Tokens: r.number(first), Succeeded: true})
	case "begin": // NAME
		r.step(floor.ToolBegan{Attempt: at, Name: first})
	case "tool", "complete": // NAME EFFECT; "complete" follows a "begin"
		r.step(floor.ToolEnded{
			Attempt: at, Call: turn.Call{ID: first, Name: first}, Result: turn.Result{OK: true}, Effect: turn.Effect(more), Began: verb == "complete",
		})
	case "save":
		r.step(floor.Saved{Attempt: at, Progress: []byte("progress")})
	case "alive":
		r.step(floor.Alive{Attempt: at})
	case "speak": // CALL TEXT
		r.step(floor.Speak{Attempt: at, Call: first, Kind: chat.KindReply, Text: more})
	case "report": // CALL TEXT
		r.step(floor.Speak{Attempt: at, Call: first, Kind: chat.KindFailure, Text: more})
	default:
		return false
	}
	return true
}

// platformCommand is "VERB ROOM", the fate of the room's send in flight.
func (r *rig) platformCommand(verb, rest string) bool {
	room, detail := cut(rest)
	conv := conversation(room)
	post, sending := r.sends[conv]
	fate := floor.Posted{Conversation: conv, ID: post.ID, Part: post.Part, Tries: post.Tries}
	switch verb {
	case "posted": // [more|once]
		fate.More, fate.Receipt.Once = detail == "more", detail == "once"
	case "refused":
		fate.Err = &chat.SendError{Err: errors.New("banned"), Permanent: true}
	case "throttled": // WAIT
		fate.Err = &chat.SendError{Err: errors.New("slow down"), RetryAfter: r.duration(detail)}
	case "lost":
		fate.Err = errors.New("connection lost")
	default:
		return false
	}
	if !sending {
		r.t.Fatalf("nothing is being sent in %s", conv)
	}
	delete(r.sends, conv)
	r.step(fate)
	return true
}

func (r *rig) hostCommand(verb, rest string) bool {
	first, more := cut(rest)
	switch verb {
	case "wait": // DURATION
		r.wait(r.duration(rest))
	case "config": // KEY [VALUE]; restarts
		r.configure(first, more)
		r.restart()
	case "rules": // JSON
		rules, err := gate.Parse([]byte(rest))
		if err != nil {
			r.t.Fatal(err)
		}
		r.rules = rules
		r.step(floor.Reload{Rules: rules})
	case "crash": // [DOWNTIME]
		if rest != "" {
			r.now = r.now.Add(r.duration(rest))
		}
		r.restart()
	case "stop":
		r.step(floor.Stop{})
	case "halt": // and start again
		r.step(floor.Halt{})
		r.printf("exits, and starts again")
		r.restart()
	case "pause": // [ROOM]
		r.step(floor.Pause{Room: rest})
	case "pause-for": // DURATION
		r.step(floor.Pause{Until: r.now.Add(r.duration(rest))})
	case "release": // [SOURCE]
		r.printf("released %d", r.step(floor.Release{Source: record.Source(rest)}).Released)
	case "retry": // REF
		m := r.message(first)
		r.step(floor.Retry{Messages: []*record.Message{m}, Seat: r.seat(m.Conversation)})
	case "edit": // REF
		m := r.message(first)
		r.step(floor.Edited{Message: m, Seat: r.seat(m.Conversation)})
	case "delete": // REF
		r.step(floor.Deleted{Message: r.message(first)})
	case "status":
		s := r.floor.Status()
		r.printf("%d pending, %d held, %d running, %d unsent; %d turns and %d tokens today",
			s.Pending, s.Held, s.Running, s.Unsent, s.TurnsToday.Spent, s.TokensToday.Spent)
		for _, h := range s.Holds {
			r.printf("hold: %s on %s", h.Source, strings.TrimSpace(string(h.Scope)+" "+h.Target))
		}
	case "resident": // ROOM
		r.printf("seat in memory: %v; timer set: %v", !r.floor.Lacks(conversation(rest)), !r.floor.Next().IsZero())
	default:
		return false
	}
	return true
}

func (r *rig) configure(key, value string) {
	limits := &r.cfg.Limits
	switch key {
	case "daily_tokens":
		limits.DailyTokens = r.number(value)
	case "room_daily_tokens":
		limits.RoomDailyTokens = r.number(value)
	case "daily_turns":
		limits.DailyTurns = r.number(value)
	case "author_turns":
		limits.AuthorTurns = r.number(value)
	case "bot_turns":
		limits.BotTurns = int(r.number(value))
	case "concurrent_turns":
		limits.ConcurrentTurns = int(r.number(value))
	case "turn_bytes":
		r.cfg.TurnBytes = int(r.number(value))
	case "allow":
		r.cfg.Allow = []string{value}
	case "model":
		r.cfg.Model = value
	case "no_relay":
		r.cfg.Policy.NoRelay = true
	case "unjudged":
		r.cfg.Policy.Unjudged = true
	case "quiet_failures":
		r.cfg.QuietFailures = true
	case "unmarked_bots":
		r.traits.MarksBots = false
	default:
		r.t.Fatalf("unknown setting %q", key)
	}
}

// conversation reads "ROOM" or "ROOM/THREAD". A room that begins with "#" is on
// a network, and any other is local.
func conversation(name string) chat.Conversation {
	conv := chat.Conversation{Channel: chat.Local}
	if conv.Room, conv.Thread, _ = strings.Cut(name, "/"); strings.HasPrefix(name, "#") {
		conv.Channel = "irc"
	}
	return conv
}

func cut(text string) (first, rest string) {
	first, rest, _ = strings.Cut(text, " ")
	return first, rest
}

func (r *rig) message(ref string) *record.Message {
	seq, _ := chat.ParseRef(ref)
	m, err := r.store.MessageAt(r.t.Context(), seq)
	r.check(err)
	return m
}

func (r *rig) number(text string) int64 {
	n, err := strconv.ParseInt(text, 10, 64)
	r.check(err)
	return n
}

func (r *rig) duration(text string) time.Duration {
	d, err := time.ParseDuration(text)
	r.check(err)
	return d
}

func (r *rig) check(err error) {
	if err != nil {
		r.t.Fatal(err)
	}
}
