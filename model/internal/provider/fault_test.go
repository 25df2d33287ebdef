package provider

import (
	"net/url"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

var faultTests = []struct {
	status  int
	body    string
	cause   Cause
	account string
}{
	{400, `{"error":"over the context length"}`, TooLong, "over the context length"},
	{400, `{"message":"no","type":7,"code":"c"}`, badRequest, "no (c)"},
	{422, `{"detail":"no"}`, badRequest, `{"detail":"no"}`},
	{400, `[{"error":{"message":"input is too long"}}]`, TooLong, `[{"error":{"message":"input is too long"}}]`},
	{429, `{"error":{"message":"Quota exceeded for requests per minute"}}`, rateLimit, "Quota exceeded for requests per minute"},
	{429, `{"error":{"message":"shrink the context window or wait"}}`, rateLimit, "shrink the context window or wait"},
	{500, ``, ProviderError, "no message"},
	{200, `"failed"`, ProviderError, "failed"},
	{200, `{"message":"m","code":429}`, rateLimit, "m"},
	{200, `{"message":"m","code":1301}`, ProviderError, "m"},
	{200, `{"message":"m","type":"rate_limit_error"}`, rateLimit, "m (rate_limit_error)"},
	{200, `{"message":"m","type":"permission_error"}`, noAccess, "m (permission_error)"},
	{200, `{"message":"m","type":"invalid_request_error"}`, badRequest, "m (invalid_request_error)"},
	{200, `{"message":"m","type":"invalid_request_error","code":"invalid_api_key"}`, badKey, "m (invalid_request_error, invalid_api_key)"},
}

func TestFaultsOfAnyShape(t *testing.T) {
	for _, test := range faultTests {
		f := parseFault([]byte(test.body))
		if cause := f.cause(test.status); cause != test.cause || f.String() != test.account {
			t.Errorf("%d %s = %v %q, want %v %q", test.status, test.body, cause, f, test.cause, test.account)
		}
	}
}

func TestScrubHidesEveryFormOfASecret(t *testing.T) {
	hidden := secrets("x", url.UserPassword("kim-", "kim-pass"))
	got := scrub("next: kim-pass\r\n\x1bBasic a2ltLTpraW0tcGFzcw==", hidden).Error()
	if want := "next: [redacted] Basic [redacted]"; got != want {
		t.Errorf("account = %q, want %q", got, want)
	}
}

func FuzzAccountIsSafeToLog(f *testing.F) {
	const key = "dummy-key"
	for _, test := range faultTests {
		f.Add(test.body)
	}
	f.Add(`{"error":{"message":"dummy\u002dkey"}}`)
	f.Add(strings.Repeat("é", maxAccountBytes))
	f.Fuzz(func(t *testing.T, body string) {
		account := scrub(parseFault([]byte(body)).String(), secrets(key, nil)).Error()
		if strings.Contains(account, key) || strings.ContainsFunc(account, unicode.IsControl) ||
			!utf8.ValidString(account) || len(account) > maxAccountBytes+len("…") {
			t.Errorf("account = %q", account)
		}
	})
}
