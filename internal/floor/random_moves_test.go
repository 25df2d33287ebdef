package floor_test

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/internal/floor"
	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/record"
	"github.com/gavel/gavel/turn"
)

func (w *world) disturb() { pick(w, w.moves...)() }

func (w *world) hear() {
	conv, author := pick(w, conversations...), pick(w, "kim", "kim", "lee", "op", "bot")
	m := &record.Message{Message: chat.Message{
		Conversation: conv, Kind: chat.KindMessage, Text: strings.Repeat("x", w.rand.IntN(200)), Backfill: w.oneIn(40),
		Author: chat.Author{ID: conv.Channel + ":" + author, Bot: author == "bot", Guest: w.oneIn(20)},
		Tags:   []string{pick(w, chat.TagMention, chat.TagMention, chat.TagMention, chat.TagDM, chat.TagFollowUp, chat.TagAmbient)},
	}}
	if w.oneIn(10) {
		m.Text = pick(w, "/stop", "/stop", "/new", "/status", "/help", "/approve 1")
	} else if w.oneIn(20) {
		m.Kind = pick(w, chat.KindNotice, chat.KindFailure, chat.KindReply, chat.KindInvitation, chat.KindGap, chat.KindEdit)
	}
	w.arrive(m, w.oneIn(40))
}

func (w *world) arrive(m *record.Message, asked bool) {
	m.Seq = int64(len(w.records.messages) + 1)
	m.ID = cmp.Or(m.ID, chat.Ref(m.Seq))
	w.records.messages = append(w.records.messages, &stored{Message: m, forced: asked})
	w.step(floor.Arrived{Message: m, Seat: w.seat(m.Conversation), Traits: w.traits, Asked: asked})
}

// someAttempt returns a running attempt or, now and then, one that may be over.
func (w *world) someAttempt() (floor.Attempt, bool) {
	if len(w.attempts) > 0 && w.oneIn(10) {
		return pick(w, w.attempts...), true
	}
	if at, ok := someOf(w, w.running); ok {
		return at.Attempt, true
	}
	return floor.Attempt{}, false
}

func someOf[T any](w *world, in map[chat.Conversation]T) (value T, ok bool) {
	for _, i := range w.rand.Perm(len(conversations)) {
		if value, ok = in[conversations[i]]; ok {
			break
		}
	}
	return value, ok
}

func (w *world) work() {
	at, ok := w.someAttempt()
	if !ok {
		return
	}
	call, live := strconv.Itoa(w.rand.IntN(4)), w.live(at)
	in := pick[floor.Input](w,
		floor.Reserve{Attempt: at, Tokens: 1 + w.rand.Int64N(150)},
		floor.Reserve{Attempt: at, Tokens: 1 + w.rand.Int64N(20)},
		floor.Spent{Attempt: at, Tokens: w.rand.Int64N(100), Succeeded: !w.flaky && !w.oneIn(3)},
		floor.Saved{Attempt: at, Progress: []byte("progress")},
		floor.Alive{Attempt: at},
		floor.Remember{Attempt: at, Session: pick(w, "one", "one", "two")},
		floor.SetTimer{Attempt: at, After: pick(w, waits...)},
		floor.ToolBegan{Attempt: at, Name: "deploy"},
		floor.ToolEnded{
			Attempt: at, Call: turn.Call{ID: call, Name: "deploy"}, Result: turn.Result{OK: true},
			Effect: pick(w, "", turn.Observe, turn.Act, turn.Reply, turn.Decline), Began: live != nil && live.tools > 0,
		},
		floor.Speak{Attempt: at, Call: call, Kind: pick(w, chat.KindReply, chat.KindReply, chat.KindFailure), Text: "call " + call},
	)
	if _, saves := in.(floor.Saved); saves && w.cfg.Outside != nil { // which keeps its own progress
		in = floor.Accept{Attempt: at}
	}
	w.step(in)
}

func (w *world) end() {
	at, ok := w.someAttempt()
	if !ok {
		return
	}
	ended := floor.Ended{Attempt: at, Text: pick(w, "An answer.", "An answer.", "", "NO_REPLY")}
	switch {
	case w.flaky && !w.oneIn(50):
		ended.Err = &model.Error{Kind: model.Transient, Code: "overloaded"}
	case w.oneIn(2):
		kind := pick(w, model.Transient, model.Transient, model.Wait, model.Busy, model.TooLong, model.Permanent)
		ended.Err = &model.Error{Kind: kind, Code: string(kind)}
		if !w.oneIn(20) {
			ended.Err.RetryAfter = pick(w, waits...)
		}
	}
	w.step(ended)
}

// judge moves a call in flight or, now and then, one that may be over.
func (w *world) judge() {
	var ask floor.Ask
	switch {
	case len(w.asks) > 0 && w.oneIn(10):
		ask = pick(w, w.asks...)
	case len(w.asking) > 0:
		ask = pick(w, w.asking...).Ask
	default:
		return
	}
	judged := floor.Judged{Call: ask.Call, Conversation: ask.Conversation, Reply: w.oneIn(3), Usage: model.Usage{Input: w.rand.Int64N(20)}}
	switch w.rand.IntN(6) {
	case 0, 1:
		w.step(floor.ReserveCall{Call: ask.Call, Tokens: 1 + w.rand.Int64N(150)})
		return
	case 2:
		judged.Err = &model.Error{Kind: model.Wait, Code: "wait", RetryAfter: pick(w, append(waits, 0, 0)...)}
	case 3:
		judged.Err = &model.Error{Kind: pick(w, model.Transient, model.TooLong, model.Permanent), Code: "error"}
	}
	w.step(judged)
}

