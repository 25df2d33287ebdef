package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/gavel/gavel/record"
)

type forgetCommand struct {
	Messages []string `arg:"" optional:"" help:"Refs (such as g42) or ids. Or else give any of --room, --author and --before."`
	Room     filter   `placeholder:"ID" help:"Those in this room, such as irc:#ops or local:general."`
	Author   filter   `placeholder:"ID" help:"Those by this author, such as irc:kim."`
	Before   cutoff   `placeholder:"DATE-OR-AGE" help:"Those from before a date such as 2030-01-02, or older than an age such as 30d."`
}

func (c *forgetCommand) Run(ctx context.Context, in *invocation) error {
	client, err := in.client()
	if err != nil {
		return err
	}
	n, err := client.Forget(ctx, record.Selection{Messages: c.Messages, Room: string(c.Room), Author: string(c.Author), Before: c.Before.at})
	if err != nil {
		return err
	}
	fmt.Fprintln(in.stdout, "Messages forgotten:", n)
	return nil
}

// A filter narrows what is forgotten. An empty one, as from an unset variable, would not.
type filter string

func (f *filter) UnmarshalText(text []byte) error {
	if len(text) == 0 {
		return errors.New("it is empty: give an id, or leave the flag out")
	} else if *f != "" {
		return errors.New("it can be given only once")
	}
	*f = filter(text)
	return nil
}
