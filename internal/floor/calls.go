package floor

import (
	"fmt"
	"slices"
	"time"

	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/record"
	"github.com/gavel/gavel/turn"
)

// A call asks the judge about the first messages of a case. It is not stored: a
// restart finds the case, and asks again.
type call struct {
	lease
	n     int64
	seat  *seat
	rule  string
	count int
	began time.Time
}

func (c *call) wakes() []*wake { return c.seat.due[c.rule][:c.count] }

// askJudge gives a free place to the next seat in line, and reports whether there was one.
func (f *Floor) askJudge() bool {
	s := f.trials.first(f.cfg.Limits.ConcurrentTurns)
	if s == nil {
		return false
	}
	f.trials.remove(s)
	f.touch(s)
	f.checkBudgets(s)
	if c := f.nextCase(s); c != nil && f.postponement(s) == "" {
		f.ask(s, *c)
	}
	return true
}

func (f *Floor) ask(s *seat, about record.Case) {
	judge := f.cfg.Judge
	f.changeDocket().Calls++
	c := &call{n: f.docket.Calls, seat: s, rule: about.Rule, count: fit(nil, s.due[about.Rule], judge.BatchBytes), began: f.now}
	index, hold, held := f.pickModel(judge.Models)
	if found := f.holdOnJudge(hold, held); found.held {
		f.prevented(c, found.hold)
		return
	}
	if len(judge.Models) > 0 {
		c.lease = f.takeModel(judge.Models[index])
	}
	if s.calls == nil {
		s.calls = map[string]*call{}
	}
	s.calls[c.rule] = c
	f.calls = append(f.calls, c)
	f.trials.running++
	f.timers.set(timerKey{kind: callTimer, seat: s, name: c.rule}, f.now.Add(judge.Timeout), func() {
		f.hangUp(c)
		f.erred(c, f.verdictOf(c, record.RuledError, fmt.Sprintf("no answer in %v", judge.Timeout)))
	})

	f.move(c.wakes(), record.Pending, fmt.Sprintf("the judge is asked about %s", plural(c.count, "message")))
	f.do(Ask{
		Call: c.n, Conversation: s.Conversation, Rule: c.rule, Instructions: about.Instructions, Model: index,
		Wakes: copies(c.wakes()), Until: f.latest, Window: f.contextOf(s).JudgeWindow, Outlook: f.outlook(c),
	})
}

// holdOnJudge adds, to the hold on a judge's model, the others that refuse a call.
func (f *Floor) holdOnJudge(onModel record.Hold, held bool) (found strictest) {
	found.consider(onModel, held)
	found.consider(f.holdOn(record.OnAgent, "", record.Maintenance, record.Program))
	return found
}

func (f *Floor) findCall(n int64) *call {
	if i := slices.IndexFunc(f.calls, func(c *call) bool { return c.n == n }); i >= 0 {
		return f.calls[i]
	}
	f.out.Err = turn.ErrOver
	return nil
}

// endCall gives back what a call had taken. Its messages stay in their case.
func (f *Floor) endCall(c *call) {
	s := c.seat
	delete(s.calls, c.rule)
	f.calls = slices.DeleteFunc(f.calls, func(other *call) bool { return other == c })
	f.trials.running--
	f.timers.stop(timerKey{kind: callTimer, seat: s, name: c.rule})
	f.giveBack(s, &c.lease)
	if f.touch(s); f.cfg.Shared {
		f.reviewWaiting()
	}
}

// hangUp ends a call that has not returned.
func (f *Floor) hangUp(c *call) {
	f.do(HangUp{c.n})
	f.endCall(c)
}

func (in ReserveCall) apply(f *Floor) {
	c := f.findCall(in.Call)
	if c == nil {
		return
	}
	f.unreserve(c.seat, &c.lease) // that of a request that was too long
	f.checkTokens(c.seat, in.Tokens)
	var onModel strictest
	if len(f.cfg.Judge.Models) > 0 {
		onModel.consider(f.holdOnModel(c.model, c.probing))
	}
	switch found := f.holdOnJudge(onModel.hold, onModel.held); {
	case f.postponement(c.seat) != "":
		f.touch(c.seat)
		f.out.Err = turn.ErrHeld
	case found.held:
		f.hangUp(c)
		f.prevented(c, found.hold)
		f.out.Err = turn.ErrHeld
	default:
		f.reserve(c.seat, &c.lease, in.Tokens)
	}
}

// What a call used counts even if it was cancelled.
func (in Judged) apply(f *Floor) {
	f.spendTokens(in.Conversation, in.Usage.Cost())
	c := f.findCall(in.Call)
	if c == nil {
		return
	}
	f.endCall(c)
	if context := f.contextOf(c.seat); in.Reading != nil && in.Window.Fresh == context.JudgeWindow.Fresh {
		context.JudgeWindow = in.Window
		f.change(context)
	}
	v := f.verdictOf(c, record.RuledWait, in.Reason)
	v.Usage, v.Reading = in.Usage, in.Reading
	switch {
	case in.Err == nil:
		if in.Reply {
			v.Ruling = record.RuledReply
		}
		f.ruled(c, v)
	case in.Err.Kind == model.Wait:
		f.toldToWait(c, v, in.Err)
	default:
		v.Ruling, v.Reason = record.RuledError, excerpt(in.Err.Error())
		f.erred(c, v)
	}
}
