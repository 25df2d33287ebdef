package provider

import (
	"crypto/rand"

	"github.com/gavel/gavel/model"
)

// An Answer is what a model said.
type Answer struct {
	Text  string
	Calls []model.Call
	// Keep, unless nil, is the whole message in the provider's own form, to be
	// handed back for the sake of the reasoning in it.
	Keep any
}

// The failures of a run that was cut off before it was usable.
var (
	OutputRanOut  = OutputLimit.Because("the output was cut off before it was usable: raise max_output_tokens or the server's context size")
	ContextRanOut = TooLong.Because("the context window filled before the output was usable")
)

// Salvage returns what is usable of an answer that a token limit cut off, or
// else the given failure. A call that was cut is dropped. The text before it
// only led up to that call, and is no answer by itself.
func (a Answer) Salvage(otherwise *Failure) (Answer, *Failure) {
	lastCallCut := len(a.Calls) > 0 && !IsObject(a.Calls[len(a.Calls)-1].Arguments)
	if lastCallCut {
		a.Calls, a.Keep = a.Calls[:len(a.Calls)-1], nil
	}
	if len(a.Calls) == 0 && (lastCallCut || Blank(a.Text)) {
		return Answer{}, otherwise
	}
	return a, nil
}

// message gives each call an id of its own and arguments, as not every server does.
func (a Answer) message(history *digest) model.Message {
	seen := make(map[string]bool)
	for i := range a.Calls {
		c := &a.Calls[i]
		if c.ID == "" || seen[c.ID] {
			c.ID, a.Keep = NewCallID(), nil // what was kept has the old id
		}
		seen[c.ID] = true
		if Blank(c.Arguments) {
			c.Arguments = "{}"
		}
	}
	said := model.Message{Role: model.Assistant, Text: a.Text, Calls: a.Calls}
	if a.Keep != nil {
		said.Opaque = history.seal(said, a.Keep)
	}
	return said
}

// NewCallID returns a random id that every provider accepts.
func NewCallID() string { return rand.Text()[:mistralIDLength] }

// InclusiveUsage is the usage of a provider whose count of the prompt includes
// the cached tokens.
func InclusiveUsage(prompt, cached, output int64) model.Usage {
	cached = max(cached, 0)
	return model.Usage{Input: max(prompt, cached) - cached, Cached: cached, Output: output}
}
