package judge

import (
	"fmt"
	"strings"
	"time"

	"github.com/gavel/gavel/internal/transcript"
	"github.com/gavel/gavel/record"
)

func writeOutlook(b *strings.Builder, o record.Outlook) {
	if !o.Now.IsZero() {
		b.WriteString("It is now " + o.Now.UTC().Format(transcript.TimeLayout) + ".\n")
	}
	b.WriteString("<if_you_wait>\n")
	if o.Failed != nil {
		b.WriteString("The agent's last turn failed and its retries are spent; " + rerun(*o.Failed, o.Now) + ".\n")
	}
	if len(o.Coming) == 0 {
		b.WriteString("No other wake is on its way.\n")
	}
	for _, c := range o.Coming {
		likelihood, when := "maybe", transcript.Text(c.When)
		if c.Certain {
			likelihood = "certain"
		}
		if !c.At.IsZero() {
			when = in(c.At, o.Now)
		}
		fmt.Fprintf(b, "- %s, %s: %s", likelihood, when, transcript.Text(c.What))
		if c.Rule != "" {
			b.WriteString(", rule [" + transcript.Label(c.Rule) + "]")
		}
		if c.Room != "" {
			b.WriteString(", in [" + transcript.Label(c.Room) + "]")
		}
		b.WriteByte('\n')
	}
	if o.More > 0 {
		fmt.Fprintf(b, "- and %d more, of which %d maybe\n", o.More, o.Maybes)
	}
	b.WriteString("</if_you_wait>\n")
}

func rerun(r record.Rerun, now time.Time) string {
	switch {
	case r.Queued:
		return "a wake is queued"
	case r.Held && r.Until.IsZero():
		return "a wake is held until an operator releases it"
	case r.Held:
		return "a wake is held, and comes " + in(r.Until, now)
	}
	return "nothing runs it again"
}

func in(at, now time.Time) string { return "in " + max(at.Sub(now), 0).Round(time.Second).String() }
