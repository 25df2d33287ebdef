package provider

import (
	"net/http"
	"slices"
	"strings"
)

const (
	statusCancelled  = 499 // Google's
	statusOverloaded = 529 // Anthropic's
)

// causeOfLabel holds the types and codes that say more than their status does.
var causeOfLabel = map[string]Cause{
	// OpenAI and Azure
	"insufficient_quota":             quota,
	"model_not_found":                unknownModel,
	"data_residency_mismatch":        noAccess,
	"content_filter":                 Refused,
	"content_policy_violation":       Refused,
	"image_content_policy_violation": Refused,
	"misalignment_policy_violation":  Refused,
	"bio_policy":                     Refused,
	"invalid_prompt":                 Refused,
	// Anthropic
	"billing_error":                quota,
	"enforced_spend_limit_reached": quota,
	"contract_spend_limit_reached": quota,
	// Google
	"API_KEY_INVALID":     badKey,
	"FAILED_PRECONDITION": noAccess,
	// AWS
	"ExpiredTokenException":         badKey,
	"IncompleteSignature":           badKey,
	"IncompleteSignatureException":  badKey,
	"InvalidClientTokenId":          badKey,
	"InvalidSignatureException":     badKey,
	"UnrecognizedClientException":   badKey,
	"NotAuthorized":                 noAccess,
	"ModelNotReadyException":        overloaded,
	"ServiceQuotaExceededException": rateLimit,
}

// cause sorts a fault that came with the given status. A status is too coarse
// alone: 429 may mean slow down, send less, or pay.
func (f *fault) cause(status int) Cause {
	if status < http.StatusMultipleChoices {
		status = f.impliedStatus()
	}
	labelled, isLabelled := f.labelledCause()
	switch {
	case status < http.StatusBadRequest:
		return badURL
	case status == http.StatusUnauthorized, f.says("make sure your api key is valid", "invalid api key format"):
		return badKey
	case status == http.StatusPaymentRequired, f.isQuota():
		return quota
	case isLabelled:
		return labelled
	case status == http.StatusForbidden, f.says("use case details have not been submitted"):
		return noAccess
	case status == http.StatusTooManyRequests && f.says("request too large"):
		return TooLong // larger than a whole minute's allowance: no wait would help
	case status == http.StatusTooManyRequests:
		return rateLimit
	case status == http.StatusRequestEntityTooLarge, f.isTooLong():
		return TooLong
	case status == http.StatusNotFound && f.says("model"), f.is("ResourceNotFoundException"), f.says("model identifier is invalid"):
		return unknownModel
	case f.says("image input is not supported"):
		return badRequest // llama.cpp sends it as a 500
	}
	return causeOfStatus(status)
}

func causeOfStatus(status int) Cause {
	switch status {
	case http.StatusServiceUnavailable, statusOverloaded:
		return overloaded
	case http.StatusRequestTimeout, http.StatusGatewayTimeout:
		return timeout
	case http.StatusConflict, http.StatusFailedDependency, statusCancelled:
		return ProviderError
	case http.StatusNotFound, http.StatusMethodNotAllowed:
		return badURL
	}
	if status >= http.StatusInternalServerError {
		return ProviderError
	}
	return badRequest
}

func (f *fault) labelledCause() (Cause, bool) {
	for _, label := range f.labels {
		if cause, ok := causeOfLabel[label]; ok {
			return cause, true
		}
	}
	return Cause{}, false
}

// impliedStatus is the status that a fault inside a successful response would
// have had by itself.
func (f *fault) impliedStatus() int {
	switch {
	case f.status != 0:
		return f.status
	case f.is("authentication_error", "invalid_api_key"):
		return http.StatusUnauthorized
	case f.is("permission_error"):
		return http.StatusForbidden
	case f.is("rate_limit_error", "rate_limit_exceeded"):
		return http.StatusTooManyRequests
	case f.is("overloaded_error"):
		return statusOverloaded
	case f.is("invalid_request_error"), f.hasLabelWith("image"):
		return http.StatusBadRequest
	}
	return http.StatusInternalServerError
}

// isQuota does not look for the word "quota", which some call their rate limits.
// Google states a delay of seconds even when the day's quota is spent, or is zero.
func (f *fault) isQuota() bool {
	return f.hasLabelWith("PerDay") || f.says(
		"credit balance is too low", "api usage limits",
		"credits are depleted", "spending cap", ", limit: 0",
		"too many tokens per day",
	)
}

// isTooLong falls back on wording, as most servers have no code for this.
func (f *fault) isTooLong() bool {
	return f.is("context_length_exceeded", "exceed_context_size_error", "string_above_max_length") ||
		f.says(
			"prompt is too long", "input is too long",
			"context length", "context window", "context size", "context limit",
			"maximum prompt length", "maximum model length",
			"reduce the length of the messages", "exceeds the maximum number of tokens",
			"too many input tokens", "input tokens exceeded", "payload size exceeds",
		)
}

func (f *fault) is(labels ...string) bool {
	return slices.ContainsFunc(labels, func(label string) bool { return slices.Contains(f.labels, label) })
}

func (f *fault) hasLabelWith(part string) bool {
	return slices.ContainsFunc(f.labels, func(label string) bool { return strings.Contains(label, part) })
}

func (f *fault) says(phrases ...string) bool {
	message := strings.ToLower(f.message)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(message, phrase) })
}
