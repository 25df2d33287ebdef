package turn

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// A Tool is something that an agent can do during a turn.
type Tool struct {
	Name        string
	Description string
	Schema      json.RawMessage // JSON Schema of the arguments, an object
	// Effect is recorded each time that Run succeeds.
	Effect Effect
	// NeedsApproval has each call wait for an operator's yes.
	NeedsApproval bool
	// Run returns text for the agent. See [Succeeded] for text that counts as failure.
	Run func(ctx context.Context, t *Turn, call Call) (string, error)

	// builtin marks Gavel's own tools, which need no guard against running twice.
	builtin bool
}

// A ToolSource has tools that are known only at run time, such as an MCP
// server's. If it is also an [io.Closer], the host closes it once it has stopped.
type ToolSource interface {
	// Tools is called before each attempt. If it fails, the turn is tried again.
	Tools(ctx context.Context) ([]Tool, error)
}

// A Call asks for one run of a tool.
type Call struct {
	// ID is unique in the turn. A call whose ID has been used is not run again;
	// one with no ID is always new.
	ID        string
	Name      string
	Arguments json.RawMessage
}

// A Result is what came of a [Call].
type Result struct {
	Text string `json:"text"`
	OK   bool   `json:"ok"`
}

// NewTool makes a tool whose arguments are the fields of the struct In, named
// by their json tags and described by their jsonschema tags. Fields without
// omitempty are required. It panics if In has no JSON Schema.
func NewTool[In any](name, description string, effect Effect, run func(context.Context, In) (string, error)) Tool {
	return typedTool(name, description, effect, func(ctx context.Context, _ *Turn, _ string, in In) (string, error) {
		return run(ctx, in)
	})
}

func typedTool[In any](name, description string, effect Effect,
	run func(ctx context.Context, t *Turn, callID string, in In) (string, error),
) Tool {
	schema := must(jsonschema.For[In](nil))
	if schema.Properties == nil {
		schema.Properties = map[string]*jsonschema.Schema{} // some providers insist on the key
	}
	checker := must(schema.Resolve(nil))
	return Tool{
		Name: name, Description: description, Effect: effect, Schema: must(json.Marshal(schema)),
		Run: func(ctx context.Context, t *Turn, call Call) (string, error) {
			var in In
			if err := decodeArguments(call.Arguments, checker, &in); err != nil {
				return "", fmt.Errorf("bad arguments: %w", err)
			}
			return run(ctx, t, call.ID, in)
		},
	}
}

func decodeArguments(arguments json.RawMessage, checker *jsonschema.Resolved, into any) error {
	if len(bytes.TrimSpace(arguments)) == 0 {
		arguments = json.RawMessage("{}")
	}
	var fields map[string]any
	if json.Unmarshal(arguments, &fields) != nil {
		return errors.New("they are not one JSON object")
	}
	for name, value := range fields {
		// Many models leave an argument out by passing null.
		if value == nil && !slices.Contains(checker.Schema().Required, name) {
			delete(fields, name)
		}
	}
	if err := checker.Validate(fields); err != nil {
		return err
	}
	return json.Unmarshal(arguments, into)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(fmt.Errorf("turn: tool arguments: %w", err))
	}
	return value
}

var errorText = regexp.MustCompile(`(?i)^\s*Error(:| executing )`)

// Succeeded reports whether a tool's text tells of success. Many tools fail as
// data: with text that starts "Error:" or "Error executing ", or with a JSON
// object whose "ok" is false or whose "isError" is true.
func Succeeded(text string) bool {
	if errorText.MatchString(text) {
		return false
	}
	var flags struct {
		OK      any `json:"ok"`
		IsError any `json:"isError"`
	}
	if !strings.HasPrefix(strings.TrimSpace(text), "{") || json.Unmarshal([]byte(text), &flags) != nil {
		return true
	}
	return flags.OK != false && flags.IsError != true
}
