// Package openai calls a model through the Chat Completions API, at OpenAI or
// at any compatible server, such as llama.cpp, Ollama, vLLM or OpenRouter.
package openai

import (
	"context"
	"net/http"
	"strings"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/model/internal/provider"
)

const maxCallIDLength = 40

var api = provider.API{
	Name:      "openai",
	HostedURL: "https://api.openai.com/v1",
	// Any characters will do, and some models read meaning into their own ids.
	AcceptsCallID: func(id string) bool { return len(id) <= maxCallIDLength },
}

// Config is the common one. BaseURL is what comes before /chat/completions.
// CacheLifetime is ignored: servers cache unasked.
type Config = model.Config

// A Model is a [model.Model] behind the Chat Completions API.
type Model struct {
	endpoint    *provider.Endpoint
	completions sdk.ChatCompletionService
	settings    settings
}

// New checks cfg and returns its model. It makes no request.
func New(cfg Config) (*Model, error) {
	endpoint, err := provider.NewEndpoint(cfg, api)
	if err != nil {
		return nil, err
	}
	m := &Model{
		endpoint: endpoint,
		// Unlike sdk.NewClient, a service's constructor reads no environment.
		completions: sdk.NewChatCompletionService(
			option.WithBaseURL(endpoint.URL.String()),
			option.WithAPIKey(cfg.APIKey),
			option.WithHTTPClient(endpoint),
			option.WithMaxRetries(0),
		),
		settings: settings{Model: cfg.Name, ReasoningEffort: cfg.Effort},
	}
	// OpenAI's reasoning models reject the limit's old name, and some
	// compatible servers ignore the new one.
	if host := endpoint.URL.Hostname(); strings.HasSuffix(host, ".openai.com") || strings.HasSuffix(host, ".azure.com") {
		m.settings.MaxCompletionTokens = cfg.MaxOutputTokens
	} else {
		m.settings.MaxTokens = cfg.MaxOutputTokens
	}
	return m, nil
}

// Complete implements [model.Model].
func (m *Model) Complete(ctx context.Context, req model.Request) (model.Response, error) {
	return m.endpoint.Complete(ctx, req, m.settings.request, m.post, new(reply))
}

func (m *Model) post(ctx context.Context, body []byte) (res *http.Response, err error) {
	_, err = m.completions.New(ctx, sdk.ChatCompletionNewParams{},
		option.WithRequestBody("application/json", body), option.WithResponseBodyInto(&res))
	return res, err
}
