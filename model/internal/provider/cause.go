package provider

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/gavel/gavel/model"
)

// A Cause is why a call failed: a code of Gavel's own, and its kind.
type Cause struct {
	kind model.Kind
	code string
}

// The causes. Those that a provider can find in a reply are exported.
var (
	ProviderError = Cause{model.Transient, "provider-error"}
	TooLong       = Cause{model.TooLong, "too-long"}
	Refused       = Cause{model.Permanent, "refused"}
	OutputLimit   = Cause{model.Permanent, "output-limit"}

	unreachable    = Cause{model.Transient, "unreachable"}
	timeout        = Cause{model.Transient, "timeout"}
	rateLimit      = Cause{model.Transient, "rate-limit"}
	overloaded     = Cause{model.Transient, "overloaded"}
	badKey         = Cause{model.Permanent, "bad-key"}
	noAccess       = Cause{model.Permanent, "no-access"}
	unknownModel   = Cause{model.Permanent, "unknown-model"}
	quota          = Cause{model.Permanent, "quota"}
	badRequest     = Cause{model.Permanent, "bad-request"}
	badURL         = Cause{model.Permanent, "bad-url"}
	badCertificate = Cause{model.Permanent, "bad-certificate"}
)

// unanswered sorts a call that got no response.
func (e *Endpoint) unanswered(err error) *model.Error {
	if quoting, ok := errors.AsType[*url.Error](err); ok {
		err = quoting.Err // the URL may hold credentials
	}
	return e.Fail(networkCause(err), fmt.Sprintf("%s: %v", e.URL.Host, err))
}

func networkCause(err error) Cause {
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return badCertificate
	}
	if errors.Is(err, http.ErrSchemeMismatch) {
		return badURL
	}
	var timed interface{ Timeout() bool }
	if errors.As(err, &timed) && timed.Timeout() {
		return timeout
	}
	return unreachable
}

// rejected sorts a response that reports an error, by status or in its body.
func (e *Endpoint) rejected(res *http.Response, body []byte) *model.Error {
	f := parseFault(body)
	if res.StatusCode/100 == 3 {
		f.message = fmt.Sprintf("redirects are not followed; set base_url to match %q", redirectTarget(res))
	}
	err := e.Fail(f.cause(res.StatusCode), fmt.Sprintf("HTTP %d: %s", res.StatusCode, f))
	// OpenRouter's 402 states a wait when only calls in flight tie up the credit.
	if err.Kind == model.Transient || res.StatusCode == http.StatusPaymentRequired {
		if wait, ok := statedWait(res.Header, time.Now()); ok {
			err.Kind, err.RetryAfter = model.Wait, wait
		}
	}
	return err
}

// redirectTarget leaves out the parts of a URL that may hold credentials.
func redirectTarget(res *http.Response) string {
	to, err := res.Location()
	if err != nil {
		return ""
	}
	return (&url.URL{Scheme: to.Scheme, Host: to.Host, Path: to.Path}).String()
}
