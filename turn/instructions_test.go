package turn_test

import (
	"strings"
	"testing"

	"github.com/gavel/gavel/turn"
)

func TestInstructionsTeachOnlyTheToolsThatTheAgentHas(t *testing.T) {
	for name, c := range map[string]struct {
		tools   []turn.Tool
		noRelay bool
		want    string
	}{
		"all tools": {turn.Builtin(), false, `Your final text is posted as your reply, unless you have already sent one. Keep it short, as in chat.
When several people ask at once, answer each with send_message and reply_to.
If nothing needs saying, call no_reply. Never end a turn without replying or declining.`},
		"no relay": {turn.Builtin()[:1], true, `Your final text is NOT posted. The room sees only what you pass to send_message.
When several people ask at once, answer each with send_message and reply_to.
If nothing needs saying, answer only NO_REPLY.`},
		"its own way to reply": {[]turn.Tool{{Name: "post_card", Effect: turn.Reply}}, true,
			`Your final text is NOT posted. The room sees only what you pass to post_card.
If nothing needs saying, answer only NO_REPLY.`},
	} {
		got := turn.Instructions("ada", "You help with deploys.", c.tools, turn.Policy{NoRelay: c.noRelay})
		if !strings.HasPrefix(got, "You are ada,") || !strings.HasSuffix(got, "header.\n"+c.want+"\n\nYou help with deploys.") {
			t.Errorf("%s:\n%s", name, got)
		}
	}
}
