package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"

	"github.com/gavel/gavel"
	"github.com/gavel/gavel/config"
	"github.com/gavel/gavel/internal/api"
)

// quickAgent names the agent that --model makes.
const quickAgent = "assistant"

// modelFlags make an agent without a config file.
type modelFlags struct {
	Model   string `placeholder:"PROVIDER/NAME" help:"Use one agent, named assistant, on this model, and no config file."`
	BaseURL string `name:"base-url" placeholder:"URL" help:"With --model: a compatible server in place of the provider's."`
}

func (m modelFlags) file(in *invocation) (*config.File, error) {
	provider, name, _ := strings.Cut(m.Model, "/")
	switch {
	case m.Model == "" && m.BaseURL != "":
		return nil, errors.New("--base-url needs --model")
	case m.Model == "":
		return in.file()
	case in.Config != "":
		return nil, errors.New("--model stands in for a config file: pass one or the other")
	case name == "":
		return nil, errors.New("--model needs a provider and a name, such as openai/" + m.Model)
	}
	return &config.File{
		Models: map[string]config.Model{"main": {Provider: provider, Name: name, BaseURL: m.BaseURL}},
		Agents: map[string]config.Agent{quickAgent: {Model: "main"}},
	}, nil
}

type runCommand struct {
	modelFlags
	Listen    string     `placeholder:"HOST:PORT" help:"Listen here, whatever the config says."`
	LogLevel  slog.Level `default:"info" placeholder:"LEVEL" help:"debug (every decision), info, warn or error."`
	LogFormat string     `default:"text" enum:"text,json" help:"text or json."`
}

func (c *runCommand) Run(ctx context.Context, in *invocation) error {
	file, err := c.file(in)
	if err != nil {
		return err
	}
	file.Listen = cmp.Or(c.Listen, file.Listen)
	options := &slog.HandlerOptions{Level: c.LogLevel}
	log := slog.New(slog.NewTextHandler(in.stderr, options))
	if c.LogFormat == "json" {
		log = slog.New(slog.NewJSONHandler(printableJSON{in.stderr}, options))
	}
	ctx, stop := untilSignal(ctx)
	defer stop()
	defer context.AfterFunc(ctx, func() { log.Info("stopping once running turns end; signal again to exit at once") })()
	err = file.Serve(ctx, log, func(host *gavel.Host, url string) {
		log.Info("listening", "url", url)
		// A service's output is a log, and a link that signs in does not belong in one.
		if trying := len(file.Agents) == 0 || c.Model != ""; trying || isTerminal(in.stdout) {
			fmt.Fprintf(in.stdout, "\nGavel is running. Open this link to chat:\n\n  %s%s\n\n", url, host.SignInPath())
		}
	})
	if err == nil {
		log.Info("stopped")
	}
	return err
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0
}

type consoleCommand struct{}

func (consoleCommand) Run(ctx context.Context, in *invocation) error {
	client, err := in.client()
	if err != nil {
		return err
	}
	if _, err := client.Status(ctx); err != nil {
		return err
	}
	fmt.Fprintln(in.stdout, client.URL+api.SignInPath(client.Token))
	return nil
}
