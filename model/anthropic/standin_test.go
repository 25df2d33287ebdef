package anthropic_test

import (
	"fmt"

	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/model/anthropic"
	"github.com/gavel/gavel/model/modeltest"
)

const (
	usage    = `{"input_tokens":8,"cache_creation_input_tokens":12,"cache_read_input_tokens":80,"output_tokens":5,"service_tier":"standard"}`
	hello    = `{"type":"text","text":"Hello.","citations":null}`
	checking = `{"type":"text","text":"Checking."}`
	osloCall = `{"type":"tool_use","id":"call_1","name":"weather","input":{"city":"Oslo"}}`
	limaCall = `{"type":"tool_use","id":"call_2","name":"weather","input":{"city":"Lima"}}`
	cutCall  = `{"type":"tool_use","id":"call_2","name":"weather","input":{}}`
	thinking = `{"type":"thinking","thinking":"","signature":"` + modeltest.Signature + `"}`
	redacted = `{"type":"redacted_thinking","data":"aGlkZGVu"}`
	cached   = `"cache_control":{"type":"ephemeral"}`
)

func message(stopReason, content string) modeltest.Reply {
	return modeltest.Reply{Body: fmt.Sprintf(`{"id":"msg_1","type":"message","role":"assistant","model":"test-model",
		"content":[%s],"stop_reason":%q,"stop_details":null,"stop_sequence":null,"usage":%s}`, content, stopReason, usage)}
}

func apiError(status int, kind, message string) modeltest.Reply {
	return modeltest.Reply{Status: status, Body: fmt.Sprintf(`{"type":"error","error":{"type":%q,"message":%q},"request_id":"req_1"}`, kind, message)}
}

var standIn = modeltest.Provider{
	New: func(cfg modeltest.Config) (model.Model, error) { return anthropic.New(cfg) },
	Env: []string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_BASE_URL", "ANTHROPIC_PROFILE", "ANTHROPIC_CONFIG_DIR", "ANTHROPIC_CUSTOM_HEADERS"},

	Text:     message("end_turn", hello),
	Empty:    message("end_turn", ""),
	Calls:    message("tool_use", checking+","+osloCall+","+limaCall),
	CutText:  message("max_tokens", hello),
	CutCalls: message("max_tokens", checking+","+osloCall+","+cutCall),
	Reasoned: message("tool_use", thinking+","+osloCall),

	ToolLoop: `{
		"model":"test-model",
		"max_tokens":8192,
		"system":[{"type":"text","text":"Be brief.",` + cached + `}],
		"messages":[
			{"role":"user","content":[{"type":"text","text":"Oslo or Lima?"}]},
			{"role":"assistant","content":[` + checking + `,` + osloCall + `,` + limaCall + `]},
			{"role":"user","content":[
				{"type":"tool_result","tool_use_id":"call_1","content":[{"type":"text","text":"Snow."}]},
				{"type":"tool_result","tool_use_id":"call_2","content":[{"type":"text","text":"no station"}],"is_error":true,` + cached + `}]}],
		"tools":[{"name":"weather","description":"Reports the weather.",
			"input_schema":` + string(modeltest.ToolLoop().Tools[0].Schema) + `}]}`,
	Tuned: `{"model":"test-model","max_tokens":300,"output_config":{"effort":"low"},
		"system":[{"type":"text","text":"Be brief.","cache_control":{"type":"ephemeral","ttl":"1h"}}],
		"messages":[{"role":"user","content":[{"type":"text","text":"Hi."}]}]}`,
	Conversation: "messages",
	Pictures: `[{"role":"user","content":[
		{"type":"text","text":"Look."},
		{"type":"image","source":{"type":"base64","media_type":"image/png","data":"` + modeltest.PNG + `"}},
		{"type":"text","text":"This?"},
		{"type":"text","text":"` + modeltest.LeftOut + `That?"}]}]`,
	Inherited: `[
		{"role":"user","content":[{"type":"text","text":"Oslo or Lima?"}]},
		{"role":"assistant","content":[{"type":"tool_use","id":"call00000","name":"weather","input":{"city":"Oslo"}}]},
		{"role":"user","content":[{"type":"tool_result","tool_use_id":"call00000","content":[{"type":"text","text":"Snow."}]}]},
		{"role":"assistant","content":[{"type":"tool_use","id":"call00001","name":"made_up","input":{}}]},
		{"role":"user","content":[{"type":"tool_result","tool_use_id":"call00001","is_error":true,
			"content":[{"type":"text","text":"Error: no such tool"}],` + cached + `}]}]`,

	RateLimit: apiError(429, "rate_limit_error", "This request would exceed the rate limit for your organization of 20,000 input tokens per minute. "+
		"Please reduce the prompt length or the maximum tokens requested, or try again later."),
	Failures: failures,
}

