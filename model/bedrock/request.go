package bedrock

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/model/internal/provider"
)

type request struct {
	settings
	System     []block               `json:"system,omitempty"`
	Messages   provider.Turns[block] `json:"messages"`
	ToolConfig toolConfig            `json:"toolConfig,omitzero"`
}

// A block is a piece of content, sent or received. It has one field set.
type block struct {
	Text       string          `json:"text,omitempty"`
	Image      *image          `json:"image,omitempty"`
	ToolUse    *toolUse        `json:"toolUse,omitempty"`
	ToolResult *toolResult     `json:"toolResult,omitempty"`
	Reasoning  json.RawMessage `json:"reasoningContent,omitempty"`
	CachePoint *cachePoint     `json:"cachePoint,omitempty"`
}

type image struct {
	Format string      `json:"format"`
	Source imageSource `json:"source"`
}

type imageSource struct {
	Bytes []byte `json:"bytes"`
}

type toolUse struct {
	ID    string          `json:"toolUseId"`
	Name  string          `json:"name"`
	Input json.RawMessage `json:"input"`
}

// A toolResult has no status, which only some models accept.
type toolResult struct {
	ID      string  `json:"toolUseId"`
	Content []block `json:"content"`
}

type toolConfig struct {
	Tools []tool `json:"tools"`
}

type tool struct {
	Spec toolSpec `json:"toolSpec"`
}

type toolSpec struct {
	Name        string      `json:"name"`
	Description string      `json:"description,omitempty"`
	InputSchema inputSchema `json:"inputSchema"`
}

type inputSchema struct {
	JSON json.RawMessage `json:"json"`
}

func (s settings) request(req model.Request) any {
	r := &request{settings: s, System: textBlocks(req.System), Messages: make(provider.Turns[block], 0, len(req.Messages))}
	for _, t := range req.Tools {
		r.ToolConfig.Tools = append(r.ToolConfig.Tools, tool{toolSpec{t.Name, t.Description, inputSchema{provider.Schema(t)}}})
	}
	r.System = s.withCachePoint(r.System)

	stable, toolLoop := provider.Breakpoints(req.Messages)
	for i, m := range req.Messages {
		if len(req.Tools) == 0 {
			m = inWords(m)
		}
		r.add(m)
		if last := r.Messages.Last(); last != nil && (i == stable || i == toolLoop) {
			last.Content = s.withCachePoint(last.Content)
		}
	}
	return r
}

func (r *request) add(m model.Message) {
	if kept := provider.Kept[block](m); kept != nil {
		r.Messages.Add(m.Role, kept...)
		return
	}
	for _, result := range m.Results {
		text := provider.ResultText(result)
		if provider.Blank(text) {
			text = "(no output)"
		}
		r.Messages.Add(m.Role, block{ToolResult: &toolResult{result.CallID, textBlocks(text)}})
	}
	r.addSpeech(m)
	for _, c := range m.Calls {
		r.Messages.Add(m.Role, block{ToolUse: &toolUse{c.ID, c.Name, json.RawMessage(provider.Arguments(c))}})
	}
}

// addSpeech adds a message's images and text.
func (r *request) addSpeech(m model.Message) {
	var speech []block
	for _, picture := range m.Images {
		format := strings.TrimPrefix(picture.MediaType, "image/")
		speech = append(speech, block{Image: &image{format, imageSource{picture.Data}}})
	}
	speech = append(speech, textBlocks(m.Text)...)
	if r.keepsToolsApart && len(speech) > 0 {
		if len(m.Calls) > 0 {
			return // it only led up to them
		}
		if last := r.Messages.Last(); last != nil && last.Role == m.Role && last.Content[0].ToolResult != nil {
			r.Messages.Add(model.Assistant, block{Text: "Noted."})
		}
	}
	r.Messages.Add(m.Role, speech...)
}

// inWords turns calls and results into text, for the API rejects them in a
// request that offers no tools.
func inWords(m model.Message) model.Message {
	if len(m.Calls) == 0 && len(m.Results) == 0 {
		return m
	}
	var text strings.Builder
	for _, r := range m.Results {
		fmt.Fprintf(&text, "[Result of %s: %s]\n", r.CallID, provider.ResultText(r))
	}
	text.WriteString(m.Text)
	for _, c := range m.Calls {
		fmt.Fprintf(&text, "\n[Call %s: %s %s]", c.ID, c.Name, c.Arguments)
	}
	return model.Message{Role: m.Role, Text: strings.TrimSpace(text.String()), Images: m.Images}
}

// withCachePoint asks for caching up to the end of content, if a point may go there.
func (s settings) withCachePoint(content []block) []block {
	if s.cachePoint == nil || len(content) == 0 {
		return content
	}
	last := content[len(content)-1]
	if last.isReasoning() || last.CachePoint != nil || !s.cachesResults && (last.ToolResult != nil || last.isCall()) {
		return content
	}
	return append(content, block{CachePoint: s.cachePoint})
}

// textBlocks returns none for blank text, which the API rejects.
func textBlocks(text string) []block {
	if provider.Blank(text) {
		return nil
	}
	return []block{{Text: text}}
}
