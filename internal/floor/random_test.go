package floor_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/gate"
	"github.com/gavel/gavel/internal/floor"
	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/record"
	"github.com/gavel/gavel/turn"
)

var seeds = flag.Uint64("seeds", 400, "how many seeds TestRandomInputs tries")

// TestRandomInputs gives a floor with small limits every kind of input, late and
// stale ones too, and crashes it at any step. Each output is checked. Then the
// faults stop, and all work must come to an end.
//
// The flag -seeds tries more, and -v shows every step of a seed that fails.
func TestRandomInputs(t *testing.T) {
	var rules []*gate.Rules
	for _, text := range ruleFiles {
		parsed, err := gate.Parse([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		rules = append(rules, parsed)
	}
	for seed := range *seeds {
		t.Run(strconv.FormatUint(seed, 10), func(t *testing.T) {
			w := newWorld(t, seed, append(rules, gate.Default()))
			defer w.explain()
			for range 400 {
				w.disturb()
				w.compareWithRestored()
			}
			w.settle()
		})
	}
}

var (
	ruleFiles = []string{
		`{"default":"always","policies":[]}`,
		`{"policies":[{"name":"addressed","match":{"tagsAny":["chat:addressed"]},"behavior":{"debounce":2000}},
			{"name":"follow-up","behavior":{"debounce":9000}}]}`,
		`{"policies":[{"name":"glance","passthrough":true,"behavior":{"passive_sample":{"every":3,"keyBy":"channelId"}}},
			{"name":"bucket","passthrough":true,"resets":["glance"],"behavior":{"rate_limit":{"tokens":2,"refillIntervalMs":60000}}},
			{"name":"follow-up","behavior":{"debounce":1500}}]}`,
	}
	conversations = []chat.Conversation{
		conversation("ops"), conversation("ops/a"), conversation("#dev"), conversation("#dev/a"), conversation("#help"),
	}
	waits = []time.Duration{
		time.Millisecond, time.Second, time.Second, 2 * time.Second, 2 * time.Second, 5 * time.Second, 30 * time.Second, time.Minute,
	}
	longWaits = []time.Duration{9 * time.Minute, 40 * time.Minute, 7 * time.Hour, 25 * time.Hour}
)

// A world is a floor, its records, and what its host, agent and platform know.
type world struct {
	t        *testing.T
	rand     *rand.Rand
	cfg      floor.Config
	allRules []*gate.Rules
	rules    *gate.Rules
	traits   chat.Traits
	now      time.Time
	floor    *floor.Floor
	records  records
	trace    []traced

	// moves has each kind of move a number of times that depends on the seed.
	moves []func()
	// flaky makes nearly all attempts fail, so that re-arms run out and outages begin.
	flaky bool

	running  map[chat.Conversation]*tried
	sending  map[chat.Conversation]record.Post
	stopping bool
	halted   bool

	attempts []floor.Attempt // all that ever started
	sends    []record.Post   // likewise
	turns    map[string]*deeds
	// spent is by day and room; "" is all rooms. turnsBegun is by day.
	spent      map[[2]string]int64
	turnsBegun map[string]int64
}

// tried is a running attempt.
type tried struct {
	floor.Attempt
	reserved int64
	tools    int // begun and not ended
	// probes is when the outage began that it was started under, if it was.
	probes time.Time
}

// deeds are what a turn has done in all its attempts.
type deeds struct {
	unsafe, resumable bool
	inDoubt           int
	posted            map[string]bool // by call
}

type traced struct {
	at  time.Time
	in  floor.Input
	out floor.Output
}

func newWorld(t *testing.T, seed uint64, rules []*gate.Rules) *world {
	w := &world{
		t: t, rand: rand.New(rand.NewPCG(seed, 0)), allRules: rules, now: noon, records: newRecords(),
		turns: map[string]*deeds{}, spent: map[[2]string]int64{}, turnsBegun: map[string]int64{},
	}
	w.cfg = floor.Config{
		Agent: agent, Model: "main", Operators: []string{"irc:op", "local:op"}, Allow: []string{"irc:kim"},
		TurnBytes: pick(w, 100, 400, 10_000), QuietFailures: w.oneIn(8),
		Policy: turn.Policy{NoRelay: w.oneIn(8), Unjudged: w.oneIn(8)},
		Limits: floor.Limits{
			DailyTokens: pick[int64](w, 0, 300, 2000), RoomDailyTokens: pick[int64](w, 0, 0, 200), DailyTurns: pick[int64](w, 0, 0, 5, 30),
			AuthorTurns: pick[int64](w, 0, 2, 10), BotTurns: pick(w, 0, 2), ConcurrentTurns: pick(w, 0, 1, 2, 3),
		},
	}
	w.rules, w.traits, w.flaky = pick(w, rules...), chat.Traits{Open: w.oneIn(2), MarksBots: w.oneIn(2)}, w.oneIn(3)
	for _, kind := range []struct {
		move        func()
		least, most int
	}{
		{w.hear, 4, 20}, {w.work, 4, 30}, {w.end, 4, 20}, {w.deliver, 1, 15}, {w.wait, 4, 15},
		{w.revise, 0, 3}, {w.operate, 0, 4}, {w.restart, 0, 3},
	} {
		w.moves = append(w.moves, slices.Repeat([]func(){kind.move}, kind.least+w.rand.IntN(kind.most-kind.least+1))...)
	}
	w.load(false)
	return w
}

func pick[T any](w *world, from ...T) T { return from[w.rand.IntN(len(from))] }

func (w *world) oneIn(n int) bool { return w.rand.IntN(n) == 0 }

func (w *world) require(ok bool, format string, args ...any) {
	if !ok {
		w.t.Helper()
		w.t.Fatalf(format, args...)
	}
}

// explain shows the steps that led to a failure or a panic.
func (w *world) explain() {
	if value := recover(); value != nil {
		w.t.Errorf("panic: %v\n%s", value, debug.Stack())
	}
	if !w.t.Failed() {
		return
	}
	if !testing.Verbose() {
		w.trace = w.trace[max(len(w.trace)-20, 0):]
	}
	w.t.Logf("%+v", w.cfg)
	for _, step := range w.trace {
		shown := rig{attempts: map[chat.Conversation]floor.Attempt{}, sends: map[chat.Conversation]record.Post{}}
		shown.show(step.out)
		in, _ := json.Marshal(step.in)
		w.t.Logf("%s %T %.300s\n%s", step.at.Format(time.StampMilli), step.in, in, strings.Join(shown.out, "\n"))
	}
}

// The moves.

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
	w.records.messages = append(w.records.messages, &stored{Message: m})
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
	w.step(pick[floor.Input](w,
		floor.Reserve{Attempt: at, Tokens: 1 + w.rand.Int64N(150)},
		floor.Reserve{Attempt: at, Tokens: 1 + w.rand.Int64N(20)},
		floor.Spent{Attempt: at, Tokens: w.rand.Int64N(100), Succeeded: !w.flaky && !w.oneIn(3)},
		floor.Saved{Attempt: at, Progress: []byte("progress")},
		floor.Alive{Attempt: at},
		floor.ToolBegan{Attempt: at, Name: "deploy"},
		floor.ToolEnded{
			Attempt: at, Call: turn.Call{ID: call, Name: "deploy"}, Result: turn.Result{OK: true},
			Effect: pick(w, "", turn.Observe, turn.Act, turn.Reply, turn.Decline), Began: live != nil && live.tools > 0,
		},
		floor.Speak{Attempt: at, Call: call, Kind: pick(w, chat.KindReply, chat.KindReply, chat.KindFailure), Text: "call " + call},
	))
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
		kind := pick(w, model.Transient, model.Transient, model.Wait, model.TooLong, model.Permanent)
		ended.Err = &model.Error{Kind: kind, Code: string(kind)}
		if !w.oneIn(20) {
			ended.Err.RetryAfter = pick(w, waits...)
		}
	}
	w.step(ended)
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

func (w *world) operate() {
	until := pick(w, time.Time{}, w.now.Add(time.Second), w.now.Add(time.Minute), w.now.Add(time.Minute))
	switch w.rand.IntN(7) {
	case 0:
		w.step(floor.Pause{Room: pick(w, "", "local:ops", "irc:#dev"), Until: until})
	case 1:
		key := record.HoldKey{Source: record.StatedWait, Scope: record.OnModel, Target: w.cfg.Model}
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
			m.state = record.Pending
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
				pick(w, w.hear, w.work, w.end, w.deliver, w.wait, w.operate)()
			}
		}
	}
	if w.oneIn(3) {
		w.now = w.now.Add(pick(w, slices.Concat(waits, longWaits)...))
	}
	if w.oneIn(5) {
		w.cfg.Model, w.rules = pick(w, "main", "other"), pick(w, w.allRules...)
		w.cfg.Limits.DailyTokens, w.cfg.Limits.ConcurrentTurns = pick[int64](w, 0, 300, 2000), w.rand.IntN(3)
	}
	w.load(w.oneIn(4))
}

