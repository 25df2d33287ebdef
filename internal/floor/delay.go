package floor

import (
	"slices"
	"strings"
	"time"

	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/record"
)

// lateAfter is how long someone who addressed the agent waits without a word.
const lateAfter = 30 * time.Second

// watchDelay tells a conversation, once for each delay, that its answer will be
// late: at once if that is certain, else when it turns out so.
func (f *Floor) watchDelay(s *seat) {
	key := timerKey{kind: delayTimer, seat: s}
	f.timers.stop(key)
	w := s.longestWaiting()
	if _, stopping := f.holds[stoppingKey]; w == nil || stopping {
		return
	}
	if w.Seq > s.Noticed {
		text, end := f.explainDelay(s)
		if late := w.Since.Add(lateAfter); f.now.Before(late) && !end.After(late) {
			f.timers.set(key, late, func() { f.touch(s) })
			return
		}
		f.notify(s, w, text).Delay = true
	}
	// Whoever asks while the delay lasts is covered by its notice.
	for _, wakes := range [][]*wake{s.taken, s.queue} {
		if n := len(wakes); n > 0 && wakes[n-1].Seq > s.Noticed {
			s.Noticed = wakes[n-1].Seq
			f.change(s)
		}
	}
}

// longestWaiting returns the oldest addressed message that no one is working on.
func (s *seat) longestWaiting() *wake {
	if !s.working() {
		if w := firstAddressed(s.taken); w != nil {
			return w
		}
	}
	return s.asked
}

const delayPromise = ". I have your message and will "

// IsDelayNotice tells a notice that the answer will be late from the other notices.
func IsDelayNotice(m chat.Message) bool {
	return m.Kind == chat.KindNotice && strings.Contains(m.Text, delayPromise)
}

// explainDelay returns words for the room, and the delay's end if it is known.
func (f *Floor) explainDelay(s *seat) (text string, end time.Time) {
	hold, held := f.holdOnTurn(s)
	switch {
	case held && hold.Source == record.TokensSpent && f.onlyReserved(budgetOf(hold.HoldKey)):
		text = "I am busy"
	case held:
		text, end = holdExcuses[hold.Source], hold.Until
	case rearmed(s.Turn):
		text, end = holdExcuses[record.Outage], s.Turn.RetryAt
	default:
		text = "I am busy"
	}
	if end.IsZero() {
		return text + delayPromise + "answer when I can.", end
	}
	return text + delayPromise + "try again in about " + roughly(end.Sub(f.now)) + ".", end
}

// holdExcuses are all that a room hears of a hold: its reason may quote a provider.
var holdExcuses = map[record.Source]string{
	record.Paused:      "I am paused",
	record.StatedWait:  "My model is rate-limited",
	record.Outage:      "My model is not answering",
	record.TokensSpent: "I have used up today's budget",
	record.TurnsSpent:  "I have used up today's budget",
	record.Maintenance: "I am under maintenance",
	record.Program:     "I am on hold",
	record.Stopping:    "I am restarting",
}

func roughly(d time.Duration) string {
	switch {
	case d < 90*time.Second:
		return plural(max(int(d.Round(time.Second).Seconds()), 1), "second")
	case d < 90*time.Minute:
		return plural(int(d.Round(time.Minute).Minutes()), "minute")
	}
	return plural(int(d.Round(time.Hour).Hours()), "hour")
}

// dropDelayNotices withdraws unsent notices of delay, but for messages still in the queue.
func (f *Floor) dropDelayNotices(s *seat) {
	for _, p := range slices.Clone(s.posts) {
		if _, queued := find(s.queue, p.About); p.Delay && p.unsent() && !queued {
			f.removePost(s, p)
			f.out.Unsaid = append(f.out.Unsaid, p.Post.Post)
			f.note(p.About, "notice of delay dropped: the wait was over first")
		}
	}
}
