package provider

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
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

// An Endpoint is a provider's server. It is also the HTTP client to give that
// provider's SDK.
type Endpoint struct {
	URL     *url.URL
	client  http.Client
	timeout time.Duration
	secrets []string
}

// NewEndpoint checks cfg. The server is at hostedURL unless cfg names another.
func NewEndpoint(cfg Config, hostedURL string) (*Endpoint, error) {
	if err := cfg.check(); err != nil {
		return nil, err
	}
	base, err := parseBaseURL(cmp.Or(cfg.BaseURL, hostedURL))
	if err != nil {
		return nil, err
	}
	client := *cmp.Or(cfg.HTTPClient, defaultClient)
	// A redirect could carry the key, and the conversation, to another host.
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Endpoint{
		URL:     base,
		client:  client,
		timeout: max(minTimeout, time.Duration(cfg.MaxOutputTokens)*timePerToken),
		secrets: secrets(cfg.APIKey, base.User),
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

// A PostFunc has an SDK send a JSON body. It returns the response if there was
// one, whatever its status; the error is read only if there was none.
type PostFunc func(ctx context.Context, body []byte) (*http.Response, error)

// Call posts request as JSON and decodes the answer into reply. It fails with a
// [*model.Error], or with ctx's error once that has ended. Beside an error
// object in a successful response, reply is still filled, for its usage.
func (e *Endpoint) Call(ctx context.Context, post PostFunc, request any, reply Reply) error {
	err := e.call(ctx, post, request, reply)
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

func (e *Endpoint) call(ctx context.Context, post PostFunc, request any, reply Reply) error {
	var sent bytes.Buffer
	encoder := json.NewEncoder(&sent)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(request); err != nil {
		return e.Fail(badRequest, "encoding the request: "+err.Error())
	}

	ctx, cancel := context.WithTimeout(ctx, e.timeout)
	defer cancel()
	res, err := post(ctx, sent.Bytes())
	if res == nil {
		return e.unanswered(err)
	}
	defer res.Body.Close()

	body, err := io.ReadAll(res.Body)
	if res.StatusCode >= http.StatusMultipleChoices {
		return e.rejected(res, body) // the status stands even if the body broke off
	}
	if err == nil {
		err = json.Unmarshal(body, reply)
	}
	if fault := reply.Fault(); fault != nil {
		return e.rejected(res, fault)
	}
	if err != nil {
		return e.Fail(ProviderError, fmt.Sprintf("HTTP %d: unreadable response: %v", res.StatusCode, err))
	}
	return nil
}

// A Reply is the decoded body of a response with a successful status.
type Reply interface {
	// Fault returns the error object that the body holds, or nil.
	Fault() []byte
}

// Fail returns the error for a cause, with an account that is safe to log.
func (e *Endpoint) Fail(c Cause, account string) *model.Error {
	return &model.Error{Kind: c.kind, Code: c.code, Err: scrub(account, e.secrets)}
}
