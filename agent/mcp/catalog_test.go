package mcp

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/gavel/gavel/turn"
)

func TestTheConfigSetsEffectsAndApprovals(t *testing.T) {
	readOnly := &sdk.ToolAnnotations{ReadOnlyHint: true}
	listed := []*sdk.Tool{{Name: "look", Annotations: readOnly}, {Name: "deploy"}}
	for _, c := range []struct {
		cfg             Config
		tools, problems string
	}{
		{Config{}, "ops_look:observe:false ops_deploy::false", ""},
		{Config{Effects: map[string]turn.Effect{"look": turn.Act, "deploy": turn.Reply}}, "ops_look:act:false ops_deploy:reply:false", ""},
		{Config{Approve: []string{"deploy"}}, "ops_look:observe:false ops_deploy::true", ""},
		{Config{Approve: []string{"*"}}, "ops_look:observe:true ops_deploy::true", ""},
		{
			Config{Approve: []string{"depoly"}}, "ops_look:observe:true ops_deploy::true",
			`approve names "depoly", which is not one of its tools, so all of them need approval`,
		},
		{
			Config{Effects: map[string]turn.Effect{"depoly": turn.Act}}, "ops_look:observe:false ops_deploy::false",
			`effects names "depoly", which is not one of its tools`,
		},
	} {
		c.cfg.Name = "ops"
		offered := c.cfg.offer(listed, nil)
		var tools []string
		for _, tool := range offered.tools {
			tools = append(tools, fmt.Sprintf("%s:%s:%v", tool.Name, tool.Effect, tool.NeedsApproval))
		}
		want(t, strings.Join(tools, " "), c.tools)
		want(t, strings.Join(offered.problems, "\n"), c.problems)
	}
}

func TestAToolThatProvidersWouldRefuseIsLeftOut(t *testing.T) {
	offered := Config{Name: "ops"}.offer([]*sdk.Tool{
		{Name: "a", InputSchema: map[string]any{"type": "object"}}, {Name: "a"},
		{Name: "b", InputSchema: map[string]any{"type": "array"}}, {Name: "c", InputSchema: "text"},
	}, nil)
	want(t, len(offered.tools), 1)
	want(t, string(offered.tools[0].Schema), `{"properties":{},"type":"object"}`)
	want(t, len(offered.problems), 3)
}

func TestANameIsChangedOnlyIfItMustBe(t *testing.T) {
	want(t, offeredName("ops", "get-Item_2"), "ops_get-Item_2")
	want(t, offeredName("ops", "files.read"), "ops_files_read_601e4eb6")
}

func FuzzEveryNameFitsEveryProvider(f *testing.F) {
	f.Add("a.b", "a/b")
	f.Add(strings.Repeat("x", 99)+"1", strings.Repeat("x", 99)+"2")
	f.Add("日本", "\xff")
	fits := regexp.MustCompile(`^ops_[A-Za-z0-9_-]{0,60}$`)
	f.Fuzz(func(t *testing.T, a, b string) {
		if name := offeredName("ops", a); !fits.MatchString(name) || a != b && name == offeredName("ops", b) {
			t.Errorf("%q is offered as %q", a, name)
		}
	})
}

func TestAResultBecomesBoundedText(t *testing.T) {
	text := func(s string) []sdk.Content { return []sdk.Content{&sdk.TextContent{Text: s}} }
	long := strings.Repeat("x", 65535)
	for wanted, result := range map[string]*sdk.CallToolResult{
		"one":     {Content: text("one"), StructuredContent: map[string]int{"n": 1}},
		`{"n":1}`: {StructuredContent: map[string]int{"n": 1}},
		"failed: the tool failed and gave no reason": {IsError: true},
		"[3 bytes of image/png are left out.]\n[Link: log file:///log]\nnotes": {Content: []sdk.Content{
			&sdk.ImageContent{MIMEType: "image/png", Data: []byte("PNG")}, &sdk.ResourceLink{Name: "log", URI: "file:///log"},
			&sdk.EmbeddedResource{Resource: &sdk.ResourceContents{Text: "notes"}},
		}},
		long + "x": {Content: text(long + "x")},
		long + "\n[Cut: the last 3 of 65538 bytes are left out.]": {Content: text(long + "é!")},
		`failed: {"ok":false,"log":"` + long[:65517] + "\n[Cut: the last 20 of 65556 bytes are left out.]": {
			Content: text(`{"ok":false,"log":"` + long + `"}`),
		},
	} {
		if got := said(render(result)); got != wanted {
			t.Errorf("got %.50q … %q", got, got[max(0, len(got)-60):])
		}
	}
}

func TestABadConfigIsExplained(t *testing.T) {
	command, url := []string{"server"}, "https://mcp.test"
	for says, cfg := range map[string]Config{
		"it needs either a command or a url":                             {Command: command, URL: url},
		"the command is empty":                                           {Command: []string{""}},
		"headers are only for a url":                                     {Command: command, Headers: map[string]string{"A": "b"}},
		"env is only for a command":                                      {URL: url, Env: map[string]string{"A": "b"}},
		"the url must be an http or https address":                       {URL: "mcp.test/?key=hunter2"},
		"a name in headers is not a valid header name":                   {URL: url, Headers: map[string]string{"Key: hunter2": ""}},
		"the header Key contains a control character":                    {URL: url, Headers: map[string]string{"Key": "hunter2\r\nHost: x"}},
		`the effect of a must be observe, act, reply or decline, not ""`: {URL: url, Effects: map[string]turn.Effect{"a": ""}},
	} {
		cfg.Name = "ops"
		_, err := New(cfg)
		want(t, fmt.Sprint(err), "MCP server ops: "+says)
	}
	_, err := New(Config{Name: "1st", URL: url})
	want(t, fmt.Sprint(err), "MCP server 1st: its name must be a letter and then up to 31 letters, digits, _ or -")
}
