package floor_test

import (
	"fmt"
	"strings"
	"time"

	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/internal/floor"
	"github.com/gavel/gavel/record"
	"github.com/gavel/gavel/turn"
)

type transcript []string

func (t *transcript) printf(format string, args ...any) {
	*t = append(*t, strings.ReplaceAll(fmt.Sprintf(format, args...), "\n", "⏎"))
}

// transcribe puts an output into the words of a scenario.
func transcribe(out floor.Output, questions map[string]turn.Question) []string {
	var t transcript
	for _, change := range out.Stories {
		for _, step := range change.Steps {
			t.printf("%s", strings.Join(strings.Fields(fmt.Sprintf("%s %s | %s", chat.Ref(change.Seq), step.State, step.Text)), " "))
		}
	}
	for _, post := range out.Said {
		t.printf("says in %s to %s (%s): %s", post.Conversation, post.ReplyTo, post.Kind, post.Text)
	}
	for _, post := range out.Unsaid {
		t.printf("unsays: %s", post.Text)
	}
	for _, action := range out.Actions {
		t.action(action, questions)
	}
	for _, alert := range out.Alerts {
		t.printf("alerts: %s", alert.Text)
	}
	if out.Correct {
		t.printf("shows a correction")
	}
	if out.Bar {
		t.printf("bars it from prompts")
	}
	if out.Err != nil {
		t.printf("refuses: %v", out.Err)
	}
	return t
}

func (t *transcript) action(action floor.Action, questions map[string]turn.Question) {
	switch a := action.(type) {
	case floor.Start:
		verb := map[bool]string{false: "starts", true: "resumes"}[a.Resume]
		t.printf("%s in %s, seeing up to %s", verb, a.Conversation, chat.Ref(a.Until))
		t.reading(a.Window, a.Model)
		if a.Session.ID != "" || a.Session.Told != 0 {
			t.printf("in the session %q, told up to %s", a.Session.ID, chat.Ref(a.Session.Told))
		}
	case floor.Ask:
		var refs []string
		for _, w := range a.Wakes {
			refs = append(refs, chat.Ref(w.Seq))
		}
		t.printf("asks call %d in %s about %s, by %s", a.Call, a.Conversation, strings.Join(refs, " "), strings.TrimSpace(a.Rule+" "+a.Instructions))
		t.reading(a.Window, a.Model)
	case floor.HangUp:
		t.printf("hangs up call %d", a.Call)
	case floor.Cancel:
		t.printf("cancels in %s", a.Conversation)
	case floor.Answer:
		if q, ok := questions[a.Call]; ok {
			t.printf("answers %+q: given %v, %q", q.Text, a.Given.Given, a.Given.Text)
		} else {
			t.printf("answers call %s: error %v", a.Call, a.Err)
		}
	case floor.Send:
		doubt := map[bool]string{false: ", in doubt"}[a.Post.DoubtSince.IsZero()]
		t.printf("sends part %d, try %d%s: %s", a.Post.Part+1, a.Post.Tries, doubt, a.Post.Text)
	case floor.Join:
		t.printf("joins %s", a.Conversation)
	case floor.Warn:
		t.printf("warns of %s in %s", a.Code, a.Conversation)
	}
}

func (t *transcript) reading(window record.Window, model int) {
	if window.Fresh != 0 {
		t.printf("and from %s", chat.Ref(window.Fresh))
	}
	if window.Start != 0 {
		t.printf("with the window at %s", chat.Ref(window.Start))
	}
	if model != 0 {
		t.printf("on fallback %d", model)
	}
}

func (t *transcript) outlook(o record.Outlook) {
	switch rerun := o.Failed; {
	case rerun == nil:
	case *rerun == record.Rerun{Queued: true}:
		t.printf("the last turn failed; a wake is queued")
	case *rerun == record.Rerun{}:
		t.printf("the last turn failed; nothing runs it again")
	default:
		t.printf("the last turn failed; a wake is held%s", untilClock(rerun.Until))
	}
	t.coming(o.Coming)
	if o.More > 0 {
		t.printf("and %d more, %d of them maybe", o.More, o.Maybes)
	}
}

func (t *transcript) coming(coming []record.Coming) {
	if len(coming) == 0 {
		t.printf("no wake is coming")
	}
	for _, c := range coming {
		when := c.When
		if !c.At.IsZero() {
			when += "at " + c.At.Format(time.TimeOnly)
		}
		t.printf("%s, %s: %s in %s", map[bool]string{false: "maybe", true: "certain"}[c.Certain], when, strings.TrimSuffix(c.What+", of "+c.Rule, ", of "), c.Room)
	}
}

func (t *transcript) status(s record.AgentStatus) {
	t.printf("%d pending, %d held, %d running, %d unsent; %d turns and %d tokens today",
		s.Pending, s.Held, s.Running, s.Unsent, s.TurnsToday.Spent, s.TokensToday.Spent)
	for _, h := range s.Holds {
		t.printf("hold: %s on %s", h.Source, strings.TrimSpace(string(h.Scope)+" "+h.Target))
	}
	if s.Refusal != nil {
		t.printf("refusal of call %d%s: %s", s.Refusal.Call, untilClock(s.Refusal.Until), s.Refusal.Reason)
	}
	if s.JudgeProblem != "" {
		t.printf("problem: %s", s.JudgeProblem)
	}
}

func (t *transcript) approvals(open []record.Approval) {
	if len(open) == 0 {
		t.printf("nothing waits on a person")
	}
	for _, a := range open {
		t.printf("%s in %s%s: %s", a.ID, a.Conversation, untilClock(a.Until), a.Text)
	}
}

// rule leaves out the count of matches, which a restart may lose.
func (t *transcript) rule(r record.RuleStatus) {
	t.printf("%s (%s): %d pending, %d judging, %d held; %d reply, %d wait, %d error, %d refused; last call %d",
		r.Name, r.Behavior, r.Pending, r.Judging, r.Held, r.Reply, r.Wait, r.Error, r.Refused, r.LastCall)
}

func untilClock(end time.Time) string {
	if end.IsZero() {
		return ""
	}
	return " until " + end.Format("15:04:05.999")
}
