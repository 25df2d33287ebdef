package main

import (
	"net/http"
	"os"
	"strings"
	"testing"
)

func TestAskExitStatusTellsOutcome(t *testing.T) {
	t.Parallel()
	for name, tt := range map[string]struct {
		setting        string
		answer         func(call)
		status         int
		stdout, stderr string
	}{
		"replied":  {"", saying("at noon"), 0, "at noon\n", ""},
		"declined": {"", saying("NO_REPLY"), 3, "", "g1: declined"},
		"settled":  {"judged = false", saying(""), 4, "", "g1: settled"},
		"silent":   {"", saying(""), 5, "", "missing-reply"},
		"bad key":  {"", func(c call) { c.refuse(http.StatusUnauthorized, "", "no") }, 5, "", "bad-key"},
		"held":     {"", func(c call) { c.refuse(http.StatusTooManyRequests, "3600", "later") }, 6, "", "g1: held"},
	} {
		t.Run(name, func(t *testing.T) {
			model := newStandIn(t)
			p := newProject(t, model, tt.setting)
			p.start()
			got := model.during(func() result { return p.gavel("ask", "when", "is", "it?") }, tt.answer)
			got.want(tt.status, tt.stdout)
			got.wantParts(tt.status, tt.stderr)
		})
	}
}

func TestAskWithNoHostLeavesNothingAndSendsNoKeyUnasked(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("OPENAI_API_KEY", dummyKey)
	model := newStandIn(t)
	model.during(func() result {
		const whyInUTF16 = "\xff\xfew\x00h\x00y\x00?\x00\r\x00\n\x00"
		return gavelWith(t, whyInUTF16, "ask", "--model", "openai/org/m", "--base-url", model.url, "--json", "-")
	}, func(c call) {
		if c.credential != "" || !strings.Contains(c.body, "why?") || !strings.Contains(c.body, `"model":"org/m"`) {
			t.Errorf("the model got the credential %q and %s", c.credential, c.body)
		}
		c.say("because")
	}).wantParts(0, `"state": "replied"`, `"text": "because"`)

	if left, _ := os.ReadDir("."); len(left) > 0 {
		t.Errorf("files were left: %v", left)
	}
}

func TestAskRefusesEmptyOrOversizedQuestion(t *testing.T) {
	t.Chdir(t.TempDir())
	gavelWith(t, "\n", "ask", "-").wantParts(1, "there is no question")
	gavelWith(t, strings.Repeat("x", 2<<20), "ask", "-").wantParts(1, "the question is larger than the limit of 1048576 bytes")
}
