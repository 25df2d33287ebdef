package bedrock_test

import (
	"fmt"
	"net/http"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"

	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/model/bedrock"
	"github.com/gavel/gavel/model/modeltest"
)

const (
	usage      = `{"inputTokens":8,"cacheWriteInputTokens":12,"cacheReadInputTokens":80,"outputTokens":5,"totalTokens":105}`
	hello      = `{"text":"Hello."}`
	checking   = `{"text":"Checking."}`
	osloCall   = `{"toolUse":{"toolUseId":"call_1","name":"weather","input":{"city":"Oslo"}}}`
	limaCall   = `{"toolUse":{"toolUseId":"call_2","name":"weather","input":{"city":"Lima"}}}`
	cutCall    = `{"toolUse":{"toolUseId":"call_2","name":"weather","input":{}}}`
	reasoning  = `{"reasoningContent":{"reasoningText":{"text":"","signature":"` + modeltest.Signature + `"}}}`
	redacted   = `{"reasoningContent":{"redactedContent":"aGlkZGVu"}}`
	cachePoint = `{"cachePoint":{"type":"default"}}`

	sessionToken = "dummy-session-token"
)

var dummyCredentials = credentials.NewStaticCredentialsProvider("AKIDDUMMY", "dummy-secret", sessionToken)

func conversed(stopReason, content string) modeltest.Reply {
	return modeltest.Reply{Body: fmt.Sprintf(`{"metrics":{"latencyMs":700},"output":{"message":{"role":"assistant","content":[%s]}},
		"stopReason":%q,"usage":%s}`, content, stopReason, usage)}
}

func apiError(status int, kind, message string) modeltest.Reply {
	return modeltest.Reply{
		Status: status, Body: fmt.Sprintf(`{"message":%q}`, message),
		Header: http.Header{"X-Amzn-Errortype": {kind + ":http://internal.amazon.com/coral/com.amazon.bedrock/"}},
	}
}

// signingWith returns the stand-in, with these credentials for calls without a key.
func signingWith(source aws.CredentialsProvider) modeltest.Provider {
	p := replies
	p.New = func(cfg modeltest.Config) (model.Model, error) {
		return bedrock.New(bedrock.Config{
			Region: "eu-west-1", Credentials: source, Name: cfg.Name, BaseURL: cfg.BaseURL, APIKey: cfg.APIKey,
			MaxOutputTokens: cfg.MaxOutputTokens, Effort: cfg.Effort, CacheLifetime: cfg.CacheLifetime, HTTPClient: cfg.HTTPClient,
		})
	}
	return p
}

var standIn = signingWith(dummyCredentials)

var replies = modeltest.Provider{
	Env:   []string{"AWS_BEARER_TOKEN_BEDROCK", "AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_BEDROCK_RUNTIME", "AWS_REGION", "AWS_ACCESS_KEY_ID"},
	Signs: true,

	Text:     conversed("end_turn", hello),
	Empty:    conversed("end_turn", ""),
	Calls:    conversed("tool_use", checking+","+osloCall+","+limaCall),
	CutText:  conversed("max_tokens", hello),
	CutCalls: conversed("max_tokens", checking+","+osloCall+","+cutCall),
	Reasoned: conversed("tool_use", reasoning+","+osloCall),

	ToolLoop: `{
		"system":[{"text":"Be brief."}],
		"messages":[
			{"role":"user","content":[{"text":"Oslo or Lima?"}]},
			{"role":"assistant","content":[` + checking + `,` + osloCall + `,` + limaCall + `]},
			{"role":"user","content":[
				{"toolResult":{"toolUseId":"call_1","content":[{"text":"Snow."}]}},
				{"toolResult":{"toolUseId":"call_2","content":[{"text":"Error: no station"}]}}]}],
		"toolConfig":{"tools":[{"toolSpec":{"name":"weather","description":"Reports the weather.",
			"inputSchema":{"json":` + string(modeltest.ToolLoop().Tools[0].Schema) + `}}}]}}`,
	Tuned: `{"inferenceConfig":{"maxTokens":300},"outputConfig":{"effort":"low"},
		"system":[{"text":"Be brief."},{"cachePoint":{"type":"default","ttl":"1h"}}],
		"messages":[{"role":"user","content":[{"text":"Hi."}]}]}`,
	Conversation: "messages",
	Pictures: `[{"role":"user","content":[
		{"text":"Look."},
		{"image":{"format":"png","source":{"bytes":"` + modeltest.PNG + `"}}},
		{"text":"This?"},
		{"text":"` + modeltest.LeftOut + `That?"}]}]`,
	Inherited: `[
		{"role":"user","content":[{"text":"Oslo or Lima?"}]},
		{"role":"assistant","content":[{"toolUse":{"toolUseId":"call00000","name":"weather","input":{"city":"Oslo"}}}]},
		{"role":"user","content":[{"toolResult":{"toolUseId":"call00000","content":[{"text":"Snow."}]}}]},
		{"role":"assistant","content":[{"toolUse":{"toolUseId":"call00001","name":"made_up","input":{}}}]},
		{"role":"user","content":[{"toolResult":{"toolUseId":"call00001","content":[{"text":"Error: no such tool"}]}}]}]`,

	RateLimit: apiError(429, "ThrottlingException", "Too many tokens, please wait before trying again."),
	Failures:  failures,
}

