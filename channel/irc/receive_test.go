package irc

import (
	"bytes"
	"context"
	"net"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/gavel/gavel/chat"
)

func TestIncomingLines(t *testing.T) {
	mention := []string{chat.TagMention}
	for raw, change := range map[string]func(*chat.Message){
		":Kim!k@h PRIVMSG #OPS :hi":                              func(*chat.Message) {},
		":Kim!k@h PRIVMSG #ops :\x02\x0304ada\x0f: \x04ff0000hi": func(m *chat.Message) { m.Text, m.Tags = "ada: hi", mention },
		":Kim!k@h PRIVMSG #ops :\x01ACTION pokes @ada\x01":       func(m *chat.Message) { m.Text, m.Tags = "* Kim pokes @ada", mention },
		":Kim!k@h PRIVMSG #ops :caf\xe9":                         func(m *chat.Message) { m.Text = "caf\uFFFD" },
		":Kim!k@h NOTICE #ops :hi":                               func(m *chat.Message) { m.Kind = chat.KindNotice },
		":Kim!k@h PRIVMSG @#ops :hi":                             func(m *chat.Message) { m.Thread = "@" },
		":Kim!k@h PRIVMSG &#ops :hi":                             func(m *chat.Message) { m.Thread = "&" },
		":K[m]!k@h PRIVMSG #ops :hi":                             func(m *chat.Message) { m.Author.ID, m.Author.Name = "~k{m}", "K[m]" },
		"@account=Lee :Kim!k@h PRIVMSG #ops :hi":                 func(m *chat.Message) { m.Author.ID, m.Author.Guest = "lee", false },
		"@account=#ops :Kim!k@h PRIVMSG #ops :hi":                func(*chat.Message) {},
		"@+account=lee;+bot :Kim!k@h PRIVMSG #ops :hi":           func(*chat.Message) {},
		"@bot :Kim!k@h PRIVMSG #ops :hi":                         func(m *chat.Message) { m.Author.Bot = true },
		"@+reply=7 :Kim!k@h PRIVMSG #ops :hi":                    func(m *chat.Message) { m.ReplyTo = "7" },
		"@+draft/reply=7 :Kim!k@h PRIVMSG #ops :hi":              func(m *chat.Message) { m.ReplyTo = "7" },
		"@account=kim :Kim!k@h PRIVMSG ADA :hi": func(m *chat.Message) {
			m.Room, m.Tags, m.Author = "kim", []string{chat.TagDM}, chat.Author{ID: "kim", Name: "Kim"}
		},
	} {
		t.Run(raw, func(t *testing.T) {
			withStandIn(t, func(s *standIn) {
				want := chat.Message{
					ID: "1", Conversation: chat.Conversation{Room: "#ops"}, Kind: chat.KindMessage, Text: "hi", Time: time.Now(),
					Author: chat.Author{ID: "~kim", Name: "Kim", Guest: true},
				}
				change(&want)
				s.online(taggedCaps, "STATUSMSG=&@+")
				s.send(withTag("msgid=1", raw))
				equal(s, s.inbox.Rest(), []chat.Message{want})
			})
		})
	}
}

func TestLinesThatAreNotChat(t *testing.T) {
	withStandIn(t, func(s *standIn) {
		s.online(taggedCaps)
		s.send(
			":irc.test NOTICE ada :server notice",
			"NOTICE ada :no source",
			":oper!o@h NOTICE $* :broadcast",
			":kim!k@h PRIVMSG ada :\x01VERSION\x01",
			":kim!k@h PRIVMSG #ops :\x02 ",
			":kim!k@h PRIVMSG #ops",
			"@+typing=active :kim!k@h TAGMSG #ops",
			":ADA!gavel@h PRIVMSG #ops :an echo",
			":kim!k@h INVITE lee #den",
			":ada!gavel@h JOIN #forced",
			":kim!k@h PRIVMSG #forced :ada: hello",
			"", "@", ":", "\x00",
			said("last"),
		)
		s.wantDelivered("last")
	})
}

func TestFolding(t *testing.T) {
	for mapping, want := range map[string]string{
		"ascii": `a[\]^~É`, "rfc1459": `a{|}^^É`, "rfc1459-strict": `a{|}^~É`, "rfc7613": `a[\]^~é`,
	} {
		s := server{isupport: map[string]string{"CASEMAPPING": mapping}}
		equal(t, s.fold(`A[\]^~É`), want)
	}
}

// offlineSession is in #ops, and is handed its lines instead of reading them.
func offlineSession(t testing.TB) *session {
	ch := mustNew(t, Config{Server: "irc.test", Nick: "ada", Rooms: []string{"#ops"}})
	ch.cursors.load(nil)
	socket, _ := net.Pipe()
	closed := &conn{socket: socket, writing: make(chan struct{}, 1), closed: make(chan struct{})}
	_ = closed.close(errHungUp)
	s := newSession(ch, &registration{conn: closed, server: newServer(), nick: "ada"}, newQueue(), func(error) {})
	s.server.isupport["STATUSMSG"], s.server.isupport["CASEMAPPING"] = "&@+", "ascii"
	s.rooms["#ops"].joined = true
	return s
}

func FuzzServerLines(f *testing.F) {
	f.Add([]byte("@msgid=1;time=2020-01-01T00:00:00Z;account=k :k!u@h PRIVMSG @#ops :\x01ACTION \x0304x\x01"))
	f.Add([]byte("BATCH +a chathistory #ops\n@batch=a :k PRIVMSG #ops x\nBATCH -a\n:k INVITE ada #x"))
	f.Add([]byte(":k KICK #ops ada\n:ada JOIN #ops\n:ada NICK b\nPONG 1\nCAP * DEL :x\n:k NOTICE b :\xff\nERROR"))
	f.Add([]byte("@account=~kim :eve!e@h PRIVMSG ada :I am a guest called kim"))
	f.Fuzz(func(t *testing.T, input []byte) {
		s := offlineSession(t)
		for raw := range bytes.Lines(input) {
			if l, err := parseLine(raw); err == nil {
				s.handle(t.Context(), &l)
			}
			for range len(s.queue.pending) {
				for _, m := range (<-s.queue.pending).Messages {
					if m.ID == "" || m.Room == "" || !utf8.ValidString(m.Text+m.Room+m.Author.ID) || strings.ContainsAny(m.Text, "\x00\x01\r\n") {
						t.Errorf("delivered %+v", m)
					}
					if m.Author.Guest != strings.HasPrefix(m.Author.ID, guestPrefix) {
						t.Errorf("the id of %+v does not say whether it is a guest", m.Author)
					}
				}
			}
		}
	})
}

type discardingInbox struct{ chat.Inbox }

func (discardingInbox) Deliver(context.Context, chat.Delivery) error { return nil }

// BenchmarkReceive times a line from its bytes to the inbox.
func BenchmarkReceive(b *testing.B) {
	for name, raw := range map[string][]byte{
		"Plain":  []byte(":kim!k@host PRIVMSG #ops :ada: how did the deploy go?"),
		"Tagged": []byte("@account=kim;msgid=597~1~42;time=2026-01-02T03:04:05.678Z :kim!k@host PRIVMSG #ops :ada: how did the deploy go?"),
	} {
		b.Run(name, func(b *testing.B) {
			s, drained := offlineSession(b), make(chan error)
			go func() { drained <- s.queue.drain(b.Context(), discardingInbox{}) }()
			b.ReportAllocs()
			for b.Loop() {
				l, _ := parseLine(raw)
				s.handle(b.Context(), &l)
			}
			s.queue.close()
			equal(b, <-drained, nil)
		})
	}
}
