package floor_test

import (
	"fmt"
	"strconv"
	"testing"
	"time"

	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/internal/floor"
	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/record"
)

// A load drives a floor with no store. Each benchmark runs at two sizes, and
// ns/step should be about the same for both, except where a shared context asks
// the judge: each call is told of the wakes on their way to every seat.
type load struct {
	floor *floor.Floor
	now   time.Time
	seq   int64
	steps int
	// open are the attempts and calls that have not been answered, oldest first.
	open []floor.Action
}

func benchmarkLoad(b *testing.B, size int, skip bool, run func(l *load, size int)) {
	for _, shared := range []bool{false, true} {
		for _, size := range []int{size / 10, size} {
			b.Run(fmt.Sprintf("shared=%v/size=%d", shared, size), func(b *testing.B) {
				cfg := floor.Config{
					Agent: agent, Model: "main", Shared: shared, TurnBytes: 10_000, Limits: floor.Limits{ConcurrentTurns: 16},
					Judge: &floor.Judge{Models: []string{"small"}, SkipOnError: skip, Timeout: 1000 * time.Hour, BatchBytes: 10_000},
				}
				rules, steps := parseRules(b, judgeRules), 0
				for b.Loop() {
					l := &load{floor: floor.New(cfg, rules), now: noon}
					run(l, size)
					l.drain()
					if s := l.floor.Status(); s.Pending+s.Held+s.Running > 0 {
						b.Fatalf("work is left: %+v", s)
					}
					steps += l.steps
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(steps), "ns/step")
			})
		}
	}
}

func (l *load) step(in floor.Input) {
	l.steps++
	l.open = append(l.open, l.floor.Step(l.now, in).Actions...)
}

func (l *load) wait(d time.Duration) {
	l.now = l.now.Add(d)
	l.step(floor.Tick{})
}

// say has a message fall due for the judge.
func (l *load) say(room int) {
	l.seq++
	l.step(floor.Arrived{Message: &record.Message{Message: chat.Message{
		Seq: l.seq, Conversation: conversation(strconv.Itoa(room)), Kind: chat.KindMessage, Text: "hello",
	}}})
	l.wait(time.Second)
}

// answer ends the oldest attempt or call.
func (l *load) answer(failure *model.Error) {
	action := l.open[0]
	l.open = l.open[1:]
	switch a := action.(type) {
	case floor.Ask:
		l.step(floor.Judged{Call: a.Call, Conversation: a.Conversation, Err: failure})
	case floor.Start:
		l.step(floor.Ended{Attempt: a.Attempt, Text: "NO_REPLY"})
	}
}

func (l *load) drain() {
	for len(l.open) > 0 {
		l.answer(nil)
	}
}

func BenchmarkBacklogInOneCase(b *testing.B) {
	for _, hold := range []string{"pause", "program/small"} {
		b.Run(string(holdKey(hold).Source), func(b *testing.B) {
			benchmarkLoad(b, 100_000, true, func(l *load, size int) {
				l.step(floor.Place{Hold: record.Hold{HoldKey: holdKey(hold)}})
				for range size {
					l.say(0)
				}
				l.step(floor.Release{})
			})
		})
	}
	b.Run("no_place", func(b *testing.B) {
		benchmarkLoad(b, 100_000, true, func(l *load, size int) {
			for i := range size {
				l.say(min(i, 16))
			}
		})
	})
}

func BenchmarkSeatsThroughARefusal(b *testing.B) {
	for _, refusal := range []struct {
		name string
		skip bool
		wait time.Duration
	}{{"skip", true, time.Minute}, {"skip_with_no_end", true, 0}, {"wake", false, time.Minute}} {
		b.Run(refusal.name, func(b *testing.B) {
			benchmarkLoad(b, 10_000, refusal.skip, func(l *load, size int) {
				for room := range size {
					l.say(room)
				}
				for range len(l.open) {
					l.answer(&model.Error{Kind: model.Wait, RetryAfter: refusal.wait})
				}
				l.drain()
				l.wait(time.Minute)
				l.step(floor.Release{})
			})
		})
	}
}
