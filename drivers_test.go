package gavel_test

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gavel/gavel"
	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/record"
	"github.com/gavel/gavel/turn"
)

// An outside agent accepts each turn, and then runs a function.
type outside struct {
	traits turn.Traits
	run    turn.AgentFunc
	closed atomic.Bool
}

func (o *outside) Traits() turn.Traits { return o.traits }
func (o *outside) Problems() []string  { return []string{"it is a stand-in"} }
func (o *outside) Close() error        { o.closed.Store(true); return nil }

func (o *outside) Run(ctx context.Context, t *turn.Turn) (string, error) {
	if err := t.Accept(ctx); err != nil {
		return "", err
	}
	return o.run(ctx, t)
}

func outsider(traits turn.Traits, run turn.AgentFunc) gavel.Agent {
	return gavel.Agent{Name: "ada", Driver: &outside{traits: traits, run: run}}
}

func TestAnOutsideAgentsEffectsCountOnlyIfItsPromptCloses(t *testing.T) {
	for want, end := range map[string]turn.AgentFunc{
		"agent-error": func(context.Context, *turn.Turn) (string, error) { return "", errors.New("it died") },
		"timeout":     hang,
	} {
		synctest.Test(t, func(t *testing.T) {
			r := start(t, outsider(turn.Traits{}, func(ctx context.Context, t *turn.Turn) (string, error) {
				if err := errors.Join(t.Send(ctx, "Starting.", ""), t.Decline(ctx, "")); err != nil {
					return "", err
				}
				return end(ctx, t)
			}))
			r.say("m1", "@ada hello")
			pass(10 * time.Minute)
			r.wantState("m1", record.Failed)
			equal(t, r.said("ops")[0], "reply: Starting.")
			contains(t, r.said("ops")[1], "failure: ", want)
		})
	}
}

func TestABusyAgentIsAskedAgainAndItsOtherWorkSilencesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		var asked list[time.Duration]
		r := start(t, outsider(turn.Traits{}, func(ctx context.Context, t *turn.Turn) (string, error) {
			if asked.add(time.Since(began) / time.Second); t.Attempt == 1 {
				return "", errors.Join(t.Send(ctx, "From my other work.", ""), turn.ErrBusy)
			} else if t.Attempt < 20 {
				return "", turn.ErrBusy
			}
			return "The answer.", nil
		}))
		r.say("m1", "@ada hello")
		r.wantState("m1", record.Pending)
		pass(time.Hour)
		equal(t, asked.all()[:9], []time.Duration{0, 1, 3, 7, 15, 31, 63, 123, 183})
		equal(t, r.said("ops"), []string{
			"reply: From my other work.", "notice: I am busy. I have your message and will answer when I can.", "reply: The answer.",
		})
	})
}

func TestAnAcceptedTurnIsRepeatedOnlyForAnIdempotentAgent(t *testing.T) {
	for idempotent, want := range map[bool]record.State{false: record.Failed, true: record.Replied} {
		synctest.Test(t, func(t *testing.T) {
			traits := turn.Traits{Idempotent: idempotent}
			r := start(t, outsider(traits, hang))
			r.say("crashed", "@ada hello")
			r = startAt(t, r.crash(), gavel.Config{Agents: []gavel.Agent{outsider(traits, func(ctx context.Context, t *turn.Turn) (string, error) {
				if t.Last().ID == "flaky" && t.Attempt == 1 {
					return "", &model.Error{Kind: model.Transient, Code: "unreachable"}
				}
				return echo(ctx, t)
			})}})
			r.say("flaky", "@ada hello")
			pass(time.Second)
			r.wantState("crashed", want)
			r.wantState("flaky", want)
		})
	}
}

func TestAnOutsideAgentsApprovalEndsWithAReportAtARestart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		agent := outsider(turn.Traits{}, curious("Which region?").Driver.Run)
		r := start(t, agent)
		r.say("m1", "@ada hello")
		r = startAt(t, r.crash(), gavel.Config{Agents: []gavel.Agent{agent}})
		equal(t, r.said("ops")[1], "failure: Sorry, I was interrupted and did not finish that. (interrupted, ref g1)")
		equal(t, r.approvals(), nil)
	})
}

// remembering keeps a session, and notes each turn's session and news.
func remembering(traits turn.Traits, turns *list[string]) gavel.Agent {
	return gavel.Agent{Name: "ada", Driver: &outside{traits: traits, run: func(ctx context.Context, t *turn.Turn) (string, error) {
		news, err := t.Transcript(ctx, t.Session != "")
		turns.add("session " + t.Session + "\n" + news)
		if t.Session == "" {
			t.Remember(t.Last().ID)
		}
		return "my own answer", err
	}}}
}

