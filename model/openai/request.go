package openai

import (
	"encoding/json"
	"strings"

	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/model/internal/provider"
)

// settings are the part of a request that never changes.
type settings struct {
	Model               string `json:"model"`
	MaxTokens           int    `json:"max_tokens,omitempty"`
	MaxCompletionTokens int    `json:"max_completion_tokens,omitempty"`
}

type request struct {
	settings
	Messages []message `json:"messages"`
	Tools    []tool    `json:"tools,omitempty"`
}

type message struct {
	Role       string     `json:"role"`
	Content    string     `json:"content"`
	ToolCalls  []toolCall `json:"tool_calls,omitempty"`
	ToolCallID string     `json:"tool_call_id,omitempty"`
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

func newRequest(s settings, req model.Request) *request {
	t := transcript{messages: make([]message, 0, len(req.Messages)+1)}
	t.say("system", req.System, nil)
	for _, m := range req.Messages {
		for _, result := range m.Results {
			t.add(message{Role: "tool", ToolCallID: result.CallID, Content: resultText(result)})
		}
		t.say(string(m.Role), m.Text, toolCalls(m.Calls))
	}
	t.flush()
	return &request{settings: s, Messages: t.messages, Tools: tools(req.Tools)}
}

// A transcript merges each run of one role into one message, because many chat
// templates reject roles that do not alternate.
type transcript struct {
	messages []message
	lines    []string // the last message's text, until flush joins it
}

func (t *transcript) say(role, text string, calls []toolCall) {
	if text == "" && len(calls) == 0 {
		return
	}
	if n := len(t.messages); n == 0 || t.messages[n-1].Role != role {
		t.add(message{Role: role})
	}
	if text != "" {
		t.lines = append(t.lines, text)
	}
	last := &t.messages[len(t.messages)-1]
	last.ToolCalls = append(last.ToolCalls, calls...)
}

func (t *transcript) add(m message) {
	t.flush()
	t.messages = append(t.messages, m)
}

func (t *transcript) flush() {
	if len(t.lines) > 0 {
		t.messages[len(t.messages)-1].Content = strings.Join(t.lines, "\n")
		t.lines = t.lines[:0]
	}
}

// resultText says in words that a call failed, as the API has no flag for it.
func resultText(r model.Result) string {
	if r.Failed && !strings.HasPrefix(r.Text, "Error") {
		return "Error: " + r.Text
	}
	return r.Text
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