// settle has the agent and the platform work from now on. The operator ends only
// the holds that would never end by themselves.
func (w *world) settle() {
	w.step(floor.Release{Source: record.Paused})
	w.step(floor.Release{Source: record.StatedWait})
	for steps := 0; w.records.open() > 0 || len(w.records.posts) > 0; steps++ {
		w.require(steps < 5000, "the work never ends: %+v", w.floor.Status())
		if post, ok := someOf(w, w.sending); ok {
			w.step(fateOf(post))
		} else if at, ok := someOf(w, w.running); ok {
			w.step(floor.Ended{Attempt: at.Attempt, Text: "An answer."})
		} else {
			w.require(!w.floor.Next().IsZero(), "work is open, and nothing will move it: %+v", w.floor.Status())
			w.now = w.floor.Next()
			w.step(floor.Tick{})
		}
	}
	for _, m := range w.records.messages {
		w.require(m.state != "" && !m.state.Open(), "%s ends as %q", m.ID, m.state)
	}
	for _, conv := range conversations {
		w.require(w.floor.Lacks(conv), "the floor keeps the idle seat %s", conv)
	}
	w.require(len(w.records.journals) == 0, "journals are left over: %v", w.records.journals)
}

// The host.

func (w *world) load(storeFailed bool) {
	w.running, w.sending = map[chat.Conversation]*tried{}, map[chat.Conversation]record.Post{}
	w.stopping, w.halted = false, false
	w.floor = floor.New(w.cfg, w.rules)
	w.step(floor.Restore{Work: w.records.work(), StoreFailed: storeFailed})
}

