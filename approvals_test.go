package gavel_test

import (
	"context"
	"errors"
	"strings"
	"sync"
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

// careful is the built-in loop with a tool that needs approval. It says the tool's result.
func careful(deploys *atomic.Int32) gavel.Agent {
	tools := deployTool(func(context.Context) (string, error) {
		deploys.Add(1)
		return "deployed", nil
	})
	tools[0].NeedsApproval = true
	return gavel.Agent{Name: "ada", Driver: deployer(quoteResult), Tools: tools, Operators: []string{"local:op"}}
}

// curious asks a question, and says the answer.
func curious(question string) gavel.Agent {
	agent := ada(func(ctx context.Context, t *turn.Turn) (string, error) {
		answer, err := t.Ask(ctx, turn.Question{Text: question})
		return answer.Text, err
	})
	agent.Operators = []string{"local:op"}
	return agent
}

// tell addresses the agent in the room "ops", and returns its latest post there.
func (r *rig) tell(author, text string) string {
	r.post("ops", message("", author, "@ada "+text))
	said := r.said("ops")
	return said[len(said)-1]
}

func (r *rig) approvals() (ids []string) {
	synctest.Wait()
	open, err := r.Approvals(r.t.Context())
	check(r.t, err)
	for _, a := range open {
		ids = append(ids, a.ID)
	}
	return ids
}

func TestOnlyAnOperatorApprovesAndTheFirstAnswerWins(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var deploys atomic.Int32
		r := start(t, careful(&deploys))
		equal(t, r.tell("kim", "deploy"), "notice: I need an operator's approval. Tell me /approve 1.2 or /decline 1.2, "+
			"or /approve 1.2 always for all such in this conversation.\n\n```\ndeploy {}\n```")
		equal(t, r.tell("kim", "/approve 1.2"), "notice: Only an operator can approve or decline that.")
		equal(t, r.tell("op", "/answer 1.2 yes"), "notice: 1.2 takes /approve or /decline.")
		equal(t, r.tell("op", "/approve"), "notice: Give the id too, as in /approve 12.3")
		equal(t, r.tell("kim", "/status"), "notice: I am working on 1 message and waiting on 1.2.")
		r.wantState("g1", record.Running)
		equal(t, deploys.Load(), 0)

		r.post("ops", message("", "op", "@ada /approve 1.2"), message("", "op", "@ada /decline 1.2"))
		said := r.said("ops")
		equal(t, said[len(said)-3:], []string{
			"notice: 1.2 is approved.", "notice: Nothing by that id is waiting for an answer or an approval.", "reply: deployed",
		})
		equal(t, r.approvals(), nil)
	})
}

func TestACancelBeatsAnAnswerOfTheSameInstant(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var heard list[error]
		agent := ada(func(ctx context.Context, t *turn.Turn) (string, error) {
			_, err := t.Ask(ctx, turn.Question{Text: "rm -rf", Approval: true})
			heard.add(err)
			return "", err
		})
		agent.Operators = []string{"local:op"}
		r := start(t, agent)
		r.say("m1", "@ada clean up")
		r.post("ops", message("", "op", "@ada /approve 1.2"), message("", "kim", "@ada /stop"))
		r.wantState("m1", record.Cancelled)
		if err := heard.all()[0]; !errors.Is(err, turn.ErrOver) {
			t.Errorf("the agent heard %v", err)
		}
	})
}

func TestAnApprovalForTheConversationLastsUntilAFreshContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var deploys atomic.Int32
		r := start(t, careful(&deploys))
		r.tell("kim", "deploy")
		r.post("admin", message("", "op", "@ada /approve 1.2 always")) // an operator may answer from anywhere
		r = startAt(t, r.crash(), gavel.Config{Agents: []gavel.Agent{careful(&deploys)}})
		equal(t, r.tell("lee", "deploy"), "reply: deployed")
		r.post("dev", message("", "lee", "@ada deploy"))
		equal(t, len(r.approvals()), 1)

		r.tell("op", "/new")
		contains(t, r.tell("lee", "deploy"), "I need an operator's approval")
		equal(t, deploys.Load(), 2)
	})
}

func TestADeclinedOrUnansweredApprovalGoesBackToTheAgent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var deploys atomic.Int32
		r := start(t, careful(&deploys))
		r.tell("kim", "deploy")
		check(t, r.Answer(t.Context(), "", record.Response{ID: "1.2", Decline: true}))
		if err := r.Answer(t.Context(), "", record.Response{ID: "1.2"}); !errors.Is(err, record.ErrNotFound) {
			t.Errorf("a second answer gave %v", err)
		}
		equal(t, r.said("ops")[1:], []string{"notice: 1.2 is declined.", "reply: Error: That was declined. Go on without it."})

		r.say("m2", "@ada deploy")
		pass(time.Hour - time.Second) // far longer than a silent turn is given
		r.wantState("m2", record.Running)
		pass(time.Second)
		equal(t, r.said("ops")[4:], []string{
			"notice: No one answered 5.7 in time, so it is declined.", "reply: Error: No one answered in time. Go on without it.",
		})
		equal(t, deploys.Load(), 0)
	})
}

