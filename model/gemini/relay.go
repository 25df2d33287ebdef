package gemini

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"

	"github.com/gavel/gavel/model/internal/provider"
)

const (
	keyHeader = "X-Goog-Api-Key"
	// noKey stands in for the key that the SDK insists on. It is never sent, and
	// no real key has a space.
	noKey = "no key"
)

// An exchange carries one call's bodies past the SDK, which has no way to take
// a body as bytes, and drops the headers of an error, with their stated wait.
type exchange struct {
	body []byte
	res  *http.Response
}

type exchangeKey struct{}

var errRelayed = errors.New("the response was relayed")

// post makes one request: the SDK does not retry unless it is told to.
func (m *Model) post(ctx context.Context, body []byte) (*http.Response, error) {
	x := &exchange{body: body}
	_, err := m.models.GenerateContent(context.WithValue(ctx, exchangeKey{}, x), m.name, nil, nil)
	return x.res, err
}

// A relay is the SDK's transport. It sends the SDK's URL and headers with the
// body of the request's exchange, and leaves the response there.
type relay struct{ endpoint *provider.Endpoint }

func (r relay) RoundTrip(empty *http.Request) (*http.Response, error) {
	if empty.Body != nil {
		defer empty.Body.Close()
	}
	x := empty.Context().Value(exchangeKey{}).(*exchange)
	req := empty.Clone(empty.Context())
	req.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(x.body)), nil }
	req.Body, _ = req.GetBody()
	req.ContentLength = int64(len(x.body))
	if req.Header.Get(keyHeader) == noKey {
		req.Header.Del(keyHeader)
	}
	var err error
	if x.res, err = r.endpoint.Do(req); err != nil {
		return nil, err
	}
	return nil, errRelayed
}
