package gavel

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/gate"
	"github.com/gavel/gavel/internal/floor"
	"github.com/gavel/gavel/record"
	"github.com/gavel/gavel/turn"
)

const (
	longestSleep = 7 * 24 * time.Hour
	longestMute  = 365 * 24 * time.Hour
)

// attentionTools let an agent decide what wakes it. They find their host through the turn.
func attentionTools() []turn.Tool {
	return []turn.Tool{
		attentionTool("gate_status", "Show the rules that decide what wakes you, their counts, and your holds.", turn.Observe, (*attempt).gateStatus),
		attentionTool("wake_add_rule", "Add a rule that decides what wakes you, or replace the one of that name. "+
			"The first rule that matches a message decides.", turn.Act, (*attempt).addRule),
		attentionTool("wake_remove_rule", "Remove a rule; batches that it has pending are still judged or delivered. "+
			"Later messages go to the other rules.", turn.Act, (*attempt).removeRule),
		attentionTool("sleep", "Let nothing but an operator wake you, anywhere, for a while. You get a turn here when it ends.", turn.Act, (*attempt).sleep),
		attentionTool("wake", "End your sleep early.", turn.Act, (*attempt).wake),
		attentionTool("mute", "Let nothing but an operator wake you in one room. Its messages are still kept.", turn.Act, (*attempt).mute),
	}
}

func attentionTool[In any](name, description string, effect turn.Effect, run func(*attempt, context.Context, In) (string, error)) turn.Tool {
	return turn.NewTool(name, description, effect, func(ctx context.Context, in In) (string, error) {
		return run(turn.From(ctx).Host.(*attempt), ctx, in)
	})
}

// gateStatus has no verdict's reason and no hold's: they may tell of another
// conversation, or quote a provider.
func (at *attempt) gateStatus(context.Context, struct{}) (string, error) {
	var shown struct {
		Gate     *gate.Rules         `json:"gate"`
		Counts   []record.RuleStatus `json:"counts"`
		Holds    []record.Hold       `json:"holds"`
		Problems []string            `json:"problems"`
	}
	err := at.submit(func(*round) error {
		status := at.agent.floor.Status()
		shown.Gate, shown.Counts, shown.Problems = at.agent.rules, status.Rules, at.agent.gateProblems()
		for _, h := range status.Holds {
			if h.Scope != record.OnRoom || h.Source == record.Muted || strings.EqualFold(h.Target, at.id.RoomID()) {
				shown.Holds = append(shown.Holds, record.Hold{HoldKey: h.HoldKey, Since: h.Since, Until: h.Until})
			}
		}
		return nil
	})
	if err != nil {
		return "", err
	}
	text, err := json.Marshal(shown)
	return string(text), err
}

type ruleArguments struct {
	Name     string         `json:"name"`
	Match    map[string]any `json:"match,omitempty" jsonschema:"all must hold: channel (glob on the room), source, filter {type: text|regex, pattern}, tagsAny, tagsAll, tagsNone (such as chat:addressed, chat:ambient, chat:from-bot), metadataTrue; none matches everything"`
	Behavior any            `json:"behavior,omitempty" jsonschema:"always or defer; or give one of the next four"`

	DebounceMs    int            `json:"debounceMs,omitempty" jsonschema:"wake after a pause this long"`
	RateLimit     map[string]any `json:"rateLimit,omitempty" jsonschema:"{tokens, refillIntervalMs, keyBy}"`
	PassiveSample map[string]any `json:"passiveSample,omitempty" jsonschema:"{every, keyBy}"`
	Judge         map[string]any `json:"judge,omitempty" jsonschema:"{debounceMs, maxWaitMs, instructions}: a small model decides"`

	Passthrough  bool     `json:"passthrough,omitempty"`
	Resets       []string `json:"resets,omitempty"`
	Position     string   `json:"position,omitempty" jsonschema:"prepend or append"`
	InsertBefore string   `json:"insertBefore,omitempty" jsonschema:"a rule's name"`
	InsertAfter  string   `json:"insertAfter,omitempty" jsonschema:"a rule's name"`
}

