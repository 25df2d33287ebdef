package gavel_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"

	"github.com/gavel/gavel"
	"github.com/gavel/gavel/agent/llm"
	"github.com/gavel/gavel/channel/irc"
	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/model/openai"
	"github.com/gavel/gavel/store/sqlite"
	"github.com/gavel/gavel/turn"
)

// must stands for a program's own error handling.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// run starts a host on a temporary store, and returns a function that stops it.
func run(agents ...gavel.Agent) (host *gavel.Host, stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	dir := must(os.MkdirTemp("", "gavel"))
	db := must(sqlite.Open(ctx, filepath.Join(dir, "gavel.db")))
	host = must(gavel.New(gavel.Config{Store: db, Agents: agents}))
	stopped := make(chan error)
	go func() { stopped <- host.Run(ctx) }()
	return host, func() {
		cancel()
		if err := errors.Join(<-stopped, db.Close(), os.RemoveAll(dir)); err != nil {
			log.Print(err)
		}
	}
}

// An agent of your own, with a tool of its own.
func Example() {
	ctx := context.Background()
	type target struct {
		Service string `json:"service"`
	}
	restart := turn.NewTool("restart", "Restart a service.", turn.Act, func(_ context.Context, in target) (string, error) {
		return in.Service + " is up again.", nil
	})
	ada := turn.AgentFunc(func(ctx context.Context, t *turn.Turn) (string, error) {
		return t.Use(ctx, "restart", target{"web"})
	})

	dir := must(os.MkdirTemp("", "gavel"))
	defer os.RemoveAll(dir)
	db := must(sqlite.Open(ctx, filepath.Join(dir, "gavel.db")))
	defer db.Close()
	host := must(gavel.New(gavel.Config{Store: db, Agents: []gavel.Agent{{Name: "ada", Driver: ada, Tools: []turn.Tool{restart}}}}))

	ctx, stop := context.WithCancel(ctx)
	go func() {
		defer stop()
		answer := must(host.Ask(ctx, "ada", "Restart the web service, please."))
		fmt.Println(answer.Story.State, "-", answer.Said[0].Text)
	}()
	if err := host.Run(ctx); err != nil {
		fmt.Println(err)
	}
	// Output: replied - web is up again.
}

// The built-in model loop in an IRC room, until the program is interrupted.
func Example_irc() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	db := must(sqlite.Open(ctx, "gavel.db"))
	defer db.Close()

	host := must(gavel.New(gavel.Config{Store: db, Agents: []gavel.Agent{{
		Name:         "ada",
		Instructions: "You help with deploys.",
		Driver:       llm.New(must(openai.New(openai.Config{Name: "local", BaseURL: "http://127.0.0.1:8080/v1"}))),
		Channels:     []chat.Channel{must(irc.New(irc.Config{Server: "irc.example.org", Nick: "ada", Rooms: []string{"#ops"}}))},
	}}}))
	if err := host.Run(ctx); err != nil {
		log.Print(err)
	}
}

// Only a message that addresses the agent wakes it, and both have a story.
func ExampleHost_Post() {
	ctx := context.Background()
	host, stop := run(gavel.Agent{Name: "ada", Driver: turn.AgentFunc(func(_ context.Context, t *turn.Turn) (string, error) {
		return "Hello, " + t.Last().Author.Name + ".", nil
	})})
	defer stop()

	for _, text := range []string{"Lunch, anyone?", "@ada hello"} {
		stored := must(host.Post(ctx, "general", chat.Message{Author: chat.Author{ID: "kim"}, Text: text}))
		story := must(host.Wait(ctx, stored[0].Seq))["ada"]
		fmt.Printf("%s: %s (%s)\n", text, story.State, story.Steps[0].Text)
	}
	// Output:
	// Lunch, anyone?: deferred (no rule matched and the default is defer)
	// @ada hello: replied (rule "addressed" wakes at once)
}

// A turn that neither replies, declines nor acts has failed, and the room is told.
func ExampleHost_Ask() {
	silent := turn.AgentFunc(func(context.Context, *turn.Turn) (string, error) { return "", nil })
	host, stop := run(gavel.Agent{Name: "ada", Driver: silent})
	defer stop()

	answer := must(host.Ask(context.Background(), "ada", "Are you there?"))
	fmt.Println(answer.Story.State, "-", answer.Said[0].Text)
	// Output: failed - Sorry, I could not answer that. (missing-reply, ref g1)
}
