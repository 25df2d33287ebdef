// Package anthropic calls a model through Anthropic's Messages API, with prompt
// caching.
package anthropic

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/model/internal/provider"
)

const (
	hostedURL              = "https://api.anthropic.com"
	defaultMaxOutputTokens = 8192
)

// Config says which model to call, and where. Nothing in it is filled in from
// the environment or from a profile.
type Config struct {
	// Name is the model, as the server knows it.
	Name string
	// BaseURL is what comes before /v1/messages; it may include the /v1. The
	// default is Anthropic's.
	BaseURL string
	// APIKey may be empty if BaseURL is set.
	APIKey string
	// MaxOutputTokens limits each answer, thinking included. Zero means 8,192.
	MaxOutputTokens int
	// HTTPClient is optional. Whatever its policy, redirects are not followed.
	HTTPClient *http.Client
}

// A Model is a [model.Model] behind the Messages API.
type Model struct {
	endpoint *provider.Endpoint
	client   sdk.Client
	settings settings
}

// New checks cfg and returns its model. It makes no request.
func New(cfg Config) (*Model, error) {
	endpoint, err := provider.NewEndpoint(provider.Config(cfg), hostedURL)
	if err != nil {
		return nil, fmt.Errorf("anthropic: %w", err)
	}
	base := *endpoint.URL
	base.Path = strings.TrimSuffix(strings.TrimSuffix(base.Path, "/"), "/v1")
	options := []option.RequestOption{
		option.WithoutEnvironmentDefaults(),
		option.WithBaseURL(base.String()),
		option.WithHTTPClient(endpoint),
		option.WithMaxRetries(0),
	}
	if cfg.APIKey != "" {
		options = append(options, option.WithAPIKey(cfg.APIKey))
	}
	return &Model{
		endpoint: endpoint,
		client:   sdk.NewClient(options...),
		settings: settings{Model: cfg.Name, MaxTokens: cmp.Or(cfg.MaxOutputTokens, defaultMaxOutputTokens)},
	}, nil
}

// Complete implements [model.Model].
func (m *Model) Complete(ctx context.Context, req model.Request) (model.Response, error) {
	var r reply
	if err := m.endpoint.Call(ctx, m.post, newRequest(m.settings, req), &r); err != nil {
		return model.Response{Usage: r.usage()}, err
	}
	message, err := m.message(req, &r)
	return model.Response{Message: message, Usage: r.usage()}, err
}

// post bypasses the SDK's types, whose reflective encoding makes a call cost
// several times the CPU. Unlike Messages.New, it accepts any output limit.
func (m *Model) post(ctx context.Context, body []byte) (res *http.Response, err error) {
	err = m.client.Post(ctx, "v1/messages", body, &res)
	return res, err
}