func (w *world) seat(conv chat.Conversation) *record.Seat {
	if row, ok := w.records.seats[conv]; ok && w.floor.Lacks(conv) {
		return new(copyOf(row))
	}
	return nil
}

func (w *world) step(in floor.Input) {
	w.trace = append(w.trace, traced{at: w.now, in: in})
	out := w.floor.Step(w.now, in)
	w.trace[len(w.trace)-1].out = out
	if err := w.records.apply(out.Changes); err != nil {
		w.t.Fatal(err)
	}
	w.check(in, out)
	for _, post := range out.Said {
		w.require(!w.records.said[post.ID], "the id %s was given twice", post.ID)
		w.records.said[post.ID] = true
		w.arrive(&record.Message{Agent: agent, Message: chat.Message{ID: post.ID, Conversation: post.Conversation, Kind: post.Kind}}, false)
	}
}

func (w *world) live(a floor.Attempt) *tried {
	if at := w.running[a.Conversation]; at != nil && at.Attempt == a {
		return at
	}
	return nil
}

func (w *world) day() string { return w.now.Format(time.DateOnly) }

// The checks.

// check follows the order of a step: timers cancel attempts, the input is
// applied, and only then do attempts and sends begin.
func (w *world) check(in floor.Input, out floor.Output) {
	for _, action := range out.Actions {
		if cancel, ok := action.(floor.Cancel); ok {
			w.require(w.live(cancel.Attempt) != nil, "%v is cancelled, and was not running", cancel)
			delete(w.running, cancel.Conversation)
		}
	}
	w.checkInput(in, out)
	for _, action := range out.Actions {
		switch action := action.(type) {
		case floor.Start:
			w.checkStart(action, out)
		case floor.Send:
			w.checkSend(action.Post)
		case floor.Answer:
			if action.Err != nil && w.live(action.Attempt) != nil { // the agent is told, and may post anew
				delete(w.turns[action.Turn].posted, action.Call)
			}
		}
	}
	w.checkReports(out)
	w.checkStatus()
	if _, ticked := in.(floor.Tick); ticked {
		next := w.floor.Next()
		w.require(next.IsZero() || next.After(w.now), "after a tick, the floor asks for one at %v", next)
	}
	w.require(!w.halted || len(w.running) == 0, "attempts run after a halt")
}

