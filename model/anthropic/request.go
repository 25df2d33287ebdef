package anthropic

import (
	"encoding/json"
	"slices"

	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/model/internal/provider"
)

// settings are the part of a request that never changes.
type settings struct {
	Model        string       `json:"model"`
	MaxTokens    int          `json:"max_tokens"`
	OutputConfig outputConfig `json:"output_config,omitzero"`

	breakpoint *cacheControl // nil if caching is off
}

type outputConfig struct {
	Effort model.Effort `json:"effort"`
}

type request struct {
	settings
	System   []block               `json:"system,omitempty"`
	Messages provider.Turns[block] `json:"messages"`
	Tools    []tool                `json:"tools,omitempty"`
}

// A block is a piece of content of any type, sent or received.
type block struct {
	Type         string        `json:"type"`
	Text         string        `json:"text,omitempty"`
	CacheControl *cacheControl `json:"cache_control,omitempty"`

	// image
	Source *imageSource `json:"source,omitempty"`

	// tool_use
	ID    string          `json:"id,omitempty"`
	Name  string          `json:"name,omitempty"`
	Input json.RawMessage `json:"input,omitempty"`

	// tool_result
	ToolUseID string  `json:"tool_use_id,omitempty"`
	Content   []block `json:"content,omitempty"`
	IsError   bool    `json:"is_error,omitempty"`

	// thinking and redacted_thinking, whose fields go back even when empty
	Thinking  *string `json:"thinking,omitempty"`
	Signature *string `json:"signature,omitempty"`
	Data      *string `json:"data,omitempty"`
}

func (b block) isThinking() bool { return b.Type == "thinking" || b.Type == "redacted_thinking" }

type imageSource struct {
	Type      string `json:"type"`
	MediaType string `json:"media_type"`
	Data      []byte `json:"data"`
}

type cacheControl struct {
	Type string              `json:"type"`
	TTL  model.CacheLifetime `json:"ttl,omitempty"`
}

func newCacheControl(lifetime model.CacheLifetime) *cacheControl {
	if lifetime == model.CacheOff {
		return nil
	}
	return &cacheControl{"ephemeral", lifetime}
}

type tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	InputSchema json.RawMessage `json:"input_schema"`
}

// request sets at most three of the four cache breakpoints that the API allows.
// The one after the system prompt covers the tools too.
func (s settings) request(req model.Request) any {
	r := &request{
		settings: s,
		System:   textBlocks(req.System),
		Messages: make(provider.Turns[block], 0, len(req.Messages)),
		Tools:    tools(req.Tools),
	}
	s.markBreakpoint(r.System)

	stable, toolLoop := provider.Breakpoints(req.Messages)
	for i, m := range req.Messages {
		r.Messages.Add(m.Role, blocks(m)...)
		if last := r.Messages.Last(); last != nil && (i == stable || i == toolLoop) {
			s.markBreakpoint(last.Content)
		}
	}
	return r
}

// markBreakpoint asks for caching up to the last block that may carry the mark.
func (s settings) markBreakpoint(content []block) {
	for i, b := range slices.Backward(content) {
		if !b.isThinking() {
			content[i].CacheControl = s.breakpoint
			return
		}
	}
}

// blocks puts results first, where the API requires them.
func blocks(m model.Message) []block {
	if kept := provider.Kept[block](m); kept != nil {
		return kept
	}
	var out []block
	for _, r := range m.Results {
		if r.Failed && provider.Blank(r.Text) {
			r.Text = "Error" // the API rejects an error without content
		}
		out = append(out, block{Type: "tool_result", ToolUseID: r.CallID, Content: textBlocks(r.Text), IsError: r.Failed})
	}
	for _, image := range m.Images {
		out = append(out, block{Type: "image", Source: &imageSource{"base64", image.MediaType, image.Data}})
	}
	out = append(out, textBlocks(m.Text)...)
	for _, c := range m.Calls {
		out = append(out, block{Type: "tool_use", ID: c.ID, Name: c.Name, Input: json.RawMessage(provider.Arguments(c))})
	}
	return out
}

// textBlocks returns none for blank text, which the API rejects.
func textBlocks(text string) []block {
	if provider.Blank(text) {
		return nil
	}
	return []block{{Type: "text", Text: text}}
}

func tools(offered []model.Tool) []tool {
	out := make([]tool, len(offered))
	for i, t := range offered {
		out[i] = tool{t.Name, t.Description, provider.Schema(t)}
	}
	return out
}
