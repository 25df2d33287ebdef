package provider

import (
	"encoding/json"
	"strings"

	"github.com/gavel/gavel/model"
)

// Schema returns a tool's schema, which servers require even of a tool that
// takes no arguments.
func Schema(t model.Tool) json.RawMessage {
	if len(t.Schema) == 0 {
		return json.RawMessage(`{"type":"object","properties":{}}`)
	}
	return t.Schema
}

// Arguments returns a past call's arguments as a JSON object. Servers reject a
// history with anything else, which would keep the model from ever reading that
// its call was malformed.
func Arguments(c model.Call) string {
	if !IsObject(c.Arguments) {
		return "{}"
	}
	return c.Arguments
}

// IsObject reports whether s is one whole JSON object.
func IsObject(s string) bool {
	return strings.HasPrefix(strings.TrimSpace(s), "{") && json.Valid([]byte(s))
}

// Blank reports whether s is only white space.
func Blank(s string) bool { return strings.TrimSpace(s) == "" }

// ResultText says in words that a call failed, for an API with no flag for it.
func ResultText(r model.Result) string {
	if r.Failed && !strings.HasPrefix(r.Text, "Error") {
		return "Error: " + r.Text
	}
	return r.Text
}
