package gemini_test

import (
	"fmt"
	"time"

	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/model/gemini"
	"github.com/gavel/gavel/model/modeltest"
)

const (
	usage    = `{"promptTokenCount":100,"cachedContentTokenCount":80,"candidatesTokenCount":3,"thoughtsTokenCount":2,"totalTokenCount":105}`
	hello    = `{"text":"Hello."}`
	checking = `{"text":"Checking."}`
	oslo     = `"functionCall":{"id":"call_1","name":"weather","args":{"city":"Oslo"}}`
	lima     = `"functionCall":{"id":"call_2","name":"weather","args":{"city":"Lima"}}`
	signed   = `"thoughtSignature":"` + modeltest.Signature + `"`
	unsigned = `"thoughtSignature":"skip_thought_signature_validator"`

	exceeded  = "You exceeded your current quota, please check your plan and billing details."
	retryInfo = `{"@type":"type.googleapis.com/google.rpc.RetryInfo","retryDelay":"37.5s"}`
)

func candidate(fields string) modeltest.Reply {
	return modeltest.Reply{Body: fmt.Sprintf(`{"candidates":[{%s,"index":0}],"usageMetadata":%s,"modelVersion":"test-model","responseId":"r1"}`, fields, usage)}
}

func generated(finishReason, parts string) modeltest.Reply {
	return candidate(fmt.Sprintf(`"content":{"parts":[%s],"role":"model"},"finishReason":%q`, parts, finishReason))
}

func apiError(code int, status, message, details string) modeltest.Reply {
	return modeltest.Reply{Status: code, Body: fmt.Sprintf(`{"error":{"code":%d,"message":%q,"status":%q,"details":[%s]}}`, code, message, status, details)}
}

func quotaFailure(id string) string {
	return fmt.Sprintf(`{"@type":"type.googleapis.com/google.rpc.QuotaFailure","violations":[{
		"quotaMetric":"generativelanguage.googleapis.com/generate_content_free_tier_requests","quotaId":%q,
		"quotaDimensions":{"location":"global","model":"test-model"}}]},`, id)
}

var standIn = modeltest.Provider{
	New: func(cfg modeltest.Config) (model.Model, error) { return gemini.New(cfg) },
	Env: []string{
		"GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_GEMINI_BASE_URL", "GOOGLE_VERTEX_BASE_URL",
		"GOOGLE_GENAI_API_VERSION", "GOOGLE_CLOUD_PROJECT", "GOOGLE_CLOUD_LOCATION",
	},

	Text:    generated("STOP", hello),
	Empty:   candidate(`"content":{"role":"model"},"finishReason":"STOP"`),
	Calls:   generated("STOP", checking+",{"+oslo+"},{"+lima+"}"),
	CutText: generated("MAX_TOKENS", hello),
	// The API sends a call whole or not at all.
	CutCalls: generated("MAX_TOKENS", checking+",{"+oslo+"}"),
	Reasoned: generated("STOP", "{"+oslo+","+signed+"}"),

	ToolLoop: `{
		"systemInstruction":{"parts":[{"text":"Be brief."}]},
		"contents":[
			{"role":"user","parts":[{"text":"Oslo or Lima?"}]},
			{"role":"model","parts":[` + checking + `,{` + oslo + `,` + unsigned + `},{` + lima + `}]},
			{"role":"user","parts":[
				{"functionResponse":{"id":"call_1","name":"weather","response":{"output":"Snow."}}},
				{"functionResponse":{"id":"call_2","name":"weather","response":{"error":"no station"}}}]}],
		"tools":[{"functionDeclarations":[{"name":"weather","description":"Reports the weather.",
			"parametersJsonSchema":` + string(modeltest.ToolLoop().Tools[0].Schema) + `}]}]}`,
	Tuned: `{"systemInstruction":{"parts":[{"text":"Be brief."}]},"contents":[{"role":"user","parts":[{"text":"Hi."}]}],
		"generationConfig":{"maxOutputTokens":300,"thinkingConfig":{"thinkingLevel":"LOW"}}}`,
	Conversation: "contents",
	Pictures: `[{"role":"user","parts":[
		{"text":"Look."},
		{"inlineData":{"mimeType":"image/png","data":"` + modeltest.PNG + `"}},
		{"text":"This?"},
		{"text":"` + modeltest.LeftOut + `That?"}]}]`,
	Inherited: `[
		{"role":"user","parts":[{"text":"Oslo or Lima?"}]},
		{"role":"model","parts":[{"functionCall":{"id":"call00000","name":"weather","args":{"city":"Oslo"}},` + unsigned + `}]},
		{"role":"user","parts":[{"functionResponse":{"id":"call00000","name":"weather","response":{"output":"Snow."}}}]},
		{"role":"model","parts":[{"functionCall":{"id":"call00001","name":"made_up","args":{}},` + unsigned + `}]},
		{"role":"user","parts":[{"functionResponse":{"id":"call00001","name":"made_up","response":{"error":"Error: no such tool"}}}]}]`,

	RateLimit: apiError(429, "RESOURCE_EXHAUSTED", "Resource has been exhausted (e.g. check quota).", ""),
	Failures:  failures,
}

