package gemini

import (
	"cmp"
	"slices"
	"strings"

	"google.golang.org/genai"

	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/model/internal/provider"
)

type reply struct {
	provider.ErrorField
	Candidates []struct {
		Content       content            `json:"content"`
		FinishReason  genai.FinishReason `json:"finishReason"`
		FinishMessage string             `json:"finishMessage"`
	} `json:"candidates"`
	PromptFeedback struct {
		BlockReason string `json:"blockReason"`
	} `json:"promptFeedback"`
	Usage struct {
		Prompt     int64 `json:"promptTokenCount"`
		Cached     int64 `json:"cachedContentTokenCount"`
		Candidates int64 `json:"candidatesTokenCount"`
		Thoughts   int64 `json:"thoughtsTokenCount"`
	} `json:"usageMetadata"`
}

func (r *reply) Billed() model.Usage {
	u := r.Usage
	return provider.InclusiveUsage(u.Prompt, u.Cached, u.Candidates+u.Thoughts)
}

func (r *reply) Answer() (provider.Answer, *provider.Failure) {
	if reason := r.PromptFeedback.BlockReason; reason != "" {
		return provider.Answer{}, provider.Refused.Because("the prompt was blocked: " + reason)
	}
	if len(r.Candidates) == 0 {
		return provider.Answer{}, provider.ProviderError.Because("the response has no candidates")
	}
	c := r.Candidates[0]
	cause := provider.ProviderError // such as a malformed call, which another try may not repeat
	switch c.FinishReason {
	case "", genai.FinishReasonStop:
		return read(c.Content.Parts), nil
	case genai.FinishReasonMaxTokens, genai.FinishReasonContinuation:
		return read(c.Content.Parts).Salvage(provider.OutputRanOut)
	case genai.FinishReasonSafety, genai.FinishReasonRecitation, genai.FinishReasonLanguage,
		genai.FinishReasonBlocklist, genai.FinishReasonProhibitedContent, genai.FinishReasonSPII,
		genai.FinishReasonImageSafety, genai.FinishReasonImageProhibitedContent, genai.FinishReasonImageRecitation,
		genai.FinishReasonEscalation, genai.FinishReasonPupLimitedDisabled, genai.FinishReasonModelArmor:
		cause = provider.Refused
	}
	return provider.Answer{}, cause.Because("the run ended with " + string(c.FinishReason) + " " + c.FinishMessage)
}

func read(parts []part) provider.Answer {
	var answer provider.Answer
	var text strings.Builder
	for _, p := range parts {
		switch call := p.FunctionCall; {
		case call != nil:
			id := cmp.Or(call.ID, provider.NewCallID())
			answer.Calls = append(answer.Calls, model.Call{ID: id, Name: call.Name, Arguments: cmp.Or(string(call.Args), "{}")})
		case p.Text != nil && !p.Thought:
			text.WriteString(*p.Text)
		}
	}
	answer.Text = text.String()
	if slices.ContainsFunc(parts, func(p part) bool { return p.ThoughtSignature != "" }) {
		answer.Keep = parts
	}
	return answer
}
