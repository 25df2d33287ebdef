package openai

import (
	"encoding/json"
	"strings"

	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/model/internal/provider"
)

// settings are the part of a request that never changes.
type settings struct {
	Model               string       `json:"model"`
	MaxTokens           int          `json:"max_tokens,omitempty"`
	MaxCompletionTokens int          `json:"max_completion_tokens,omitempty"`
	ReasoningEffort     model.Effort `json:"reasoning_effort,omitempty"`
}

type request struct {
	settings
	Messages []message `json:"messages"`
	Tools    []tool    `json:"tools,omitempty"`
}

type message struct {
	Role       string     `json:"role"`
	Content    any        `json:"content"` // a string, or parts if there are images
	ToolCalls  []toolCall `json:"tool_calls,omitempty"`
	ToolCallID string     `json:"tool_call_id,omitempty"`
}

type part struct {
	Type     string   `json:"type"`
	Text     string   `json:"text,omitempty"`
	ImageURL imageURL `json:"image_url,omitzero"`
}

type imageURL struct {
	URL string `json:"url"`
}

type toolCall struct {
	ID       string       `json:"id"`
	Type     string       `json:"type"`
	Function functionCall `json:"function"`
}

type functionCall struct {
	Name      string    `json:"name"`
	Arguments arguments `json:"arguments"`
}

type tool struct {
	Type     string   `json:"type"`
	Function function `json:"function"`
}

type function struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Parameters  json.RawMessage `json:"parameters"`
}

func (s settings) request(req model.Request) any {
	t := transcript{messages: make([]message, 0, len(req.Messages)+1)}
	t.say(model.Message{Role: "system", Text: req.System})
	for _, m := range req.Messages {
		for _, result := range m.Results {
			t.add(message{Role: "tool", ToolCallID: result.CallID, Content: provider.ResultText(result)})
		}
		t.say(m)
	}
	t.flush()
	return &request{settings: s, Messages: t.messages, Tools: tools(req.Tools)}
}

// A transcript merges each run of one role into one message, because many chat
// templates reject roles that do not alternate.
type transcript struct {
	messages []message
	// The last message's content until flush sets it: the parts up to its last
	// image, and the text after that.
	parts []part
	lines []string
}

func (t *transcript) say(m model.Message) {
	if m.Text == "" && len(m.Calls) == 0 && len(m.Images) == 0 {
		return
	}
	if n := len(t.messages); n == 0 || t.messages[n-1].Role != string(m.Role) {
		t.add(message{Role: string(m.Role), Content: ""})
	}
	for _, image := range m.Images {
		t.endText()
		t.parts = append(t.parts, part{Type: "image_url", ImageURL: imageURL{provider.DataURL(image)}})
	}
	if m.Text != "" {
		t.lines = append(t.lines, m.Text)
	}
	last := &t.messages[len(t.messages)-1]
	last.ToolCalls = append(last.ToolCalls, toolCalls(m.Calls)...)
}

func (t *transcript) add(m message) {
	t.flush()
	t.messages = append(t.messages, m)
}

func (t *transcript) flush() {
	switch last := len(t.messages) - 1; {
	case len(t.parts) > 0:
		t.endText()
		t.messages[last].Content, t.parts = t.parts, nil
	case len(t.lines) > 0:
		t.messages[last].Content = t.takeText()
	}
}

func (t *transcript) endText() {
	if len(t.lines) > 0 {
		t.parts = append(t.parts, part{Type: "text", Text: t.takeText()})
	}
}

func (t *transcript) takeText() string {
	text := strings.Join(t.lines, "\n")
	t.lines = t.lines[:0]
	return text
}

func toolCalls(calls []model.Call) []toolCall {
	out := make([]toolCall, len(calls))
	for i, c := range calls {
		out[i] = toolCall{c.ID, "function", functionCall{c.Name, arguments(provider.Arguments(c))}}
	}
	return out
}

func tools(offered []model.Tool) []tool {
	out := make([]tool, len(offered))
	for i, t := range offered {
		out[i] = tool{"function", function{t.Name, t.Description, provider.Schema(t)}}
	}
	return out
}
