package irc

import (
	"context"
	"iter"
	"slices"
	"strconv"
	"time"
)

const (
	// clockSlack covers the differences between the clocks of a network's
	// servers, and those that round the times of history down to a second.
	clockSlack = 5 * time.Second
	// backfillLines is how much is read as context on first joining a room.
	backfillLines = 50
)

// historyPage runs one CHATHISTORY subcommand and returns the lines of its batch.
func (s *session) historyPage(ctx context.Context, limit int, args ...string) ([]line, error) {
	replies, err := s.requests.ask(ctx, command("CHATHISTORY", append(args, strconv.Itoa(limit))...))
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(replies, func(l line) bool { return isHistoryBatch(&l) }) {
		if i := slices.IndexFunc(replies, func(l line) bool { return l.isRefusal() }); i >= 0 {
			return nil, replies[i].asError()
		}
		return nil, errNoAnswer
	}
	return slices.DeleteFunc(replies, func(l line) bool {
		return l.Command == "BATCH" || !l.HasTag("batch") || l.HasTag("draft/chathistory-context")
	}), nil
}

// latest returns a target's most recent lines, oldest first.
func (s *session) latest(ctx context.Context, target string) ([]line, error) {
	return s.historyPage(ctx, min(backfillLines, s.server.pageLines()), "LATEST", target, "*")
}

// history yields a target's lines from since to at least until, oldest first.
// A line may come twice, but then it has a msgid.
func (s *session) history(ctx context.Context, target string, since, until time.Time) iter.Seq2[*line, error] {
	return func(yield func(*line, error) bool) {
		asked := map[string]bool{}
		for after := timestamp(since); !asked[after]; {
			asked[after] = true
			page, err := s.historyPage(ctx, s.server.pageLines(), "AFTER", target, after)
			if err != nil {
				yield(nil, err)
				return
			}
			for i := range page {
				if !yield(&page[i], nil) {
					return
				}
			}
			// A short page is not the end: servers filter after they count.
			if len(page) == 0 || s.server.timeOf(&page[len(page)-1]).After(until) {
				return
			}
			after = s.nextPage(&page[len(page)-1], asked)
		}
	}
}

// nextPage returns the reference from which to go on after a page's last line.
func (s *session) nextPage(last *line, asked map[string]bool) string {
	id, at := last.tag("msgid"), s.server.timeOf(last)
	if id != "" && s.server.lists("MSGREFTYPES", "msgid") {
		return "msgid=" + id
	}
	// The page may have ended between two lines of one millisecond.
	if overlapping := timestamp(at.Add(-time.Millisecond)); id != "" && !asked[overlapping] {
		return overlapping
	}
	return timestamp(at)
}

// correspondents lists the nicks with which private messages were exchanged since a time.
func (s *session) correspondents(ctx context.Context, since time.Time) ([]string, error) {
	var nicks []string
	for {
		end := s.server.now().Add(time.Hour) // a target is listed by its latest line, which may be yet to come
		page, err := s.historyPage(ctx, s.server.pageLines(), "TARGETS", timestamp(since), timestamp(end))
		if err != nil {
			return nil, err
		}
		from := since
		for _, l := range page {
			if name := l.param(1); !s.server.isRoom(name) && !slices.Contains(nicks, name) {
				nicks = append(nicks, name)
			}
			if t, _ := time.Parse(time.RFC3339, l.param(2)); t.After(since) {
				since = t
			}
		}
		if len(page) < s.server.pageLines() || since.Equal(from) {
			return nicks, nil
		}
	}
}

func timestamp(t time.Time) string { return "timestamp=" + formatTime(t) }
