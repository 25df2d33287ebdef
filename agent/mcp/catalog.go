package mcp

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/gavel/gavel/turn"
)

// A catalog is what one listing of the server's tools came to.
type catalog struct {
	tools    []turn.Tool
	problems []string
	at       time.Time
	doubts   int64 // the connection's, when the listing began
}

// A caller runs a tool by the server's name for it.
type caller func(ctx context.Context, t *turn.Turn, tool string, arguments json.RawMessage) (string, error)

// offer makes an agent's tools of the server's.
func (c Config) offer(listed []*sdk.Tool, call caller) (cat catalog) {
	lacks := func(name string) bool {
		return !slices.ContainsFunc(listed, func(tool *sdk.Tool) bool { return tool.Name == name })
	}
	for _, name := range slices.Sorted(maps.Keys(c.Effects)) {
		if lacks(name) {
			cat.problems = append(cat.problems, fmt.Sprintf("effects names %q, which is not one of its tools", name))
		}
	}
	approveAll := slices.Contains(c.Approve, "*")
	for _, name := range c.Approve {
		if name != "*" && lacks(name) {
			approveAll = true // since any of them may be the one that was meant
			cat.problems = append(cat.problems, fmt.Sprintf("approve names %q, which is not one of its tools, so all of them need approval", name))
		}
	}

	taken := map[string]bool{}
	for _, tool := range listed {
		name := offeredName(c.Name, tool.Name)
		schema, ok := objectSchema(tool.InputSchema)
		if !ok || taken[name] { // either would have a provider refuse the whole request
			cat.problems = append(cat.problems, fmt.Sprintf("%s is left out: it is listed twice, or its arguments are not an object", name))
			continue
		}
		taken[name] = true
		cat.tools = append(cat.tools, turn.Tool{
			Name: name, Description: tool.Description, Schema: schema, Effect: c.effect(tool),
			NeedsApproval: approveAll || slices.Contains(c.Approve, tool.Name),
			Run: func(ctx context.Context, t *turn.Turn, asked turn.Call) (string, error) {
				return call(ctx, t, tool.Name, asked.Arguments)
			},
		})
	}
	return cat
}

func (c Config) effect(tool *sdk.Tool) turn.Effect {
	effect, declared := c.Effects[tool.Name]
	if !declared && tool.Annotations != nil && tool.Annotations.ReadOnlyHint {
		return turn.Observe
	}
	return effect
}

// Every provider takes a name of this length without these characters.
const maxNameBytes = 64

var unfit = regexp.MustCompile(`[^A-Za-z0-9_-]`)

// offeredName ends a name that had to be changed with a hash of the original.
// So no name depends on the other tools, and allow and deny lists keep their meaning.
func offeredName(server, tool string) string {
	name := server + "_" + tool
	if len(name) <= maxNameBytes && !unfit.MatchString(name) {
		return name
	}
	sum := sha256.Sum256([]byte(tool))
	name, suffix := unfit.ReplaceAllString(name, "_"), fmt.Sprintf("_%x", sum[:4])
	return name[:min(len(name), maxNameBytes-len(suffix))] + suffix
}

// objectSchema fills in the keys that some providers insist on.
func objectSchema(listed any) (json.RawMessage, bool) {
	given, ok := listed.(map[string]any)
	if !ok && listed != nil {
		return nil, false
	}
	schema := map[string]any{"type": "object", "properties": struct{}{}}
	maps.Copy(schema, given)
	encoded, err := json.Marshal(schema)
	return encoded, err == nil && schema["type"] == "object"
}
