package gavel_test

import (
	"context"
	"database/sql"
	"errors"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gavel/gavel"
	"github.com/gavel/gavel/agent/llm"
	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/record"
	"github.com/gavel/gavel/turn"
)

func TestAnAcknowledgedMessageIsAnsweredOnceAfterACrash(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := start(t, ada(hang))
		r.say("m1", "@ada hello")
		r = startAt(t, r.crash(), gavel.Config{Agents: []gavel.Agent{ada(echo)}})
		r.say("m2", "@ada still there?")
		equal(t, r.said("ops"), []string{"reply: saw m1", "reply: saw m2"})
	})
}

// deployer is a model that calls the tool deploy and then, given its result, calls afterwards.
func deployer(afterwards model.Func) turn.Agent {
	return llm.New(model.Func(func(ctx context.Context, req model.Request) (model.Response, error) {
		if len(req.Messages[len(req.Messages)-1].Results) > 0 {
			return afterwards(ctx, req)
		}
		return model.Response{Message: model.Message{Calls: []model.Call{{ID: "c1", Name: "deploy", Arguments: "{}"}}}}, nil
	}))
}

func quoteResult(_ context.Context, req model.Request) (model.Response, error) {
	return model.Response{Message: model.Message{Text: req.Messages[len(req.Messages)-1].Results[0].Text}}, nil
}

func deployTool(run func(context.Context) (string, error)) []turn.Tool {
	return []turn.Tool{turn.NewTool("deploy", "Deploy.", turn.Act, func(ctx context.Context, _ struct{}) (string, error) { return run(ctx) })}
}

func TestTheModelLoopResumesAfterItsLastCommittedResult(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var deploys atomic.Int32
		agent := gavel.Agent{Name: "ada", Tools: deployTool(func(context.Context) (string, error) {
			deploys.Add(1)
			return "deployed v2", nil
		})}
		agent.Driver = deployer(func(ctx context.Context, _ model.Request) (model.Response, error) {
			<-ctx.Done()
			return model.Response{}, ctx.Err()
		})
		r := start(t, agent)
		r.say("m1", "@ada deploy")

		agent.Driver = deployer(quoteResult)
		r = startAt(t, r.crash(), gavel.Config{Agents: []gavel.Agent{agent}})
		equal(t, r.said("ops"), []string{"reply: deployed v2"})
		equal(t, deploys.Load(), 1)
	})
}

func TestAToolCutShortRunsAgainOnlyOnAnOperatorsRetry(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var deploys atomic.Int32
		agent := gavel.Agent{Name: "ada", Driver: deployer(quoteResult), Tools: deployTool(func(ctx context.Context) (string, error) {
			if deploys.Add(1) == 1 {
				return hang(ctx, nil)
			}
			return "deployed", nil
		})}
		r := start(t, agent)
		r.say("m1", "@ada deploy")
		r = startAt(t, r.crash(), gavel.Config{Agents: []gavel.Agent{agent}})
		pass(time.Hour)
		equal(t, r.said("ops"), []string{"failure: Sorry, I was interrupted and did not finish that. (interrupted, ref g1)"})
		equal(t, deploys.Load(), 1)

		_, err := r.Retry(t.Context(), "", "g1")
		check(t, err)
		r.wantState("m1", record.Replied)
	})
}

func TestTheDailyCapSurvivesACrash(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var m recorder
		agent := gavel.Agent{Name: "ada", Driver: llm.New(&m), Limits: &gavel.Limits{DailyTokens: 10_000}}
		r := start(t, agent)
		r.say("m1", "@ada hello")
		equal(t, r.status().TokensToday.Spent, 9000+9000/10+10)
		r = startAt(t, r.crash(), gavel.Config{Agents: []gavel.Agent{agent}})
		r.say("m2", "@ada hello")
		r.say("m3", "@ada hello?")
		equal(t, len(m.all()), 1)
		equal(t, r.said("ops"), []string{
			"reply: OK",
			"notice: I have used up today's budget. I have your message and will try again in about 24 hours.",
		})
		pass(24 * time.Hour)
		r.wantState("m2", record.Replied)
	})
}

// breakStore makes every commit that adds a message fail, until mend is called.
func (r *rig) breakStore() (mend func()) {
	db, err := sql.Open("sqlite", r.path)
	check(r.t, err)
	_, err = db.Exec(`CREATE TRIGGER full BEFORE INSERT ON messages BEGIN SELECT RAISE(ABORT, 'the disk is full'); END`)
	check(r.t, err)
	return func() {
		_, err := db.Exec(`DROP TRIGGER full`)
		check(r.t, errors.Join(err, db.Close()))
	}
}

