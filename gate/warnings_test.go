package gate_test

import (
	"strings"
	"testing"

	"github.com/gavel/gavel/gate"
)

// checkWarning wants one warning that has the text, or none if that is empty.
func checkWarning(t *testing.T, file, text string) {
	t.Helper()
	got := parse(t, file).Warnings()
	if len(got) != min(len(text), 1) || !strings.Contains(strings.Join(got, ""), text) {
		t.Errorf("%s\ngot warnings %q, want %q", file, got, text)
	}
}

func TestAWideRuleHidesANarrowOneButNotTheReverse(t *testing.T) {
	tests := []struct{ wide, narrow string }{
		{`{}`, `{"source":"*"}`},
		{`{"source":"i*"}`, `{"source":"irc"}`},
		{`{"channel":"#ops*"}`, `{"channel":"#ops-*-eu"}`},
		{`{"mount":"wiki"}`, `{"mount":"wiki","pathGlob":"*.md"}`},
		{`{"pathGlob":"*"}`, `{"pathGlob":"*","mount":"*"}`},
		{`{"scope":["external-message","mcpl:push-event"]}`, `{"scope":["external-message"]}`},
		{`{"metadataTrue":["a","b"]}`, `{"metadataTrue":["b"]}`},
		{`{"filter":{"type":"text","pattern":"PLOY"}}`, `{"filter":{"type":"text","pattern":"deploy"}}`},
		{`{"filter":{"type":"regex","pattern":"a+"}}`, `{"filter":{"type":"regex","pattern":"a+"},"source":"irc"}`},
		{`{}`, `{"filter":{"type":"regex","pattern":"a+"}}`},
		{`{"tagsAny":["a","b*"]}`, `{"tagsAny":["a","bc"]}`},
		{`{"tagsAny":["a","b"]}`, `{"tagsAll":["b","c"]}`},
		{`{"tagsAll":["a"]}`, `{"tagsAll":["a","b"]}`},
		{`{"tagsNone":["ab"]}`, `{"tagsNone":["a*"]}`},
		{`{"tagsAny":["chat:addressed"]}`, `{"tagsAny":["chat:dm"]}`},
	}
	for _, tt := range tests {
		wide, narrow := `{"name":"wide","match":`+tt.wide+`}`, `{"name":"narrow","match":`+tt.narrow+`}`
		checkWarning(t, policies(wide, narrow), `policies[1]: rule "narrow" is never reached, because rule "wide"`)
		checkWarning(t, policies(narrow, wide), "")
	}
}

func TestWarnings(t *testing.T) {
	const deaf = "a mention would not wake the agent"
	tests := []struct{ name, file, want string }{
		{"sound file", oncallFile(t), ""},
		{"passthrough hides nothing", policies(`{"name":"a","passthrough":true,"behavior":{"passive_sample":{"every":2}}}`, `{"name":"b"}`), ""},
		{"unless it never passes", policies(`{"name":"a","passthrough":true,"behavior":{"passive_sample":{"every":1}}}`, `{"name":"b"}`), "never reached"},

		{"mentions fall to the default", `{"default":"defer"}`, deaf},
		{"mentions are deferred", policies(`{"name":"hush","match":{"channel":"*"},"behavior":"defer"}`), `rule "hush" defers it`},
		{"mentions are sampled", withBehavior(`{"passive_sample":{"every":2}}`), deaf},
		{"mentions wake in one room only", `{"default":"defer","policies":[{"name":"r","match":{"channel":"#ops"}}]}`, deaf},
		{"one room is silenced", policies(`{"name":"r","match":{"channel":"#ops"},"behavior":"defer"}`), ""},
		{"mentions wake by metadata", `{"default":"defer","policies":[{"name":"r","match":{"metadataTrue":["isMention"]}}]}`, ""},
		{"mentions are batched", withBehavior(`{"debounce":500}`), ""},

		{"resets a misspelt rule", policies(`{"name":"pager","resets":["pagre"]}`), `did you mean "pager"?`},
		{"resets no rule", policies(`{"name":"pager","resets":["gone"]}`), "remove it"},
		{"resets without waking", policies(`{"name":"r","behavior":{"debounce":500},"resets":["r"]}`), "never wakes at once"},

		{"misspelt tag", withMatch(`{"tagsNone":["chat:from_bot"]}`), `did you mean "chat:from-bot"?`},
		{"tag in the wrong case", withMatch(`{"tagsAll":["Chat:DM"]}`), `did you mean "chat:dm"?`},
		{"tag without its prefix", withMatch(`{"tagsAny":["mention"]}`), `did you mean "chat:mention"?`},
		{"other tags", withMatch(`{"tagsAny":["chat:urgent","chat:has-*","chat:has-image","deploy"]}`), ""},

		{"regex in slashes", withMatch(`{"filter":{"type":"regex","pattern":"/deploy/i"}}`), "between the slashes"},
		{"regex for a path", withMatch(`{"filter":{"type":"regex","pattern":"/var/log"}}`), ""},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) { checkWarning(t, tt.file, tt.want) })
	}
}

func TestDefaultRulesHaveNoWarnings(t *testing.T) {
	if got := gate.Default().Warnings(); got != nil {
		t.Errorf("got %q", got)
	}
}