var failures = []modeltest.Failure{
	{Name: "bad key", Kind: model.Permanent, Code: "bad-key", Says: "Authentication failed",
		Reply: modeltest.Reply{Status: 403, Body: `{"Message":"Authentication failed: Please make sure your API Key is valid."}`}},
	{Name: "bad credentials", Kind: model.Permanent, Code: "bad-key", Says: "UnrecognizedClientException",
		Reply: apiError(403, "UnrecognizedClientException", "The security token included in the request is invalid.")},
	{Name: "expired credentials", Kind: model.Permanent, Code: "bad-key", Says: "expired",
		Reply: apiError(403, "ExpiredTokenException", "The security token included in the request is expired")},
	{Name: "no permission", Kind: model.Permanent, Code: "no-access", Says: "access",
		Reply: apiError(403, "AccessDeniedException", "You don't have access to the model with the specified model ID.")},
	{Name: "form not filled in", Kind: model.Permanent, Code: "no-access", Says: "use case",
		Reply: apiError(404, "ResourceNotFoundException", "Model use case details have not been submitted for this account.")},
	{Name: "unknown model", Kind: model.Permanent, Code: "unknown-model", Says: "identifier",
		Reply: apiError(400, "ValidationException", "The provided model identifier is invalid.")},
	{Name: "unknown ARN", Kind: model.Permanent, Code: "unknown-model",
		Reply: apiError(404, "ResourceNotFoundException", "The specified resource ARN was not found.")},
	{Name: "bad request", Kind: model.Permanent, Code: "bad-request", Says: "cachePoint",
		Reply: apiError(400, "ValidationException", "Malformed input request: #/messages/6/content/0: extraneous key [cachePoint] is not permitted")},
	{Name: "a day's quota", Kind: model.Permanent, Code: "quota", Says: "per day",
		Reply: apiError(429, "ThrottlingException", "Too many tokens per day, please wait before trying again.")},
	{Name: "service quota", Kind: model.Transient, Code: "rate-limit",
		Reply: apiError(400, "ServiceQuotaExceededException", "Your request exceeds the service quota for your account.")},
	{Name: "context", Kind: model.TooLong, Code: "too-long", Says: "too long",
		Reply: apiError(400, "ValidationException", "Input is too long for requested model.")},
	{Name: "model not ready", Kind: model.Transient, Code: "overloaded",
		Reply: apiError(429, "ModelNotReadyException", "Model is not ready for inference.")},
	{Name: "model error", Kind: model.Transient, Code: "provider-error", Says: "ToolUse",
		Reply: apiError(424, "ModelErrorException", "Model produced invalid sequence as part of ToolUse.")},
	{Name: "model timeout", Kind: model.Transient, Code: "timeout",
		Reply: apiError(408, "ModelTimeoutException", "Model has timed out in processing the request.")},
	{Name: "unavailable", Kind: model.Transient, Code: "overloaded",
		Reply: apiError(503, "ServiceUnavailableException", "Bedrock is unable to process your request.")},
	{Name: "guardrail", Kind: model.Permanent, Code: "refused", Says: "guardrail", Billed: true,
		Reply: conversed("guardrail_intervened", `{"text":"Sorry, the model cannot answer this question."}`)},
	{Name: "content filter", Kind: model.Permanent, Code: "refused", Says: "content_filtered", Billed: true,
		Reply: conversed("content_filtered", "")},
	{Name: "malformed call", Kind: model.Transient, Code: "provider-error", Says: "malformed_tool_use", Billed: true,
		Reply: conversed("malformed_tool_use", checking)},
	{Name: "cut off while reasoning", Kind: model.Permanent, Code: "output-limit", Says: "max_output_tokens", Billed: true,
		Reply: conversed("max_tokens", reasoning)},
	{Name: "cut off in its only call", Kind: model.Permanent, Code: "output-limit", Billed: true,
		Reply: conversed("max_tokens", checking+","+cutCall)},
	{Name: "window filled while reasoning", Kind: model.TooLong, Code: "too-long", Billed: true,
		Reply: conversed("model_context_window_exceeded", reasoning)},
}
