package anthropic

import (
	"encoding/json"
	"slices"

	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/model/internal/provider"
)

// settings are the part of a request that never changes.
type settings struct {
	Model     string `json:"model"`
	MaxTokens int    `json:"max_tokens"`
}

type request struct {
	settings
	System   []block   `json:"system,omitempty"`
	Messages []message `json:"messages"`
	Tools    []tool    `json:"tools,omitempty"`
}

type message struct {
	Role    model.Role `json:"role"`
	Content []block    `json:"content"`
}

// A block is a piece of content of any type, sent or received.
type block struct {
	Type         string        `json:"type"`
	Text         string        `json:"text,omitempty"`
	CacheControl *cacheControl `json:"cache_control,omitempty"`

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

type cacheControl struct {
	Type string `json:"type"`
}

type tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	InputSchema json.RawMessage `json:"input_schema"`
}

// newRequest sets at most three of the four cache breakpoints that the API
// allows: after the system prompt (which covers the tools too), after the last
// stable message, and at the end of a tool loop, whose next call will repeat it.
func newRequest(s settings, req model.Request) *request {
	r := &request{
		settings: s,
		System:   textBlocks(req.System),
		Messages: make([]message, 0, len(req.Messages)),
		Tools:    tools(req.Tools),
	}
	markBreakpoint(r.System)

	signed := signedContent(req)
	stable := lastStable(req.Messages)
	for i, m := range req.Messages {
		content, ok := signed[i]
		if !ok {
			content = blocks(m)
		}
		r.add(m.Role, content)
		inToolLoop := i == len(req.Messages)-1 && len(m.Results) > 0
		if (i == stable || inToolLoop) && len(r.Messages) > 0 {
			markBreakpoint(r.Messages[len(r.Messages)-1].Content)
		}
	}
	return r
}

// add merges each run of one role into one message. Its parts stay separate
// blocks, so that a cached prefix still matches when the run grows.
func (r *request) add(role model.Role, content []block) {
	switch n := len(r.Messages); {
	case len(content) == 0:
	case n > 0 && r.Messages[n-1].Role == role:
		r.Messages[n-1].Content = append(r.Messages[n-1].Content, content...)
	default:
		r.Messages = append(r.Messages, message{role, content})
	}
}

func lastStable(messages []model.Message) int {
	for i := range slices.Backward(messages) {
		if messages[i].Stable {
			return i
		}
	}
	return -1
}

// markBreakpoint asks for caching up to the last block that may carry the mark.
func markBreakpoint(content []block) {
	for i, b := range slices.Backward(content) {
		if !b.isThinking() {
			content[i].CacheControl = &cacheControl{Type: "ephemeral"}
			return
		}
	}
}

// blocks puts results first, where the API requires them.
func blocks(m model.Message) []block {
	var out []block
	for _, r := range m.Results {
		if r.Failed && provider.Blank(r.Text) {
			r.Text = "Error" // the API rejects an error without content
		}
		out = append(out, block{Type: "tool_result", ToolUseID: r.CallID, Content: textBlocks(r.Text), IsError: r.Failed})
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
