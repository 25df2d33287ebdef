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
	// told counts the first of those whose stories need not tell of this call.
	told  int
	began time.Time
}

func (c *call) wakes() []*wake { return c.seat.due[c.rule][:c.count] }

// askJudge gives a free place to the next seat in line, and reports whether there was one.
func (f *Floor) askJudge() bool {
	s := f.nextForJudge()
	if s == nil {
		return false
	}
	f.trials.remove(s)
	f.touch(s)
	f.checkBudgets(s)
	if c := f.nextCase(s); c != nil {
		f.ask(s, *c)
	}
	return true
}

func (f *Floor) ask(s *seat, about record.Case) {
	judge := f.cfg.Judge
	f.changeDocket().Calls++
	due := s.due[about.Rule]
	c := &call{n: f.docket.Calls, seat: s, rule: about.Rule, count: len(due), began: f.now}
	index, found := f.pickJudge()
	if found.held {
		if f.docket.Refusal != nil { // or each new message would cost as much as the backlog
			c.told, _ = find(due, about.Refused+1)
		}
		f.prevented(c, found.hold.Reason)
		return
	}
	c.count = fit(nil, due, judge.BatchBytes)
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

// pickJudge returns the first of the judge's models that can be called, or the hold that refuses a call.
func (f *Floor) pickJudge() (index int, found strictest) {
	index, found.hold, found.held = f.pickModel(f.cfg.Judge.Models)
	found.consider(f.holdOnJudge())
	return index, found
}

// holdOnJudge returns the hold that refuses a call whatever its model.
func (f *Floor) holdOnJudge() (record.Hold, bool) {
	return f.holdOn(record.OnAgent, "", record.Maintenance, record.Program)
}

// holdOnModelOf minds that a judge with no model's name is not an agent with none.
func (f *Floor) holdOnModelOf(c *call) (found strictest) {
	if c.model != "" {
		found.consider(f.holdOnModel(c.model, c.probing))
	}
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
	f.touch(s)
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
	found := f.holdOnModelOf(c)
	found.consider(f.holdOnJudge())
	if !found.held && f.refusalHasEnd() {
		found = strictest{record.Hold{Reason: f.docket.Refusal.Reason}, true}
	}
	switch {
	case f.postponement(c.seat) != "":
		f.postpone(c)
	case found.held:
		f.hangUp(c)
		f.prevented(c, found.hold.Reason)
	default:
		f.reserve(c.seat, &c.lease, in.Tokens)
		return
	}
	f.out.Err = turn.ErrHeld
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
