// Package modeltest is the conformance suite for implementations of
// [model.Model] that speak HTTP. A [Provider] supplies replies in its own wire
// format; [Run] serves them on loopback and checks what the model makes of them.
package modeltest

import (
	"errors"
	"testing"
	"time"

	"github.com/gavel/gavel/model"
)

// Config is what the suite builds a model from.
type Config = model.Config

// A Provider is an implementation under test, and its side of each exchange.
// Write the replies from the provider's documentation, not from the code.
type Provider struct {
	New func(Config) (model.Model, error)
	// Env lists the variables that the provider's SDK would read by default.
	Env []string
	// Signs says that the model signs its calls when it has no key.
	Signs bool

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
	// Reasoned reasons under [Signature], and makes the first of those calls. It
	// is empty if the provider hands no reasoning back.
	Reasoned Reply

	// ToolLoop is the JSON of the request that [ToolLoop] becomes.
	ToolLoop string
	// Tuned is that of [Greeting] with the system prompt "Be brief.", a limit of
	// 300 tokens, low effort and an hour's caching.
	Tuned string
	// Conversation names the field of a request that holds the messages, and
	// Pictures and Inherited are its JSON for [Pictures] and [Inherited].
	Conversation, Pictures, Inherited string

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
	// RetryAfter is the wait that the reply states.
	RetryAfter time.Duration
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
		{"Conversations", testConversations},
		{"Options", testOptions},
		{"ReasoningGoesBackUntilSomethingChanges", testReasoning},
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
