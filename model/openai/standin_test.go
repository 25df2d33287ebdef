package openai_test

import (
	"fmt"
	"net/http"
	"time"

	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/model/modeltest"
	"github.com/gavel/gavel/model/openai"
)

const (
	usage = `{"prompt_tokens":100,"completion_tokens":5,"total_tokens":105,
		"prompt_tokens_details":{"cached_tokens":80,"audio_tokens":0},"completion_tokens_details":{"reasoning_tokens":2}}`
	osloCall = `{"id":"call_1","type":"function","function":{"name":"weather","arguments":"{\"city\":\"Oslo\"}"}}`
	limaCall = `{"id":"call_2","type":"function","function":{"name":"weather","arguments":"{\"city\":\"Lima\"}"}}`
	cutCall  = `{"id":"call_2","type":"function","function":{"name":"weather","arguments":"{\"ci"}}`
)

func completion(finishReason, fields string) modeltest.Reply {
	return modeltest.Reply{Body: fmt.Sprintf(`{"id":"chatcmpl-1","object":"chat.completion","created":1741569952,"model":"test-model",
		"choices":[{"index":0,"message":{"role":"assistant",%s},"logprobs":null,"finish_reason":%q}],"usage":%s}`,
		fields, finishReason, usage)}
}

func apiError(status int, kind, code, message string) modeltest.Reply {
	return modeltest.Reply{Status: status, Body: fmt.Sprintf(`{"error":{"message":%q,"type":%q,"param":null,"code":%q}}`, message, kind, code)}
}

