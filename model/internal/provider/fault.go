package provider

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strings"
)

// A fault is a server's account of an error.
type fault struct {
	message    string
	labels     []string // its type and codes
	status     int      // a code that is a number
	retryDelay string   // Google: seconds, as in "1.5s"
}

// parseFault reads an error object, bare or under "error". Servers agree on
// little more, so it takes what it recognises, and else the body as the message.
func parseFault(body []byte) *fault {
	var object struct {
		Message      string
		Type, Status string
		Code         any
		Details      json.RawMessage
		Metadata     struct{ Raw string } // OpenRouter: the upstream server's words
	}
	var outer ErrorField
	if json.Unmarshal(body, &outer) == nil && outer.Fault() != nil {
		body = outer.Error
	}
	if json.Unmarshal(body, &object.Message) != nil {
		_ = json.Unmarshal(body, &object) // a field of another type spoils only itself
	}

	f := &fault{message: strings.TrimSpace(cmp.Or(object.Message, string(body)) + " " + object.Metadata.Raw)}
	code, _ := object.Code.(string)
	f.label(object.Type, object.Status, code)
	if n, ok := object.Code.(float64); ok && n >= 400 && n < 600 {
		f.status = int(n)
	}
	f.readDetails(object.Details)
	return f
}

// readDetails reads Anthropic's details, an object, or Google's, a list.
func (f *fault) readDetails(details json.RawMessage) {
	var anthropic struct {
		ErrorCode string `json:"error_code"`
	}
	var google []struct {
		Reason     string                     // ErrorInfo
		RetryDelay string                     // RetryInfo
		Violations []struct{ QuotaID string } // QuotaFailure
	}
	_, _ = json.Unmarshal(details, &anthropic), json.Unmarshal(details, &google)
	f.label(anthropic.ErrorCode)
	for _, detail := range google {
		f.label(detail.Reason)
		f.retryDelay = cmp.Or(f.retryDelay, detail.RetryDelay)
		for _, violation := range detail.Violations {
			f.label(violation.QuotaID)
		}
	}
}

// readAWSHeaders takes the error's type, which AWS sends as a header. It also
// hides the session token, which AWS quotes when a signature does not match.
func (f *fault) readAWSHeaders(res *http.Response) {
	errorType, _, _ := strings.Cut(res.Header.Get("X-Amzn-Errortype"), ":")
	f.label(errorType)
	if res.Request == nil {
		return
	}
	if token := res.Request.Header.Get("X-Amz-Security-Token"); token != "" {
		f.message = strings.ReplaceAll(f.message, token, redacted)
	}
}

func (f *fault) label(labels ...string) {
	for _, label := range labels {
		if label != "" {
			f.labels = append(f.labels, label)
		}
	}
}

func (f *fault) String() string {
	if len(f.labels) == 0 {
		return cmp.Or(f.message, "no message")
	}
	return f.message + " (" + strings.Join(f.labels, ", ") + ")"
}

// ErrorField is the "error" of an object that may otherwise hold an answer.
type ErrorField struct {
	Error json.RawMessage `json:"error"`
}

// Fault returns the field's value, or nil if that is one of the ways to say
// that there is no error.
func (e ErrorField) Fault() []byte {
	switch string(e.Error) {
	case "", "null", "false", `""`, "{}":
		return nil
	}
	return e.Error
}