func (w *world) deliver() {
	post, ok := someOf(w, w.sending)
	if len(w.sends) > 0 && w.oneIn(10) {
		post, ok = pick(w, w.sends...), true
	}
	if !ok {
		return
	}
	fate := fateOf(post)
	fate.More, fate.Err = w.oneIn(4), pick[error](w, nil, nil, nil, errors.New("connection lost"),
		&chat.SendError{Err: errors.New("banned"), Permanent: true},
		&chat.SendError{Err: errors.New("slow down"), RetryAfter: pick(w, 0, time.Second, time.Hour)})
	w.step(fate)
}

func fateOf(post record.Post) floor.Posted {
	return floor.Posted{Conversation: post.Conversation, ID: post.ID, Part: post.Part, Tries: post.Tries}
}

// wait lets time pass. The tick may be on time, late, or left to the next input.
func (w *world) wait() {
	switch next := w.floor.Next(); {
	case w.oneIn(25):
		w.now = w.now.Add(pick(w, longWaits...))
	case w.oneIn(3) && next.After(w.now) && next.Sub(w.now) < time.Hour:
		w.now = next
	default:
		w.now = w.now.Add(pick(w, waits...))
	}
	if !w.oneIn(3) {
		w.step(floor.Tick{})
	}
}

// recent returns one of the latest messages by a participant, if it finds one.
func (w *world) recent() *stored {
	if all := w.records.messages; len(all) > 0 {
		if m := pick(w, all[max(len(all)-12, 0):]...); m.Kind == chat.KindMessage && !m.Deleted {
			return m
		}
	}
	return nil
}

func (w *world) revise() {
	switch m := w.recent(); {
	case m == nil:
	case w.oneIn(2):
		m.Text = strings.Repeat("y", w.rand.IntN(400))
		w.step(floor.Edited{Message: m.Message, Seat: w.seat(m.Conversation)})
	default:
		m.Deleted = true
		w.step(floor.Deleted{Message: m.Message})
	}
}

// forget takes a recent message or post away, under maintenance or not.
func (w *world) forget() {
	if all := w.records.messages; len(all) > 0 {
		m := pick(w, all[max(len(all)-12, 0):]...)
		m.Deleted = true
		w.step(floor.Forgotten{Messages: []record.Message{*m.Message}})
		w.require(!m.state.Open() && w.records.posts[m.ID].ID == "", "the forgotten %s is %s, or still to be sent", m.ID, m.state)
	}
}

func (w *world) someEnd() time.Time {
	return pick(w, time.Time{}, w.now.Add(time.Millisecond), w.now.Add(time.Second), w.now.Add(time.Minute), w.now.Add(time.Minute))
}

func (w *world) hold() {
	key := holdKey(pick(w, "maintenance", "program", "program/local:ops", "program/"+pick(w, models...)))
	if w.oneIn(3) {
		w.step(floor.Place{Hold: record.Hold{HoldKey: key, Until: w.someEnd()}})
	} else {
		w.step(floor.Lift(key))
	}
}

func (w *world) attend() {
	conv := pick(w, conversations...)
	mute, sleep := holdKey("mute/"+conv.RoomID()), holdKey("sleep")
	w.step(pick[floor.Input](w,
		floor.Place{Hold: record.Hold{HoldKey: mute, Until: w.someEnd()}}, floor.Lift(mute),
		floor.Place{Hold: record.Hold{HoldKey: sleep, Until: w.now.Add(pick(w, waits...)), Wakes: conv}}, floor.Lift(sleep),
	))
}

func (w *world) operate() {
	until := w.someEnd()
	switch w.rand.IntN(7) {
	case 0:
		w.step(floor.Pause{Room: pick(w, "", "local:ops", "irc:#dev"), Until: until})
	case 1:
		key := record.HoldKey{Source: record.StatedWait, Scope: record.OnModel, Target: pick(w, models...)}
		w.step(floor.WaitStated{Hold: record.Hold{HoldKey: key, Until: until}})
	case 2:
		w.step(floor.Release{})
	case 3:
		w.step(floor.Release{Source: pick(w, record.Sources...)})
	case 4:
		w.rules = pick(w, w.allRules...)
		w.step(floor.Reload{Rules: w.rules})
	default:
		if m := w.recent(); m != nil && m.state.Retryable() {
			m.state, m.forced = record.Pending, true
			w.step(floor.Retry{Messages: []*record.Message{m.Message}, Seat: w.seat(m.Conversation)})
		}
	}
}

// restart is a shutdown, a failed commit or a crash, perhaps with a new config.
func (w *world) restart() {
	if w.oneIn(3) {
		for _, in := range []floor.Input{floor.Stop{}, floor.Halt{}} {
			w.step(in)
			for range w.rand.IntN(6) {
				pick(w, w.hear, w.work, w.end, w.judge, w.deliver, w.wait, w.operate)()
			}
		}
	}
	if w.oneIn(3) {
		w.now = w.now.Add(pick(w, slices.Concat(waits, longWaits)...))
	}
	if w.oneIn(5) {
		w.cfg.Model, w.rules = pick(w, "main", "other"), pick(w, w.allRules...)
		w.cfg.Limits.DailyTokens, w.cfg.Limits.ConcurrentTurns = pick[int64](w, 0, 300, 2000), w.rand.IntN(3)
		w.chooseModels()
		w.cfg.Shared = w.cfg.Shared != w.oneIn(4)
	}
	w.load(w.oneIn(4))
}
