package floor

import (
	"time"

	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/record"
)

// The outcomes of calls arrive in any order, and the newest call's decides.

// stands reports whether a refusal of this call is the newest word on the judge.
func (f *Floor) stands(n int64) bool {
	return n > f.docket.Settled && (f.docket.Refusal == nil || n > f.docket.Refusal.Call)
}

// prevented follows a call that a hold kept from being made.
func (f *Floor) prevented(c *call, hold record.Hold) {
	if f.stands(c.n) {
		f.refuseUnlessFree(record.Refusal{Call: c.n, Reason: hold.Reason, Until: hold.Until, Hold: hold.HoldKey})
	}
	f.refused(c, f.verdictOf(c, record.RuledRefused, hold.Reason))
}

// toldToWait follows a call that the provider answered with a stated wait.
func (f *Floor) toldToWait(c *call, v record.Verdict, failure *model.Error) {
	cause := excerpt(failure.Error())
	v.Ruling, v.Reason = record.RuledRefused, askedToWait(cause)
	refusal := record.Refusal{Call: c.n, Reason: v.Reason}
	switch {
	case !f.stands(c.n):
	case len(f.cfg.Judge.Models) == 0:
		if failure.RetryAfter > 0 {
			refusal.Until = f.now.Add(failure.RetryAfter)
		}
		f.refuse(refusal)
	default:
		refusal.Hold = modelKey(record.StatedWait, c.model)
		earlier, wasHeld := f.holds[refusal.Hold]
		f.honourWait(c.model, failure.RetryAfter, cause)
		refusal.Stated = !wasHeld || f.docket.Refusal != nil && f.docket.Refusal.Stated && f.docket.Refusal.Hold == earlier.HoldKey
		f.refuseUnlessFree(refusal)
	}
	f.refused(c, v)
}

// refuseUnlessFree has a refusal stand until a call could really be made, unless
// one can be made now, on another model.
func (f *Floor) refuseUnlessFree(refusal record.Refusal) {
	_, hold, held := f.pickModel(f.cfg.Judge.Models)
	if found := f.holdOnJudge(hold, held); found.held {
		refusal.Stated = refusal.Stated && refusal.Hold == found.hold.HoldKey
		refusal.Until, refusal.Hold = found.hold.Until, found.hold.HoldKey
		f.refuse(refusal)
	}
}

func (f *Floor) refuse(refusal record.Refusal) {
	if !refusal.Until.IsZero() {
		refusal.Until = later(refusal.Until, f.now.Add(time.Second))
	}
	f.changeDocket().Refusal = &refusal
	f.watchRefusal()
	f.reviewWaiting()
}

func (f *Floor) watchRefusal() {
	key := timerKey{kind: refusalTimer}
	if refusal := f.docket.Refusal; refusal == nil || refusal.Until.IsZero() {
		f.timers.stop(key)
	} else {
		f.timers.set(key, refusal.Until, f.endRefusal)
	}
}

func (f *Floor) endRefusal() {
	if f.docket.Refusal != nil {
		f.changeDocket().Refusal = nil
		f.watchRefusal()
		f.reviewWaiting()
	}
}

// refused sends a refused call's batch where the refusal that stands, if any, has it go.
func (f *Floor) refused(c *call, v record.Verdict) {
	s, standing := c.seat, f.docket.Refusal
	if standing != nil {
		v.Until = standing.Until
	}
	switch {
	case standing == nil && f.hasOtherModel(c):
		v.Went = wentBack
		f.enter(c, v)
	case !f.cfg.Judge.SkipOnError:
		f.wakeOn(c, v, c.count)
	case standing == nil:
		v.Went = wentBack
		f.enter(c, v)
	default:
		v.Went = wentOnHold
		f.enter(c, v)
		f.move(c.wakes(), record.Held, "to be judged when the refusal ends")
		s.caseFor(c.rule).Parked = standing.Until.IsZero()
	}
	f.change(s)
}

// hasOtherModel reports whether a call's model is held and a fallback is not.
func (f *Floor) hasOtherModel(c *call) bool {
	index, _, held := f.pickModel(f.cfg.Judge.Models)
	return !held && index > 0 && f.cfg.Judge.Models[index] != c.model
}

// overrule follows a verdict, which ends the refusal of an earlier call and the wait that it stated.
func (f *Floor) overrule(n int64) {
	if refusal := f.docket.Refusal; refusal != nil && refusal.Call < n {
		if f.endRefusal(); refusal.Stated && f.holds[refusal.Hold].Until.Equal(refusal.Until) {
			f.lift(refusal.Hold)
		}
	}
}

// releaseRefusals ends the refusal that stands, and those still on their way.
func (f *Floor) releaseRefusals() {
	if f.docket.Settled < f.docket.Calls {
		f.changeDocket().Settled = f.docket.Calls
	}
	f.endRefusal()
}
