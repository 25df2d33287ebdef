package turn_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/gavel/gavel/turn"
)

func TestToolsCanFailAsData(t *testing.T) {
	for want, texts := range map[bool][]string{
		false: {
			"Error: no", "\n error:no", "ERROR EXECUTING tool x", `{"ok": false}`, ` {"isError":true,"ok":true}`,
			`{"ok":false,"isError":{"odd":[]}}`,
		},
		true: {
			"", "Errors: 0", "No Error: fine", "Error rates are flat", `{"ok":true}`, `{"ok":"false"}`, `{"ok":null}`, `{"ok":[]}`,
			`{"isError":false}`, `{"check":{"ok":false}}`, `[{"ok":false}]`, `{"ok":false} is what it said`,
		},
	} {
		for _, text := range texts {
			if turn.Succeeded(text) != want {
				t.Errorf("Succeeded(%q) = %v", text, !want)
			}
		}
	}
}

func TestArgumentsAreCheckedBeforeTheToolRuns(t *testing.T) {
	type scaling struct {
		Service string   `json:"service"`
		Zones   []string `json:"zones"`
		Count   int      `json:"count,omitempty"`
	}
	scale := turn.NewTool("scale", "", turn.Act, func(_ context.Context, in scaling) (string, error) { return fmt.Sprint(in), nil })
	for arguments, want := range map[string]turn.Result{
		`{"service":"web","zones":["a"],"count":2}`:   {Text: "{web [a] 2}", OK: true},
		`{"service":"web","zones":null,"count":null}`: {Text: "{web [] 0}", OK: true},
		` `:                           {Text: "service"},
		`null`:                        {Text: "service"},
		`{"service":null,"zones":[]}`: {Text: "service"},
		`{"service":"web","zones":[],"count":"2"}`: {Text: "count"},
		`{"service":"web","zones":[],"cuont":2}`:   {Text: "cuont"},
		`{"service":"we`:                           {Text: "not one JSON object"},
		`["web"]`:                                  {Text: "not one JSON object"},
	} {
		tn, _ := newTurn(scale)
		got := call(t, tn, "1", "scale", arguments)
		if got.OK != want.OK || !strings.Contains(got.Text, want.Text) || strings.HasPrefix(got.Text, "Error: bad arguments: ") == want.OK {
			t.Errorf("scale(%s) = %+v, want %+v", arguments, got, want)
		}
	}
}

func TestToolWithNoArgumentsStillListsProperties(t *testing.T) {
	tool := turn.NewTool("ping", "", turn.Observe, func(context.Context, struct{}) (string, error) { return "", nil })
	if got, want := string(tool.Schema), `{"type":"object","properties":{},"additionalProperties":false}`; got != want {
		t.Errorf("schema = %s, want %s", got, want)
	}
}
