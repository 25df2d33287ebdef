package main

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"
	"unicode"

	"github.com/gavel/gavel/record"
)

type jsonFlag struct {
	JSON bool `help:"Print JSON."`
}

// print writes the value as JSON if that was asked for, and else calls plain.
func (f jsonFlag) print(w io.Writer, value any, plain func(io.Writer)) error {
	if f.JSON {
		return printJSON(w, value)
	}
	plain(w)
	return nil
}

func printJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// printable keeps people's text from sending commands to the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return unicode.ReplacementChar
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

// oneLine also keeps it from passing for a line of Gavel's.
func oneLine(text string) string { return printable(strings.Join(strings.Fields(text), " ")) }

func localTime(t time.Time) string { return t.Local().Format(time.DateTime) }

func printStory(w io.Writer, title string, story record.Story) {
	fmt.Fprintf(w, "%s: %s\n", title, story.State)
	for _, step := range story.Steps {
		fmt.Fprintf(w, "  %s  %-9s  %s\n", localTime(step.At), step.State, oneLine(step.Text))
	}
}