var failures = []modeltest.Failure{
	{Name: "bad key", Kind: model.Permanent, Code: "bad-key", Says: "authentication_error",
		Reply: apiError(401, "authentication_error", "invalid x-api-key")},
	{Name: "no permission", Kind: model.Permanent, Code: "no-access", Says: "permission",
		Reply: apiError(403, "permission_error", "Your API key does not have permission to use the specified resource.")},
	{Name: "unknown model", Kind: model.Permanent, Code: "unknown-model", Says: "test-model",
		Reply: apiError(404, "not_found_error", "model: test-model")},
	{Name: "bad request", Kind: model.Permanent, Code: "bad-request", Says: "max_tokens",
		Reply: apiError(400, "invalid_request_error", "max_tokens: 200000 > 64000, which is the maximum allowed number of output tokens")},
	{Name: "billing", Kind: model.Permanent, Code: "quota",
		Reply: apiError(402, "billing_error", "There is an issue with your payment information.")},
	{Name: "spent credit", Kind: model.Permanent, Code: "quota", Says: "credit",
		Reply: apiError(400, "invalid_request_error", "Your credit balance is too low to access the Anthropic API.")},
	{Name: "own spend limit", Kind: model.Permanent, Code: "quota",
		Reply: apiError(400, "invalid_request_error", "You have reached your specified workspace API usage limits.")},
	{Name: "tier's spend limit", Kind: model.Permanent, Code: "quota", Says: "enforced_spend_limit_reached",
		Reply: modeltest.Reply{Status: 429, Body: `{"type":"error","error":{"type":"rate_limit_error",
			"message":"You will regain access on 2026-09-01 at 00:00 UTC.","details":{"error_code":"enforced_spend_limit_reached"}}}`}},
	{Name: "prompt", Kind: model.TooLong, Code: "too-long", Says: "213462",
		Reply: apiError(400, "invalid_request_error", "prompt is too long: 213462 tokens > 200000 maximum")},
	{Name: "prompt and output", Kind: model.TooLong, Code: "too-long",
		Reply: apiError(400, "invalid_request_error", "input length and `max_tokens` exceed context limit: 198000 + 8192 > 200000")},
	{Name: "bytes", Kind: model.TooLong, Code: "too-long",
		Reply: apiError(413, "request_too_large", "Request exceeds the maximum allowed number of bytes.")},
	{Name: "server error", Kind: model.Transient, Code: "provider-error",
		Reply: apiError(500, "api_error", "Internal server error")},
	{Name: "timeout", Kind: model.Transient, Code: "timeout",
		Reply: apiError(504, "timeout_error", "Request timed out")},
	{Name: "overloaded", Kind: model.Transient, Code: "overloaded", Says: "Overloaded",
		Reply: apiError(529, "overloaded_error", "Overloaded")},
	{Name: "error in a 200", Kind: model.Transient, Code: "overloaded", Says: "Overloaded",
		Reply: apiError(200, "overloaded_error", "Overloaded")},
	{Name: "refusal", Kind: model.Permanent, Code: "refused", Says: "Declined by policy", Billed: true,
		Reply: modeltest.Reply{Body: `{"type":"message","role":"assistant","content":[` + checking + `],"stop_reason":"refusal",
			"stop_details":{"type":"refusal","category":"cyber","explanation":"Declined by policy."},"usage":` + usage + `}`}},
	{Name: "cut off while thinking", Kind: model.Permanent, Code: "output-limit", Says: "max_output_tokens", Billed: true,
		Reply: message("max_tokens", thinking)},
	{Name: "cut off in its only call", Kind: model.Permanent, Code: "output-limit", Billed: true,
		Reply: message("max_tokens", checking+","+cutCall)},
	{Name: "window filled while thinking", Kind: model.TooLong, Code: "too-long", Billed: true,
		Reply: message("model_context_window_exceeded", thinking)},
}
