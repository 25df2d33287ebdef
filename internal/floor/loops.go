package floor

import (
	"fmt"
	"slices"
	"time"

	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/record"
)

const (
	// An author who wakes quickTurns turns in a row, each within quickGap of the
	// agent's post, is taken for a bot where the network marks none.
	quickTurns = 10
	quickGap   = 5 * time.Second
)

// hear notes who spoke: a person's line ends a run of turns woken by bots.
func (f *Floor) hear(s *seat, w *wake, traits chat.Traits) {
	if !traits.MarksBots && f.cfg.Limits.BotTurns > 0 {
		f.guessBot(s, w)
	}
	if !w.Author.Bot && s.BotTurns > 0 {
		s.BotTurns = 0
		f.change(s)
	}
}

func (f *Floor) guessBot(s *seat, w *wake) {
	w.Quick = !w.Exempt && f.now.Sub(s.LastPost) <= quickGap
	switch {
	case w.Author.ID != s.QuickAuthor:
	case !w.Quick:
		s.QuickAuthor, s.QuickTurns = "", 0
		f.change(s)
	case s.QuickTurns >= quickTurns:
		w.Author.Bot = true
		f.note(w.Seq, "the author answers as fast as a bot, and counts as one")
	}
}

func (f *Floor) pastBotTurns(s *seat, w *wake) bool {
	return w.Author.Bot && f.cfg.Limits.BotTurns > 0 && s.BotTurns >= f.cfg.Limits.BotTurns
}

func (f *Floor) pastAuthorTurns(w *wake) bool {
	return !w.Exempt && f.cfg.Limits.AuthorTurns > 0 && f.turnsThisHour(w.Author.ID) >= f.cfg.Limits.AuthorTurns
}

// admit takes what fits a turn from the queue. It defers the messages that a
// loop limit stops, and counts the turn against the authors of the rest.
func (f *Floor) admit(s *seat) []*wake {
	admitted := slices.DeleteFunc(s.pull(0, fit(s.taken, s.queue, f.cfg.TurnBytes)), func(w *wake) bool {
		switch {
		case f.pastBotTurns(s, w):
			f.moveOne(w, record.Deferred, fmt.Sprintf("bot_turns: bots have woken %s since a person last spoke", plural(s.BotTurns, "turn")))
		case f.pastAuthorTurns(w):
			f.moveOne(w, record.Deferred, fmt.Sprintf("author_turns: the author has woken %d turns within an hour", f.cfg.Limits.AuthorTurns))
			f.tellAuthor(s, w)
		}
		return w.State == record.Deferred
	})
	if len(admitted) > 0 && f.cfg.Limits.AuthorTurns > 0 {
		f.chargeAuthors(admitted)
	}
	return admitted
}

func authorKey(id string) record.CounterKey { return record.CounterKey{Kind: authorCounter, Name: id} }

func (f *Floor) minute() int64 { return f.now.Unix() / 60 }

func (f *Floor) withinHour(minute int64) bool { return f.minute()-minute <= 60 }

func (f *Floor) turnsThisHour(author string) (turns int64) {
	if c := f.counters.get(authorKey(author)); c != nil {
		for _, r := range c.Recent {
			if f.withinHour(r[0]) {
				turns += r[1]
			}
		}
	}
	return turns
}

// tellAuthor explains the limit at most once an hour, and only to someone who asked.
func (f *Floor) tellAuthor(s *seat, w *wake) {
	key := authorKey(w.Author.ID)
	if w.Addressed && f.now.Sub(f.counters.get(key).Told) >= time.Hour {
		f.counter(key).Told = f.now
		f.notify(s, w, fmt.Sprintf("I take at most %d turns an hour for one person, so I am not answering this. Please ask again later.",
			f.cfg.Limits.AuthorTurns))
	}
}

// countBots notes whether bots, or an author as quick as one, woke a new turn.
func (s *seat) countBots() {
	first := s.taken[0].Author.ID
	bots, quick := true, true
	for _, w := range s.taken {
		bots = bots && w.Author.Bot
		quick = quick && w.Quick && w.Author.ID == first
	}
	if bots {
		s.BotTurns++
	}
	switch {
	case !quick:
		s.QuickAuthor, s.QuickTurns = "", 0
	case s.QuickAuthor == first:
		s.QuickTurns++
	default:
		s.QuickAuthor, s.QuickTurns = first, 1
	}
}

func (f *Floor) chargeAuthors(wakes []*wake) {
	for _, id := range authorsOf(wakes, func(a chat.Author) string { return a.ID }) {
		c := f.counter(authorKey(id))
		c.Recent = slices.DeleteFunc(c.Recent, func(r [2]int64) bool { return !f.withinHour(r[0]) })
		if n := len(c.Recent); n == 0 || c.Recent[n-1][0] != f.minute() {
			c.Recent = append(c.Recent, [2]int64{f.minute(), 0})
		}
		c.Recent[len(c.Recent)-1][1]++
		c.Expires = f.now.Add(time.Hour + time.Minute)
	}
}
