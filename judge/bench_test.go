package judge_test

import (
	"context"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/internal/transcript"
	"github.com/gavel/gavel/judge"
	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/record"
	"github.com/gavel/gavel/store/sqlite"
)

// stored reads a batch and its conversation from a store, as the host does.
type stored struct{ *transcript.View }

func (s stored) Quote(ctx context.Context, limit int) ([]model.Message, []chat.Message, error) {
	woken, err := s.Woken(ctx)
	if err != nil {
		return nil, nil, err
	}
	messages, err := s.Prompt(ctx, woken, limit)
	return messages, nil, err
}

// BenchmarkRequest builds the request for a batch of ten. The first in a room
// reads a full window and counts what is left out; later ones read their window.
func BenchmarkRequest(b *testing.B) {
	ctx := context.Background()
	for _, messages := range []int{100, 1_000_000} {
		db, err := sqlite.Open(ctx, filepath.Join(b.TempDir(), "bench.db"))
		if err != nil {
			b.Fatal(err)
		}
		view := &transcript.View{Source: db, Agent: "ada", Conversation: said("", "").Conversation, Until: int64(messages), Observer: true}
		tx := db.Begin()
		for i := range messages {
			m := &record.Message{Owner: "ada", Message: said(fmt.Sprint("user", i%7), strings.Repeat("the deploy is slow today ", 1+i%4))}
			m.ID, m.Kind = strconv.Itoa(i), chat.KindMessage
			if tx.Add(m); i >= messages-10 {
				view.Wakes = append(view.Wakes, record.Wake{Seq: m.Seq, Size: len(m.Text)})
			}
		}
		if err := tx.Commit(); err != nil {
			b.Fatal(err)
		}
		brief := judge.Brief{Agent: "ada", Role: "You are on call.", Instructions: "Only outages matter."}
		for _, tokens := range []int{judge.DefaultInputTokens, 90_000} {
			for _, which := range []string{"first", "later"} {
				b.Run(fmt.Sprintf("messages=%d/tokens=%d/%s", messages, tokens, which), func(b *testing.B) {
					view.Budget = tokens * transcript.BytesPerToken
					for b.Loop() {
						if which == "first" {
							view.Window = record.Window{}
						}
						if _, err := brief.Request(ctx, stored{view}, tokens); err != nil {
							b.Fatal(err)
						}
					}
				})
			}
		}
		db.Close()
	}
}
