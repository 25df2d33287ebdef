//go:build interop

package interop

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
)

// A move is one answer of the scripted model: a call if it names a tool, and otherwise text.
type move struct {
	text            string
	namespace, tool string
	arguments       object
}

type object = map[string]any

// A scriptedModel speaks the four model APIs that the agents use. Agents make
// calls of their own, for titles and the like, so it goes by what a request
// holds and not by the order in which requests come.
type scriptedModel struct {
	mu    sync.Mutex
	cue   string // words that only the current turn's message has
	moves []move
	last  string // the current turn's latest request
	calls int
}

// script has the model make the moves in the turn that says cue, and then say nothing.
func (m *scriptedModel) script(cue string, moves ...move) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.cue, m.moves, m.last = cue, moves, ""
}

func (m *scriptedModel) lastRequest() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.last
}

// next picks a move by how many tool results follow the cue, and gives it an id.
func (m *scriptedModel) next(request, resultMark string) (move, string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.calls++
	id := fmt.Sprint("call_", m.calls)
	at := strings.LastIndex(request, m.cue)
	if at < 0 || !strings.Contains(request, `"tools":[{`) {
		return move{text: "Aside."}, id
	}
	m.last = request
	if made := strings.Count(request[at:], resultMark); made < len(m.moves) {
		return m.moves[made], id
	}
	return move{}, id
}

func (m *scriptedModel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	for _, api := range apis {
		if strings.HasSuffix(r.URL.Path, api.path) {
			w.Header().Set("Content-Type", "text/event-stream")
			for _, event := range api.events(m.next(string(body), api.resultMark)) {
				if name, ok := event["type"]; ok {
					fmt.Fprintf(w, "event: %s\n", name)
				}
				fmt.Fprintf(w, "data: %s\n\n", encode(event))
			}
			fmt.Fprint(w, api.trailer)
			return
		}
	}
	http.NotFound(w, r)
}

var apis = []struct {
	path, resultMark, trailer string
	events                    func(m move, id string) []object
}{
	{path: "/messages", resultMark: `"type":"tool_result"`, events: anthropicEvents},
	{path: "/responses", resultMark: `"type":"function_call_output"`, events: responsesEvents},
	{path: "/chat/completions", resultMark: `"role":"tool"`, events: chatEvents, trailer: "data: [DONE]\n\n"},
	{path: ":streamGenerateContent", resultMark: `"functionResponse"`, events: geminiEvents},
}

func anthropicEvents(m move, id string) []object {
	block, delta, stop := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": m.text}, "end_turn"
	if m.tool != "" {
		block = object{"type": "tool_use", "id": id, "name": m.tool, "input": object{}}
		delta, stop = object{"type": "input_json_delta", "partial_json": encode(m.arguments)}, "tool_use"
	}
	return []object{
		{"type": "message_start", "message": object{
			"id": "msg_" + id, "type": "message", "role": "assistant", "model": "m", "content": []any{},
			"usage": object{"input_tokens": 100, "output_tokens": 0},
		}},
		{"type": "content_block_start", "index": 0, "content_block": block},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": object{"output_tokens": 10}},
		{"type": "message_stop"},
	}
}

func responsesEvents(m move, id string) []object {
	events := []object{{"type": "response.created", "response": object{"id": "resp_" + id}}}
	item := object{"type": "function_call", "call_id": id, "name": m.tool, "arguments": encode(m.arguments)}
	if m.namespace != "" {
		item["namespace"] = m.namespace
	}
	if m.tool == "" {
		message := func(content ...object) object {
			return object{"type": "message", "id": "msg_" + id, "role": "assistant", "content": append([]object{}, content...)}
		}
		item = message(object{"type": "output_text", "text": m.text})
		events = append(events,
			object{"type": "response.output_item.added", "item": message()},
			object{"type": "response.output_text.delta", "delta": m.text})
	}
	return append(events,
		object{"type": "response.output_item.done", "item": item},
		object{"type": "response.completed", "response": object{
			"id": "resp_" + id, "usage": object{"input_tokens": 100, "output_tokens": 10, "total_tokens": 110},
		}})
}

func chatEvents(m move, id string) []object {
	delta, stop := object{"role": "assistant", "content": m.text}, "stop"
	if m.tool != "" {
		stop, delta["tool_calls"] = "tool_calls", []object{{
			"index": 0, "id": id, "type": "function", "function": object{"name": m.tool, "arguments": encode(m.arguments)},
		}}
	}
	chunk := func(choice object) object {
		return object{"id": "chat_" + id, "object": "chat.completion.chunk", "created": 1, "model": "m", "choices": []object{choice}}
	}
	last := chunk(object{"index": 0, "delta": object{}, "finish_reason": stop})
	last["usage"] = object{"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
	return []object{chunk(object{"index": 0, "delta": delta}), last}
}

func geminiEvents(m move, _ string) []object {
	part := object{"text": m.text}
	if m.tool != "" {
		part = object{"functionCall": object{"name": m.tool, "args": m.arguments}}
	}
	return []object{{
		"candidates":    []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}},
		"usageMetadata": object{"promptTokenCount": 100, "candidatesTokenCount": 10, "totalTokenCount": 110},
	}}
}

func encode(value any) string {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(encoded)
}
