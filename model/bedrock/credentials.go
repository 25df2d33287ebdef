package bedrock

import (
	"context"
	"errors"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"
	sdk "github.com/aws/aws-sdk-go-v2/service/bedrockruntime"
	"github.com/aws/smithy-go/auth/bearer"
	"github.com/aws/smithy-go/logging"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/gavel/gavel/model/internal/provider"
)

// authenticate runs after the SDK has taken up any API key in the environment,
// and overrides that.
func authenticate(cfg Config, endpoint *provider.Endpoint) func(*sdk.Options) {
	return func(o *sdk.Options) {
		if cfg.APIKey != "" {
			o.AuthSchemePreference = []string{"httpBearerAuth"}
			o.BearerAuthTokenProvider = bearer.StaticTokenProvider{Token: bearer.Token{Value: cfg.APIKey}}
			o.BearerAuthSigner = keySigner{}
			return
		}
		o.AuthSchemePreference = []string{"sigv4"}
		source := cfg.Credentials
		if source == nil {
			source = defaultChain(cfg.Region)
		}
		o.Credentials = aws.NewCredentialsCache(withSortedErrors(source, endpoint))
	}
}

// A keySigner, unlike the SDK's, will send a key to a proxy on plain HTTP.
type keySigner struct{}

func (keySigner) SignWithBearerToken(_ context.Context, key bearer.Token, message bearer.Message) (bearer.Message, error) {
	message.(*smithyhttp.Request).Header.Set("Authorization", "Bearer "+key.Value)
	return message, nil
}

// defaultChain reads the configuration anew whenever credentials are needed, so
// that a mended profile or a new login takes effect without a restart.
func defaultChain(region string) aws.CredentialsProviderFunc {
	return func(ctx context.Context) (aws.Credentials, error) {
		loaded, err := config.LoadDefaultConfig(ctx, config.WithRegion(region), config.WithLogger(logging.Nop{}))
		if err != nil {
			return aws.Credentials{}, err
		}
		return loaded.Credentials.Retrieve(ctx)
	}
}

func withSortedErrors(source aws.CredentialsProvider, endpoint *provider.Endpoint) aws.CredentialsProviderFunc {
	return func(ctx context.Context) (aws.Credentials, error) {
		credentials, err := source.Retrieve(ctx)
		if err == nil {
			return credentials, nil
		}
		account := err.Error()
		if _, ok := errors.AsType[*processcreds.ProviderError](err); ok {
			account = "the profile's credential_process failed" // the error may quote its output
		}
		return aws.Credentials{}, endpoint.Fail(provider.NoCredentials, "set api_key, or provide AWS credentials: "+account)
	}
}
