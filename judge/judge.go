// Package judge asks a small model whether an agent should be woken for some
// chat: it builds the request and reads the verdict. It is useful alone.
package judge

import (
	"context"
	"errors"
	"regexp"
	"strings"

	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/record"
)

// A Judge decides whether a batch of messages should wake an agent. It is safe
// for concurrent use, and must return soon after ctx ends.
type Judge interface {
	// Decide may fail with a [*model.Error] of kind Wait, which is a refusal, or
	// TooLong, to be asked once more with less. Usage counts even then.
	Decide(ctx context.Context, req Request) (Verdict, error)
}

// Func adapts a function to [Judge].
type Func func(ctx context.Context, req Request) (Verdict, error)

// Decide calls f.
func (f Func) Decide(ctx context.Context, req Request) (Verdict, error) { return f(ctx, req) }

// A Brief is what a judge is told besides the conversation.
type Brief struct {
	Agent string
	// Role is the agent's own instructions, which a request abridges.
	Role string
	// Rule names the gate rule that collected the batch, and Instructions are that rule's.
	Rule, Instructions string
	// Outlook is what happens if the judge says to wait.
	Outlook record.Outlook
}

// A Request is one question to a judge.
type Request struct {
	Brief
	// Batch is the messages to decide on, oldest first. Of a great many, it has the newest.
	Batch []chat.Message
	// Document is the whole question, quoted for a model.
	Document model.Request
}

// A Verdict is a judge's answer.
type Verdict struct {
	// Reply wakes the agent. Otherwise it waits.
	Reply  bool
	Reason string
	Usage  model.Usage
}

// New returns a judge that puts each request's document to a model.
func New(m model.Model) Judge {
	return Func(func(ctx context.Context, req Request) (Verdict, error) {
		resp, err := m.Complete(ctx, req.Document)
		var verdict Verdict
		if err == nil {
			verdict, err = Parse(resp.Message.Text)
		}
		verdict.Usage = resp.Usage
		return verdict, err
	})
}

// ErrNoVerdict says that an answer has no line that gives one.
var ErrNoVerdict = errors.New(`the answer has no line "REPLY: reason" or "WAIT: reason"`)

// The word must be in capitals, since "Wait, ..." is how models begin to think aloud.
var verdictLine = regexp.MustCompile("^[\\s*_`#>+•-]*(?:\\d+[.)]\\s*)?[*_`]*(REPLY|WAIT)[*_`]*(?:\\s*[:：–—-](.*)|[\\s.]*)$")

// Parse reads the last line of an answer that is "REPLY: reason" or "WAIT: reason".
// Markdown around the word, a dash for the colon, and a missing reason are all allowed.
func Parse(answer string) (Verdict, error) {
	verdict, err := Verdict{}, ErrNoVerdict
	for line := range strings.Lines(answer) {
		if match := verdictLine.FindStringSubmatch(strings.TrimSpace(line)); match != nil {
			verdict, err = Verdict{Reply: match[1] == "REPLY", Reason: strings.Trim(match[2], " \t*_`")}, nil
		}
	}
	return verdict, err
}