func (w *world) checkInput(in floor.Input, out floor.Output) {
	// heard checks that the input is taken if, and only if, its attempt is running.
	heard := func(a floor.Attempt) bool {
		live := w.live(a) != nil
		w.require(live != errors.Is(out.Err, turn.ErrOver), "the attempt runs: %v; the floor says: %v", live, out.Err)
		return live
	}
	switch in := in.(type) {
	case floor.Reserve:
		if heard(in.Attempt) && out.Err == nil {
			w.checkGrant(in, out)
		}
	case floor.Spent:
		w.spent[[2]string{w.day(), ""}] += in.Tokens
		w.spent[[2]string{w.day(), in.RoomID()}] += in.Tokens
		if heard(in.Attempt) {
			w.live(in.Attempt).reserved = 0
		}
	case floor.Saved:
		if did := w.turns[in.Turn]; heard(in.Attempt) {
			did.resumable = did.resumable || !did.unsafe
		}
	case floor.ToolBegan:
		if did := w.turns[in.Turn]; heard(in.Attempt) {
			did.unsafe = true
			did.inDoubt++
			w.live(in.Attempt).tools++
		}
	case floor.ToolEnded:
		if heard(in.Attempt) && in.Began {
			w.turns[in.Turn].inDoubt--
			w.live(in.Attempt).tools--
		}
	case floor.Speak:
		did, live := w.turns[in.Turn], heard(in.Attempt)
		said := slices.ContainsFunc(out.Said, func(p chat.Post) bool { return p.Text == in.Text && p.Conversation == in.Conversation })
		w.require(said == (live && !did.posted[in.Call]), "posts now: %v; posted before: %v", said, did.posted[in.Call])
		if said {
			did.unsafe, did.posted[in.Call] = true, true
		}
	case floor.Alive:
		heard(in.Attempt)
	case floor.Ended:
		if heard(in.Attempt) {
			delete(w.running, in.Conversation)
		}
	case floor.Posted:
		if p, ok := w.sending[in.Conversation]; ok && p.ID == in.ID && p.Part == in.Part && p.Tries == in.Tries {
			delete(w.sending, in.Conversation)
		}
	case floor.Stop:
		w.stopping = true
	case floor.Halt:
		w.halted = true
	}
}

// holdsOn leaves out the budgets that this step found spent, since it may have
// done so after the decision that is being checked.
func (w *world) holdsOn(conv chat.Conversation, out floor.Output) (holds []record.Hold) {
	for _, h := range w.records.holds {
		budget := h.Source == record.TokensSpent || h.Source == record.TurnsSpent
		if (h.Scope != record.OnRoom || h.Target == conv.RoomID()) && (!budget || !slices.Contains(out.Holds, h)) {
			holds = append(holds, h)
		}
	}
	return holds
}

