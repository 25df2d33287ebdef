package provider

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/gavel/gavel/model"
)

// A Cause is why a call failed: a code of Gavel's own, and its kind.
type Cause struct {
	kind model.Kind
	code string
}

// The causes. Those that a provider can find by itself are exported.
var (
	ProviderError = Cause{model.Transient, "provider-error"}
	TooLong       = Cause{model.TooLong, "too-long"}
	Refused       = Cause{model.Permanent, "refused"}
	OutputLimit   = Cause{model.Permanent, "output-limit"}
	// NoCredentials is transient, as they may come from a service that is down.
	NoCredentials = Cause{model.Transient, "no-credentials"}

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

// A Failure is a run that a [Reply] reports as failed. Its account may be the
// server's own words, so it is not yet safe to log.
type Failure struct {
	cause   Cause
	account string
}

// Because returns a failure with this cause.
func (c Cause) Because(account string) *Failure { return &Failure{c, account} }

// unanswered sorts a call that got no response.
func (e *Endpoint) unanswered(err error) *model.Error {
	if sorted, ok := errors.AsType[*model.Error](err); ok {
		return sorted
	}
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
	f.readAWSHeaders(res)
	if res.StatusCode/100 == 3 {
		f.message = fmt.Sprintf("redirects are not followed; set base_url to match %q", redirectTarget(res))
	}
	err := e.Fail(f.cause(res.StatusCode), fmt.Sprintf("HTTP %d: %s", res.StatusCode, f))
	// OpenRouter's 402 states a wait when only calls in flight tie up the credit.
	if err.Kind == model.Transient || res.StatusCode == http.StatusPaymentRequired {
		wait, ok := statedWait(res.Header, time.Now())
		if !ok {
			wait, ok = parseCount(strings.TrimSuffix(f.retryDelay, "s"), time.Second)
		}
		if ok {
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
