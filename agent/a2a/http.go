package a2a

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"strings"
)

const (
	// maxResponse bounds one response, or all the events of one stream.
	maxResponse  = 32 << 20
	maxRedirects = 5
	// idleConnections is enough for an agent's concurrent turns to reuse theirs.
	idleConnections = 16
)

var (
	errRedirect = errors.New("the server redirects to another host, or in circles")

	headerName  = regexp.MustCompile("^[-!#$%&'*+.^_`|~0-9A-Za-z]+$")
	headerValue = regexp.MustCompile(`^[^\x00-\x08\x0a-\x1f\x7f]*$`)
)

func checkHeaders(given map[string]string) (http.Header, error) {
	headers := http.Header{}
	for name, value := range given {
		if !headerName.MatchString(name) {
			return nil, errors.New("a2a: a header's name is not valid") // and may hold a misplaced secret
		} else if !headerValue.MatchString(value) {
			return nil, fmt.Errorf("a2a: header %s has a control character", name)
		}
		headers.Set(name, value)
	}
	return headers, nil
}

// guarded returns a copy of the client, which may be nil, with a [guard] and no
// redirects between hosts: a request's body is as private as its headers.
func guarded(given *http.Client, home *url.URL, headers http.Header) *http.Client {
	client := *cmp.Or(given, &http.Client{})
	if client.Transport == nil {
		client.Transport = http.DefaultTransport
		if shared, ok := client.Transport.(*http.Transport); ok {
			own := shared.Clone()
			own.MaxIdleConnsPerHost = idleConnections
			client.Transport = own
		}
	}
	client.Transport = guard{next: client.Transport, home: origin(home), headers: headers}
	client.CheckRedirect = func(req *http.Request, via []*http.Request) error {
		if len(via) > maxRedirects || origin(req.URL) != origin(via[0].URL) {
			return errRedirect
		}
		return nil
	}
	return &client
}

// A guard adds headers to requests for its home, bounds responses, and keeps
// the statuses that call for special treatment, which the SDK reduces to text.
type guard struct {
	next    http.RoundTripper
	home    string
	headers http.Header
}

func (g guard) RoundTrip(req *http.Request) (*http.Response, error) {
	if origin(req.URL) == g.home {
		req = req.Clone(req.Context())
		for name := range g.headers {
			req.Header.Set(name, g.headers.Get(name))
		}
	}
	resp, err := g.next.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	if status := refusal(resp.StatusCode); status.busy() || status.unauthorized() || status.gateway() {
		return nil, errors.Join(status, resp.Body.Close())
	}
	resp.Body = &boundedBody{ReadCloser: resp.Body, left: maxResponse}
	return resp, nil
}

// CloseIdleConnections is called by [http.Client.CloseIdleConnections].
func (g guard) CloseIdleConnections() { (&http.Client{Transport: g.next}).CloseIdleConnections() }

// A refusal is an HTTP status.
type refusal int

func (r refusal) Error() string { return fmt.Sprintf("HTTP %d %s", int(r), http.StatusText(int(r))) }

func (r refusal) busy() bool {
	return r == http.StatusTooManyRequests || r == http.StatusServiceUnavailable
}
func (r refusal) unauthorized() bool {
	return r == http.StatusUnauthorized || r == http.StatusForbidden
}
func (r refusal) gateway() bool { return r == http.StatusBadGateway || r == http.StatusGatewayTimeout }

type boundedBody struct {
	io.ReadCloser
	left int
}

func (b *boundedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if b.left -= n; b.left < 0 {
		return 0, fmt.Errorf("%w: a response of over %d MiB", errTooLarge, maxResponse>>20)
	}
	return n, err
}

func isHTTP(u *url.URL) bool {
	return (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != ""
}

func origin(u *url.URL) string {
	port := "80"
	if u.Scheme == "https" {
		port = "443"
	}
	return u.Scheme + " " + strings.ToLower(u.Hostname()) + " " + cmp.Or(u.Port(), port)
}

func isLoopback(u *url.URL) bool {
	addr, _ := netip.ParseAddr(u.Hostname())
	return addr.IsLoopback() || strings.EqualFold(u.Hostname(), "localhost")
}

// isThisMachine also counts 0.0.0.0, which servers copy to their cards from where they listen.
func isThisMachine(u *url.URL) bool {
	addr, _ := netip.ParseAddr(u.Hostname())
	return isLoopback(u) || addr.Unmap().IsUnspecified()
}