func (w *world) checkStart(start floor.Start, out floor.Output) {
	at := &tried{Attempt: start.Attempt}
	w.require(!w.stopping, "%v starts during a shutdown", at.Attempt)
	w.require(w.running[at.Conversation] == nil, "%v starts beside another attempt", at.Attempt)
	w.require(!slices.Contains(w.attempts, at.Attempt), "%v starts twice", at.Attempt)
	for _, h := range w.holdsOn(at.Conversation, out) {
		if h.Source == record.Outage {
			at.probes = h.Since
			for _, other := range w.running {
				w.require(!other.probes.Equal(at.probes), "%v and %v both probe the model", at.Attempt, other.Attempt)
			}
		} else {
			w.require(h.Source == record.TurnsSpent && at.N > 1, "%v starts under %+v", at.Attempt, h)
		}
	}
	w.running[at.Conversation], w.attempts = at, append(w.attempts, at.Attempt)
	limit := w.cfg.Limits.ConcurrentTurns
	w.require(limit == 0 || len(w.running) <= limit, "%d turns run at once", len(w.running))

	if at.N == 1 {
		w.turns[at.Turn] = &deeds{posted: map[string]bool{}}
		w.turnsBegun[w.day()]++
		w.checkBudget(record.CounterKey{Kind: string(record.TurnsSpent)}, w.cfg.Limits.DailyTurns, w.turnsBegun[w.day()])
	}
	did := w.turns[at.Turn]
	w.require(!did.unsafe || did.resumable && did.inDoubt == 0, "%v repeats what is unsafe", at.Attempt)

	w.require(len(start.Wakes) > 0, "%v has no messages", at.Attempt)
	var last int64
	for _, wake := range start.Wakes {
		m := w.records.at(wake.Seq)
		w.require(m.Conversation == at.Conversation && m.state == record.Running, "%v takes %s, %s in %s", at.Attempt, m.ID, m.state, m.Conversation)
		w.require(last < m.Seq && m.Seq <= start.Until, "%v takes %s out of order", at.Attempt, m.ID)
		w.require(!m.Deleted || at.N > 1, "%v takes the deleted %s", at.Attempt, m.ID)
		last = m.Seq
	}
}

func (w *world) checkGrant(in floor.Reserve, out floor.Output) {
	at := w.live(in.Attempt)
	for _, h := range w.holdsOn(at.Conversation, out) {
		probing := h.Source == record.Outage && h.Since.Equal(at.probes)
		w.require(probing || h.Source == record.TurnsSpent, "a call is granted under %+v", h)
	}
	at.reserved += in.Tokens
	for room, limit := range map[string]int64{"": w.cfg.Limits.DailyTokens, at.RoomID(): w.cfg.Limits.RoomDailyTokens} {
		used := w.spent[[2]string{w.day(), room}]
		for _, other := range w.running {
			if room == "" || room == other.RoomID() {
				used += other.reserved
			}
		}
		w.checkBudget(record.CounterKey{Kind: string(record.TokensSpent), Name: room}, limit, used)
	}
}

func (w *world) checkBudget(key record.CounterKey, limit, used int64) {
	w.require(limit == 0 || used <= limit+w.records.counters[key].Extra, "%+v comes to %d, and its limit is %d", key, used, limit)
}

func (w *world) checkSend(post record.Post) {
	_, busy := w.sending[post.Conversation]
	w.require(!busy && !w.halted, "%s is sent beside another send, or after a halt", post.ID)
	w.require(!w.records.posts[post.ID].Sending.IsZero(), "%s is sent with no record of the try", post.ID)
	w.require(!w.now.Before(post.NotBefore), "%s is sent before %v", post.ID, post.NotBefore)
	for _, other := range w.records.posts {
		w.require(other.Conversation != post.Conversation || other.Serial >= post.Serial, "%s overtakes %s", post.ID, other.ID)
	}
	w.sending[post.Conversation], w.sends = post, append(w.sends, post)
}

