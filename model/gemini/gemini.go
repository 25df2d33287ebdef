// Package gemini calls a model through the generateContent method of Google's
// Gemini API.
package gemini

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"path"
	"strings"

	"google.golang.org/genai"

	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/model/internal/provider"
)

// defaultVersion serves every model; v1 lacks the aliases and some previews.
const defaultVersion = "v1beta"

var api = provider.API{
	Name:       "gemini",
	HostedURL:  "https://generativelanguage.googleapis.com",
	ImageTypes: []string{"image/png", "image/jpeg", "image/webp", "image/heic", "image/heif"},
}

// Config is the common one. BaseURL is what comes before /v1beta; it may end in
// /v1beta or /v1. Effort is the thinking level of Gemini 3 and later.
// CacheLifetime is ignored: the server caches unasked.
type Config = model.Config

// A Model is a [model.Model] behind the Gemini API.
type Model struct {
	name     string
	endpoint *provider.Endpoint
	models   *genai.Models
	settings settings
}

// New checks cfg and returns its model. It makes no request.
func New(cfg Config) (*Model, error) {
	endpoint, err := provider.NewEndpoint(cfg, api)
	if err != nil {
		return nil, err
	}
	if strings.ContainsAny(cfg.Name, "?&") || strings.Contains(cfg.Name, "..") {
		return nil, errors.New(`gemini: name cannot have "?", "&" or ".."`)
	}
	base, version := *endpoint.URL, defaultVersion
	if dir, last := path.Split(strings.TrimSuffix(base.Path, "/")); last == "v1" || last == defaultVersion {
		base.Path, version = dir, last
	}
	// The SDK would take any of these that is left empty from the environment.
	client, err := genai.NewClient(context.Background(), &genai.ClientConfig{
		Backend:     genai.BackendGeminiAPI,
		APIKey:      cmp.Or(cfg.APIKey, noKey),
		HTTPOptions: genai.HTTPOptions{BaseURL: base.String(), APIVersion: version},
		HTTPClient:  &http.Client{Transport: relay{endpoint}},
	})
	if err != nil {
		return nil, fmt.Errorf("gemini: %w", endpoint.Fail(provider.ProviderError, err.Error()).Err) // it quotes the key
	}
	return &Model{name: cfg.Name, endpoint: endpoint, models: client.Models, settings: newSettings(cfg)}, nil
}

// Complete implements [model.Model].
func (m *Model) Complete(ctx context.Context, req model.Request) (model.Response, error) {
	return m.endpoint.Complete(ctx, req, m.settings.request, m.post, new(reply))
}
