package anthropic

import (
	"cmp"
	"slices"
	"strings"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"

	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/model/internal/provider"
)

type reply struct {
	provider.ErrorField
	Content     []block        `json:"content"`
	StopReason  sdk.StopReason `json:"stop_reason"`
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

func (r *reply) Billed() model.Usage {
	u := r.Usage
	return model.Usage{Input: u.Input + u.CacheWritten, Cached: u.CacheRead, Output: u.Output}
}

func (r *reply) Answer() (provider.Answer, *provider.Failure) {
	if r.Content == nil && r.StopReason == "" {
		return provider.Answer{}, provider.ProviderError.Because("the response is not a message")
	}
	switch r.StopReason {
	case sdk.StopReasonRefusal:
		return provider.Answer{}, provider.Refused.Because(cmp.Or(r.StopDetails.Explanation, "the model refused"))
	case sdk.StopReasonMaxTokens:
		return provider.SalvageBlocks(r.Content, block.isCall, read, provider.OutputRanOut)
	case sdk.StopReasonModelContextWindowExceeded:
		return provider.SalvageBlocks(r.Content, block.isCall, read, provider.ContextRanOut)
	}
	return read(r.Content), nil
}

func (b block) isCall() bool { return b.Type == "tool_use" }

func read(content []block) provider.Answer {
	var answer provider.Answer
	var text strings.Builder
	for _, b := range content {
		switch {
		case b.Type == "text":
			text.WriteString(b.Text)
		case b.isCall():
			answer.Calls = append(answer.Calls, model.Call{ID: b.ID, Name: b.Name, Arguments: string(b.Input)})
		}
	}
	answer.Text = text.String()
	if slices.ContainsFunc(content, block.isThinking) {
		answer.Keep = slices.DeleteFunc(content, func(b block) bool { return b.Type == "text" && provider.Blank(b.Text) })
	}
	return answer
}
