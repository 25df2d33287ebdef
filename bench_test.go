package gavel_test

import (
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/gavel/gavel"
	"github.com/gavel/gavel/agent/llm"
	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/store/sqlite"
)

func chatter(n int) []chat.Message {
	messages := make([]chat.Message, n)
	for i := range messages {
		messages[i] = message("", fmt.Sprint("user", i%20), fmt.Sprintf("line %d about lunch, the weather and the build", i))
	}
	return messages
}

// benchHost runs the built-in loop on a model that answers at once.
func benchHost(b *testing.B) *gavel.Host {
	db, err := sqlite.Open(b.Context(), filepath.Join(b.TempDir(), "bench.db"))
	check(b, err)
	instant := model.Func(func(context.Context, model.Request) (model.Response, error) {
		return model.Response{Message: model.Message{Text: "It is green."}, Usage: model.Usage{Input: 1000, Output: 5}}, nil
	})
	host, err := gavel.New(gavel.Config{
		Store: db, Logger: slog.New(slog.DiscardHandler),
		Agents: []gavel.Agent{{Name: "ada", Driver: llm.New(instant), Limits: &gavel.Limits{}}},
	})
	check(b, err)
	ran := make(chan error)
	go func() { ran <- host.Run(b.Context()) }()
	b.Cleanup(func() {
		check(b, <-ran)
		check(b, db.Close())
	})
	return host
}

func ask(b *testing.B, host *gavel.Host, room string) {
	stored, err := host.Post(b.Context(), room, message("", "kim", "@ada is the build green?"))
	check(b, err)
	_, err = host.Wait(b.Context(), stored[0].Seq)
	check(b, err)
}

// BenchmarkTurn is from a mention to its committed reply.
func BenchmarkTurn(b *testing.B) {
	b.Run("new room", func(b *testing.B) {
		host := benchHost(b)
		for i := 0; b.Loop(); i++ {
			ask(b, host, fmt.Sprint(i))
		}
	})
	b.Run("full window of 100,000 messages", func(b *testing.B) {
		host := benchHost(b)
		for range 10 {
			_, err := host.Post(b.Context(), "ops", chatter(10_000)...)
			check(b, err)
		}
		ask(b, host, "ops")
		for b.Loop() {
			ask(b, host, "ops")
		}
	})
	b.Run("32 new rooms at once", func(b *testing.B) {
		host := benchHost(b)
		var rooms atomic.Int64
		b.SetParallelism(16)
		b.ResetTimer()
		b.RunParallel(func(pb *testing.PB) {
			for pb.Next() {
				ask(b, host, fmt.Sprint(rooms.Add(1)))
			}
		})
	})
}

// BenchmarkPost stores and defers unaddressed messages.
func BenchmarkPost(b *testing.B) {
	for _, size := range []int{1, 100, 10_000} {
		b.Run(fmt.Sprint(size, " at once"), func(b *testing.B) {
			host, batch := benchHost(b), chatter(size)
			for i := 0; b.Loop(); i++ {
				_, err := host.Post(b.Context(), fmt.Sprint(i%5000), batch...)
				check(b, err)
			}
			b.ReportMetric(float64(b.N*size)/b.Elapsed().Seconds(), "messages/s")
		})
	}
}
