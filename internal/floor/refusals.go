package floor

import (
	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/record"
)

// The outcomes of calls arrive in any order, and the newest call's decides.

// stands reports whether a refusal of this call is the newest word on the judge.
func (f *Floor) stands(n int64) bool {
	return n > f.docket.Settled && (f.docket.Refusal == nil || n > f.docket.Refusal.Call)
}

// refusalHasEnd reports whether a refusal stands during which nothing at all is asked.
func (f *Floor) refusalHasEnd() bool {
	return f.docket.Refusal != nil && !f.docket.Refusal.Until.IsZero()
}

// prevented follows a call that a hold kept from being made.
func (f *Floor) prevented(c *call, reason string) {
	if f.stands(c.n) {
		f.refuseUnlessFree(record.Refusal{Call: c.n, Reason: reason})
	}
	f.refused(c, f.verdictOf(c, record.RuledRefused, reason))
}

// toldToWait follows a call that the provider answered with a stated wait.
func (f *Floor) toldToWait(c *call, v record.Verdict, failure *model.Error) {
	cause := excerpt(failure.Error())
	v.Ruling, v.Reason = record.RuledRefused, askedToWait(cause)
	refusal := record.Refusal{Call: c.n, Reason: v.Reason}
	switch {
	case !f.stands(c.n):
	case c.model == "":
		if failure.RetryAfter > 0 {
			refusal.Until = f.now.Add(failure.RetryAfter)
		}
		f.refuse(refusal)
	default:
		refusal.Hold = modelKey(record.StatedWait, c.model)
		_, wasHeld := f.holds[refusal.Hold]
		refusal.Stated = !wasHeld || f.ownsWait(c.model)
		f.honourWait(c.model, failure.RetryAfter, cause)
		f.refuseUnlessFree(refusal)
	}
	f.refused(c, v)
}

// ownsWait reports whether the model's stated wait comes from the refusal that stands alone.
func (f *Floor) ownsWait(model string) bool {
	refusal := f.docket.Refusal
	return refusal != nil && refusal.Stated && refusal.Hold.Target == model && f.holds[refusal.Hold].Until.Equal(refusal.Until)
}

// refuseUnlessFree has a refusal stand until a call could really be made, unless
// one can be made now, on another model.
func (f *Floor) refuseUnlessFree(refusal record.Refusal) {
	if _, found := f.pickJudge(); found.held {
		refusal.Stated = refusal.Stated && refusal.Hold == found.hold.HoldKey
		refusal.Until, refusal.Hold = found.hold.Until, found.hold.HoldKey
		f.refuse(refusal)
	}
}

func (f *Floor) refuse(refusal record.Refusal) {
	if !refusal.Until.IsZero() {
		refusal.Until = later(refusal.Until, f.now.Add(shortestWait))
	}
	hadEnd := f.refusalHasEnd()
	f.changeDocket().Refusal = &refusal
	f.watchRefusal()
	if f.refusalHasEnd() != hadEnd { // nothing else changes what becomes of those who wait
		f.reviewWaiting()
	}
}

func (f *Floor) watchRefusal() {
	if key := (timerKey{kind: refusalTimer}); f.refusalHasEnd() {
		f.timers.set(key, f.docket.Refusal.Until, f.endRefusal)
	} else {
		f.timers.stop(key)
	}
}

func (f *Floor) endRefusal() {
	if f.docket.Refusal != nil {
		f.changeDocket().Refusal = nil
		f.watchRefusal()
		f.reviewWaiting()
	}
}

// reviewRefusal ends a refusal early if its hold has gone, or another model has
// come free. One that has only its shortest length left runs its course.
func (f *Floor) reviewRefusal() {
	refusal := f.docket.Refusal
	if refusal == nil || refusal.Hold.Source == "" || f.refusalHasEnd() && refusal.Until.Sub(f.now) <= shortestWait {
		return
	}
	_, lasts := f.holds[refusal.Hold]
	if _, found := f.pickJudge(); !lasts || !found.held {
		f.endRefusal()
	}
}

// refused sends a refused call's batch where the refusal that stands, if any, has it go.
func (f *Floor) refused(c *call, v record.Verdict) {
	standing := f.docket.Refusal
	if standing != nil {
		v.Until = standing.Until
	}
	switch skip := f.cfg.Judge.SkipOnError; {
	case standing == nil && (skip || f.hasOtherModel(c)):
		v.Went = wentBack
		f.enter(c, v)
	case skip:
		v.Went = wentOnHold
		f.enter(c, v)
		f.move(c.wakes()[c.told:], record.Held, "to be judged when the refusal ends")
		held := c.seat.caseFor(c.rule)
		held.Parked, held.Refused = standing.Until.IsZero(), c.wakes()[c.count-1].Seq
	default:
		f.wakeOn(c, v, c.count)
	}
	f.change(c.seat)
}

// hasOtherModel reports whether a call's model is held, and another of the judge's is not.
func (f *Floor) hasOtherModel(c *call) bool {
	_, found := f.pickJudge()
	return f.holdOnModelOf(c).held && !found.held
}

// overrule follows a verdict, which ends the refusal of an earlier call and, if
// that was on the same model, the wait that it stated.
func (f *Floor) overrule(c *call) {
	if refusal := f.docket.Refusal; refusal != nil && refusal.Call < c.n {
		if f.ownsWait(c.model) {
			f.lift(refusal.Hold)
		}
		f.endRefusal()
	}
}

// releaseRefusals ends the refusal that stands, and those still on their way.
func (f *Floor) releaseRefusals() {
	f.changeDocket().Settled = f.docket.Calls
	f.endRefusal()
}
