package provider

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
)

// statusOverloaded is Anthropic's own status for being at capacity.
const statusOverloaded = 529

// A fault is a server's account of an error.
type fault struct {
	message string
	labels  []string // its type and codes
	status  int      // a code that is a number
}

// parseFault reads an error object, bare or under "error". Servers agree on
// little more, so it takes what it recognises, and else the body as the message.
func parseFault(body []byte) fault {
	var object struct {
		Message string
		Type    string
		Code    any
		Details struct {
			ErrorCode string `json:"error_code"` // Anthropic
		}
		Metadata struct{ Raw string } // OpenRouter: the upstream server's words
	}
	var outer struct{ Error json.RawMessage }
	if json.Unmarshal(body, &outer) == nil && ErrorObject(outer.Error) != nil {
		body = outer.Error
	}
	if json.Unmarshal(body, &object.Message) != nil {
		_ = json.Unmarshal(body, &object) // a field of another type spoils only itself
	}

	f := fault{message: strings.TrimSpace(cmp.Or(object.Message, string(body)) + " " + object.Metadata.Raw)}
	code, _ := object.Code.(string)
	for _, label := range []string{object.Type, code, object.Details.ErrorCode} {
		if label != "" {
			f.labels = append(f.labels, label)
		}
	}
	if n, ok := object.Code.(float64); ok && n >= 400 && n < 600 {
		f.status = int(n)
	}
	return f
}

// ErrorObject returns the value of an "error" field, or nil if that is one of
// the ways to say that there is none.
func ErrorObject(field json.RawMessage) []byte {
	switch string(field) {
	case "", "null", "false", `""`, "{}":
		return nil
	}
	return field
}

func (f fault) String() string {
	if len(f.labels) == 0 {
		return cmp.Or(f.message, "no message")
	}
	return f.message + " (" + strings.Join(f.labels, ", ") + ")"
}

// cause sorts a fault that came with the given status. A status is too coarse
// alone: 429 may mean slow down, send less, or pay.
func (f fault) cause(status int) Cause {
	if status < http.StatusMultipleChoices {
		status = f.impliedStatus()
	}
	switch {
	case status < http.StatusBadRequest:
		return badURL
	case status == http.StatusUnauthorized:
		return badKey
	case status == http.StatusPaymentRequired, f.isQuota():
		return quota
	case status == http.StatusForbidden:
		return noAccess
	case status == http.StatusTooManyRequests && f.says("request too large"):
		return TooLong // larger than a whole minute's allowance: no wait would help
	case status == http.StatusTooManyRequests:
		return rateLimit
	case status == http.StatusRequestEntityTooLarge, f.isTooLong():
		return TooLong
	case status == http.StatusServiceUnavailable, status == statusOverloaded:
		return overloaded
	case status == http.StatusRequestTimeout, status == http.StatusGatewayTimeout:
		return timeout
	case status == http.StatusConflict, status >= http.StatusInternalServerError:
		return ProviderError
	case f.is("content_filter", "content_policy_violation"):
		return Refused
	case f.is("model_not_found"), status == http.StatusNotFound && f.says("model"):
		return unknownModel
	case status == http.StatusNotFound, status == http.StatusMethodNotAllowed:
		return badURL
	}
	return badRequest
}

// impliedStatus is the status that a fault inside a successful response would
// have had by itself.
func (f fault) impliedStatus() int {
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
	case f.is("invalid_request_error", "content_filter"):
		return http.StatusBadRequest
	}
	return http.StatusInternalServerError
}

// isQuota does not look for the word "quota", which some call their rate limits.
func (f fault) isQuota() bool {
	return f.is("insufficient_quota", "billing_error", "enforced_spend_limit_reached", "contract_spend_limit_reached") ||
		f.says("credit balance is too low", "api usage limits")
}

// isTooLong falls back on wording, as most servers have no code for this.
func (f fault) isTooLong() bool {
	return f.is("context_length_exceeded", "exceed_context_size_error", "string_above_max_length") ||
		f.says(
			"prompt is too long", "input is too long",
			"context length", "context window", "context size", "context limit",
			"maximum prompt length", "maximum model length",
			"reduce the length of the messages", "exceeds the maximum number of tokens",
		)
}

func (f fault) is(labels ...string) bool {
	return slices.ContainsFunc(labels, func(label string) bool { return slices.Contains(f.labels, label) })
}

func (f fault) says(phrases ...string) bool {
	message := strings.ToLower(f.message)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(message, phrase) })
}
