package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/gavel/gavel/gate"
	"github.com/gavel/gavel/internal/api"
)

type gateCommand struct {
	Check gateCheckCommand `cmd:"" help:"Check a rule file. The exit status is 0 if it is valid."`
	Show  gateShowCommand  `cmd:"" help:"Print the rules in force, as a rule file."`
}

type gateCheckCommand struct {
	File string `arg:"" help:"The rule file."`
}

func (c *gateCheckCommand) Run(in *invocation) error {
	rules, err := gate.Load(c.File)
	if err != nil {
		return err
	}
	for _, warning := range rules.Warnings() {
		fmt.Fprintln(in.stdout, "warning:", oneLine(warning))
	}
	fmt.Fprintf(in.stdout, "The file is valid. Rules: %d. Default: %s.\n", len(rules.Policies), rules.Default)
	return nil
}

type gateShowCommand struct {
	Agent string `arg:"" optional:"" help:"The agent, if there are several."`
}

func (c *gateShowCommand) Run(ctx context.Context, in *invocation) error {
	var rules *gate.Rules
	client, err := in.client()
	if err == nil {
		rules, err = client.Rules(ctx, c.Agent)
	}
	if errors.Is(err, api.ErrNotRunning) {
		rules, err = c.configured(in)
	}
	if err != nil {
		return err
	}
	return printJSON(in.stdout, rules)
}

// configured returns the rules that a host would start with.
func (c *gateShowCommand) configured(in *invocation) (*gate.Rules, error) {
	file, err := in.file()
	if err != nil {
		return nil, err
	}
	return file.Rules(c.Agent)
}