// checkReports wants at most one report of Gavel's for each owed failure, and
// exactly one if a person is waiting and the agent has made none.
func (w *world) checkReports(out floor.Output) {
	reported := map[int64]bool{}
	for _, post := range out.Said {
		if post.Kind == chat.KindFailure && strings.HasPrefix(post.Text, "Sorry") {
			seq, _ := chat.ParseRef(post.ReplyTo)
			m := w.records.at(seq)
			m.reports++
			reported[seq] = true
			w.require(m.wake.Owed && m.Conversation == post.Conversation && !w.cfg.QuietFailures, "%s is owed no report in %s", m.ID, post.Conversation)
			w.require(m.reports <= m.failures, "%s has %d reports of %d failures", m.ID, m.reports, m.failures)
		}
	}
	for _, action := range out.Actions {
		if warn, ok := action.(floor.Warn); ok && warn.Code != "reported" && !w.cfg.QuietFailures {
			m := w.records.at(warn.Seq)
			w.require(reported[m.Seq] || !m.wake.Owed || m.wake.Author.Bot, "no one is told that %s failed", m.ID)
		}
	}
}

// checkStatus wants the floor, its records and the world to agree.
func (w *world) checkStatus() {
	s, counts := w.floor.Status(), w.records.counts
	got := [...]int{s.Pending, s.Held, s.Running, s.Unsent, s.Turns, int(s.TokensToday.Spent), int(s.TurnsToday.Spent)}
	want := [...]int{
		counts[record.Pending], counts[record.Held], counts[record.Running], len(w.records.posts),
		len(w.running), int(w.spent[[2]string{w.day(), ""}]), int(w.turnsBegun[w.day()]),
	}
	w.require(got == want, "pending, held, running, unsent, turns, and today's tokens and turns are %v, want %v", got, want)
	holds := slices.DeleteFunc(s.Holds, func(h record.Hold) bool { return h.Source == record.Stopping })
	differs := func(h record.Hold) bool { return w.records.holds[h.HoldKey] != h }
	w.require(len(holds) == len(w.records.holds) && !slices.ContainsFunc(holds, differs), "the holds are %v, and stored as %v", holds, w.records.holds)
}

// compareWithRestored looks only when nothing is in flight, which a restart would cut short.
func (w *world) compareWithRestored() {
	if len(w.running) > 0 || len(w.sending) > 0 || !w.trace[len(w.trace)-1].at.Equal(w.now) || !w.oneIn(4) {
		return
	}
	twin := floor.New(w.cfg, w.rules)
	out := twin.Step(w.now, floor.Restore{Work: w.records.work()})
	got, want := twin.Status(), w.floor.Status()
	for i := range min(len(got.Rules), len(want.Rules)) { // counts of matches are stored a little later
		got.Rules[i].Matches = want.Rules[i].Matches
	}
	// A restart looks at every seat, so it may give notice of a delay sooner.
	for _, p := range out.Posts {
		if _, stored := w.records.posts[p.ID]; p.Delay && !stored {
			want.Unsent++
		}
	}
	w.require(reflect.DeepEqual(got, want), "a restored floor has the status\n%+v, want\n%+v", got, want)
}

// The store.

// records stand in for a store, which would be far slower.
type records struct {
	messages []*stored // by Seq, from 1
	said     map[string]bool
	counts   map[record.State]int
	seats    map[chat.Conversation]record.Seat
	posts    map[string]record.Post
	holds    map[record.HoldKey]record.Hold
	counters map[record.CounterKey]record.Counter
	journals map[string]int // entries by turn
}

type stored struct {
	*record.Message
	state record.State
	// wake is the last that was stored, even once the state is final.
	wake              record.Wake
	failures, reports int
}

func newRecords() records {
	return records{
		said: map[string]bool{}, counts: map[record.State]int{}, seats: map[chat.Conversation]record.Seat{},
		posts: map[string]record.Post{}, holds: map[record.HoldKey]record.Hold{},
		counters: map[record.CounterKey]record.Counter{}, journals: map[string]int{},
	}
}

func (r *records) at(seq int64) *stored { return r.messages[seq-1] }