var standIn = modeltest.Provider{
	New: func(cfg modeltest.Config) (model.Model, error) { return openai.New(cfg) },
	Env: []string{"OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_BASE_URL", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_CUSTOM_HEADERS"},

	Text:     completion("stop", `"content":"Hello.","refusal":null,"annotations":[]`),
	Empty:    completion("stop", `"content":""`),
	Calls:    completion("tool_calls", `"content":"Checking.","tool_calls":[`+osloCall+`,`+limaCall+`]`),
	CutText:  completion("length", `"content":"Hello."`),
	CutCalls: completion("length", `"content":"Checking.","tool_calls":[`+osloCall+`,`+cutCall+`]`),
	ToolLoop: `{
		"model":"test-model",
		"messages":[
			{"role":"system","content":"Be brief."},
			{"role":"user","content":"Oslo or Lima?"},
			{"role":"assistant","content":"Checking.","tool_calls":[` + osloCall + `,` + limaCall + `]},
			{"role":"tool","tool_call_id":"call_1","content":"Snow."},
			{"role":"tool","tool_call_id":"call_2","content":"Error: no station"}],
		"tools":[{"type":"function","function":{"name":"weather","description":"Reports the weather.",
			"parameters":` + string(modeltest.ToolLoop().Tools[0].Schema) + `}}]}`,
	Tuned: `{"model":"test-model","max_tokens":300,"reasoning_effort":"low",
		"messages":[{"role":"system","content":"Be brief."},{"role":"user","content":"Hi."}]}`,
	Conversation: "messages",
	Pictures: `[{"role":"user","content":[
		{"type":"text","text":"Look."},
		{"type":"image_url","image_url":{"url":"data:image/png;base64,` + modeltest.PNG + `"}},
		{"type":"text","text":"This?\n` + modeltest.LeftOut + `That?"}]}]`,
	Inherited: `[
		{"role":"system","content":"Be brief."},
		{"role":"user","content":"Oslo or Lima?"},
		{"role":"assistant","content":"","tool_calls":[
			{"id":"functions.weather:0","type":"function","function":{"name":"weather","arguments":"{\"city\":\"Oslo\"}"}}]},
		{"role":"tool","tool_call_id":"functions.weather:0","content":"Snow."},
		{"role":"assistant","content":"","tool_calls":[{"id":"call00001","type":"function","function":{"name":"made_up","arguments":"{}"}}]},
		{"role":"tool","tool_call_id":"call00001","content":"Error: no such tool"}]`,

	RateLimit: apiError(429, "requests", "rate_limit_exceeded", "Rate limit reached for requests"),
	Failures:  append(openAIFailures, compatibleFailures...),
}

var openAIFailures = []modeltest.Failure{
	{Name: "bad key", Kind: model.Permanent, Code: "bad-key", Says: "Incorrect API key",
		Reply: apiError(401, "invalid_request_error", "invalid_api_key", "Incorrect API key provided")},
	{Name: "region", Kind: model.Permanent, Code: "no-access", Says: "not supported",
		Reply: apiError(403, "request_forbidden", "unsupported_country_region_territory", "Country, region, or territory not supported")},
	{Name: "unknown model", Kind: model.Permanent, Code: "unknown-model", Says: "does not exist",
		Reply: apiError(404, "invalid_request_error", "model_not_found", "The model `x` does not exist or you do not have access to it.")},
	{Name: "spent credit", Kind: model.Permanent, Code: "quota", Says: "credit_balance_exhausted",
		Reply: apiError(429, "insufficient_quota", "credit_balance_exhausted", "You exceeded your current quota, please check your plan and billing details.")},
	{Name: "bad request", Kind: model.Permanent, Code: "bad-request", Says: "Invalid schema",
		Reply: apiError(400, "invalid_request_error", "invalid_function_parameters", "Invalid schema for function 'weather'")},
	{Name: "context", Kind: model.TooLong, Code: "too-long", Says: "8192",
		Reply: apiError(400, "invalid_request_error", "context_length_exceeded", "This model's maximum context length is 8192 tokens.")},
	{Name: "larger than a minute's allowance", Kind: model.TooLong, Code: "too-long", Says: "Limit 30000",
		Reply: apiError(429, "tokens", "rate_limit_exceeded", "Request too large for gpt-4o on tokens per min (TPM): Limit 30000, Requested 31538.")},
	{Name: "reset headers are no stated wait", Kind: model.Transient, Code: "rate-limit",
		Reply: modeltest.Reply{Status: 429, Header: http.Header{"X-Ratelimit-Remaining-Requests": {"0"}, "X-Ratelimit-Reset-Requests": {"23h59m"}}}},
	{Name: "server error", Kind: model.Transient, Code: "provider-error", Says: "had an error",
		Reply: apiError(500, "server_error", "", "The server had an error while processing your request.")},
	{Name: "no choices", Kind: model.Transient, Code: "provider-error", Says: "no choices", Billed: true,
		Reply: modeltest.Reply{Body: `{"choices":[],"usage":` + usage + `}`}},
	{Name: "content filter", Kind: model.Permanent, Code: "refused", Says: "filter", Billed: true,
		Reply: completion("content_filter", `"content":"First, take"`)},
	{Name: "refusal", Kind: model.Permanent, Code: "refused", Says: "I can't", Billed: true,
		Reply: completion("stop", `"content":null,"refusal":"I can't help with that."`)},
	{Name: "cut off while reasoning", Kind: model.Permanent, Code: "output-limit", Says: "max_output_tokens", Billed: true,
		Reply: completion("length", `"content":""`)},
	{Name: "cut off in its only call", Kind: model.Permanent, Code: "output-limit", Billed: true,
		Reply: completion("length", `"content":"Checking.","tool_calls":[`+cutCall+`]`)},
}

var compatibleFailures = []modeltest.Failure{
	{Name: "llama.cpp context", Kind: model.TooLong, Code: "too-long", Says: "1031 tokens",
		Reply: modeltest.Reply{Status: 400, Body: `{"error":{"code":400,"message":"request (1031 tokens) exceeds the available context size (512 tokens), try increasing it","type":"exceed_context_size_error","n_prompt_tokens":1031,"n_ctx":512}}`}},
	{Name: "llama.cpp loading", Kind: model.Transient, Code: "overloaded", Says: "Loading model",
		Reply: modeltest.Reply{Status: 503, Body: `{"error":{"message":"Loading model","type":"unavailable_error","code":503}}`}},
	{Name: "llama.cpp without vision", Kind: model.Permanent, Code: "bad-request", Says: "mmproj",
		Reply: modeltest.Reply{Status: 500, Body: `{"error":{"code":500,"message":"image input is not supported - hint: if this is unexpected, you may need to provide the mmproj","type":"server_error"}}`}},
	{Name: "vLLM context", Kind: model.TooLong, Code: "too-long", Says: "4096",
		Reply: modeltest.Reply{Status: 400, Body: `{"object":"error","message":"This model's maximum context length is 4096 tokens.","type":"BadRequestError","param":null,"code":400}`}},
	{Name: "Ollama unknown model", Kind: model.Permanent, Code: "unknown-model", Says: "pulling",
		Reply: apiError(404, "api_error", "", `model "x" not found, try pulling it first`)},
	{Name: "Azure filter", Kind: model.Permanent, Code: "refused",
		Reply: apiError(400, "", "content_filter", "The response was filtered")},
	{Name: "OpenRouter credit", Kind: model.Permanent, Code: "quota", Says: "credits",
		Reply: modeltest.Reply{Status: 402, Body: `{"error":{"code":402,"message":"Insufficient credits"}}`}},
	{Name: "OpenRouter credit in flight", Kind: model.Wait, Code: "quota", RetryAfter: 5 * time.Second,
		Reply: modeltest.Reply{Status: 402, Header: http.Header{"Retry-After": {"5"}},
			Body: `{"error":{"code":402,"message":"Insufficient credits","metadata":{"limit_source":"openrouter_in_flight_budget"}}}`}},
	{Name: "OpenRouter error in a 200", Kind: model.TooLong, Code: "too-long", Says: "prompt is too long", Billed: true,
		Reply: modeltest.Reply{Body: `{"error":{"code":400,"message":"Provider returned error","metadata":{"raw":"prompt is too long"}},"usage":` + usage + `}`}},
	{Name: "OpenRouter error in a choice", Kind: model.Transient, Code: "provider-error", Says: "disconnected", Billed: true,
		Reply: modeltest.Reply{Body: `{"choices":[{"finish_reason":"error","message":{"role":"assistant","content":"Hel"},
			"error":{"code":502,"message":"Provider disconnected"}}],"usage":` + usage + `}`}},
	{Name: "run that ends in error", Kind: model.Transient, Code: "provider-error", Billed: true,
		Reply: completion("error", `"content":"Hel"`)},
}
