// Package bedrock calls a model through Amazon Bedrock's Converse API.
package bedrock

import (
	"context"
	"errors"
	"net/http"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/bedrockruntime"

	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/model/internal/provider"
)

const maxImageBytes = 3_750_000

// Config says which model to call, and where. Only Credentials may be filled in
// from the environment.
type Config struct {
	// Name is the id or ARN of a model or an inference profile.
	Name string
	// Region may be empty only if both BaseURL and APIKey are set.
	Region string
	// BaseURL is what comes before /model. The default is the region's.
	BaseURL string
	// APIKey is a Bedrock API key. Without one, calls are signed.
	APIKey string
	// Credentials sign calls. Nil means the AWS SDK's default chain, which is
	// first read by the first call.
	Credentials aws.CredentialsProvider
	// MaxOutputTokens limits each answer, reasoning included. Zero leaves that
	// to the server.
	MaxOutputTokens int
	// Effort is optional.
	Effort model.Effort
	// CacheLifetime, unless set, is five minutes if Name shows the model to be
	// Claude, and otherwise off: most models reject a request to cache.
	CacheLifetime model.CacheLifetime
	// HTTPClient is optional. Whatever its policy, redirects are not followed.
	HTTPClient *http.Client
}

// A Model is a [model.Model] behind the Converse API.
type Model struct {
	name     string
	endpoint *provider.Endpoint
	client   *sdk.Client
	settings settings
}

// New checks cfg and returns its model. It makes no request, not even for credentials.
func New(cfg Config) (*Model, error) {
	api := provider.API{Name: "bedrock", KeyOptional: true, MaxImageBytes: maxImageBytes}
	if cfg.BaseURL == "" || cfg.APIKey == "" {
		var err error
		if api.HostedURL, err = regionURL(cfg.Region); err != nil {
			return nil, err
		}
	}
	endpoint, err := provider.NewEndpoint(model.Config{
		Name: cfg.Name, BaseURL: cfg.BaseURL, APIKey: cfg.APIKey, MaxOutputTokens: cfg.MaxOutputTokens,
		Effort: cfg.Effort, CacheLifetime: cfg.CacheLifetime, HTTPClient: cfg.HTTPClient,
	}, api)
	if err != nil {
		return nil, err
	}
	client := sdk.New(sdk.Options{
		Region:       cfg.Region,
		BaseEndpoint: new(endpoint.URL.String()),
		HTTPClient:   endpoint,
		Retryer:      aws.NopRetryer{},
	}, authenticate(cfg, endpoint))
	return &Model{name: cfg.Name, endpoint: endpoint, client: client, settings: newSettings(cfg)}, nil
}

func regionURL(region string) (string, error) {
	resolved, err := sdk.NewDefaultEndpointResolverV2().ResolveEndpoint(context.Background(), sdk.EndpointParameters{Region: &region})
	if err != nil || !provider.IsPlainName(region) {
		return "", errors.New(`bedrock: region must be set to an AWS region, such as "us-east-1"`)
	}
	return resolved.URI.String(), nil
}

// Complete implements [model.Model].
func (m *Model) Complete(ctx context.Context, req model.Request) (model.Response, error) {
	return m.endpoint.Complete(ctx, req, m.settings.request, m.post, new(reply))
}
