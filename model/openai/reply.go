package openai

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"strings"

	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/model/internal/provider"
)

// callIDLength is the only one that Mistral's chat templates accept.
const callIDLength = 9

type reply struct {
	Choices []choice        `json:"choices"`
	Error   json.RawMessage `json:"error"`
	Usage   struct {
		Prompt     int64 `json:"prompt_tokens"`
		Completion int64 `json:"completion_tokens"`
		Details    struct {
			Cached int64 `json:"cached_tokens"`
		} `json:"prompt_tokens_details"`
	} `json:"usage"`
}

type choice struct {
	FinishReason string          `json:"finish_reason"`
	Error        json.RawMessage `json:"error"`
	Message      struct {
		Content   content    `json:"content"`
		Refusal   string     `json:"refusal"`
		ToolCalls []toolCall `json:"tool_calls"`
	} `json:"message"`
}

// Fault implements [provider.Reply].
func (r *reply) Fault() []byte {
	if fault := provider.ErrorObject(r.Error); fault != nil || len(r.Choices) == 0 {
		return fault
	}
	return provider.ErrorObject(r.Choices[0].Error)
}

// usage takes the cached tokens out of the prompt's, which include them.
func (r *reply) usage() model.Usage {
	cached := max(r.Usage.Details.Cached, 0)
	return model.Usage{Input: max(r.Usage.Prompt, cached) - cached, Cached: cached, Output: max(r.Usage.Completion, 0)}
}

// message returns what the model said, unless the run failed.
func (m *Model) message(r *reply) (model.Message, error) {
	if len(r.Choices) == 0 {
		return model.Message{}, m.endpoint.Fail(provider.ProviderError, "the response has no choices")
	}
	c := r.Choices[0]
	if c.Message.Refusal != "" || c.FinishReason == "content_filter" {
		return model.Message{}, m.endpoint.Fail(provider.Refused, cmp.Or(c.Message.Refusal, "stopped by a content filter"))
	}
	asked := c.Message.ToolCalls
	said := model.Message{Role: model.Assistant, Text: string(c.Message.Content), Calls: calls(asked)}
	switch c.FinishReason {
	case "error", "abort":
		return model.Message{}, m.endpoint.Fail(provider.ProviderError, "the run ended with finish_reason "+c.FinishReason)
	case "length":
		lastCallCut := len(asked) > 0 && !provider.IsObject(string(asked[len(asked)-1].Function.Arguments))
		var usable bool
		if said, usable = provider.Salvage(said, lastCallCut); !usable {
			return model.Message{}, m.endpoint.Fail(provider.OutputLimit,
				"the output was cut off before it was usable: raise max_output_tokens or the server's context size")
		}
	}
	return said, nil
}

// calls gives each call an id of its own and arguments, as not every server does.
func calls(asked []toolCall) []model.Call {
	var out []model.Call
	seen := make(map[string]bool)
	for _, c := range asked {
		if c.ID == "" || seen[c.ID] {
			c.ID = rand.Text()[:callIDLength]
		}
		seen[c.ID] = true
		if provider.Blank(string(c.Function.Arguments)) {
			c.Function.Arguments = "{}"
		}
		out = append(out, model.Call{ID: c.ID, Name: c.Function.Name, Arguments: string(c.Function.Arguments)})
	}
	return out
}

// arguments is JSON in a string. Some servers send the JSON itself.
type arguments string

func (a *arguments) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(a)) != nil {
		*a = arguments(data)
	}
	return nil
}

// content is a string. Some servers send a list of parts, with reasoning among them.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, (*string)(c))
	}
	var parts []struct{ Type, Text string }
	if err := json.Unmarshal(data, &parts); err != nil {
		return err
	}
	var text strings.Builder
	for _, part := range parts {
		if part.Type == "text" {
			text.WriteString(part.Text)
		}
	}
	*c = content(text.String())
	return nil
}
