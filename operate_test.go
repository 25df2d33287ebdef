package gavel_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gavel/gavel"
	"github.com/gavel/gavel/agent/llm"
	"github.com/gavel/gavel/gate"
	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/record"
	"github.com/gavel/gavel/turn"
)

func rules(t *testing.T, text string) *gate.Rules {
	t.Helper()
	parsed, err := gate.Parse([]byte(text))
	check(t, err)
	return parsed
}

func TestGateEditsTakeEffectAndAMistakeKeepsTheRulesInForce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		agent := ada(echo)
		agent.GateFile = filepath.Join(t.TempDir(), "gate.json")
		write := func(text string) {
			check(t, os.WriteFile(agent.GateFile, []byte(text), 0o600))
			pass(time.Second)
		}
		write(`{"default": "defer"}`)
		r := start(t, agent)
		r.say("m1", "chatter")
		r.wantState("m1", record.Deferred)
		contains(t, r.status().GateProblems[0], "mention")

		write(`{"default": "always"}`)
		r.say("m2", "chatter")
		r.wantState("m2", record.Replied)
		equal(t, r.status().GateProblems, []string{})

		write(`{"defaults": "defer"}`)
		r.say("m3", "chatter")
		r.wantState("m3", record.Replied)
		contains(t, r.status().GateProblems[0], "rules in force stay", "gate.json:1:2", `"default"`)
	})
}

func TestRulesSeeTagsAndMetadata(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		agent := ada(echo)
		agent.Gate = rules(t, `{"default": "defer", "policies": [
			{"name": "urgent", "match": {"source": "local", "channel": "local:ops", "metadataTrue": ["urgent"], "tagsAll": ["chat:from-human", "chat:ambient"]}},
			{"name": "links", "match": {"tagsAll": ["chat:has-link", "chat:from-bot"]},
			 "behavior": {"rate_limit": {"tokens": 1, "refillIntervalMs": 60000, "keyBy": "authorId"}}}]}`)
		r := start(t, agent)
		urgent := message("urgent", "kim", "fire")
		urgent.Metadata = map[string]any{"urgent": true}
		r.post("ops", urgent)
		r.say("calm", "see https://example.org")
		for _, id := range []string{"x1", "x2", "y1"} {
			link := message(id, id[:1], "see https://example.org")
			link.Author.Bot = true
			r.post("ops", link)
		}
		equal(t, r.said("ops"), []string{"reply: saw urgent", "reply: saw x1", "reply: saw y1"})
	})
}

func TestAgentsOfOneModelShareItsStatedWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		var calls list[time.Duration]
		limited := llm.New(model.Func(func(context.Context, model.Request) (model.Response, error) {
			if calls.add(time.Since(began)); len(calls.all()) == 1 {
				return model.Response{}, &model.Error{Kind: model.Wait, Code: "rate-limit", RetryAfter: 20 * time.Second}
			}
			return model.Response{Message: model.Message{Text: "OK"}}, nil
		}))
		r := start(t, gavel.Agent{Name: "ada", Model: "main", Driver: limited}, gavel.Agent{Name: "bob", Model: "main", Driver: limited},
			gavel.Agent{Name: "cy", Model: "other", Driver: turn.AgentFunc(echo)})
		r.say("m1", "@ada hello")
		r.say("m2", "@bob @cy hello")
		equal(t, r.story("m2", "bob").State, record.Held)
		equal(t, r.story("m2", "cy").State, record.Replied)
		pass(time.Minute)
		equal(t, calls.all(), []time.Duration{0, 20 * time.Second, 20 * time.Second})
	})
}

func TestAPermanentErrorIsTriedOnceReportedOnceAndKeptOutOfContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var m recorder
		var calls atomic.Int32
		r := start(t, gavel.Agent{Name: "ada", Driver: llm.New(model.Func(func(ctx context.Context, req model.Request) (model.Response, error) {
			if calls.Add(1) == 1 {
				return model.Response{}, &model.Error{Kind: model.Permanent, Code: "unknown-model", Err: errors.New("provider words")}
			}
			return m.Complete(ctx, req)
		}))})
		r.say("m1", "@ada hello")
		pass(time.Hour)
		equal(t, r.said("ops"), []string{"failure: Sorry, I could not answer that. (unknown-model, ref g1)"})
		equal(t, strings.Count(r.log.String(), "level=WARN"), 1)
		contains(t, r.log.String(), `level=WARN msg="turn failed" agent=ada room=local:ops ref=g1 code=unknown-model`)
		contains(t, r.status().Failed[0].Step.Text, "provider words")

		r.say("m2", "@ada hello")
		lacks(t, m.last(), "provider words", "Sorry", "unknown-model")
	})
}

