package openairesponses

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	sdk "github.com/openai/openai-go/v3/responses"

	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/model/internal/provider"
)

type reply struct {
	provider.ErrorField
	Status     sdk.ResponseStatus `json:"status"`
	Incomplete struct {
		Reason string `json:"reason"`
	} `json:"incomplete_details"`
	Output []item `json:"output"`
	Usage  struct {
		Input   int64 `json:"input_tokens"`
		Output  int64 `json:"output_tokens"`
		Details struct {
			Cached int64 `json:"cached_tokens"`
		} `json:"input_tokens_details"`
	} `json:"usage"`
}

// An item is a piece of output of any type. It encodes as it came.
type item struct {
	functionCall
	Phase            string                                 `json:"phase"`
	Content          []struct{ Type, Text, Refusal string } `json:"content"`
	EncryptedContent string                                 `json:"encrypted_content"`

	raw json.RawMessage
}

func (it *item) UnmarshalJSON(data []byte) error {
	type fields item
	it.raw = slices.Clone(data)
	return json.Unmarshal(data, (*fields)(it))
}

func (it *item) MarshalJSON() ([]byte, error) { return it.raw, nil }

func (r *reply) Billed() model.Usage {
	return provider.InclusiveUsage(r.Usage.Input, r.Usage.Details.Cached, r.Usage.Output)
}

func (r *reply) Answer() (provider.Answer, *provider.Failure) {
	answer, refusal := read(r.Output)
	switch {
	case refusal != "", r.Incomplete.Reason == "content_filter":
		return provider.Answer{}, provider.Refused.Because(cmp.Or(refusal, "stopped by a content filter"))
	case r.Status == sdk.ResponseStatusIncomplete:
		return answer.Salvage(provider.OutputRanOut)
	case r.Status == "" && r.Output == nil:
		return provider.Answer{}, provider.ProviderError.Because("the response has no output")
	case r.Status != "" && r.Status != sdk.ResponseStatusCompleted:
		return provider.Answer{}, provider.ProviderError.Because("the run ended with status " + string(r.Status))
	}
	return answer, nil
}

func read(output []item) (answer provider.Answer, refusal string) {
	var final, commentary []string
	for _, it := range output {
		switch it.Type {
		case "function_call":
			answer.Calls = append(answer.Calls, model.Call{ID: it.CallID, Name: it.Name, Arguments: it.Arguments})
		case "message":
			var text strings.Builder
			for _, part := range it.Content {
				text.WriteString(part.Text)
				refusal = cmp.Or(refusal, part.Refusal)
			}
			if it.Phase == "commentary" {
				commentary = append(commentary, text.String())
			} else {
				final = append(final, text.String())
			}
		}
	}
	answer.Text = cmp.Or(strings.Join(final, "\n\n"), strings.Join(commentary, "\n\n"))
	if slices.ContainsFunc(output, isWorthKeeping) && canGoBack(output) {
		answer.Keep = output
	}
	return answer, refusal
}

func isWorthKeeping(it item) bool { return it.Type == "reasoning" || it.Phase != "" }

// canGoBack reports whether a server that stores nothing would accept its own
// output. It rejects reasoning that is only an id or that nothing follows, and
// some reject malformed arguments.
func canGoBack(output []item) bool {
	for i, it := range output {
		switch it.Type {
		case "reasoning":
			if it.EncryptedContent == "" && len(it.Content) == 0 || i == len(output)-1 {
				return false
			}
		case "function_call":
			if !provider.IsObject(it.Arguments) {
				return false
			}
		}
	}
	return true
}
