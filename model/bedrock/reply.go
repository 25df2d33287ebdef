package bedrock

import (
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime/types"

	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/model/internal/provider"
)

type reply struct {
	provider.ErrorField
	Output struct {
		Message provider.Turn[block] `json:"message"`
	} `json:"output"`
	StopReason types.StopReason `json:"stopReason"`
	Usage      struct {
		Input        int64 `json:"inputTokens"`
		CacheWritten int64 `json:"cacheWriteInputTokens"`
		CacheRead    int64 `json:"cacheReadInputTokens"`
		Output       int64 `json:"outputTokens"`
	} `json:"usage"`
}

func (r *reply) Billed() model.Usage {
	u := r.Usage
	return model.Usage{Input: u.Input + u.CacheWritten, Cached: u.CacheRead, Output: u.Output}
}

func (r *reply) Answer() (provider.Answer, *provider.Failure) {
	content := r.Output.Message.Content
	cause := provider.ProviderError // such as a malformed call, which another try may not repeat
	switch r.StopReason {
	case types.StopReasonEndTurn, types.StopReasonToolUse, types.StopReasonStopSequence:
		return read(content), nil
	case types.StopReasonMaxTokens:
		return provider.SalvageBlocks(content, block.isCall, read, provider.OutputRanOut)
	case types.StopReasonModelContextWindowExceeded:
		return provider.SalvageBlocks(content, block.isCall, read, provider.ContextRanOut)
	case "":
		return provider.Answer{}, cause.Because("the response is not a message")
	case types.StopReasonContentFiltered, types.StopReasonGuardrailIntervened, "refusal":
		cause = provider.Refused
	}
	return provider.Answer{}, cause.Because("the run ended with " + string(r.StopReason))
}

func (b block) isCall() bool      { return b.ToolUse != nil }
func (b block) isReasoning() bool { return b.Reasoning != nil }

func read(content []block) provider.Answer {
	var answer provider.Answer
	var text strings.Builder
	for _, b := range content {
		text.WriteString(b.Text)
		if call := b.ToolUse; call != nil {
			answer.Calls = append(answer.Calls, model.Call{ID: call.ID, Name: call.Name, Arguments: string(call.Input)})
		}
	}
	answer.Text = text.String()
	if slices.ContainsFunc(content, block.isReasoning) {
		answer.Keep = slices.DeleteFunc(content, func(b block) bool { return !b.isCall() && !b.isReasoning() && provider.Blank(b.Text) })
	}
	return answer
}