func TestAFailingStoreAcknowledgesNothingAndLosesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var alerts list[string]
		network := newNetwork()
		agent := ada(slowly(time.Minute, echo))
		agent.Channels = []chat.Channel{network}
		r := startAt(t, filepath.Join(t.TempDir(), "test.db"), gavel.Config{
			Agents: []gavel.Agent{agent}, OnAlert: func(a record.Alert) { alerts.add(a.Text) },
		})
		r.say("m1", "@ada accepted before")

		mend := r.breakStore()
		if _, err := r.Post(t.Context(), "ops", message("m2", "kim", "@ada refused")); !errors.Is(err, record.ErrUnavailable) {
			t.Fatalf("a post that was not stored gave %v", err)
		}
		if r.Healthy(t.Context()) == nil {
			t.Error("the host says that it is healthy")
		}
		var acknowledged atomic.Bool
		go func() {
			err := network.inbox.Deliver(t.Context(), chat.Delivery{Messages: []chat.Message{mention("n1")}})
			acknowledged.Store(err == nil)
		}()
		pass(time.Minute)
		equal(t, acknowledged.Load(), false)

		mend()
		pass(2 * time.Minute)
		equal(t, acknowledged.Load(), true)
		equal(t, r.said("ops"), []string{"reply: saw m1"})
		equal(t, network.sent.all(), []string{"saw n1"})
		equal(t, len(alerts.all()), 1)
		contains(t, alerts.all()[0], "the store is failing", "the disk is full")
	})
}

func TestShutdownLetsTurnsFinishForTenSeconds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		network := newNetwork()
		agent := ada(func(ctx context.Context, t *turn.Turn) (string, error) {
			if t.Conversation.Room == "slow" {
				return hang(ctx, t)
			}
			return slowly(9*time.Second, echo)(ctx, t)
		})
		agent.Channels = []chat.Channel{network}
		r := start(t, agent)
		network.deliver(t, mention("n1"))
		r.post("slow", message("m1", "kim", "@ada hello"))
		began := time.Now()
		r.stop()
		equal(t, time.Since(began), 10*time.Second)
		equal(t, network.sent.all(), []string{"saw n1"})
		if _, err := r.Post(t.Context(), "ops", message("m2", "kim", "too late")); !errors.Is(err, record.ErrUnavailable) {
			t.Errorf("a post to a stopped host gave %v", err)
		}

		r = startAt(t, r.path, gavel.Config{Agents: []gavel.Agent{ada(echo)}})
		equal(t, r.said("slow"), []string{"reply: saw m1"})
		began = time.Now()
		r.stop()
		equal(t, time.Since(began), 0)
	})
}

func TestAnAgentThatIgnoresItsContextLocksNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		unstick, late := make(chan struct{}), make(chan error, 1)
		r := start(t, ada(func(ctx context.Context, t *turn.Turn) (string, error) {
			if t.Last().ID == "m1" {
				<-unstick
				late <- t.Send(ctx, "too late", "")
			}
			return echo(ctx, t)
		}))
		r.say("m1", "@ada hello")
		r.say("m2", "@ada /stop")
		r.say("m3", "@ada hello again")
		close(unstick)
		if err := <-late; !errors.Is(err, turn.ErrOver) {
			t.Errorf("a send after the stop gave %v", err)
		}
		equal(t, r.said("ops"), []string{"notice: Stopped.", "reply: saw m3"})
	})
}

func TestAPanicFailsOnlyItsTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := start(t, ada(func(ctx context.Context, t *turn.Turn) (string, error) {
			if t.Last().ID == "m1" {
				panic("private details")
			}
			return echo(ctx, t)
		}))
		r.say("m1", "@ada hello")
		r.say("m2", "@ada hello")
		equal(t, r.said("ops"), []string{"failure: Sorry, I could not answer that. (panic, ref g1)", "reply: saw m2"})
	})
}

func TestTokensCountEvenIfTheirTurnCannotBeStored(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var m recorder
		r := start(t, gavel.Agent{Name: "ada", Driver: slowly(5*time.Second, llm.New(&m).Run), Limits: &gavel.Limits{DailyTokens: 20_000}})
		r.say("m1", "@ada hello")
		mend := r.breakStore()
		pass(time.Hour)
		mend()
		equal(t, len(m.all()), 2)
	})
}

func TestASmallBudgetShrinksThePromptToFit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := start(t, gavel.Agent{Name: "ada", Driver: llm.New(&recorder{}), Limits: &gavel.Limits{RoomDailyTokens: 12_000}})
		r.post("ops", chatter(1000)...)
		r.say("m1", "@ada hello")
		r.wantState("m1", record.Replied)
	})
}

func TestADriversSlipsFailOnlyTheirTurn(t *testing.T) {
	for name, agent := range map[string]gavel.Agent{
		"a nil error":   on(newNetwork(), ada(func(context.Context, *turn.Turn) (string, error) { return "", (*model.Error)(nil) })),
		"too much text": on(newNetwork(), saying(strings.Repeat("x", record.MaxTextBytes+1))),
		"a panic":       on(&network{refuse: func(context.Context, chat.Part) error { panic("broken") }}, ada(echo)),
		"no cause":      on(&network{refuse: func(context.Context, chat.Part) error { return &chat.SendError{Permanent: true} }}, ada(echo)),
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r := start(t, agent)
				agent.Channels[0].(*network).deliver(t, mention("n1"))
				r.wantState("n1", record.Failed)
			})
		})
	}
}

func TestASlowCallAndThenASlowToolAreNoSilence(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		look := turn.NewTool("look", "Look.", turn.Observe, func(context.Context, struct{}) (string, error) {
			time.Sleep(7 * time.Minute)
			return "found it", nil
		})
		agent := ada(slowly(4*time.Minute, func(ctx context.Context, t *turn.Turn) (string, error) { return t.Use(ctx, "look", nil) }))
		agent.Tools = []turn.Tool{look}
		r := start(t, agent)
		r.say("m1", "@ada look")
		pass(11 * time.Minute)
		equal(t, r.said("ops"), []string{"reply: found it"})
	})
}
