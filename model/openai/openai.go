// Package openai calls a model through the Chat Completions API, at OpenAI or
// at any compatible server, such as llama.cpp, Ollama, vLLM or OpenRouter.
package openai

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/model/internal/provider"
)

const hostedURL = "https://api.openai.com/v1"

// Config says which model to call, and where. Nothing in it is filled in from
// the environment.
type Config struct {
	// Name is the model, as the server knows it.
	Name string
	// BaseURL is what comes before /chat/completions. The default is OpenAI's.
	BaseURL string
	// APIKey may be empty if BaseURL is set.
	APIKey string
	// MaxOutputTokens limits each answer. Zero leaves that to the server.
	MaxOutputTokens int
	// HTTPClient is optional. Whatever its policy, redirects are not followed.
	HTTPClient *http.Client
}

// A Model is a [model.Model] behind the Chat Completions API.
type Model struct {
	endpoint    *provider.Endpoint
	completions sdk.ChatCompletionService
	settings    settings
}

// New checks cfg and returns its model. It makes no request.
func New(cfg Config) (*Model, error) {
	endpoint, err := provider.NewEndpoint(provider.Config(cfg), hostedURL)
	if err != nil {
		return nil, fmt.Errorf("openai: %w", err)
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
		settings: settings{Model: cfg.Name},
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
	var r reply
	if err := m.endpoint.Call(ctx, m.post, newRequest(m.settings, req), &r); err != nil {
		return model.Response{Usage: r.usage()}, err
	}
	message, err := m.message(&r)
	return model.Response{Message: message, Usage: r.usage()}, err
}

// post bypasses the SDK's types, whose reflective encoding makes a call cost
// several times the CPU.
func (m *Model) post(ctx context.Context, body []byte) (res *http.Response, err error) {
	_, err = m.completions.New(ctx, sdk.ChatCompletionNewParams{},
		option.WithRequestBody("application/json", body), option.WithResponseBodyInto(&res))
	return res, err
}
