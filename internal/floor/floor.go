// Package floor makes every decision about one agent: what wakes it, when its
// turns run, how they ended, and what becomes of its posts.
//
// A [Floor] has no clock, goroutine, lock or I/O. [Floor.Step] takes a fact and
// returns records and actions. The caller must commit the records before it
// performs the actions, and must throw the floor away if a commit fails.
package floor

import (
	"time"

	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/gate"
	"github.com/gavel/gavel/record"
	"github.com/gavel/gavel/turn"
)

// Config is what a floor knows of its agent.
type Config struct {
	Agent string
	// Model names the agent's model in holds.
	Model string
	// Operators and Allow hold author ids; Allow may hold "*".
	Operators, Allow []string
	Limits           Limits
	Policy           turn.Policy
	// QuietFailures keeps failure reports out of rooms.
	QuietFailures bool
	// TurnBytes is how much addressed text one turn takes; the rest waits for the next.
	TurnBytes int
}

// Limits bound what an agent does. A limit of 0 is none.
type Limits struct {
	DailyTokens     int64
	RoomDailyTokens int64
	DailyTurns      int64
	AuthorTurns     int64
	BotTurns        int
	ConcurrentTurns int
}

// A Floor is one agent's open work.
type Floor struct {
	cfg   Config
	rules *gate.Rules

	// seats holds only seats with open work. The rest are rows in the store.
	seats    map[chat.Conversation]*seat
	holds    map[record.HoldKey]record.Hold
	counters counters
	timers   timers
	line     line
	// reserved is what running model calls may spend of each budget.
	reserved map[record.CounterKey]int64
	// probe is the seat that may call the model despite an outage.
	probe *seat
	// latest is the newest message that the floor has been given.
	latest int64
	// halted says that the host is about to exit, so that no send may begin.
	halted bool

	step
}

// step is the part of a floor that lasts for one call of Step.
type step struct {
	now     time.Time
	out     Output
	touched []*seat
	counted []record.CounterKey
	// stories indexes out.Stories, so that a message costs one write a step.
	stories map[int64]int
}

// New returns a floor with no work. Its first input should be [Restore].
func New(cfg Config, rules *gate.Rules) *Floor {
	return &Floor{
		cfg:      cfg,
		rules:    rules,
		seats:    map[chat.Conversation]*seat{},
		holds:    map[record.HoldKey]record.Hold{},
		counters: counters{},
		timers:   timers{byKey: map[timerKey]*timer{}},
		reserved: map[record.CounterKey]int64{},
	}
}

// Step applies one input and says what to record and what to do.
//
// Timers that are due fire first, so a late [Tick] changes no decision's order.
func (f *Floor) Step(now time.Time, in Input) Output {
	f.step = step{now: now}
	f.timers.fire(now)
	in.apply(f)
	f.startTurns()
	f.flushSeats()
	f.flushCounters()
	out := f.out
	f.step = step{}
	return out
}

// Next returns when the floor needs a [Tick], or the zero time if it needs none.
func (f *Floor) Next() time.Time { return f.timers.next() }

// Lacks reports whether an input about the conversation must bring its seat's row.
func (f *Floor) Lacks(conv chat.Conversation) bool { return f.seats[conv] == nil }

func (f *Floor) do(a Action) { f.out.Actions = append(f.out.Actions, a) }

func (f *Floor) alert(text string) {
	f.out.Alerts = append(f.out.Alerts, record.Alert{At: f.now, Agent: f.cfg.Agent, Text: text})
}
