package turn

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/gavel/gavel/chat"
)

// The names of Gavel's own tools.
const (
	SendMessage      = "send_message"
	NoReply          = "no_reply"
	Note             = "note"
	ReadHistory      = "read_history"
	ListParticipants = "list_participants"
)

const (
	defaultHistory = 30
	maxHistory     = 200
	maxWakeSeconds = 3600
)

type sendArguments struct {
	Text    string `json:"text" jsonschema:"Markdown"`
	ReplyTo string `json:"reply_to,omitempty" jsonschema:"ref of the message answered"`
}

type declineArguments struct {
	Reason        string `json:"reason,omitempty"`
	WakeInSeconds int    `json:"wake_in_seconds,omitempty" jsonschema:"to get another turn here then; at most 3600"`
}

type noteArguments struct {
	Text string `json:"text"`
}

type historyArguments struct {
	Before string `json:"before,omitempty" jsonschema:"ref to read back from; default: the newest"`
	Limit  int    `json:"limit,omitempty" jsonschema:"default 30, at most 200"`
}

// Builtin returns Gavel's own tools.
func Builtin() []Tool {
	return []Tool{
		builtin(SendMessage, "Post a message in this conversation.", Reply, sendMessage),
		noReply,
		builtin(Note, "Record a working note for the operator. The room does not see it.", Observe,
			func(_ context.Context, _ *Turn, _ string, _ noteArguments) (string, error) {
				return "Noted.", nil
			}),
		builtin(ReadHistory, "Read earlier messages of this conversation.", Observe, readHistory),
		builtin(ListParticipants, "List who has spoken here lately.", Observe,
			func(ctx context.Context, t *Turn, _ string, _ struct{}) (string, error) {
				return t.Host.Participants(ctx)
			}),
	}
}

func builtin[In any](name, description string, effect Effect, run func(context.Context, *Turn, string, In) (string, error)) Tool {
	tool := typedTool(name, description, effect, run)
	tool.builtin = true
	return tool
}

var noReply = builtin(NoReply, "End the turn without posting.", Decline,
	func(_ context.Context, t *Turn, _ string, in declineArguments) (string, error) {
		if in.WakeInSeconds < 0 || in.WakeInSeconds > maxWakeSeconds {
			return "", fmt.Errorf("wake_in_seconds must be from 1 to %d", maxWakeSeconds)
		} else if in.WakeInSeconds > 0 {
			t.Host.WakeAfter(time.Duration(in.WakeInSeconds)*time.Second, in.Reason)
		}
		return "Declined.", nil
	})

var errNothingToSend = errors.New("there is no text to send; to stay silent, call " + NoReply)

func sendMessage(ctx context.Context, t *Turn, callID string, in sendArguments) (string, error) {
	if isBlank(in.Text) {
		return "", errNothingToSend
	}
	return "Sent.", t.Host.Post(ctx, callID, chat.KindReply, in.Text, in.ReplyTo)
}

// sendsSilence reports whether a call would post the silence marker.
func sendsSilence(call Call) bool {
	var in sendArguments
	return call.Name == SendMessage && json.Unmarshal(call.Arguments, &in) == nil && isSilence(in.Text)
}

func readHistory(ctx context.Context, t *Turn, _ string, in historyArguments) (string, error) {
	if in.Limit <= 0 {
		in.Limit = defaultHistory
	}
	return t.Host.History(ctx, in.Before, min(in.Limit, maxHistory))
}
