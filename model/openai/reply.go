package openai

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/model/internal/provider"
)

type reply struct {
	provider.ErrorField
	Choices []choice `json:"choices"`
	Usage   struct {
		Prompt     int64 `json:"prompt_tokens"`
		Completion int64 `json:"completion_tokens"`
		Details    struct {
			Cached int64 `json:"cached_tokens"`
		} `json:"prompt_tokens_details"`
	} `json:"usage"`
}

type choice struct {
	provider.ErrorField
	FinishReason string `json:"finish_reason"`
	Message      struct {
		Content   content    `json:"content"`
		Refusal   string     `json:"refusal"`
		ToolCalls []toolCall `json:"tool_calls"`
	} `json:"message"`
}

func (r *reply) Fault() []byte {
	if fault := r.ErrorField.Fault(); fault != nil || len(r.Choices) == 0 {
		return fault
	}
	return r.Choices[0].Fault()
}

func (r *reply) Billed() model.Usage {
	return provider.InclusiveUsage(r.Usage.Prompt, r.Usage.Details.Cached, r.Usage.Completion)
}

func (r *reply) Answer() (provider.Answer, *provider.Failure) {
	if len(r.Choices) == 0 {
		return provider.Answer{}, provider.ProviderError.Because("the response has no choices")
	}
	c := r.Choices[0]
	if c.Message.Refusal != "" || c.FinishReason == "content_filter" {
		return provider.Answer{}, provider.Refused.Because(cmp.Or(c.Message.Refusal, "stopped by a content filter"))
	}
	answer := provider.Answer{Text: string(c.Message.Content)}
	for _, call := range c.Message.ToolCalls {
		answer.Calls = append(answer.Calls, model.Call{ID: call.ID, Name: call.Function.Name, Arguments: string(call.Function.Arguments)})
	}
	switch c.FinishReason {
	case "error", "abort":
		return provider.Answer{}, provider.ProviderError.Because("the run ended with finish_reason " + c.FinishReason)
	case "length":
		return answer.Salvage(provider.OutputRanOut)
	}
	return answer, nil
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
