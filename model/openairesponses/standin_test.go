package openairesponses_test

import (
	"fmt"

	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/model/modeltest"
	"github.com/gavel/gavel/model/openairesponses"
)

const (
	usage = `{"input_tokens":100,"input_tokens_details":{"cached_tokens":80,"cache_write_tokens":12},
		"output_tokens":5,"output_tokens_details":{"reasoning_tokens":2},"total_tokens":105}`
	osloCall  = `{"type":"function_call","id":"fc_1","call_id":"call_1","name":"weather","arguments":"{\"city\":\"Oslo\"}","status":"completed"}`
	limaCall  = `{"type":"function_call","id":"fc_2","call_id":"call_2","name":"weather","arguments":"{\"city\":\"Lima\"}","status":"completed"}`
	cutCall   = `{"type":"function_call","id":"fc_2","call_id":"call_2","name":"weather","arguments":"{\"ci","status":"incomplete"}`
	reasoning = `{"type":"reasoning","id":"rs_1","summary":[],"encrypted_content":"` + modeltest.Signature + `"}`
	// What goes back of a call, when it goes without its reasoning.
	bareOsloCall = `{"type":"function_call","call_id":"call_1","name":"weather","arguments":"{\"city\":\"Oslo\"}"}`
)

func said(text string) string { return phased("null", text) }

func phased(phase, text string) string {
	return fmt.Sprintf(`{"type":"message","id":"msg_1","status":"completed","role":"assistant","phase":%s,
		"content":[{"type":"output_text","text":%q,"annotations":[]}]}`, phase, text)
}

func response(outcome, output string) modeltest.Reply {
	return modeltest.Reply{Body: fmt.Sprintf(`{"id":"resp_1","object":"response","created_at":1741476542,"model":"test-model",
		%s,"output":[%s],"store":false,"usage":%s}`, outcome, output, usage)}
}

func completed(output string) modeltest.Reply {
	return response(`"status":"completed","error":null,"incomplete_details":null`, output)
}

func incomplete(reason, output string) modeltest.Reply {
	return response(fmt.Sprintf(`"status":"incomplete","error":null,"incomplete_details":{"reason":%q}`, reason), output)
}

func failed(code, message string) modeltest.Reply {
	return response(fmt.Sprintf(`"status":"failed","error":{"code":%q,"message":%q},"incomplete_details":null`, code, message), "")
}

func apiError(status int, kind, code, message string) modeltest.Reply {
	return modeltest.Reply{Status: status, Body: fmt.Sprintf(`{"error":{"message":%q,"type":%q,"param":null,"code":%q}}`, message, kind, code)}
}

