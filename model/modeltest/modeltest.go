// Package modeltest is the conformance suite for implementations of
// [model.Model] that speak HTTP. A [Provider] supplies replies in its own wire
// format; [Run] serves them on loopback and checks what the model makes of them.
package modeltest

import (
	"errors"
	"net/http"
	"testing"

	"github.com/gavel/gavel/model"
)

// Config is what the suite builds a model from. A provider's Config with the
// same fields converts from it.
type Config struct {
	Name            string
	BaseURL, APIKey string
	MaxOutputTokens int
	HTTPClient      *http.Client
}

// A Provider is an implementation under test, and its side of each exchange.
// Write the replies from the provider's documentation, not from the code.
type Provider struct {
	New func(Config) (model.Model, error)
	// Env lists the variables that the provider's SDK would read by default.
	Env []string

	// Text says "Hello.". It and every other successful reply here bill 20
	// tokens of fresh input, 80 read from the cache, and 5 of output.
	Text Reply
	// Empty ends normally with nothing said.
	Empty Reply
	// Calls says "Checking." and calls weather twice: as call_1 with
	// {"city":"Oslo"}, and as call_2 with {"city":"Lima"}.
	Calls Reply
	// CutText says "Hello." and hits the output limit.
	CutText Reply
	// CutCalls is Calls, but hits the output limit inside the second call.
	CutCalls Reply
	// ToolLoop is the JSON of the request that [ToolLoop] becomes.
	ToolLoop string

	// RateLimit is a 429 that states no wait. The suite adds the headers.
	RateLimit Reply
	// Failures must include each kind of error but [model.Wait].
	Failures []Failure
}

// A Failure is a reply, and the error that it must become.
type Failure struct {
	Name  string
	Reply Reply
	Kind  model.Kind
	Code  string
	// Says is part of what the operator must be told.
	Says string
	// Billed is whether the reply reports the usage that [Provider.Text] does.
	Billed bool
}

// Run runs the suite. It sets environment variables, so t must not be parallel.
func Run(t *testing.T, p Provider) {
	for _, test := range []struct {
		name string
		run  func(*testing.T, Provider)
	}{
		{"Answers", testAnswers},
		{"ToolLoop", testToolLoop},
		{"ConcurrentCallsKeepTheirConnections", testConcurrentCalls},
		{"Failures", testFailures},
		{"StatedWaits", testStatedWaits},
		{"BrokenResponses", testBrokenResponses},
		{"BrokenConnections", testBrokenConnections},
		{"Cancellation", testCancellation},
		{"SilentServerTimesOut", testSilentServer},
		{"BadConfig", testBadConfig},
		{"EnvironmentIsIgnored", testEnvironmentIsIgnored},
		{"RedirectsAreNotFollowed", testRedirects},
		{"ErrorsHoldNoSecrets", testErrorsHoldNoSecrets},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(t, p) })
	}
}

// wantError stops the test unless err is a [*model.Error] of this kind and code.
func wantError(t *testing.T, err error, kind model.Kind, code string) model.Error {
	t.Helper()
	failure, ok := errors.AsType[*model.Error](err)
	if !ok {
		t.Fatalf("error = %v, want a %s *model.Error with code %s", err, kind, code)
	}
	if failure.Kind != kind || failure.Code != code {
		t.Fatalf("error = %s %v, want %s %s", failure.Kind, failure, kind, code)
	}
	return *failure
}
