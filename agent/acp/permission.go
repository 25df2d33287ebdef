package acp

import (
	"context"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/gavel/gavel/turn"
)

// permit answers a request for permission. It never picks an "always" option,
// which would outlast the conversation's grant.
func (e *exchange) permit(ctx context.Context, req sdk.RequestPermissionRequest) (sdk.RequestPermissionResponse, error) {
	e.mu.Lock()
	known := e.call(req.ToolCall.ToolCallId)
	asked := *known
	e.mu.Unlock()
	asked.apply(patch(req.ToolCall))

	name, ours := asked.identify(e.session.dialect, e.turn.Tools)
	allow := option(req.Options, sdk.PermissionOptionKindAllowOnce)
	answer := turn.Answer{Given: ours && allow.Selected != nil, Text: "That tool is not available here."}
	if !ours && allow.Selected != nil && e.turn.Permits(name) {
		question := turn.Question{Text: e.session.redact(asked.describe(name)), Approval: true}
		if name != string(sdk.ToolKindOther) { // which could be anything
			question.Grant = name
		}
		var err error
		if answer, err = e.turn.Ask(ctx, question); err != nil {
			return sdk.RequestPermissionResponse{}, err
		}
	}
	if answer.Given {
		return sdk.RequestPermissionResponse{Outcome: allow}, nil
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	known.refused = true
	e.refusal = strings.TrimSpace("Your last tool call was not permitted, and did not run. " + answer.Text)
	return sdk.RequestPermissionResponse{Outcome: option(req.Options, sdk.PermissionOptionKindRejectOnce)}, nil
}

func (e *exchange) takeRefusal() (text string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	text, e.refusal = e.refusal, ""
	return text
}

// option picks the option of a kind or, if there is none, cancels.
func option(options []sdk.PermissionOption, kind sdk.PermissionOptionKind) sdk.RequestPermissionOutcome {
	if i := slices.IndexFunc(options, func(o sdk.PermissionOption) bool { return o.Kind == kind }); i >= 0 {
		return sdk.NewRequestPermissionOutcomeSelected(options[i].OptionId)
	}
	return sdk.NewRequestPermissionOutcomeCancelled()
}

// describe says what will run. The input comes before the title, which the model may have chosen.
func (c *call) describe(name string) string {
	text := strings.TrimSpace(name + " " + string(c.input))
	for _, part := range append([]string{c.title}, c.paths...) {
		if !strings.Contains(text, part) && !strings.Contains(text, quoted(part)) {
			text += " " + part
		}
	}
	return text
}

// quoted returns a command as it would be inside a JSON string.
var quoted = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\t", `\t`).Replace
