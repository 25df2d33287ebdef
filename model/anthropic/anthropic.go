// Package anthropic calls a model through Anthropic's Messages API, with prompt
// caching.
package anthropic

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/model/internal/provider"
)

const defaultMaxOutputTokens = 8192

var api = provider.API{Name: "anthropic", HostedURL: "https://api.anthropic.com"}

// Config is the common one. BaseURL is what comes before /v1/messages; it may
// include the /v1. Unless set, MaxOutputTokens is 8,192 and CacheLifetime five minutes.
type Config = model.Config

// A Model is a [model.Model] behind the Messages API.
type Model struct {
	endpoint *provider.Endpoint
	client   sdk.Client
	settings settings
}

// New checks cfg and returns its model. It makes no request.
func New(cfg Config) (*Model, error) {
	endpoint, err := provider.NewEndpoint(cfg, api)
	if err != nil {
		return nil, err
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
	s := settings{
		Model: cfg.Name, MaxTokens: cmp.Or(cfg.MaxOutputTokens, defaultMaxOutputTokens),
		OutputConfig: outputConfig{cfg.Effort}, breakpoint: newCacheControl(cfg.CacheLifetime),
	}
	return &Model{endpoint: endpoint, client: sdk.NewClient(options...), settings: s}, nil
}

// Complete implements [model.Model].
func (m *Model) Complete(ctx context.Context, req model.Request) (model.Response, error) {
	return m.endpoint.Complete(ctx, req, m.settings.request, m.post, new(reply))
}

// post, unlike Messages.New, accepts any output limit.
func (m *Model) post(ctx context.Context, body []byte) (res *http.Response, err error) {
	err = m.client.Post(ctx, "v1/messages", body, &res)
	return res, err
}
