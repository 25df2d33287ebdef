package gate_test

import (
	"encoding/json"
	"math"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/gavel/gavel/gate"
)

func matches(t *testing.T, match string, ev *gate.Event) bool {
	t.Helper()
	return parse(t, withMatch(match)).Decide(start, ev, nil).Rule != nil
}

func quote(s string) string {
	quoted, _ := json.Marshal(s)
	return string(quoted)
}

func TestMatchFields(t *testing.T) {
	ev := &gate.Event{
		Scopes: []string{gate.ScopeChannel, gate.ScopeExternal},
		Source: "irc", Room: "#ops", RoomID: "irc:#ops",
		Text:  "Déploy of ΟΔΟΣ (v2) failed",
		Tags:  []string{"chat:ambient", "chat:from-bot"},
		Mount: "wiki", Paths: []string{"wiki/index.md", "wiki/a/b.txt"},
		Metadata: metadata("isBot", true),
	}
	tests := []struct{ hit, miss string }{
		{`{"scope":["mcpl:push-event","external-message"]}`, `{"scope":["mcpl:push-event"]}`},
		{`{"source":"i*"}`, `{"source":"IRC"}`},
		{`{"channel":"#ops"}`, `{"channel":"ops"}`},
		{`{"channel":"irc:*"}`, `{"channel":"#op?"}`},
		{`{"mount":"wiki"}`, `{"mount":"wik"}`},
		{`{"pathGlob":"wiki/*.txt"}`, `{"pathGlob":"a/*"}`},
		{`{"filter":{"type":"text","pattern":"DÉPLOY OF οδος (V2)"}}`, `{"filter":{"type":"text","pattern":"d.ploy"}}`},
		{`{"filter":{"type":"regex","pattern":"d.ploy"}}`, `{"filter":{"type":"regex","pattern":"^failed"}}`},
		{`{"metadataTrue":["isDM","isBot"]}`, `{"metadataTrue":["isDM"]}`},
		{`{"tagsAny":["chat:dm","*-bot"]}`, `{"tagsAny":["chat:dm"]}`},
		{`{"tagsAll":["chat:ambient","*-bot"]}`, `{"tagsAll":["chat:ambient","chat:dm"]}`},
		{`{"tagsNone":["chat:dm"]}`, `{"tagsNone":["chat:dm","*-bot"]}`},
		{`{"source":"irc","mount":"wiki"}`, `{"source":"irc","mount":"docs"}`},
	}
	for _, tt := range tests {
		if !matches(t, tt.hit, ev) {
			t.Errorf("%s does not match", tt.hit)
		}
		if matches(t, tt.miss, ev) {
			t.Errorf("%s matches", tt.miss)
		}
	}
}

func TestWhatAnEventLacksDoesNotMatch(t *testing.T) {
	for _, match := range []string{
		`{"source":"*"}`, `{"channel":"*"}`, `{"mount":"*"}`, `{"pathGlob":"*"}`, `{"tagsAny":["*"]}`, `{"metadataTrue":["k"]}`,
	} {
		if matches(t, match, &gate.Event{}) {
			t.Errorf("%s matches an empty event", match)
		}
	}
}

func TestEmptyMetadataIsFalse(t *testing.T) {
	for want, values := range map[bool][]any{
		true:  {true, "false", "0", 1, -0.5, json.Number("2"), []any{nil}, map[string]any{"a": nil}},
		false: {nil, false, "", 0, 0.0, math.NaN(), json.Number("0.0"), []any{}, []string{}, map[string]any{}},
	} {
		for _, value := range values {
			if got := matches(t, `{"metadataTrue":["k"]}`, &gate.Event{Metadata: metadata("k", value)}); got != want {
				t.Errorf("%#v counts as %t", value, got)
			}
		}
	}
}

func FuzzGlob(f *testing.F) {
	for _, seed := range [][2]string{{"a*a", "a"}, {"a*a", "aa"}, {"*ab*ab", "abab"}, {"a**b", "a:/\nb"}, {"[a]?", "ab"}, {"*a*", "bbb"}} {
		f.Add(seed[0], seed[1])
	}
	f.Fuzz(func(t *testing.T, glob, source string) {
		if glob == "" || source == "" || !utf8.ValidString(glob) || !utf8.ValidString(source) {
			t.Skip()
		}
		reference := regexp.MustCompile(`(?s)^` + strings.ReplaceAll(regexp.QuoteMeta(glob), `\*`, `.*`) + `$`)
		if got := matches(t, `{"source":`+quote(glob)+`}`, &gate.Event{Source: source}); got != reference.MatchString(source) {
			t.Errorf("glob %q on %q = %t, unlike %s", glob, source, got, reference)
		}
	})
}
