package transcript_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/record"
)

func TestPromptShowsTheRoomAndThenWhatIsNew(t *testing.T) {
	r := newRoom(t)
	r.say("kim", "@ada is <b> up?\nit was")
	r.say("ada", "Yes, <b> is.", posted(chat.KindReply))
	r.say("cy", "I agree", posted(chat.KindReply))
	r.say("server", "restarting", kind(chat.KindNotice))
	r.say("", "offline for a minute", kind(chat.KindGap))
	first := r.say("kim", "since when?", func(m *record.Message) { m.ReplySeq, m.ReplyAgent = 2, "ada" })
	r.say("bob", "lunch?")
	second := r.say("bob", "Ada, and c?")
	wantText(t, show(r.prompt(first, second)), `
<conversation>local:lobby</conversation>
[g1, addresses you] kim [local:kim]: @ada is &lt;b&gt; up?
  it was
ASSISTANT: Yes, <b> is.
[g3, bot] cy [agent:cy]: I agree
[g4, notice] server [local:server]: restarting
[g5, gap in the record] offline for a minute
<new>
[g6, replies to g2, addresses you] kim [local:kim]: since when?
[g7] bob [local:bob]: lunch?
[g8, addresses you] bob [local:bob]: Ada, and c?
</new>
Respond to g6, g8.`)
}

func TestDeletedTextAndGavelsNoticesAreNeverShown(t *testing.T) {
	r := newRoom(t)
	r.say("ada", "a reply that the platform refused", posted(chat.KindReply), deleted)
	r.say("ada", "Sorry, I could not answer that.", posted(chat.KindFailure))
	gone := r.say("kim", "@ada my password", deleted)
	r.say("cy", "I am busy.", posted(chat.KindNotice))
	wantText(t, show(r.prompt(gone)), `
<conversation>local:lobby</conversation>
<new>
[g3, deleted]
</new>
No one has addressed you. Speak only if it helps.`)
	wantText(t, r.history("", 9), "There are no earlier messages.")
	wantText(t, r.participants(), "Recent speakers, the latest first:")
}

func TestEditIsShownAsACorrection(t *testing.T) {
	r := newRoom(t)
	r.say("kim", "@ada deploy v2", func(m *record.Message) { m.Edited = true })
	r.say("ada", "Deployed v1.", posted(chat.KindReply))
	r.say("kim", "@ada deploy v2", kind(chat.KindEdit), func(m *record.Message) { m.ReplySeq = 1 })
	wantText(t, show(r.prompt(r.say("kim", "@ada well?"))), `
<conversation>local:lobby</conversation>
[g1, edited, addresses you] kim [local:kim]: @ada deploy v2
ASSISTANT: Deployed v1.
[g3, correction: g1 was edited after you saw it] kim [local:kim]: @ada deploy v2
<new>
[g4, addresses you] kim [local:kim]: @ada well?
</new>
Respond to g4.`)
}

func TestBacklogShowsEarlierRepliesButNotLaterQuestions(t *testing.T) {
	r := newRoom(t)
	r.say("kim", "@ada one")
	v := r.view(r.say("kim", "@ada two"))
	r.say("kim", "@ada three")
	r.say("ada", "About one.", posted(chat.KindReply))
	r.say("ada", "About two, which a resumed agent knows that it sent.", posted(chat.KindReply), id(thisTurn+"1"))
	wantText(t, show(r.build(v, r.budget)), `
<conversation>local:lobby</conversation>
[g1, addresses you] kim [local:kim]: @ada one
ASSISTANT: About one.
<new>
[g2, addresses you] kim [local:kim]: @ada two
</new>
Respond to g2.`)
}

func TestThreadSeesItsRootAndTheTenLinesBefore(t *testing.T) {
	r := newRoom(t)
	r.chatter(11)
	r.say("kim", "in another thread", thread("m1"))
	root := r.say("kim", "the root")
	r.say("kim", "after the root")
	r.conv.Thread = root.ID
	r.say("kim", "in this thread")
	var want strings.Builder
	for seq := range int64(10) {
		want.WriteString("[" + chat.Ref(seq+2) + "] bob [local:bob]: chatter\n")
	}
	wantText(t, show(r.prompt(r.say("kim", "@ada well?"))), `
<conversation>a thread in local:lobby</conversation>
<before_thread>
`+want.String()+`[g13] kim [local:kim]: the root
</before_thread>
[g15] kim [local:kim]: in this thread
<new>
[g16, addresses you] kim [local:kim]: @ada well?
</new>
Respond to g16.`)
}

func TestThreadWithNoRootInTheRoomSeesOnlyItself(t *testing.T) {
	for _, root := range []string{"never heard", "in-a-thread"} {
		r := newRoom(t)
		r.say("kim", "in the room")
		r.say("kim", "in another thread", thread("m1"), id("in-a-thread"))
		r.conv.Thread = root
		if got, _ := readPrompt(t, r.prompt(r.say("kim", "@ada well?"))); !slices.Equal(got.shown, []int64{3}) {
			t.Errorf("the thread of %q shows %v, want [3]", root, got.shown)
		}
	}
}

