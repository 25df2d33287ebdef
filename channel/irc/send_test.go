package irc

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/gavel/gavel/chat"
)

func TestOverlappingSendsEachLearnTheirOwnFate(t *testing.T) {
	for caps, id := range map[string]string{noCaps: "", taggedCaps: "7", labeledCaps: "7"} {
		withStandIn(t, func(s *standIn) {
			s.cfg.Rooms = []string{"#a", "#b", "#c"}
			s.online(caps)
			a, b, c := s.sending(partFor("#a", "x")), s.sending(partFor("#b", "x")), s.sending(partFor("#c", "x"))
			if len(s.received) < 3 {
				s.Fatal("a send waited for another's confirmation")
			}
			s.expect("PRIVMSG #a x")
			s.answer(":irc.test 404 ada #A :Moderated")
			s.expect("PRIVMSG #b x")
			s.send(":irc.test 433 ada other :A stray refusal")
			if id == "" {
				s.answer()
			} else {
				s.answer("@msgid=7 :ada!gavel@host PRIVMSG #b :x")
			}
			s.expect("PRIVMSG #c x")
			s.answer(":irc.test 707 ada #c :Targets changing too fast")

			s.wantFailure(a, permanent, "Moderated (404)")
			s.wantReceipt(b, chat.Receipt{ID: id})
			s.wantFailure(c, temporary, "too fast")
			s.wantDelivered("")
		})
	}
}

func TestSendWithoutConfirmationHasAnUnknownFate(t *testing.T) {
	withStandIn(t, func(s *standIn) {
		s.online(labeledCaps)
		s.wantFailure(s.sending(partFor("#ops", "ignored")), unknown, "did not answer")
		result := s.sending(partFor("#ops", "cut off"))
		s.hangUp()
		s.wantFailure(result, unknown, "not confirmed")
	})
}

func TestSendWaitsAWhileForItsRoom(t *testing.T) {
	withStandIn(t, func(s *standIn) {
		s.cfg.Rooms = []string{"#full", "#ops"}
		s.start()
		began := time.Now()
		s.wantFailure(s.sending(partFor("#ops", "x")), temporary, "not connected")
		equal(s, time.Since(began), readyTime)

		blocked, early := s.sending(partFor("#full", "x")), s.sending(partFor("#ops", "x"))
		s.register(noCaps)
		s.expect("JOIN #full,#ops")
		s.answer(":irc.test 471 ada #full :Full", ":ada!gavel@host JOIN #ops")
		s.expect("PRIVMSG #ops x")
		s.answer()
		s.wantReceipt(early, chat.Receipt{})
		equal(s, time.Since(began), readyTime)
		s.wantFailure(blocked, temporary, "not in #full: Full (471)")
	})
}

func TestSendCrossedByAKickIsTriedAgain(t *testing.T) {
	withStandIn(t, func(s *standIn) {
		s.online(noCaps)
		result := s.sending(partFor("#ops", "x"))
		s.expect("PRIVMSG #ops x")
		s.answer(":kim!k@host KICK #ops ada", ":irc.test 404 ada #ops :No external messages")
		s.wantFailure(result, temporary, "404")
	})
}

func TestSendRefusesWhatWouldNotBeOneLineToOneConversation(t *testing.T) {
	withStandIn(t, func(s *standIn) {
		s.online(noCaps)
		threaded := partFor("#ops", "x")
		threaded.Post.Thread = "@" // which this server cannot address
		for _, part := range []chat.Part{
			partFor("#ops", "x\r\nQUIT"), partFor("#ops", "\x01VERSION\x01"), partFor("#ops", fmt.Sprintf("%600s", "x")),
			partFor("#other", "x"), partFor("kim,#ops", "x"), partFor("$*", "x"), threaded,
		} {
			s.wantFailure(s.sending(part), permanent, "")
		}
		s.expectSilence(time.Second)
	})
}