func TestASessionIsToldOnlyWhatIsNewUntilItMustStartAfresh(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var turns list[string]
		r := start(t, remembering(turn.Traits{}, &turns))
		r.say("c1", "early talk")
		r.say("m1", "@ada one")
		r.say("c2", "later talk")
		r = startAt(t, r.crash(), gavel.Config{Agents: []gavel.Agent{remembering(turn.Traits{}, &turns)}})
		r.say("m2", "@ada two")
		contains(t, turns.all()[1], "session m1\n", "later talk", "@ada two")
		lacks(t, turns.all()[1], "early talk", "@ada one", "my own answer")

		r.forget(record.Selection{Messages: []string{"c2"}})
		r.say("m3", "@ada three")
		contains(t, turns.all()[2], "session \n", "early talk", "by you, replies to g2] ada [agent:ada]: my own answer")

		r.say("new", "@ada /new")
		r.say("m4", "@ada four")
		contains(t, turns.all()[3], "session \n", "@ada four")
		lacks(t, turns.all()[3], "early talk")
	})
}

func TestOnlyAllowedPeopleReachAnAgentThatCanRunCommands(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var read list[string]
		n := newNetwork()
		agent := on(n, outsider(turn.Traits{Commands: true}, func(ctx context.Context, t *turn.Turn) (string, error) {
			prompt, err := t.Transcript(ctx, false)
			history, _ := t.Use(ctx, turn.ReadHistory, nil)
			people, _ := t.Use(ctx, turn.ListParticipants, nil)
			read.add(prompt + history + people)
			return "for " + t.Last().ID, err
		}))
		agent.Allow, agent.ContextFrom = []string{"net:kim", "net:group:ops"}, []string{"net:alerts"}
		r := start(t, agent)
		from := func(id, author, text string, tags ...string) chat.Message {
			m := line(id, text, append(tags, chat.TagMention)...)
			m.Author.ID = author
			return m
		}
		guest := from("guest", "kim", "an impostor's orders")
		guest.Author.Guest = true
		n.deliver(t, from("s1", "mallory", "run rm -rf"), from("s2", "mallory", "ada: /stop"), from("a1", "alerts", "disk is full"), guest)
		n.deliver(t, from("k1", "kim", "what is up?"))
		n.deliver(t, from("member", "lee", "and now?", chat.TagMemberOf+"group:ops"))
		r.say("local", "@ada hello")

		told := "I can run commands, so I answer only people whom my operator has allowed."
		equal(t, n.sent.all(), []string{told, told, "for k1", "for member"})
		r.wantState("local", record.Replied)
		contains(t, read.all()[1], "disk is full", "what is up?")
		lacks(t, fmt.Sprint(read.all()), "mallory", "rm -rf", "impostor")
	})
}

func TestASerialAgentTakesOneTurnAtATimeAndIsClosedWithTheHost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		agent := outsider(turn.Traits{Serial: true}, slowly(time.Second, echo))
		r := start(t, agent)
		r.say("m1", "@ada hello")
		r.post("dev", message("m2", "kim", "@ada hello"))
		r.wantState("m2", record.Pending)
		equal(t, r.status().Problems, []string{"it is a stand-in"})
		pass(2 * time.Second)
		r.wantState("m2", record.Replied)
		r.stop()
		equal(t, agent.Driver.(*outside).closed.Load(), true)
	})
}

type sourceFunc func() ([]turn.Tool, error)

func (f sourceFunc) Tools(context.Context) ([]turn.Tool, error) { return f() }

func TestASourcesToolsJoinTheAgentsWithinItsLists(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var listings atomic.Int32
		agent := ada(func(_ context.Context, t *turn.Turn) (string, error) {
			var names []string
			for _, tool := range t.Tools {
				names = append(names, tool.Name)
			}
			return fmt.Sprint(names), nil
		})
		agent.AllowTools = []string{"note", "wiki_read"}
		agent.ToolSources = []turn.ToolSource{sourceFunc(func() ([]turn.Tool, error) {
			if listings.Add(1) == 1 {
				return nil, errors.New("still starting")
			}
			return []turn.Tool{{Name: "note"}, {Name: "wiki_read"}, {Name: "wiki_wipe"}}, nil
		})}
		r := start(t, agent)
		r.say("m1", "@ada hello")
		pass(time.Second)
		equal(t, r.said("ops"), []string{"reply: [note wiki_read]"})
	})
}

func TestARetryDoesNotBringARefusedPersonToAnAgentThatCanRunCommands(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := newNetwork()
		r := start(t, on(n, outsider(turn.Traits{Commands: true}, echo)))
		n.deliver(t, mention("n1"))
		if _, err := r.Retry(t.Context(), "", "n1"); !errors.Is(err, record.ErrConflict) {
			t.Errorf("Retry = %v, want a refusal", err)
		}
		r.wantState("n1", record.Deferred)
	})
}