func (in ruleArguments) edit() (gate.Edit, error) {
	var behaviors []any
	add := func(given bool, behavior any) {
		if given {
			behaviors = append(behaviors, behavior)
		}
	}
	add(in.Behavior != nil && in.Behavior != "", in.Behavior)
	add(in.DebounceMs != 0, map[gate.Kind]any{gate.Debounce: in.DebounceMs})
	add(in.RateLimit != nil, map[gate.Kind]any{gate.RateLimit: in.RateLimit})
	add(in.PassiveSample != nil, map[gate.Kind]any{gate.PassiveSample: in.PassiveSample})
	add(in.Judge != nil, map[gate.Kind]any{gate.Judge: in.Judge})
	edit := gate.Edit{Name: in.Name, First: in.Position == "prepend", Last: in.Position == "append", Before: in.InsertBefore, After: in.InsertAfter}
	switch places := in.Position + in.InsertBefore + in.InsertAfter; {
	case len(behaviors) != 1:
		return edit, errors.New("give exactly one of behavior, debounceMs, rateLimit, passiveSample and judge")
	case places != cmp.Or(in.Position, in.InsertBefore, in.InsertAfter):
		return edit, errors.New("give at most one of position, insertBefore and insertAfter")
	case in.Position != "" && !edit.First && !edit.Last:
		return edit, errors.New("position is prepend or append")
	}
	rule := map[string]any{"name": in.Name, "match": in.Match, "behavior": behaviors[0], "resets": in.Resets}
	if in.Passthrough {
		rule["passthrough"] = true
	}
	var err error
	edit.Rule, err = json.Marshal(rule)
	return edit, err
}

func (at *attempt) addRule(ctx context.Context, in ruleArguments) (string, error) {
	edit, err := in.edit()
	if err != nil {
		return "", err
	}
	edit.Rule = json.RawMessage(at.host.redact(string(edit.Rule)))
	return at.editRules(ctx, edit)
}

func (at *attempt) removeRule(ctx context.Context, in struct {
	Name string `json:"name"`
},
) (string, error) {
	return at.editRules(ctx, gate.Edit{Name: in.Name})
}

func (at *attempt) editRules(ctx context.Context, edit gate.Edit) (string, error) {
	rules, warnings, err := at.host.editRules(ctx, at.agent, edit)
	if err != nil {
		return "", err
	}
	names := make([]string, len(rules.Policies))
	for i, rule := range rules.Policies {
		names[i] = rule.Name
	}
	text, err := json.Marshal(map[string]any{"ok": true, "rules": names, "warnings": warnings})
	return string(text), err
}

func span(seconds int64, longest time.Duration) (time.Duration, error) {
	if most := int64(longest.Seconds()); seconds < 1 || seconds > most {
		return 0, fmt.Errorf("seconds must be from 1 to %d", most)
	}
	return time.Duration(seconds) * time.Second, nil
}

type sleepArguments struct {
	Seconds int64 `json:"seconds"`
}

func (at *attempt) sleep(_ context.Context, in sleepArguments) (string, error) {
	length, err := span(in.Seconds, longestSleep)
	if err != nil {
		return "", err
	}
	hold := record.Hold{HoldKey: floor.SleepKey, Reason: "the agent is asleep", Until: wallClock().Add(length), Wakes: at.id.Conversation}
	return "Asleep from the end of this turn.", at.tell(floor.Place{Hold: hold})
}

func (at *attempt) wake(context.Context, struct{}) (string, error) {
	return "Awake.", at.tell(floor.Lift(floor.SleepKey))
}

type muteArguments struct {
	Room    string `json:"room,omitempty" jsonschema:"such as irc:#ops; default: this one"`
	Seconds int64  `json:"seconds,omitempty" jsonschema:"default: until unmuted"`
	Unmute  bool   `json:"unmute,omitempty"`
}

func (at *attempt) mute(_ context.Context, in muteArguments) (string, error) {
	room := at.host.clean(cmp.Or(in.Room, at.id.RoomID()))
	if !at.agent.hasRoom(room) {
		return "", fmt.Errorf("%q is in none of your channels: write a room like %q", room, chat.Local+":general")
	}
	hold := record.Hold{HoldKey: record.HoldKey{Source: record.Muted, Scope: record.OnRoom, Target: room}, Reason: "the agent has muted this room"}
	if in.Unmute {
		return "Unmuted.", at.tell(floor.Lift(hold.HoldKey))
	}
	if in.Seconds != 0 {
		length, err := span(in.Seconds, longestMute)
		if err != nil {
			return "", err
		}
		hold.Until = wallClock().Add(length)
	}
	return "Muted.", at.tell(floor.Place{Hold: hold})
}