func TestSendChoosesCommandAndTags(t *testing.T) {
	withStandIn(t, func(s *standIn) {
		s.online(taggedCaps, "CLIENTTAGDENY=*,-draft/reply")
		for _, c := range []struct {
			kind    chat.Kind
			replyTo string
			index   int
			command string
			tags    map[string]string
		}{
			{chat.KindReply, "7", 0, "PRIVMSG", map[string]string{"+draft/reply": "7"}},
			{chat.KindReply, "7", 1, "PRIVMSG", nil},
			{chat.KindNotice, newID(), 0, "NOTICE", nil},
			{chat.KindFailure, "", 0, "NOTICE", nil},
		} {
			part := partFor("#ops", "x")
			part.Post.Kind, part.Post.ReplyTo, part.Index = c.kind, c.replyTo, c.index
			s.sending(part)
			s.expect(c.command + " #ops x")
			equal(s, s.last.ClientOnlyTags(), c.tags)
			s.answer()
		}
	})
}

func TestAnswerForAnAccountIsNotSentToWhoeverHasItsNick(t *testing.T) {
	withStandIn(t, func(s *standIn) {
		s.online(labeledCaps)
		s.send("@account=lee :kim!k@host PRIVMSG ada :a question")
		s.stop()
		s.online(labeledCaps)

		const user, end = ":irc.test 311 ada Kim k host * :Kim", ":irc.test 318 ada kim :End"
		for _, whois := range [][]string{{user, end}, {user, ":irc.test 330 ada Kim eve :is logged in as", end}} {
			result := s.sending(partFor("lee", "the answer"))
			s.expect("WHOIS kim")
			s.answer(whois...)
			s.wantFailure(result, permanent, "belongs to someone else")
		}
		s.sending(partFor("lee", "the answer"))
		s.expect("WHOIS kim")
		s.answer(user, ":irc.test 330 ada Kim Lee :is logged in as", end)
		s.expect("PRIVMSG kim the answer")
	})
}

func TestPacingLetsConversationsTakeTurns(t *testing.T) {
	withStandIn(t, func(s *standIn) {
		s.cfg.Rooms, s.cfg.SendInterval = []string{"#long", "#short"}, 0
		s.online(labeledCaps)
		post := func(room string, parts int) {
			for range parts {
				if _, err := s.ch.Send(s.Context(), partFor(room, "x")); err != nil {
					s.Error(err)
				}
			}
		}
		began := time.Now()
		go post("#long", 7)
		time.AfterFunc(600*time.Millisecond, func() { post("#short", 1) })

		var got []string
		for range 8 {
			s.expect("PRIVMSG")
			got = append(got, fmt.Sprint(time.Since(began), " ", s.last.param(0)))
			s.answer()
		}
		equal(s, got, []string{"0s #long", "0s #long", "0s #long", "0s #long", "500ms #long", "1s #long", "1.5s #short", "2s #long"})
	})
}

// typingFor shows typing in #ops for a turn of the given length.
func (s *standIn) typingFor(turn time.Duration) {
	ctx, cancel := context.WithTimeout(s.Context(), turn)
	go func() {
		defer cancel()
		s.ch.Typing(ctx, chat.Conversation{Room: "#ops"})
	}()
}

func TestTypingIsRefreshedAndEnded(t *testing.T) {
	withStandIn(t, func(s *standIn) {
		s.online(labeledCaps)
		began := time.Now()
		s.typingFor(7500 * time.Millisecond)
		var got []string
		for range 4 {
			s.expect("TAGMSG #ops")
			got = append(got, fmt.Sprint(time.Since(began), " ", s.last.tag("+typing")))
			s.answer()
		}
		equal(s, got, []string{"1s active", "4s active", "7s active", "10s done"})
		s.expectSilence(time.Minute)
	})
}

func TestNoTyping(t *testing.T) {
	for name, c := range map[string]struct {
		caps, isupport string
		turn           time.Duration
	}{
		"for a quick turn": {labeledCaps, "", 900 * time.Millisecond},
		"without tags":     {noCaps, "", 10 * time.Second},
		"where denied":     {labeledCaps, "CLIENTTAGDENY=typing", 10 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			withStandIn(t, func(s *standIn) {
				s.online(c.caps, c.isupport)
				s.typingFor(c.turn)
				s.expectSilence(time.Minute)
			})
		})
	}
}
