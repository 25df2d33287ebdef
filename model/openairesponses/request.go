package openairesponses

import (
	"encoding/json"

	sdk "github.com/openai/openai-go/v3/responses"

	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/model/internal/provider"
)

// settings are the part of a request that never changes.
type settings struct {
	Model           string                   `json:"model"`
	Store           bool                     `json:"store"`
	MaxOutputTokens int                      `json:"max_output_tokens,omitempty"`
	Reasoning       reasoning                `json:"reasoning,omitzero"`
	Include         []sdk.ResponseIncludable `json:"include,omitempty"`
}

type reasoning struct {
	Effort model.Effort `json:"effort"`
}

func newSettings(cfg Config) settings {
	s := settings{Model: cfg.Name, MaxOutputTokens: cfg.MaxOutputTokens, Reasoning: reasoning{cfg.Effort}}
	// OpenAI sends encrypted reasoning unasked, but other servers may not. Only a
	// model known to reason is asked, since one that does not may reject that.
	if cfg.Effort != "" {
		s.Include = []sdk.ResponseIncludable{sdk.ResponseIncludableReasoningEncryptedContent}
	}
	return s
}

type request struct {
	settings
	Instructions string `json:"instructions,omitempty"`
	Input        []any  `json:"input"`
	Tools        []tool `json:"tools,omitempty"`
}

type message[Content string | []part] struct {
	Type    string     `json:"type"`
	Role    model.Role `json:"role"`
	Content Content    `json:"content"`
}

type part struct {
	Type     string `json:"type"`
	Text     string `json:"text,omitempty"`
	ImageURL string `json:"image_url,omitempty"`
	Detail   string `json:"detail,omitempty"`
}

// A functionCall has no item id, by which the server would look for its reasoning.
type functionCall struct {
	Type      string `json:"type"`
	CallID    string `json:"call_id"`
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

type functionOutput struct {
	Type   string `json:"type"`
	CallID string `json:"call_id"`
	Output string `json:"output"`
}

type tool struct {
	Type        string          `json:"type"`
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Parameters  json.RawMessage `json:"parameters"`
	// Strict is sent as false: left out, it may make optional arguments required.
	Strict bool `json:"strict"`
}

func (s settings) request(req model.Request) any {
	r := &request{settings: s, Instructions: req.System, Input: make([]any, 0, len(req.Messages))}
	for _, m := range req.Messages {
		r.add(m)
	}
	for _, t := range req.Tools {
		r.Tools = append(r.Tools, tool{Type: "function", Name: t.Name, Description: t.Description, Parameters: provider.Schema(t)})
	}
	return r
}

func (r *request) add(m model.Message) {
	if kept := provider.Kept[json.RawMessage](m); kept != nil {
		for _, item := range kept {
			r.Input = append(r.Input, item)
		}
		return
	}
	for _, result := range m.Results {
		r.Input = append(r.Input, functionOutput{"function_call_output", result.CallID, provider.ResultText(result)})
	}
	switch {
	case len(m.Images) > 0:
		r.Input = append(r.Input, message[[]part]{"message", m.Role, parts(m)})
	case m.Text != "":
		r.Input = append(r.Input, message[string]{"message", m.Role, m.Text})
	}
	for _, c := range m.Calls {
		r.Input = append(r.Input, functionCall{"function_call", c.ID, c.Name, provider.Arguments(c)})
	}
}

func parts(m model.Message) []part {
	var out []part
	for _, image := range m.Images {
		out = append(out, part{Type: "input_image", ImageURL: provider.DataURL(image), Detail: "auto"})
	}
	if m.Text != "" {
		out = append(out, part{Type: "input_text", Text: m.Text})
	}
	return out
}
