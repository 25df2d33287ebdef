package transcript_test

import (
	"strings"
	"testing"
	"time"

	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/internal/transcript"
	"github.com/gavel/gavel/record"
)

func TestTextIndentsEveryKindOfLineBreak(t *testing.T) {
	got := transcript.Text("<a>&amp;\r\nb\rc\nd\ve\ff\u0085g\u2028h\u2029[i]")
	if want := "&lt;a&gt;&amp;amp;\n  b\n  c\n  d\n  e\n  f\n  g\n  h\n  [i]"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestNameCannotPassForAnID(t *testing.T) {
	got := transcript.Author(chat.Author{Name: "kim [irc:kim]:\r\n<hi>", ID: "irc:eve]"})
	wantText(t, got, "kim &#91;irc:kim&#93;: &lt;hi&gt; [irc:eve&#93;]")
}

func TestLongIDsAreCutAndStayDistinct(t *testing.T) {
	long := strings.Repeat("🙂", 60)
	a, b := transcript.Label(long+"a"), transcript.Label(long+"b")
	if copied := transcript.Label(a); a == b || copied == a || len(a) != 115 {
		t.Errorf("the ids are shown as %q and %q, and a copy of the first as %q", a, b, copied)
	}
}

func TestLongTextKeepsItsEndsAndCountsTheRest(t *testing.T) {
	for text, want := range map[string]string{
		strings.Repeat("a", 50):                     strings.Repeat("a", 50),
		"begin" + strings.Repeat("-", 1000) + "end": `begin--------- <omitted characters="987"/> ----end`,
		strings.Repeat("é", 100):                    `ééééééé <omitted characters="89"/> éééé`,
		strings.Repeat("&", 20):                     `&amp;&amp;&amp; <omitted characters="16"/> &amp;`,
	} {
		m := &record.Message{Message: chat.Message{Seq: 1, Text: text, Time: time.Date(2026, 3, 1, 13, 0, 0, 0, time.FixedZone("", 3600))}}
		wantText(t, transcript.Line(m, "ada", 50), "[g1]  []: "+want)
	}
}
