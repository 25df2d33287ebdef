// Package model is the interface to a language model, and the kinds of error
// by which Gavel decides whether and when to call it again.
package model

import (
	"context"
	"encoding/json"
)

// A Model makes one call to a provider. It never retries: the host does, and
// durably. It is safe for concurrent use.
type Model interface {
	// Complete fails with an [*Error], or with ctx's error once that has ended.
	// If a failed call was billed, the response still carries its usage.
	Complete(ctx context.Context, req Request) (Response, error)
}

// Func adapts a function to [Model].
type Func func(ctx context.Context, req Request) (Response, error)

// Complete calls f.
func (f Func) Complete(ctx context.Context, req Request) (Response, error) { return f(ctx, req) }

// A Request is a conversation for the model to continue.
type Request struct {
	System string
	// Messages start with a user message. Roles need not alternate.
	Messages []Message
	Tools    []Tool
}

// Role says whose a [Message] is.
type Role string

// The roles.
const (
	User      Role = "user"
	Assistant Role = "assistant"
)

// A Message is one entry of a model's conversation.
type Message struct {
	Role Role   `json:"role"`
	Text string `json:"text,omitempty"`
	// Images are shown with a user message, before its text.
	Images []Image `json:"images,omitempty"`
	// Calls are the tools that an assistant message asks for.
	Calls []Call `json:"calls,omitempty"`
	// Results answer, in a user message, every call of the message before.
	Results []Result `json:"results,omitempty"`
	// Opaque is what a provider needs handed back with its own message, such as
	// signed reasoning. Other providers ignore it.
	Opaque json.RawMessage `json:"opaque,omitempty"`
	// Stable says that later requests will begin with the same messages up to
	// and including this one, so that they are worth caching.
	Stable bool `json:"-"`
}

// An Image is a picture for the model to look at.
type Image struct {
	// MediaType is best one that every provider reads: image/png, image/jpeg or
	// image/webp. Of an image that it cannot read, the model is told in words.
	MediaType string `json:"media_type"`
	Data      []byte `json:"data"`
}

// A Tool is a function that the model may call.
type Tool struct {
	Name        string
	Description string
	Schema      json.RawMessage // JSON Schema of an object
}

// A Call is the model's request to run a [Tool].
type Call struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Arguments is meant to be a JSON object, but is whatever the model wrote.
	Arguments string `json:"arguments"`
}

// A Result is what came of a [Call].
type Result struct {
	CallID string `json:"call_id"`
	Text   string `json:"text"`
	Failed bool   `json:"failed,omitempty"`
}

// A Response is the model's next message.
type Response struct {
	Message Message
	Usage   Usage
}

// Usage counts a call's tokens. The three counts do not overlap.
type Usage struct {
	Input  int64 `json:"input"`  // not read from the provider's cache
	Cached int64 `json:"cached"` // read from it
	Output int64 `json:"output"`
}

// Cost is what the call counts against a budget: cached input counts a tenth.
func (u Usage) Cost() int64 { return u.Input + (u.Cached+9)/10 + u.Output }
