package irc

import (
	"crypto/tls"
	"errors"
	"testing"

	"github.com/gavel/gavel/channel/channeltest"
	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/internal/irctest"
)

func TestInspircdLoginOverTLS(t *testing.T) {
	t.Parallel()
	server := irctest.Inspircd(t)
	kim := server.Connect(t, "kim", "#ops")
	cfg := configFor(server)
	cfg.Server, cfg.NoTLS, cfg.TLS = server.TLSAddr, false, server.TLS
	cfg.SASLUser, cfg.SASLPassword = "ada-account", irctest.Password
	ch, _ := runOnline(t, cfg)
	mustSend(t, ch, partFor("#ops", "hello"))
	equal(t, kim.Next(t).Tags["account"], "ada-account")

	cfg.SASLPassword = "wrong"
	wantError(t, mustNew(t, cfg).Run(t.Context(), new(channeltest.Inbox)), "rejected the SASL login")

	cfg.TLS = nil
	inbox := new(channeltest.Inbox)
	inbox.Start(t, mustNew(t, cfg))
	if problem := inbox.AwaitProblem(t); !errors.As(problem, new(*tls.CertificateVerificationError)) {
		t.Errorf("with an untrusted certificate, the problem is %v", problem)
	}
}

func TestInspircdTags(t *testing.T) {
	t.Parallel()
	server := irctest.Inspircd(t)
	kim := server.ConnectAs(t, "kim", "KimLee", "#ops")
	ch, inbox := runOnline(t, configFor(server))
	equal(t, ch.Traits(), chat.Traits{Open: true, MarksBots: true})

	kim.Say("#ops", "ada: status?")
	question := inbox.Next(t)
	equal(t, question.Author, chat.Author{ID: "kimlee", Name: "kim"})

	part := partFor("#ops", "all good")
	part.Post.ReplyTo = question.ID
	receipt := mustSend(t, ch, part)
	tags := kim.Next(t).Tags
	equal(t, []string{tags["msgid"], tags["+reply"], tags["+draft/reply"]}, []string{receipt.ID, question.ID, question.ID})
	if _, marked := tags["bot"]; !marked {
		t.Errorf("the agent's line is not marked as a bot's: %v", tags)
	}

	kim.Send("MODE kim +B")
	kim.Send("@+draft/reply=%s PRIVMSG #ops :beep", receipt.ID)
	reply := inbox.Next(t)
	equal(t, []any{reply.ReplyTo, reply.Author.Bot}, []any{receipt.ID, true})

	go ch.Typing(t.Context(), part.Post.Conversation)
	equal(t, kim.Expect(t, "TAGMSG").Tags["+typing"], "active")
}

func TestInspircdAccountKeepsItsConversation(t *testing.T) {
	t.Parallel()
	server := irctest.Inspircd(t)
	kim := server.ConnectAs(t, "kim", "kimlee", "#ops")
	ch, inbox := runOnline(t, configFor(server))
	kim.Say("ada", "a question")
	equal(t, inbox.Next(t).Room, "kimlee")

	kim.Send("NICK kim-away")
	kim.Sync(t)
	stranger := server.Connect(t, "kim")
	stranger.Say("ada", "it is me, honest")
	equal(t, inbox.Next(t).Author, chat.Author{ID: "~kim", Name: "kim", Guest: true})

	mustSend(t, ch, partFor("kimlee", "the answer"))
	equal(t, kim.Next(t).Target, "kim-away")
}

func TestInspircdStatusMessageIsAnsweredToTheSameAudience(t *testing.T) {
	t.Parallel()
	server := irctest.Inspircd(t)
	op, guest := server.Connect(t, "kim", "#ops"), server.Connect(t, "lee", "#ops")
	ch, inbox := runOnline(t, configFor(server))
	op.Send("MODE #ops +o ada")
	op.Say("@#ops", "ada: between us")

	part := partFor("", "for operators")
	part.Post.Conversation = inbox.Next(t).Conversation
	mustSend(t, ch, part)
	mustSend(t, ch, partFor("#ops", "for all"))
	equal(t, []string{op.Next(t).Text, guest.Next(t).Text}, []string{"for operators", "for all"})
}

func TestInspircdReplayIsBackfillAtFirstAndMissedMessagesLater(t *testing.T) {
	t.Parallel()
	server := irctest.Inspircd(t)
	kim := server.Connect(t, "kim", "#ops")
	kim.Send("MODE #ops +H 20:3600")
	kim.Say("#ops", "ada: before you came")
	kim.Sync(t)

	ch, inbox := mustNew(t, configFor(server)), new(channeltest.Inbox)
	stop := inbox.Start(t, ch)
	equal(t, summary(inbox.Next(t)), "backfill ada: before you came")
	mustSend(t, ch, partFor("#ops", "our own line"))
	stop()
	kim.Expect(t, "QUIT")

	kim.Say("#ops", "ada: while you were out")
	kim.Sync(t)
	inbox.Start(t, mustNew(t, configFor(server)))
	equal(t, summary(inbox.Next(t), inbox.Next(t)), "gap | ada: while you were out")
}
