// Package openairesponses calls a model through OpenAI's Responses API. It asks
// the server to store nothing: each request carries the whole conversation.
package openairesponses

import (
	"context"
	"net/http"

	"github.com/openai/openai-go/v3/option"
	sdk "github.com/openai/openai-go/v3/responses"

	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/model/internal/provider"
)

var api = provider.API{Name: "openai-responses", HostedURL: "https://api.openai.com/v1"}

// Config is the common one. BaseURL is what comes before /responses.
// CacheLifetime is ignored: servers cache unasked.
type Config = model.Config

// A Model is a [model.Model] behind the Responses API.
type Model struct {
	endpoint  *provider.Endpoint
	responses sdk.ResponseService
	settings  settings
}

// New checks cfg and returns its model. It makes no request.
func New(cfg Config) (*Model, error) {
	endpoint, err := provider.NewEndpoint(cfg, api)
	if err != nil {
		return nil, err
	}
	// Unlike the SDK's client, a service reads no environment.
	responses := sdk.NewResponseService(
		option.WithBaseURL(endpoint.URL.String()),
		option.WithAPIKey(cfg.APIKey),
		option.WithHTTPClient(endpoint),
		option.WithMaxRetries(0),
	)
	return &Model{endpoint: endpoint, responses: responses, settings: newSettings(cfg)}, nil
}

// Complete implements [model.Model].
func (m *Model) Complete(ctx context.Context, req model.Request) (model.Response, error) {
	return m.endpoint.Complete(ctx, req, m.settings.request, m.post, new(reply))
}

func (m *Model) post(ctx context.Context, body []byte) (res *http.Response, err error) {
	_, err = m.responses.New(ctx, sdk.ResponseNewParams{},
		option.WithRequestBody("application/json", body), option.WithResponseBodyInto(&res))
	return res, err
}
