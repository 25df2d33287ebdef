package api

import (
	"encoding/json"
	"net/http"
	"testing"
)

func FuzzDecodeMessages(f *testing.F) {
	const full = `{"id":"a","author":{"id":"k","name":"K","bot":true},"text":"hi","thread":"t","reply_to":"b",` +
		`"kind":"notice","time":"2026-01-31T09:30:00Z","tags":["x"],"metadata":{"a":[1,null]}}`
	for _, seed := range []string{full, "[" + full + "," + full + "]", "[]", "[null]", full + full, `[{"text":1},`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		messages, err := decodeMessages(body)
		if err != nil {
			if statusOf(err) >= http.StatusInternalServerError || messages != nil {
				t.Errorf("refused with status %d and %d messages: %v", statusOf(err), len(messages), err)
			}
			return
		}
		items := make([]json.RawMessage, 1)
		_ = json.Unmarshal(body, &items) // an object leaves it at one
		if !json.Valid(body) || len(messages) != len(items) {
			t.Errorf("accepted %d messages from %q", len(messages), body)
		}
	})
}
