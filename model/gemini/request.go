package gemini

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/model/internal/provider"
)

// unsigned is the signature that Google documents for a call that the model did
// not make. Gemini 3 rejects a step whose first call has none.
const unsigned = "skip_thought_signature_validator"

// settings are the part of a request that never changes.
type settings struct {
	MaxOutputTokens int            `json:"maxOutputTokens,omitempty"`
	ThinkingConfig  thinkingConfig `json:"thinkingConfig,omitzero"`
}

type thinkingConfig struct {
	ThinkingLevel string `json:"thinkingLevel"`
}

func newSettings(cfg Config) settings {
	return settings{cfg.MaxOutputTokens, thinkingConfig{strings.ToUpper(string(cfg.Effort))}}
}

type request struct {
	SystemInstruction content   `json:"systemInstruction,omitzero"`
	Contents          []content `json:"contents"`
	Tools             []toolSet `json:"tools,omitempty"`
	GenerationConfig  settings  `json:"generationConfig,omitzero"`
}

type content struct {
	Role  string `json:"role,omitempty"`
	Parts []part `json:"parts"`
}

// A part is a piece of content of any type, sent or received.
type part struct {
	Text             *string           `json:"text,omitempty"` // an empty one may carry a signature
	InlineData       *blob             `json:"inlineData,omitempty"`
	FunctionCall     *functionCall     `json:"functionCall,omitempty"`
	FunctionResponse *functionResponse `json:"functionResponse,omitempty"`
	Thought          bool              `json:"thought,omitempty"`
	ThoughtSignature string            `json:"thoughtSignature,omitempty"`
}

type blob struct {
	MIMEType string `json:"mimeType"`
	Data     []byte `json:"data"`
}

type functionCall struct {
	ID   string          `json:"id,omitempty"`
	Name string          `json:"name"`
	Args json.RawMessage `json:"args,omitempty"`
}

type functionResponse struct {
	ID       string            `json:"id,omitempty"`
	Name     string            `json:"name"`
	Response map[string]string `json:"response"`
}

type toolSet struct {
	FunctionDeclarations []function `json:"functionDeclarations"`
}

type function struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	// The plain "parameters" takes only a subset of JSON Schema.
	Parameters json.RawMessage `json:"parametersJsonSchema"`
}

func (s settings) request(req model.Request) any {
	r := &request{
		SystemInstruction: content{Parts: textParts(req.System)},
		Contents:          make([]content, 0, len(req.Messages)),
		Tools:             tools(req.Tools),
		GenerationConfig:  s,
	}
	var asked []askedCall
	for _, m := range req.Messages {
		if m.Role == model.Assistant {
			said := modelParts(m)
			asked = append(asked, askedCalls(m.Calls, said)...)
			r.add("model", said)
			continue
		}
		if len(m.Results) > 0 {
			r.add("user", responseParts(asked, m.Results))
			asked = nil
		}
		r.add("user", userParts(m))
	}
	return r
}

// add merges each run of one role into one content, except that the responses
// to a step's calls must be alone in theirs.
func (r *request) add(role string, parts []part) {
	switch last := len(r.Contents) - 1; {
	case len(parts) == 0:
	case last >= 0 && r.Contents[last].Role == role && r.Contents[last].Parts[0].FunctionResponse == nil:
		r.Contents[last].Parts = append(r.Contents[last].Parts, parts...)
	default:
		r.Contents = append(r.Contents, content{role, parts})
	}
}

func userParts(m model.Message) []part {
	var out []part
	for _, image := range m.Images {
		out = append(out, part{InlineData: &blob{image.MediaType, image.Data}})
	}
	return append(out, textParts(m.Text)...)
}

func modelParts(m model.Message) []part {
	if kept := provider.Kept[part](m); kept != nil {
		return kept
	}
	out, signature := textParts(m.Text), unsigned
	for _, c := range m.Calls {
		out = append(out, part{FunctionCall: &functionCall{c.ID, c.Name, json.RawMessage(provider.Arguments(c))}, ThoughtSignature: signature})
		signature = ""
	}
	return out
}

// An askedCall pairs a call's id with the call as the model is shown it, which
// has no id if the model gave it none.
type askedCall struct {
	id    string
	shown *functionCall
}

func askedCalls(calls []model.Call, said []part) []askedCall {
	var asked []askedCall
	for _, p := range said {
		if p.FunctionCall != nil && len(asked) < len(calls) {
			asked = append(asked, askedCall{calls[len(asked)].ID, p.FunctionCall})
		}
	}
	return asked
}

// responseParts go in the order of the calls, by which those without ids are matched.
func responseParts(asked []askedCall, results []model.Result) []part {
	var out []part
	for _, call := range asked {
		i := slices.IndexFunc(results, func(r model.Result) bool { return r.CallID == call.id })
		if i < 0 {
			continue
		}
		key := "output"
		if results[i].Failed {
			key = "error"
		}
		out = append(out, part{FunctionResponse: &functionResponse{call.shown.ID, call.shown.Name, map[string]string{key: results[i].Text}}})
	}
	return out
}

// textParts returns none for empty text, which the API rejects.
func textParts(text string) []part {
	if text == "" {
		return nil
	}
	return []part{{Text: &text}}
}

func tools(offered []model.Tool) []toolSet {
	if len(offered) == 0 {
		return nil
	}
	functions := make([]function, len(offered))
	for i, t := range offered {
		functions[i] = function{t.Name, t.Description, provider.Schema(t)}
	}
	return []toolSet{{functions}}
}
