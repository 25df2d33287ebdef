package provider

import (
	"cmp"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/gavel/gavel/model"
)

const (
	maxResponseBytes = 16 << 20
	// A call may take minTimeout, or longer if its output allowance needs that
	// at timePerToken.
	minTimeout   = 10 * time.Minute
	timePerToken = 30 * time.Millisecond
)

// defaultClient keeps a connection for each of a few hundred concurrent turns.
// net/http keeps two, and would make the rest shake hands on every call.
var defaultClient = &http.Client{Transport: &http.Transport{
	Proxy:               http.ProxyFromEnvironment,
	DialContext:         (&net.Dialer{Timeout: 30 * time.Second}).DialContext,
	TLSHandshakeTimeout: 10 * time.Second,
	MaxIdleConnsPerHost: 512,
	IdleConnTimeout:     90 * time.Second,
	ForceAttemptHTTP2:   true,
	// Calls share one HTTP/2 connection, so a dead one would stall them all.
	HTTP2: &http.HTTP2Config{SendPingTimeout: time.Minute},
}}

// An Endpoint is one model at a provider's server. It is also the HTTP client
// to give that provider's SDK.
type Endpoint struct {
	URL *url.URL
	api API
	// identity tells this model from any that could not read its reasoning.
	identity []string
	client   http.Client
	timeout  time.Duration
	secrets  []string
}

// NewEndpoint checks cfg. Its errors begin with the API's name.
func NewEndpoint(cfg model.Config, api API) (*Endpoint, error) {
	base, err := parseBaseURL(cmp.Or(cfg.BaseURL, api.HostedURL))
	if err := cmp.Or(api.check(cfg), err); err != nil {
		return nil, fmt.Errorf("%s: %w", api.Name, err)
	}
	api.AcceptsCallID = callIDRule(api, cfg.Name)
	if api.ImageTypes == nil {
		api.ImageTypes = commonImageTypes
	}
	client := *cmp.Or(cfg.HTTPClient, defaultClient)
	// A redirect could carry the key, and the conversation, to another host.
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Endpoint{
		URL:      base,
		api:      api,
		identity: []string{api.Name, base.Hostname(), cfg.Name, cfg.APIKey},
		client:   client,
		timeout:  max(minTimeout, time.Duration(cfg.MaxOutputTokens)*timePerToken),
		secrets:  secrets(cfg.APIKey, base.User),
	}, nil
}

// Do sends req. It bounds the response here because the SDKs read the body of
// an error whole.
func (e *Endpoint) Do(req *http.Request) (*http.Response, error) {
	res, err := e.client.Do(req)
	if err != nil {
		return nil, err
	}
	res.Body = http.MaxBytesReader(nil, res.Body, maxResponseBytes)
	return res, nil
}

// Fail returns the error for a cause, with an account that is safe to log.
func (e *Endpoint) Fail(c Cause, account string) *model.Error {
	return &model.Error{Kind: c.kind, Code: c.code, Err: scrub(account, e.secrets)}
}
