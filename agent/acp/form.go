package acp

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/gavel/gavel/turn"
)

const (
	maxFields = 16
	// maxTries is how often a question is put before answers that do not fit decline it.
	maxTries = 3
)

// A form is an elicitation. The SDK has a type for each kind of field, where one will do.
type form struct {
	Mode, Message   string
	RequestedSchema struct{ Properties map[string]field }
}

type field struct {
	Type, Title, Description string
	choices
	Items choices
}

type choices struct {
	Enum         []string
	OneOf, AnyOf []sdk.EnumOption
}

type formResponse struct {
	Action  string         `json:"action"`
	Content map[string]any `json:"content,omitempty"`
}

var declinedForm = formResponse{Action: "decline"}

// elicit puts a form to the conversation, one field at a time.
func (e *exchange) elicit(ctx context.Context, f form) (formResponse, error) {
	fields := f.RequestedSchema.Properties
	if f.Mode != "form" || len(fields) > maxFields || len(fields) == 0 && strings.TrimSpace(f.Message) == "" {
		return declinedForm, nil
	}
	filled := formResponse{Action: "accept", Content: map[string]any{}}
	if len(fields) == 0 { // so it asks for consent
		if answer, err := e.turn.Ask(ctx, turn.Question{Text: e.session.redact(f.Message), Approval: true}); err != nil || !answer.Given {
			return declinedForm, err
		}
	}
	for names := slices.Sorted(maps.Keys(fields)); len(names) > 0; names = names[1:] {
		name, other := names[0], ""
		// Agents follow a choice with a field, named after it, for an answer in one's own words.
		if len(names) > 1 && strings.HasPrefix(names[1], name+"_") && len(fields[name].options()) > 0 && fields[names[1]].isText() {
			other, names = names[1], names[1:]
		}
		if ok, err := e.fill(ctx, f, name, other, filled.Content); err != nil || !ok {
			return declinedForm, err
		}
	}
	return filled, nil
}

// fill asks for one field. An answer that does not fit it goes in the other, if there is one.
func (e *exchange) fill(ctx context.Context, f form, name, other string, content map[string]any) (bool, error) {
	field := f.RequestedSchema.Properties[name]
	if len(f.RequestedSchema.Properties) > 1 && other == "" && field.Description == "" {
		field.Title = cmp.Or(field.Title, name)
	}
	question := e.session.redact(field.question(f.Message))
	for try := range maxTries {
		text := question
		if try > 0 {
			text = "That answer does not fit. " + question
		}
		answer, err := e.turn.Ask(ctx, turn.Question{Text: text})
		if err != nil || !answer.Given {
			return false, err
		}
		if value, ok := field.parse(strings.TrimSpace(answer.Text)); ok {
			content[name] = value
			return true, nil
		} else if other != "" {
			content[other] = answer.Text
			return true, nil
		}
	}
	return false, nil
}

func (f field) isText() bool { return f.Type == "string" && len(f.options()) == 0 }

func (f field) options() []sdk.EnumOption {
	options := slices.Concat(f.OneOf, f.Items.AnyOf)
	for _, value := range slices.Concat(f.Enum, f.Items.Enum) {
		options = append(options, sdk.EnumOption{Const: value, Title: value})
	}
	return options
}

var hints = map[string]string{
	"boolean": "Answer yes or no.", "integer": "Answer with a whole number.", "number": "Answer with a number.",
	"array": "Separate your choices with commas.",
}

func (f field) question(message string) string {
	lines := []string{message, f.Title, f.Description}
	for i, option := range f.options() {
		line := strconv.Itoa(i+1) + ". " + option.Title
		if description := orZero(option.Description); description != "" {
			line += ": " + description
		}
		lines = append(lines, line)
	}
	lines = slices.DeleteFunc(append(lines, hints[f.Type]), func(line string) bool { return line == "" })
	return strings.Join(slices.Compact(lines), "\n")
}

// parse turns a person's words into a value of the field's type.
func (f field) parse(text string) (value any, ok bool) {
	switch f.Type {
	case "boolean":
		value, ok = map[string]bool{"yes": true, "y": true, "true": true, "no": false, "n": false, "false": false}[strings.ToLower(text)]
		return value, ok
	case "integer":
		n, err := strconv.ParseInt(text, 10, 64)
		return n, err == nil
	case "number":
		var n *float64
		err := json.Unmarshal([]byte(text), &n) // which, unlike strconv, refuses NaN
		return orZero(n), err == nil && n != nil
	case "array":
		var chosen []string
		for item := range strings.SplitSeq(text, ",") {
			choice, ok := f.choose(strings.TrimSpace(item))
			if !ok {
				return nil, false
			}
			chosen = append(chosen, choice)
		}
		return chosen, true
	}
	return f.choose(text)
}

// choose finds the option that text names or numbers. With no options, any text will do.
func (f field) choose(text string) (string, bool) {
	options := f.options()
	for _, option := range options {
		if strings.EqualFold(text, option.Title) || strings.EqualFold(text, option.Const) {
			return option.Const, true
		}
	}
	if n, err := strconv.Atoi(text); err == nil && n >= 1 && n <= len(options) {
		return options[n-1].Const, true
	}
	return text, len(options) == 0
}