var standIn = modeltest.Provider{
	New: func(cfg modeltest.Config) (model.Model, error) {
		return openairesponses.New(cfg)
	},
	Env: []string{"OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_BASE_URL", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_CUSTOM_HEADERS"},

	Text:     completed(said("Hello.")),
	Empty:    completed(""),
	Calls:    completed(said("Checking.") + "," + osloCall + "," + limaCall),
	CutText:  incomplete("max_output_tokens", said("Hello.")),
	CutCalls: incomplete("max_output_tokens", reasoning+","+said("Checking.")+","+osloCall+","+cutCall),
	Reasoned: completed(reasoning + "," + osloCall),

	ToolLoop: `{
		"model":"test-model","store":false,"instructions":"Be brief.",
		"input":[
			{"type":"message","role":"user","content":"Oslo or Lima?"},
			{"type":"message","role":"assistant","content":"Checking."},
			` + bareOsloCall + `,
			{"type":"function_call","call_id":"call_2","name":"weather","arguments":"{\"city\":\"Lima\"}"},
			{"type":"function_call_output","call_id":"call_1","output":"Snow."},
			{"type":"function_call_output","call_id":"call_2","output":"Error: no station"}],
		"tools":[{"type":"function","name":"weather","description":"Reports the weather.","strict":false,
			"parameters":` + string(modeltest.ToolLoop().Tools[0].Schema) + `}]}`,
	Tuned: `{"model":"test-model","store":false,"max_output_tokens":300,"reasoning":{"effort":"low"},
		"include":["reasoning.encrypted_content"],"instructions":"Be brief.",
		"input":[{"type":"message","role":"user","content":"Hi."}]}`,
	Conversation: "input",
	Pictures: `[
		{"type":"message","role":"user","content":"Look."},
		{"type":"message","role":"user","content":[
			{"type":"input_image","image_url":"data:image/png;base64,` + modeltest.PNG + `","detail":"auto"},
			{"type":"input_text","text":"This?"}]},
		{"type":"message","role":"user","content":"` + modeltest.LeftOut + `That?"}]`,
	Inherited: `[
		{"type":"message","role":"user","content":"Oslo or Lima?"},
		{"type":"function_call","call_id":"call00000","name":"weather","arguments":"{\"city\":\"Oslo\"}"},
		{"type":"function_call_output","call_id":"call00000","output":"Snow."},
		{"type":"function_call","call_id":"call00001","name":"made_up","arguments":"{}"},
		{"type":"function_call_output","call_id":"call00001","output":"Error: no such tool"}]`,

	RateLimit: apiError(429, "tokens", "rate_limit_exceeded", "Rate limit reached for test-model on tokens per min (TPM)"),
	Failures:  failures,
}

var failures = []modeltest.Failure{
	{Name: "bad key", Kind: model.Permanent, Code: "bad-key", Says: "Incorrect API key",
		Reply: apiError(401, "invalid_request_error", "invalid_api_key", "Incorrect API key provided")},
	{Name: "unknown model", Kind: model.Permanent, Code: "unknown-model", Says: "does not exist",
		Reply: apiError(400, "invalid_request_error", "model_not_found", "The requested model 'x' does not exist.")},
	{Name: "spent credit", Kind: model.Permanent, Code: "quota", Says: "billing",
		Reply: apiError(429, "insufficient_quota", "insufficient_quota", "You exceeded your current quota, please check your plan and billing details.")},
	{Name: "context", Kind: model.TooLong, Code: "too-long", Says: "context window",
		Reply: apiError(400, "invalid_request_error", "context_length_exceeded", "Your input exceeds the context window of this model.")},
	{Name: "flagged prompt", Kind: model.Permanent, Code: "refused", Says: "flagged",
		Reply: apiError(400, "invalid_request_error", "invalid_prompt", "Invalid prompt: your prompt was flagged as potentially violating our usage policy.")},
	{Name: "overloaded", Kind: model.Transient, Code: "overloaded",
		Reply: apiError(503, "server_error", "", "The engine is currently overloaded, please try again later")},
	{Name: "failed run", Kind: model.Transient, Code: "provider-error", Says: "failed to generate", Billed: true,
		Reply: failed("server_error", "The model failed to generate a response.")},
	{Name: "run that met a rate limit", Kind: model.Transient, Code: "rate-limit", Billed: true,
		Reply: failed("rate_limit_exceeded", "Rate limit reached.")},
	{Name: "run against policy", Kind: model.Permanent, Code: "refused", Says: "bio_policy", Billed: true,
		Reply: failed("bio_policy", "This content was flagged.")},
	{Name: "run with a broken image", Kind: model.Permanent, Code: "bad-request", Says: "image_parse_error", Billed: true,
		Reply: failed("image_parse_error", "The image could not be read.")},
	{Name: "cancelled run", Kind: model.Transient, Code: "provider-error", Says: "cancelled", Billed: true,
		Reply: response(`"status":"cancelled"`, said("Hel"))},
	{Name: "content filter", Kind: model.Permanent, Code: "refused", Says: "filter", Billed: true,
		Reply: incomplete("content_filter", said("First, take"))},
	{Name: "refusal", Kind: model.Permanent, Code: "refused", Says: "I can't", Billed: true,
		Reply: completed(`{"type":"message","role":"assistant","content":[{"type":"refusal","refusal":"I can't help with that."}]}`)},
	{Name: "cut off while reasoning", Kind: model.Permanent, Code: "output-limit", Says: "max_output_tokens", Billed: true,
		Reply: incomplete("max_output_tokens", reasoning)},
	{Name: "cut off in its only call", Kind: model.Permanent, Code: "output-limit", Billed: true,
		Reply: incomplete("max_output_tokens", said("Checking.")+","+cutCall)},
}
