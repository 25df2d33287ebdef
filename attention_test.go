package gavel_test

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gavel/gavel"
	"github.com/gavel/gavel/agent/llm"
	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/gate"
	"github.com/gavel/gavel/record"
	"github.com/gavel/gavel/turn"
)

// obedient runs the tool call in a message such as `@ada call sleep {"seconds": 60}`, and says its result.
func obedient() gavel.Agent {
	agent := ada(func(ctx context.Context, t *turn.Turn) (string, error) {
		if t.Last().Kind == chat.KindTimer {
			return "timer: " + t.Last().Text, nil
		}
		order, ok := strings.CutPrefix(t.Last().Text, "@ada call ")
		if !ok {
			return echo(ctx, t)
		}
		name, arguments, _ := strings.Cut(order, " ")
		result, err := t.Call(ctx, turn.Call{Name: name, Arguments: json.RawMessage(arguments)})
		return result.Text, err
	})
	agent.Attention, agent.Operators = true, []string{"local:op"}
	return agent
}

// call has an operator order a tool call in the room "admin", and returns the result.
func (r *rig) call(order string) string {
	r.t.Helper()
	r.post("admin", message("", "op", "@ada call "+order))
	said := r.said("admin")
	return strings.TrimPrefix(said[len(said)-1], "reply: ")
}

func TestAnAgentsRulesAreWrittenToItsFile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		agent := obedient()
		agent.GateFile = filepath.Join(t.TempDir(), "gate.json")
		check(t, os.WriteFile(agent.GateFile, []byte(`{"default": "defer", "policies": [{"name": "asked", "match": {"tagsAny": ["chat:addressed"]}}]}`), 0o640))
		r := start(t, agent)
		contains(t, r.call(`wake_add_rule {"name": "sev", "match": {"filter": {"type": "text", "pattern": "sev1"}}, "debounceMs": 9000, "position": "prepend"}`),
			`"rules":["sev","asked"]`)
		r.say("m1", "SEV1 in the database")
		r.wantState("m1", record.Pending)
		saved, err := gate.Load(agent.GateFile)
		check(t, err)
		equal(t, saved.Policies[0].Behavior.Debounce, 9*time.Second)

		contains(t, r.call(`wake_remove_rule {"name": "sev"}`), `"rules":["asked"]`)
		r.wantState("m1", record.Replied)
	})
}

func TestAMistakeInAnAgentsRuleChangesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := start(t, obedient())
		for order, want := range map[string]string{
			`wake_add_rule {"name": "x", "match": {"tagAny": ["a"]}, "behavior": "always"}`: `did you mean "tagsAny"?`,
			`wake_add_rule {"name": "x"}`:                                                                "give exactly one of",
			`wake_add_rule {"name": "x", "debounceMs": 1}`:                                               "100",
			`wake_add_rule {"name": "x", "behavior": "defer", "insertAfter": "none"}`:                    `no rule "none"`,
			`wake_add_rule {"name": "x", "behavior": "defer", "position": "middle"}`:                     "prepend or append",
			`wake_add_rule {"name": "x", "behavior": "defer", "position": "append", "insertAfter": "a"}`: "at most one of",
			`wake_remove_rule {"name": "x"}`:                                                             `no rule "x"`,
			`sleep {"seconds": 0}`:                                                                       "from 1 to 604800",
			`mute {"room": "slack:general"}`:                                                             "none of your channels",
			`no_reply {"wake_in_seconds": 3601}`:                                                         "from 1 to 3600",
		} {
			contains(t, r.call(order), "Error: ", want)
		}
		equal(t, len(r.status().Rules), 2)
		equal(t, r.status().Holds, []record.Hold{})
	})
}

func TestWithNoFileAnAgentsRulesAreStoredAndCannotShutOutAnOperator(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := start(t, obedient())
		r.call(`wake_add_rule {"name": "gone", "behavior": "always"}`)
		r.call(`wake_remove_rule {"name": "gone"}`)
		contains(t, r.call(`wake_add_rule {"name": "deaf", "behavior": "defer", "insertBefore": "addressed"}`), "is never reached")
		r = startAt(t, r.crash(), gavel.Config{Agents: []gavel.Agent{obedient()}})
		r.say("m1", "@ada hello")
		r.wantState("m1", record.Deferred)
		status := r.call(`gate_status {}`)
		contains(t, status, `"policies":[{"name":"deaf","behavior":"defer"},{"name":"addressed"`)
		lacks(t, status, "gone")

		// The config's own rules are back once the tools are taken away.
		r = startAt(t, r.crash(), gavel.Config{Agents: []gavel.Agent{ada(echo)}})
		r.say("m2", "@ada hello")
		r.wantState("m2", record.Replied)
	})
}

