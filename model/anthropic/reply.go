package anthropic

import (
	"cmp"
	"encoding/json"
	"strings"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"

	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/model/internal/provider"
)

type reply struct {
	Content     []block         `json:"content"`
	Error       json.RawMessage `json:"error"`
	StopReason  sdk.StopReason  `json:"stop_reason"`
	StopDetails struct {
		Explanation string `json:"explanation"`
	} `json:"stop_details"`
	Usage struct {
		Input        int64 `json:"input_tokens"`
		CacheWritten int64 `json:"cache_creation_input_tokens"`
		CacheRead    int64 `json:"cache_read_input_tokens"`
		Output       int64 `json:"output_tokens"`
	} `json:"usage"`
}

// Fault implements [provider.Reply].
func (r *reply) Fault() []byte { return provider.ErrorObject(r.Error) }

func (r *reply) usage() model.Usage {
	u := r.Usage
	return model.Usage{Input: max(u.Input+u.CacheWritten, 0), Cached: max(u.CacheRead, 0), Output: max(u.Output, 0)}
}

// message returns what the model said in answer to req, unless the run failed.
func (m *Model) message(req model.Request, r *reply) (model.Message, error) {
	if r.Content == nil && r.StopReason == "" {
		return model.Message{}, m.endpoint.Fail(provider.ProviderError, "the response is not a message")
	}
	content, said := r.Content, readContent(r.Content)
	switch r.StopReason {
	case sdk.StopReasonRefusal:
		return model.Message{}, m.endpoint.Fail(provider.Refused, cmp.Or(r.StopDetails.Explanation, "the model refused"))
	case sdk.StopReasonMaxTokens, sdk.StopReasonModelContextWindowExceeded:
		// The input of a call that was cut is still valid JSON, so only its
		// place tells.
		lastCallCut := len(content) > 0 && content[len(content)-1].Type == "tool_use"
		if lastCallCut {
			content = content[:len(content)-1]
		}
		var usable bool
		if said, usable = provider.Salvage(said, lastCallCut); !usable {
			return model.Message{}, m.cutOff(r.StopReason)
		}
	}
	said.Opaque = keepThinking(req, said, content)
	return said, nil
}

func (m *Model) cutOff(reason sdk.StopReason) error {
	if reason == sdk.StopReasonModelContextWindowExceeded {
		return m.endpoint.Fail(provider.TooLong, "the context window filled before the output was usable")
	}
	return m.endpoint.Fail(provider.OutputLimit, "the output was cut off before it was usable: raise max_output_tokens")
}

func readContent(content []block) model.Message {
	said := model.Message{Role: model.Assistant}
	var text strings.Builder
	for _, b := range content {
		switch b.Type {
		case "text":
			text.WriteString(b.Text)
		case "tool_use":
			said.Calls = append(said.Calls, model.Call{ID: b.ID, Name: b.Name, Arguments: cmp.Or(string(b.Input), "{}")})
		}
	}
	said.Text = text.String()
	return said
}
