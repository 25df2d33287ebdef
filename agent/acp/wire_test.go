package acp

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"
)

func read(output string) (passed []byte, failed error) {
	passed, _ = io.ReadAll(newWire(io.Discard, strings.NewReader(output), func(json.RawMessage) {}, func(err error) { failed = err }))
	return passed, failed
}

func TestAFloodOfRequestsEndsTheWire(t *testing.T) {
	passed, err := read(strings.Repeat(`{"jsonrpc":"2.0","id":1,"method":"x"}`+"\n", 1000))
	if lines := bytes.Count(passed, []byte("\n")); lines != 256 || err == nil {
		t.Errorf("%d lines passed, and then %v", lines, err)
	}
}

func TestAFloodOfUpdatesEndsTheTurnAndTheProcess(t *testing.T) {
	var turnEnded, processEnded error
	e := newExchange(t.Context(), func(err error) { turnEnded = err }, &session{fail: func(err error) { processEnded = err }}, nil)
	e.received = 256 << 20
	e.update([]byte("{}"))
	if fmt.Sprint(turnEnded) != "bad-output: the agent sent over 268435456 bytes of updates" || processEnded == nil {
		t.Errorf("the turn ended with %v, and the process with %v", turnEnded, processEnded)
	}
}

func FuzzWirePassesOnlyWholeMessages(f *testing.F) {
	f.Add(`{"jsonrpc":"2.0","id":1,"result":{}}` + "\r\n\n" + `{"jsonrpc":"2.0","method":"session/update"}` + "\nnull")
	f.Add(`{"jsonrpc":"2.0","id":null,"error":{"code":-32700,"message":"Parse error"}}`)
	f.Fuzz(func(t *testing.T, output string) {
		passed, _ := read(output)
		for line := range bytes.Lines(passed) {
			if !json.Valid(line) || line[0] != '{' {
				t.Errorf("passed %q", line)
			}
		}
	})
}

func FuzzAnAnswerThatFitsCanBeSent(f *testing.F) {
	for _, kind := range []string{"string", "number", "integer", "boolean", "array"} {
		f.Add(kind, "NaN")
		f.Add(kind, "1, a")
	}
	f.Fuzz(func(t *testing.T, kind, text string) {
		if value, ok := (field{Type: kind, Items: choices{Enum: []string{"a", "b"}}}).parse(text); ok {
			if _, err := json.Marshal(value); err != nil {
				t.Error(err)
			}
		}
	})
}