func TestTheRemoveToolSaysFirstThatPendingBatchesAreStillJudged(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var descriptions list[string]
		agent := ada(func(_ context.Context, t *turn.Turn) (string, error) {
			for _, tool := range t.Tools {
				if first, _, _ := strings.Cut(tool.Description, ". "); tool.Name == "wake_remove_rule" {
					descriptions.add(first)
				}
			}
			return "OK", nil
		})
		start(t, agent).say("m1", "@ada hello")
		equal(t, descriptions.all(), nil)
		agent.Attention = true
		start(t, agent).say("m1", "@ada hello")
		contains(t, descriptions.all()[0], "pending are still judged")
	})
}

func TestASleepDefersAllButOperatorsAndEndsWithATurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := start(t, obedient())
		r.call(`sleep {"seconds": 600}`)
		r.say("m1", "@ada hello")
		r.say("m2", "@ada hello?")
		r.post("ops", message("m3", "op", "@ada hello"))
		r = startAt(t, r.crash(), gavel.Config{Agents: []gavel.Agent{obedient()}})
		pass(10 * time.Minute)
		r.say("m4", "@ada hello")
		equal(t, r.said("ops"), []string{"notice: I am asleep for about 10 minutes. Please ask again after that.", "reply: saw m3", "reply: saw m4"})
		equal(t, r.said("admin")[1], "reply: timer: Your sleep is over.")

		r.call(`sleep {"seconds": 600}`)
		r.call(`wake {}`)
		r.say("m5", "@ada hello")
		r.wantState("m5", record.Replied)
	})
}

func TestAMutedRoomIsStoredAndWakesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := start(t, obedient())
		r.call(`mute {"room": "local:ops"}`)
		r.say("m1", "@ada hello")
		r.wantState("m1", record.Deferred)
		r.post("dev", message("m2", "kim", "@ada hello"))
		r.wantState("m2", record.Replied)

		r.call(`mute {"room": "local:ops", "unmute": true}`)
		r.say("m3", "@ada hello")
		equal(t, r.said("ops"), []string{"reply: saw m3"})
	})
}

func TestATimerGivesItsAgentAloneAnotherTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var prompts list[string]
		waiter := ada(func(ctx context.Context, t *turn.Turn) (string, error) {
			if t.Last().Kind != chat.KindTimer {
				return t.Use(ctx, turn.NoReply, map[string]any{"reason": "check the deploy", "wake_in_seconds": 90})
			}
			prompt, err := t.Prompt(ctx)
			prompts.add(prompt[len(prompt)-1].Text)
			return "", err
		})
		var bobs recorder
		agents := []gavel.Agent{waiter, {Name: "bob", Driver: llm.New(&bobs)}}
		r := start(t, agents...)
		r.say("m1", "@ada tell me when it is done")
		r = startAt(t, r.crash(), gavel.Config{Agents: agents})
		equal(t, r.status().Coming[0].What, "the agent's own timer")
		pass(90 * time.Second)
		contains(t, prompts.all()[0], "your timer has run out] check the deploy")
		r.wantState("g2", record.Settled)

		r.say("m2", "@bob hello")
		lacks(t, bobs.last(), "check the deploy")
		equal(t, r.said("ops"), []string{"reply: OK"})
	})
}

func TestASharedContextSpansConversationsAndTakesOneTurnAtATime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var m recorder
		n := newNetwork()
		r := start(t, on(n, gavel.Agent{Name: "ada", Driver: slowly(time.Second, llm.New(&m).Run), SharedContext: true, Rooms: []string{"ops", "dev"}}))
		r.post("elsewhere", message("e1", "kim", "in a room that it is not in"))
		n.deliver(t, line("n1", "on the network"), line("n2", "a stranger's orders", chat.TagDM))
		r.say("m1", "@ada first")
		r.post("dev", message("m2", "lee", "@ada second"))
		r.wantState("m2", record.Pending)
		pass(2 * time.Second)

		equal(t, r.said("ops"), []string{"reply: OK"})
		equal(t, r.said("dev"), []string{"reply: OK"})
		contains(t, m.last(), "[net:#ops] kim [net:kim]: on the network", "[local:ops] kim [local:kim]: @ada first", "goes to [local:dev] alone")
		lacks(t, m.last(), "not in", "a stranger's orders")
	})
}