func (r *records) open() int {
	return r.counts[record.Pending] + r.counts[record.Held] + r.counts[record.Running]
}

// apply writes in the store's order, and refuses what no floor should write.
func (r *records) apply(c record.Changes) error {
	for _, change := range c.Stories {
		if err := r.tell(change); err != nil {
			return err
		}
	}
	for _, seat := range c.Seats {
		if old := r.seats[seat.Conversation].Version; seat.Version != old+1 {
			return fmt.Errorf("the seat %s goes from version %d to %d", seat.Conversation, old, seat.Version)
		}
		r.seats[seat.Conversation] = seat
	}
	for _, e := range c.Entries {
		if e.N != r.journals[e.Turn] {
			return fmt.Errorf("turn %s writes entry %d after %d entries", e.Turn, e.N, r.journals[e.Turn])
		}
		r.journals[e.Turn]++
	}
	for _, id := range c.JournalsDone {
		delete(r.journals, id)
	}
	write(r.posts, c.Posts, c.PostsDone, func(p record.Post) string { return p.ID })
	write(r.holds, c.Holds, c.HoldsDone, func(h record.Hold) record.HoldKey { return h.HoldKey })
	write(r.counters, c.Counters, c.CountersDone, func(c record.Counter) record.CounterKey { return c.CounterKey })
	return nil
}

func write[K comparable, V any](table map[K]V, rows []V, done []K, key func(V) K) {
	for _, row := range rows {
		table[key(row)] = row
	}
	for _, k := range done {
		delete(table, k)
	}
}

func (r *records) tell(change record.StoryChange) error {
	m := r.at(change.Seq)
	for _, step := range change.Steps {
		if step.State == "" {
			continue
		}
		undelivered := m.state == record.Replied && step.State == record.Failed
		if m.state != "" && !m.state.Open() && !undelivered {
			return fmt.Errorf("%s was %s for good, and is now %s", m.ID, m.state, step.State)
		}
		if m.state = step.State; m.state == record.Failed {
			m.failures++
		}
	}
	if change.State == "" {
		return nil
	}
	if change.State != m.state || change.State.Open() != (change.Wake != nil) {
		return fmt.Errorf("%s is %s by its steps, and stored as %s with the wake %v", m.ID, m.state, change.State, change.Wake)
	}
	r.counts[m.wake.State]--
	if change.Wake != nil {
		m.wake = *change.Wake
	}
	m.wake.State = change.State
	r.counts[m.wake.State]++
	return nil
}

func (r *records) work() record.Work {
	work, open := record.Work{Latest: int64(len(r.messages))}, map[chat.Conversation]bool{}
	for _, m := range r.messages {
		if m.state.Open() {
			work.Wakes, open[m.Conversation] = append(work.Wakes, m.wake), true
		}
	}
	work.Posts = sortedBy(r.posts, func(p record.Post) string { return fmt.Sprintf("%09d %s", p.Serial, p.ID) })
	work.Holds = sortedBy(r.holds, func(h record.Hold) string { return string(h.Source) + " " + h.Target })
	work.Counters = copyOf(sortedBy(r.counters, func(c record.Counter) string { return c.Kind + " " + c.Name + " " + c.Key }))
	for _, p := range work.Posts {
		open[p.Conversation] = true
	}
	for _, conv := range conversations {
		if row, ok := r.seats[conv]; ok && open[conv] {
			work.Seats = append(work.Seats, copyOf(row))
		}
	}
	return work
}

func sortedBy[K comparable, V any](table map[K]V, key func(V) string) []V {
	return slices.SortedFunc(maps.Values(table), func(a, b V) int { return cmp.Compare(key(a), key(b)) })
}

// copyOf goes through JSON as the store does, since a floor changes the rows that it is given.
func copyOf[T any](row T) (copied T) {
	data, err := json.Marshal(row)
	if err = errors.Join(err, json.Unmarshal(data, &copied)); err != nil {
		panic(err)
	}
	return copied
}
