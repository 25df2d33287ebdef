package acp

import (
	"bytes"
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/gavel/gavel/internal/toolserver"
	"github.com/gavel/gavel/turn"
)

// maxRecordedBytes bounds what is kept of a call's input, and of its output.
const maxRecordedBytes = 4 << 10

// A call is what is known of one of the agent's tool calls.
type call struct {
	id          sdk.ToolCallId
	name, title string
	// firstTitle is often the tool's name, where later ones describe the call.
	firstTitle string
	// titledByInput says that the first title has been seen in the input.
	titledByInput bool
	kind          sdk.ToolKind
	input         json.RawMessage
	paths         []string
	output        string
	// viaMCP is Codex's mark on a call whose input names an MCP server and tool.
	viaMCP bool

	announced, refused, ended bool
}

// A change is news of a call, in any of the protocol's three forms. Zero fields are no news.
type change struct {
	name, title   string
	kind          sdk.ToolKind
	status        sdk.ToolCallStatus
	input, output json.RawMessage
	content       []sdk.ToolCallContent
	locations     []sdk.ToolCallLocation
	viaMCP        bool
	announced     bool
}

func announcement(u *sdk.SessionUpdateToolCall) change {
	return change{
		name: orZero(u.Name), title: u.Title, kind: u.Kind, status: u.Status, input: u.RawInput, output: u.RawOutput,
		content: u.Content, locations: u.Locations, viaMCP: string(u.Meta["is_mcp_tool_call"]) == "true", announced: true,
	}
}

func revision(u *sdk.SessionToolCallUpdate) change {
	return patch(sdk.ToolCallUpdate{
		Name: u.Name, Title: u.Title, Kind: u.Kind, Status: u.Status, RawInput: u.RawInput, RawOutput: u.RawOutput,
		Content: u.Content, Locations: u.Locations,
	})
}

func patch(u sdk.ToolCallUpdate) change {
	return change{
		name: orZero(u.Name.Ptr()), title: orZero(u.Title.Ptr()), kind: orZero(u.Kind.Ptr()), status: orZero(u.Status.Ptr()),
		input: orZero(u.RawInput.Ptr()), output: orZero(u.RawOutput.Ptr()),
		content: orZero(u.Content.Ptr()), locations: orZero(u.Locations.Ptr()),
	}
}

func (c *call) apply(ch change) {
	c.announced = c.announced || ch.announced && c.firstTitle == ""
	c.name, c.title, c.firstTitle = cmp.Or(ch.name, c.name), cmp.Or(ch.title, c.title), cmp.Or(c.firstTitle, ch.title)
	c.viaMCP = c.viaMCP || ch.viaMCP
	if c.kind == "" || ch.kind != "" && ch.kind != sdk.ToolKindOther { // which says nothing
		c.kind = ch.kind
	}
	if !slices.Contains([]string{"", "{}", "null"}, string(ch.input)) {
		c.input = ch.input
	}
	c.titledByInput = c.titledByInput || c.firstTitle != "" && bytes.Contains(c.input, []byte(c.firstTitle))
	if len(ch.locations) > 0 {
		c.paths = nil
		for _, location := range ch.locations {
			c.paths = append(c.paths, location.Path)
		}
	}
	// Until a call ends, its content may be a description of it.
	if output := ch.outputText(); output != "" && ch.status != "" && ch.status != sdk.ToolCallStatusPending {
		c.output = output
	}
}

func (ch change) outputText() string {
	var texts []string
	for _, item := range ch.content {
		if item.Content != nil && item.Content.Content.Text != nil {
			texts = append(texts, item.Content.Content.Text.Text)
		}
	}
	var text string
	if len(texts) > 0 {
		return strings.Join(texts, "\n")
	} else if json.Unmarshal(ch.output, &text) != nil {
		return string(ch.output)
	}
	return text
}

var (
	identifier = regexp.MustCompile(`^[\w.-]{1,128}$`)
	// servedName matches the names under which agents show their models Gavel's tools.
	servedName = regexp.MustCompile(`^(?:mcp__` + toolserver.Name + `__|mcp_` + toolserver.Name + `_|` + toolserver.Name + `[_-])(.+)$`)
)

// identify returns the name of the call's tool, or failing that its kind, and
// whether it is one of the tools that Gavel serves.
func (c *call) identify(d dialect, served []turn.Tool) (name string, ours bool) {
	name = c.toolName(d)
	if match := servedName.FindStringSubmatch(name); match != nil {
		ours = slices.ContainsFunc(served, func(t turn.Tool) bool { return t.Name == match[1] })
	}
	return cmp.Or(name, string(c.kind), string(sdk.ToolKindOther)), ours
}

// toolName trusts only what the agent wrote. Its model chooses a call's input,
// and through that often the title: a command can be described as anything.
func (c *call) toolName(d dialect) string {
	var mcp struct{ Server, Tool string }
	switch {
	case c.viaMCP && json.Unmarshal(c.input, &mcp) == nil:
		return "mcp__" + mcp.Server + "__" + mcp.Tool
	case c.name != "":
		return c.name
	case d.nameInID:
		if name, _, ok := strings.Cut(string(c.id), "__"); ok {
			return name
		}
	case !identifier.MatchString(c.firstTitle):
	case d.nameInTitle && c.announced, cmp.Or(c.kind, sdk.ToolKindOther) == sdk.ToolKindOther && !c.titledByInput:
		return c.firstTitle
	}
	return ""
}

func (c *call) effect(name string, declared map[string]turn.Effect) turn.Effect {
	effect := cmp.Or(declared[name], declared[string(c.kind)])
	if effect == "" && slices.Contains([]sdk.ToolKind{sdk.ToolKindEdit, sdk.ToolKindDelete, sdk.ToolKindMove}, c.kind) {
		return turn.Act
	}
	return effect
}