func TestAnApprovalSurvivesRestartsAndIsAskedForOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var deploys atomic.Int32
		cfg := gavel.Config{Agents: []gavel.Agent{careful(&deploys)}}
		r := start(t, cfg.Agents...)
		r.tell("kim", "deploy")
		began := time.Now()
		for range 4 {
			r = startAt(t, r.crash(), cfg)
		}
		r.stop()
		equal(t, time.Since(began), 0)
		r = startAt(t, r.path, cfg)
		equal(t, r.approvals(), []string{"1.2"})
		equal(t, len(r.said("ops")), 1)
		equal(t, r.tell("op", "/approve 1.2"), "reply: deployed")
		equal(t, deploys.Load(), 1)
	})
}

func TestThePersonWhoAskedMayAnswerAQuestion(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := start(t, curious("Which region?"))
		equal(t, r.tell("kim", "deploy"), "notice: I have a question. Tell me /answer 1.2 and your answer, or /decline 1.2.\n\nWhich region?")
		equal(t, r.tell("lee", "/answer 1.2 mars"), "notice: Only an operator or the person who asked can answer that.")
		equal(t, r.tell("kim", "/approve 1.2"), "notice: 1.2 is a question, and takes an answer in words.")
		r.post("dev", message("", "kim", "@ada /answer 1.2 from elsewhere"))
		equal(t, r.tell("kim", "/answer 1.2 the west,\nplease"), "reply: the west,\nplease")
	})
}

func TestAQuestionWithNothingToAnswerOrTooMuchIsPutToNoOne(t *testing.T) {
	for question, want := range map[string]string{" ": "There was no question", strings.Repeat("x", 70_000): "This was put to no one"} {
		synctest.Test(t, func(t *testing.T) {
			r := start(t, curious(question))
			contains(t, r.tell("kim", "hello"), "reply: "+want)
			equal(t, len(r.said("ops")), 1)
		})
	}
}

func TestNoFormattingCanHideWhatIsToBeApproved(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := start(t, ada(func(ctx context.Context, t *turn.Turn) (string, error) {
			_, err := t.Ask(ctx, turn.Question{Text: "ls\n```\n<!-- rm -rf -->" + strings.Repeat(" ", 3000) + "the rest", Approval: true})
			return "", err
		}))
		contains(t, r.tell("kim", "hello"), "only its beginning", "\n````\nls\n```\n<!--")
		contains(t, r.status().Approvals[0].Text, "the rest")
	})
}

func TestADetachedTurnFreesItsPlaceAndItsClockStands(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := newNetwork()
		agent := on(n, ada(func(ctx context.Context, t *turn.Turn) (string, error) {
			if t.Conversation.Channel == chat.Local {
				return echo(ctx, t)
			}
			if _, err := t.Ask(ctx, turn.Question{Text: "Sure?"}); err != nil {
				return "", err
			}
			return hang(ctx, t)
		}))
		agent.Limits, agent.Timeouts = &gavel.Limits{ConcurrentTurns: 1}, gavel.Timeouts{Turn: time.Minute}
		r := start(t, agent)
		n.deliver(t, mention("n1"))
		r.say("m1", "@ada hello")
		r.wantState("m1", record.Replied)

		pass(30 * time.Minute)
		check(t, r.Answer(t.Context(), "ada", record.Response{ID: "1.2", Text: "yes"}))
		pass(59 * time.Second)
		r.wantState("n1", record.Running)
		pass(time.Second)
		r.wantState("n1", record.Failed)
	})
}

func TestTwoRequestsUnderOneIDAreAnsweredApart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var approved list[string]
		r := start(t, ada(func(ctx context.Context, t *turn.Turn) (string, error) {
			var asking sync.WaitGroup
			for _, command := range []string{"ls", "rm -rf"} {
				asking.Go(func() {
					if answer, _ := t.Ask(ctx, turn.Question{ID: "same", Text: command, Approval: true}); answer.Given {
						approved.add(command)
					}
				})
			}
			asking.Wait()
			return "", nil
		}))
		r.say("m1", "@ada tidy up")
		shown := r.status().Approvals[0]
		check(t, r.Answer(t.Context(), "", record.Response{ID: shown.ID}))
		equal(t, len(r.approvals()), 1)
		equal(t, approved.all(), []string{shown.Text})
	})
}

func TestAQuestionIsWithdrawnWhenTheAgentStopsWaiting(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := start(t, ada(func(ctx context.Context, t *turn.Turn) (string, error) {
			impatient, cancel := context.WithTimeout(ctx, time.Minute)
			defer cancel()
			if _, err := t.Ask(impatient, turn.Question{Text: "Sure?"}); err == nil {
				return "answered", nil
			}
			return hang(ctx, t)
		}))
		r.say("m1", "@ada hello")
		pass(time.Minute)
		equal(t, r.approvals(), nil)
		pass(10 * time.Minute)
		r.wantState("m1", record.Failed)
	})
}

func TestAskWaitsOutAShortHoldAfterAnApproval(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := start(t, ada(func(ctx context.Context, t *turn.Turn) (string, error) {
			if t.Attempt > 1 {
				return "Done.", nil
			}
			_, err := t.Ask(ctx, turn.Question{Text: "deploy", Approval: true})
			return "", errors.Join(err, &model.Error{Kind: model.Wait, Code: "rate-limit", RetryAfter: time.Second})
		}))
		answers := make(chan record.Answer)
		go func() {
			answer, _ := r.Ask(t.Context(), "", "deploy")
			answers <- answer
		}()
		check(t, r.Answer(t.Context(), "", record.Response{ID: r.approvals()[0]}))
		equal(t, (<-answers).Story.State, record.Replied)
	})
}