func TestFreshContextHidesAllThatWasSaidBefore(t *testing.T) {
	r := newRoom(t)
	r.conv.Thread = r.say("kim", "the root").ID
	r.chatter(2)
	queued := r.view(r.say("kim", "@ada asked before"))
	r.say("ada", "An old reply.", posted(chat.KindReply))
	r.window = record.Window{Fresh: r.say("kim", "@ada /new").Seq}
	queued.Window = r.window
	r.say("bob", "said after")

	wantText(t, show(r.build(queued, r.budget)), `
<conversation>a thread in local:lobby</conversation>
<new>
[g4, addresses you] kim [local:kim]: @ada asked before
</new>
Respond to g4.`)
	if got, own := readPrompt(t, r.prompt(r.say("kim", "@ada asked after"))); !slices.Equal(got.shown, []int64{7, 8}) || got.omitted+own != 0 {
		t.Errorf("shown %v and %d replies, with %d omitted; want [7 8] alone", got.shown, own, got.omitted)
	}
	wantText(t, r.history("g8", 9), "From the beginning:\n[g7] bob [local:bob]: said after\n")
}

func TestPromptsShareAPrefixUntilTheWindowIsFull(t *testing.T) {
	r := newRoom(t)
	r.chatter(1000)
	var (
		moves  []int
		cached []model.Message
	)
	for turn := range 60 {
		r.chatter(5)
		start := r.window.Start
		prompt := r.prompt(r.say("kim", "@ada well?"))
		if r.window.Start != start {
			moves = append(moves, turn)
		} else if !slices.EqualFunc(cached, prompt[:len(cached)], func(a, b model.Message) bool { return a.Role == b.Role && a.Text == b.Text }) {
			t.Fatalf("turn %d begins differently, though the window has not moved", turn)
		}
		cached = prompt[:slices.IndexFunc(prompt, func(m model.Message) bool { return m.Stable })+1]
		if rest := size(prompt) - size(cached); rest > 4200 || size(prompt) > r.budget {
			t.Fatalf("turn %d takes %d bytes, of which %d cannot be cached", turn, size(prompt), rest)
		}
		if turn%3 == 0 {
			r.say("ada", "Fine.", posted(chat.KindReply))
		}
	}
	if want := []int{0, 26, 52}; !slices.Equal(moves, want) {
		t.Errorf("the window moved in turns %v, want %v", moves, want)
	}
}

func TestRetriedMessageIsShownInItsOwnTimeAndMovesNoWindow(t *testing.T) {
	r := newRoom(t)
	r.budget = smallestBudget
	r.say("kim", "the database is down")
	old := r.say("kim", "@ada why?")
	r.chatter(100)
	r.prompt(r.say("kim", "@ada hello"))
	before := r.window
	wantText(t, show(r.prompt(old)), `
<conversation>local:lobby</conversation>
[g1] kim [local:kim]: the database is down
<new>
[g2, addresses you] kim [local:kim]: @ada why?
<omitted messages="94"/>
[g97] bob [local:bob]: chatter
[g98] bob [local:bob]: chatter
[g99] bob [local:bob]: chatter
[g100] bob [local:bob]: chatter
[g101] bob [local:bob]: chatter
[g102] bob [local:bob]: chatter
[g103, addresses you] kim [local:kim]: @ada hello
</new>
Respond to g2.`)
	if r.window != before {
		t.Errorf("the window moved from %+v to %+v", before, r.window)
	}
}

func TestPromptCanBeHalvedWhateverFillsIt(t *testing.T) {
	for name, wakes := range map[string]func(*room) []*record.Message{
		"history": func(r *room) []*record.Message {
			r.chatter(1000)
			return []*record.Message{r.say("kim", "@ada well?")}
		},
		"one long question": func(r *room) []*record.Message {
			return []*record.Message{r.say("kim", "@ada "+strings.Repeat("why ", 100_000))}
		},
		"a batch of chatter": func(r *room) []*record.Message {
			question := r.say("kim", "@ada well?")
			return append([]*record.Message{question}, r.chatter(150)...)
		},
		"a batch with nothing before it": func(r *room) []*record.Message { return r.chatter(130) },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRoom(t)
			v := r.view(wakes(r)...)
			long := r.build(v, r.budget)
			short := r.build(v, size(long)/2)
			before, _ := readPrompt(t, long)
			after, _ := readPrompt(t, short)
			if size(long) > r.budget || size(short) > size(long)/2 {
				t.Errorf("%d bytes, and then %d", size(long), size(short))
			}
			if after.refs != before.refs || len(after.shown)+after.omitted != r.made {
				t.Errorf("asks for %q, shows %d and omits %d; want %q and %d in all", after.refs, len(after.shown), after.omitted, before.refs, r.made)
			}
		})
	}
}

func TestLongQuestionIsCutSoThatShortOnesStayWhole(t *testing.T) {
	r := newRoom(t)
	r.budget = smallestBudget
	short := "@ada " + strings.Repeat("how ", 40)
	prompt := r.prompt(r.say("kim", "@ada "+strings.Repeat("why ", 1000)), r.say("bob", short))
	if got := show(prompt); !strings.Contains(got, short) || strings.Count(got, "<omitted characters") != 1 || size(prompt) > r.budget {
		t.Errorf("%d bytes:\n%s", size(prompt), got)
	}
}
