package gate_test

import (
	"errors"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/gavel/gavel/gate"
)

func TestParseRefusesMistakes(t *testing.T) {
	const (
		rule     = "policies[0]"
		match    = rule + ".match"
		behavior = rule + ".behavior"
	)
	// In each file, ▶ marks the place that the error must name.
	tests := []struct{ name, file, path, says string }{
		{"empty file", "▶ \n", "", "is empty"},
		{"cut short", "{\"policies\": [▶\n", "policies", "ends too early"},
		{"wrong last bracket", `{"policies":[]▶]`, "", "closing bracket"},
		{"trailing comma in an object", withMatch("{\"source\":\"é\"▶,\r\n}"), match, "no comma after the last"},
		{"trailing comma in a list", withMatch(`{"tagsAny":["a"▶, ]}`), match + ".tagsAny[1]", "no comma after the last"},
		{"comment", "{\n  ▶// quiet\n}", "", "no comments"},
		{"Markdown fence", "▶```json\n{}\n```", "", "Markdown"},
		{"missing comma", policies(`{"name":"a"} ▶{"name":"b"}`), "policies[1]", "comma"},
		{"missing colon", `{"default" ▶"defer"}`, "default", "colon"},
		{"bare key", `{▶default:"defer"}`, "", "double quotes"},
		{"curly quotes", `{"default":▶“defer”}`, "default", "straight double quotes"},
		{"no-break space", "{▶\u00a0}", "", "invisible"},
		{"second byte order mark", "\ufeff▶\ufeff{}", "", "invisible"},
		{"single backslash", withMatch(`{"source":"\▶d"}`), match + ".source", "double the backslash"},
		{"line break in a string", "{\"default\":\"defer▶\n}", "default", "close the quote"},
		{"second value", `{} ▶{}`, "", "after the end"},
		{"Latin-1", withMatch("{\"channel\":\"#caf▶\xe9\"}"), "", "save the file as UTF-8"},

		{"list at the top", `▶[{"name":"r"}]`, "", `"policies"`},
		{"null at the top", `▶null`, "", "want an object, got null"},
		{"unknown key", `{▶"rules":[]}`, "rules", "use one of: policies, default"},
		{"misspelt key", withMatch(`{▶"tagAny":null}`), match + ".tagAny", `did you mean "tagsAny"?`},
		{"key in the wrong case", policies(`{▶"Name":"r"}`), rule + ".Name", `did you mean "name"?`},
		{"line break in a key", `{▶"a\nb":1}`, `"a\nb"`, "unknown key"},
		{"repeated key", "{\"default\":null,\n▶\"default\":\"defer\"}", "default", "twice"},
		{"unknown default", `{"default":▶"deffer"}`, "default", `did you mean "defer"?`},
		{"one rule for a list", `{"policies":▶{"name":"r"}}`, "policies", "square brackets"},
		{"null rule", policies(`▶null`), rule, "want an object"},
		{"no name", policies(`▶{"name":""}`), rule, `"name" is missing`},
		{"suppress", policies(`{"name":"r",▶"suppress":{}}`), rule + ".suppress", "not supported"},
		{"passthrough that cannot apply", policies(`{"name":"r","passthrough":▶true}`), rule + ".passthrough", "does not apply to always"},
		{"quoted bool", policies(`{"name":"r","passthrough":▶"true"}`), rule + ".passthrough", "without quotes"},

		{"string for a list", withMatch(`{"tagsAny":▶"chat:dm"}`), match + ".tagsAny", "square brackets"},
		{"list for a string", withMatch(`{"channel":▶["#a"]}`), match + ".channel", "one value"},
		{"empty item", withMatch(`{"tagsAll":["a",▶""]}`), match + ".tagsAll[1]", "is empty"},
		{"unknown scope", withMatch(`{"scope":[▶"external_message"]}`), match + ".scope[0]", `"external-message"?`},
		{"empty scope", withMatch(`{"scope":[▶""]}`), match + ".scope[0]", "use one of"},
		{"bare filter", withMatch(`{"filter":▶"deploy"}`), match + ".filter", `"type": "text"`},
		{"empty pattern", withMatch(`{"filter":▶{"type":"text","pattern":""}}`), match + ".filter", `"pattern" is missing`},
		{"unknown filter", withMatch(`{"filter":{"type":▶"regexp","pattern":"a"}}`), match + ".filter.type", `"regex"?`},
		{"bad regex", withMatch(`{"filter":{"type":"regex","pattern":▶"a(?!b)"}}`), match + ".filter.pattern", "lookaround"},

		{"unknown behavior", withBehavior(`▶"never"`), behavior, "unknown behavior"},
		{"behavior without parameters", withBehavior(`▶"debounce"`), behavior, `{"debounce": 2000}`},
		{"list of behaviors", withBehavior(`▶["always"]`), behavior, "got a list"},
		{"no behavior", withBehavior(`▶{"debounce":null}`), behavior, "no behavior"},
		{"two behaviors", withBehavior(`{"debounce":500,▶"judge":{}}`), behavior + ".judge", "already has debounce"},
		{"misspelt behavior", withBehavior(`{▶"rateLimit":{}}`), behavior + ".rateLimit", `"rate_limit"?`},
		{"debounce too short", withBehavior(`{"debounce":▶99}`), behavior + ".debounce", "milliseconds from 100 to 300000"},
		{"debounce too long", withBehavior(`{"debounce":▶300001}`), behavior + ".debounce", "out of range"},
		{"huge number", withBehavior(`{"debounce":▶1e999}`), behavior + ".debounce", "out of range"},
		{"quoted number", withBehavior(`{"debounce":▶"500"}`), behavior + ".debounce", "without quotes"},
		{"no tokens", withBehavior(`{"rate_limit":{"tokens":▶0,"refillIntervalMs":1}}`), behavior + ".rate_limit.tokens", "from 1"},
		{"zero refill", withBehavior(`{"rate_limit":{"tokens":1,"refillIntervalMs":▶0}}`), behavior + ".rate_limit.refillIntervalMs", "from 1"},
		{"missing refill", withBehavior(`{"rate_limit":▶{"tokens":1}}`), behavior + ".rate_limit", `"refillIntervalMs" is missing`},
		{"fraction", withBehavior(`{"passive_sample":{"every":▶2.5}}`), behavior + ".passive_sample.every", "not a whole number"},
		{"maximum wait below debounce", withBehavior(`{"judge":{"debounceMs":900,"maxWaitMs":▶899}}`), behavior + ".judge.maxWaitMs", "from 900 to 3600000"},

		{"long instructions", withBehavior(`{"judge":{"debounceMs":900,"instructions":▶"` + strings.Repeat("é", 4001) + `"}}`), behavior + ".judge.instructions", "shorten it to 4000"},
		{"too many rules", policies(strings.Repeat(`{"name":"r"},`, 5000) + `▶{"name":"r"}`), "policies[5000]", "more than 5000"},
		{"too deep", strings.Repeat("[", 16) + "▶" + strings.Repeat("[", 100_000), strings.Repeat("[0]", 16), "nested"},
		{"too large", "▶{}" + strings.Repeat(" ", 4<<20), "", "over 4 MiB"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			before, after, _ := strings.Cut(tt.file, "▶")
			lines := strings.Split(strings.TrimPrefix(before, "\ufeff"), "\n")
			line, column := len(lines), 1+utf8.RuneCountInString(lines[len(lines)-1])

			_, err := gate.Parse([]byte(before + after))
			got, ok := errors.AsType[*gate.Error](err)
			if !ok {
				t.Fatalf("got %v, want a *gate.Error", err)
			}
			if got.Line != line || got.Column != column || got.Path != tt.path || !strings.Contains(got.Error(), tt.says) {
				t.Errorf("got  %v\nwant %d:%d: %s: ...%s...", got, line, column, tt.path, tt.says)
			}
		})
	}
}
