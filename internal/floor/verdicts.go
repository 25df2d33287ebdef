package floor

import (
	"fmt"
	"strings"

	"github.com/gavel/gavel/record"
)

// errorsShown is how many errors in a row it takes to show in the status.
const errorsShown = 3

// Where a batch can go.
const (
	wentToAgent = "woke the agent"
	wentNowhere = "woke no one"
	wentOnHold  = "is held"
	wentBack    = "goes back to the judge"
)

func (f *Floor) changeDocket() *record.Docket {
	f.docketChanged = true
	return &f.docket
}

func (f *Floor) verdictOf(c *call, ruling record.Ruling, reason string) record.Verdict {
	return record.Verdict{
		Call: c.n, At: f.now, Conversation: c.seat.Conversation, Rule: c.rule, Messages: c.count,
		Ruling: ruling, Reason: excerpt(reason), Model: c.model, LatencyMS: f.now.Sub(c.began).Milliseconds(),
	}
}

// ruled follows a verdict, which shows that the judge works.
func (f *Floor) ruled(c *call, v record.Verdict) {
	docket := f.changeDocket()
	docket.Settled, docket.Errors, docket.LastError = max(docket.Settled, c.n), 0, ""
	f.overrule(c)
	if c.model != "" {
		f.modelWorks(c.model)
	}
	if v.Ruling == record.RuledReply {
		f.wakeOn(c, v, len(c.seat.due[c.rule]))
	} else {
		f.restOn(c, v, record.Passed)
	}
}

// erred follows a call that gave no verdict. It leaves refusals as they are.
func (f *Floor) erred(c *call, v record.Verdict) {
	docket := f.changeDocket()
	docket.LastError = v.Reason
	if docket.Errors++; docket.Errors == errorsShown {
		f.alert(f.judgeProblem())
	}
	if f.cfg.Judge.SkipOnError {
		f.restOn(c, v, record.Deferred)
	} else {
		f.wakeOn(c, v, len(c.seat.due[c.rule]))
	}
}

func (f *Floor) judgeProblem() string {
	if f.docket.Errors < errorsShown {
		return ""
	}
	return fmt.Sprintf("the judge has failed %d times in a row: %s", f.docket.Errors, f.docket.LastError)
}

// wakeOn wakes the agent for the first n messages of the call's case, which may be more than it asked about.
func (f *Floor) wakeOn(c *call, v record.Verdict, n int) {
	v.Went = wentToAgent
	f.enter(c, v)
	f.enqueue(c.seat, "the judge's batch wakes the agent", f.takeDue(c.seat, c.rule, n)...)
}

// restOn ends the messages that the call asked about.
func (f *Floor) restOn(c *call, v record.Verdict, state record.State) {
	v.Went = wentNowhere
	f.enter(c, v)
	why := "the judge saw no need to speak"
	if state == record.Deferred {
		why = `the judge gave no verdict, and on_error is "skip"`
	}
	f.move(f.takeDue(c.seat, c.rule, c.count), state, why)
}

// enter records a verdict: by itself, in its rule's tally, and in its messages' stories.
func (f *Floor) enter(c *call, v record.Verdict) {
	f.out.Verdicts = append(f.out.Verdicts, v)
	f.countVerdict(v)
	text := fmt.Sprintf("judge, call %d: %s: %s%s; the batch %s", v.Call, strings.ToUpper(string(v.Ruling)), v.Reason, until(v.Until), v.Went)
	if v.Reading != nil {
		text += fmt.Sprintf(" (%d tokens, %d ms)", v.Usage.Input+v.Usage.Cached+v.Usage.Output, v.LatencyMS)
	}
	for _, w := range c.wakes()[c.told:] {
		if v.Ruling != record.RuledRefused || w.Moves < maxMoves {
			steps := f.tell(w.Seq, "", text).Steps
			steps[len(steps)-1].Call = v.Call
		}
	}
}