var failures = []modeltest.Failure{
	{Name: "bad key", Kind: model.Permanent, Code: "bad-key", Says: "API key not valid",
		Reply: apiError(400, "INVALID_ARGUMENT", "API key not valid. Please pass a valid API key.",
			`{"@type":"type.googleapis.com/google.rpc.ErrorInfo","reason":"API_KEY_INVALID","domain":"googleapis.com"}`)},
	{Name: "no permission", Kind: model.Permanent, Code: "no-access", Says: "PERMISSION_DENIED",
		Reply: apiError(403, "PERMISSION_DENIED", "The caller does not have permission", "")},
	{Name: "country", Kind: model.Permanent, Code: "no-access", Says: "location",
		Reply: apiError(400, "FAILED_PRECONDITION", "User location is not supported for the API use.", "")},
	{Name: "unknown model", Kind: model.Permanent, Code: "unknown-model", Says: "models/x",
		Reply: apiError(404, "NOT_FOUND", "models/x is not found for API version v1beta, or is not supported for generateContent.", "")},
	{Name: "bad request", Kind: model.Permanent, Code: "bad-request", Says: "Thinking level",
		Reply: apiError(400, "INVALID_ARGUMENT", "Thinking level is not supported for this model.", "")},
	{Name: "a minute's quota", Kind: model.Wait, Code: "rate-limit", RetryAfter: 37500 * time.Millisecond, Says: "PerMinute",
		Reply: apiError(429, "RESOURCE_EXHAUSTED", exceeded, quotaFailure("GenerateRequestsPerMinutePerProjectPerModel-FreeTier")+retryInfo)},
	{Name: "a day's quota", Kind: model.Permanent, Code: "quota", Says: "PerDay",
		Reply: apiError(429, "RESOURCE_EXHAUSTED", exceeded, quotaFailure("GenerateRequestsPerDayPerProjectPerModel-FreeTier")+retryInfo)},
	{Name: "a quota of zero", Kind: model.Permanent, Code: "quota", Says: "limit: 0",
		Reply: apiError(429, "RESOURCE_EXHAUSTED", exceeded+"\n* Quota exceeded for metric: requests, limit: 0, model: test-model", retryInfo)},
	{Name: "spent credit", Kind: model.Permanent, Code: "quota", Says: "depleted",
		Reply: apiError(402, "RESOURCE_EXHAUSTED", "Your prepayment credits are depleted.", "")},
	{Name: "spending cap", Kind: model.Permanent, Code: "quota",
		Reply: apiError(429, "RESOURCE_EXHAUSTED", "Your project has exceeded its monthly spending cap.", "")},
	{Name: "context", Kind: model.TooLong, Code: "too-long", Says: "1048576",
		Reply: apiError(400, "INVALID_ARGUMENT", "The input token count (1200000) exceeds the maximum number of tokens allowed (1048576).", "")},
	{Name: "bytes", Kind: model.TooLong, Code: "too-long",
		Reply: apiError(400, "INVALID_ARGUMENT", "Request payload size exceeds the limit: 20971520 bytes.", "")},
	{Name: "cancelled", Kind: model.Transient, Code: "provider-error",
		Reply: apiError(499, "CANCELLED", "The operation was cancelled.", "")},
	{Name: "server error", Kind: model.Transient, Code: "provider-error",
		Reply: apiError(500, "INTERNAL", "An internal error has occurred.", "")},
	{Name: "overloaded", Kind: model.Transient, Code: "overloaded", Says: "overloaded",
		Reply: apiError(503, "UNAVAILABLE", "The model is overloaded. Please try again later.", "")},
	{Name: "deadline", Kind: model.Transient, Code: "timeout",
		Reply: apiError(504, "DEADLINE_EXCEEDED", "Deadline expired before operation could complete.", "")},
	{Name: "blocked prompt", Kind: model.Permanent, Code: "refused", Says: "PROHIBITED_CONTENT", Billed: true,
		Reply: modeltest.Reply{Body: `{"promptFeedback":{"blockReason":"PROHIBITED_CONTENT"},"usageMetadata":` + usage + `}`}},
	{Name: "safety stop", Kind: model.Permanent, Code: "refused", Says: "SAFETY", Billed: true,
		Reply: candidate(`"finishReason":"SAFETY","safetyRatings":[{"category":"HARM_CATEGORY_HARASSMENT","probability":"HIGH","blocked":true}]`)},
	{Name: "recitation", Kind: model.Permanent, Code: "refused", Says: "RECITATION", Billed: true,
		Reply: generated("RECITATION", hello)},
	{Name: "malformed call", Kind: model.Transient, Code: "provider-error", Says: "weather(", Billed: true,
		Reply: candidate(`"finishReason":"MALFORMED_FUNCTION_CALL","finishMessage":"Malformed function call: weather("`)},
	{Name: "stop for no stated reason", Kind: model.Transient, Code: "provider-error", Says: "OTHER", Billed: true,
		Reply: generated("OTHER", hello)},
	{Name: "cut off while thinking", Kind: model.Permanent, Code: "output-limit", Says: "max_output_tokens", Billed: true,
		Reply: candidate(`"content":{"role":"model"},"finishReason":"MAX_TOKENS"`)},
}