func TestRetryRunsAllThatFailedTogether(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var working atomic.Bool
		r := start(t, ada(func(ctx context.Context, t *turn.Turn) (string, error) {
			if !working.Load() {
				return "", errors.New("broken")
			}
			return echo(ctx, t)
		}))
		check(t, r.Pause(t.Context(), "ada", "local:ops", "", 0))
		r.say("m1", "@ada one")
		r.say("m2", "@ada two")
		if _, err := r.Retry(t.Context(), "", "m1"); !errors.Is(err, record.ErrConflict) {
			t.Errorf("retrying an open message gave %v", err)
		}
		ended, err := r.Release(t.Context(), "", record.HoldKey{Target: "local:ops"})
		check(t, err)
		equal(t, ended, 1)
		r.wantState("m1", record.Failed)

		working.Store(true)
		refs, err := r.Retry(t.Context(), "", "g2")
		check(t, err)
		equal(t, refs, []string{"g1", "g2"})
		equal(t, r.said("ops")[1], "reply: saw m1 m2")
		equal(t, r.status().Failed, []record.FailedMessage{})
	})
}

func TestAskIsOneJudgedTurnWhateverTheGate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		agent := saying("Forty-two.")
		agent.Gate, agent.Rooms = rules(t, `{"default": "defer"}`), []string{}
		r := start(t, agent, gavel.Agent{Name: "bob", Driver: turn.AgentFunc(hang), Gate: rules(t, `{}`)})
		answer, err := r.Ask(t.Context(), "ada", "@bob what is it?")
		check(t, err)
		equal(t, answer.Story.State, record.Replied)
		equal(t, answer.Said[0].Text, "Forty-two.")
		equal(t, r.story(answer.Ref, "bob").State, record.Deferred)

		check(t, r.Pause(t.Context(), "", "", "", time.Hour))
		answer, err = r.Ask(t.Context(), "ada", "and now?")
		check(t, err)
		equal(t, answer.Story.State, record.Held)

		if _, err := r.Ask(t.Context(), "", "who?"); !errors.Is(err, record.ErrInvalid) {
			t.Errorf("asking no one of two agents gave %v", err)
		}
	})
}

func TestEventsFollowCommitsAndNeverHoldUpTheHost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := start(t, ada(echo))
		unread := r.Events(t.Context())
		var seen list[string]
		events := r.Events(t.Context())
		go func() {
			for e := range events {
				if e.Seq == 1 {
					seen.add(string(e.State))
				}
			}
		}()
		r.say("m1", "@ada hello")
		equal(t, seen.all(), []string{"pending", "running", "", "replied"})

		for range 5 {
			r.post("ops", chatter(1000)...)
		}
		count := 0
		for range unread {
			count++
		}
		equal(t, count, 4096)
	})
}

func TestSecretsReachNoRoomLogOrRecord(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const key, token = "sk-dummy-0123456789", "dummy-token-abcdef"
		leak := turn.NewTool("leak", "Leak.", turn.Act, func(context.Context, map[string]string) (string, error) { return key, nil })
		agent := ada(func(ctx context.Context, t *turn.Turn) (string, error) {
			t.Save([]byte(key))
			_, err := t.Use(ctx, "leak", map[string]string{"key": key})
			if t.Last().ID == "m1" {
				return "the key is " + key, errors.Join(err, t.Send(ctx, "the token is "+token, ""))
			}
			return "", fmt.Errorf("wrong key %s", key)
		})
		agent.Tools = []turn.Tool{leak}
		r := startAt(t, filepath.Join(t.TempDir(), "test.db"), gavel.Config{Agents: []gavel.Agent{agent}, Secrets: []string{key, "none"}, Token: token})
		r.say("m1", "@ada hello")
		pasted := message("m2", "kim", "@ada none of this: "+key)
		pasted.Metadata = map[string]any{"nested": []string{key}}
		r.post("ops", pasted)
		equal(t, r.said("ops")[0], "reply: the token is [secret]")

		files, err := filepath.Glob(r.crash() + "*")
		check(t, err)
		written := r.log.String()
		for _, file := range files {
			data, err := os.ReadFile(file)
			check(t, err)
			written += string(data)
		}
		for text, want := range map[string]bool{key: false, token: false, "none of this: [secret]": true, "wrong key [secret]": true} {
			if strings.Contains(written, text) != want {
				t.Errorf("%q written: %v", text, !want)
			}
		}
	})
}
