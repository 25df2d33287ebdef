package main

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gavel/gavel/internal/irctest"
)

// A network is a real IRC server on which ada has joined kim.
type network struct {
	*process
	server *irctest.Server
	model  *standIn
	kim    *irctest.User
	rooms  []string
}

func joinNetwork(t *testing.T, server *irctest.Server, rooms ...string) *network {
	t.Helper()
	n := &network{server: server, model: newStandIn(t), kim: server.Connect(t, "kim", rooms...), rooms: rooms}
	n.join(newProject(t, n.model, fmt.Sprintf(`operators = ["irc:Boss"]
		channels = [{ type = "irc", server = %q, tls = false, send_interval = "0s", rooms = ["%s"] }]`,
		server.Addr, strings.Join(rooms, `", "`))))
	return n
}

func (n *network) join(p project) {
	p.t.Helper()
	n.process = p.start()
	for range n.rooms {
		n.kim.Expect(p.t, "JOIN")
	}
}

func onEachServer(t *testing.T, test func(*testing.T, *irctest.Server)) {
	t.Parallel()
	for name, start := range map[string]func(testing.TB) *irctest.Server{"InspIRCd": irctest.Inspircd, "ngIRCd": irctest.Ngircd} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, start(t))
		})
	}
}

// hear checks the next thing said to kim, such as "PRIVMSG #ops hello".
func (n *network) hear(want string) {
	n.t.Helper()
	if l := n.kim.Next(n.t); l.Command+" "+l.Target+" "+l.Text != want {
		n.t.Fatalf("heard %s %s %s\n want %s", l.Command, l.Target, l.Text, want)
	}
}

// hearNoMore shows that nothing is on its way in the room, since its posts keep their order.
func (n *network) hearNoMore(room string) {
	n.t.Helper()
	n.kim.Say(room, "ada: anything else?")
	n.model.next().say("no")
	n.hear("PRIVMSG " + room + " no")
}

func TestMentionOnIRCIsAnsweredAndChatterDeferred(t *testing.T) {
	onEachServer(t, func(t *testing.T, server *irctest.Server) {
		n := joinNetwork(t, server, "#ops")
		n.kim.Say("#ops", "the deploy went out")
		n.kim.Say("#ops", "ada: did it work?")
		asked := n.model.next()
		if !strings.Contains(asked.body, "the deploy went out") || asked.credential != "Bearer "+dummyKey {
			t.Errorf("the model got the credential %q and %s", asked.credential, asked.body)
		}
		asked.say("it did")
		n.hear("PRIVMSG #ops it did")
		n.awaitState("g2", "replied")
		n.gavel("why", "did it work").wantParts(0, "irc:#ops  kim (irc:~kim)", "ada: replied", `rule "addressed"`)
		n.gavel("why", "went out").wantParts(0, "ada: deferred", "no rule matched")
		n.gavel("status").wantParts(0, "irc: connected")
	})
}

func TestQuestionsAtModelWhenKilledAreEachAnsweredOnce(t *testing.T) {
	onEachServer(t, func(t *testing.T, server *irctest.Server) {
		rooms := strings.Fields("#r0 #r1 #r2 #r3 #r4 #r5 #r6 #r7 #r8 #r9")
		n := joinNetwork(t, server, rooms...)
		var want, got []string
		for i, room := range rooms {
			n.kim.Say(room, fmt.Sprint("ada: question-", i))
			n.model.next()
			want = append(want, fmt.Sprintf("PRIVMSG %s about question-%d", room, i))
		}
		n.kill()
		n.kim.Expect(t, "QUIT")

		n.join(n.project)
		for range rooms {
			asked := n.model.next()
			asked.say("about " + regexp.MustCompile(`question-\d`).FindString(asked.body))
			l := n.kim.Next(t)
			got = append(got, l.Command+" "+l.Target+" "+l.Text)
		}
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Errorf("heard %q\n want %q", got, want)
		}
		for _, room := range rooms {
			n.hearNoMore(room)
		}
	})
}

func TestEmptyCompletionGivesOneNotice(t *testing.T) {
	onEachServer(t, func(t *testing.T, server *irctest.Server) {
		n := joinNetwork(t, server, "#ops")
		n.kim.Say("#ops", "ada: well?")
		n.model.next().say("")
		n.hear("NOTICE #ops Sorry, I could not answer that. (missing-reply, ref g1)")
		n.hearNoMore("#ops")
	})
}

func TestProvidersTextStaysOutOfRoomAndKeyOutOfEverything(t *testing.T) {
	onEachServer(t, func(t *testing.T, server *irctest.Server) {
		n := joinNetwork(t, server, "#ops")
		n.kim.Say("#ops", "ada: well?")
		n.model.next().refuse(http.StatusTooManyRequests, "3600", "Too much from org-acme with "+dummyKey)
		n.hear("NOTICE #ops My model is rate-limited. I have your message and will try again in about 60 minutes.")
		n.gavel("status").wantParts(0, "wait on model main", "Too much from org-acme with [redacted]")

		n.gavel("release").want(0, "Holds ended: 1\n")
		n.model.next().say("the key is " + dummyKey)
		n.hear("PRIVMSG #ops the key is [secret]")
		n.kill() // which leaves the write-ahead log to be searched too

		if strings.Contains(n.output.String(), dummyKey) {
			t.Error("the log has the key")
		}
		for _, name := range []string{"gavel.db", "gavel.db-wal"} {
			if strings.Contains(n.read(name), dummyKey) {
				t.Errorf("%s has the key", name)
			}
		}
	})
}

func TestNetworksRoomIsForgottenInAnyLetterCase(t *testing.T) {
	t.Parallel()
	n := joinNetwork(t, irctest.Inspircd(t), "#ops")
	n.kim.Say("#ops", "the deploy went out")
	n.awaitState("g1", "deferred")
	n.gavel("forget", "--room", "irc:#OPS").want(0, "Messages forgotten: 1\n")
}

func TestRightsOnIRCFollowAccountNotNick(t *testing.T) {
	t.Parallel()
	n := joinNetwork(t, irctest.Inspircd(t), "#ops")
	guest, operator := n.server.Connect(t, "boss", "#ops"), n.server.ConnectAs(t, "someone", "Boss", "#ops")
	n.kim.Say("#ops", "ada: take your time")
	n.model.next()

	guest.Say("#ops", "ada: /stop")
	n.hear("PRIVMSG #ops ada: /stop")
	n.hear("NOTICE #ops Only an operator or the person who asked can stop this turn.")
	operator.Say("#ops", "ada: /stop")
	n.hear("PRIVMSG #ops ada: /stop")
	n.hear("NOTICE #ops Stopped.")
	n.gavel("why", "take your time").wantParts(0, "ada: cancelled", "stopped by irc:boss")

	guest.Say("ada", "a stranger's word")
	guest.Sync(t)
	operator.Say("ada", "an operator's word")
	if asked := n.model.next(); !strings.Contains(asked.body, "an operator's word") {
		t.Errorf("the model got %s", asked.body)
	}
	n.gavel("why", "a stranger's word").wantParts(0, "ada: deferred", "not in allow or operators")
}
