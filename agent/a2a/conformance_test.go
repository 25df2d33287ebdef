package a2a_test

import (
	"bytes"
	"context"
	"io"
	"iter"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	protocol "github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2asrv"

	"github.com/gavel/gavel"
	"github.com/gavel/gavel/agent/a2a"
	"github.com/gavel/gavel/agent/agenttest"
	"github.com/gavel/gavel/record"
	"github.com/gavel/gavel/turn"
)

var modes = []mode{
	{"streaming", protocol.TransportProtocolJSONRPC, true},
	{"polling", protocol.TransportProtocolJSONRPC, false},
	{"REST", protocol.TransportProtocolHTTPJSON, true},
}

type mode struct {
	name      string
	binding   protocol.TransportProtocol
	streaming bool
}

func TestConformance(t *testing.T) {
	for _, m := range modes {
		t.Run(m.name, func(t *testing.T) {
			t.Parallel()
			agenttest.Run(t, agenttest.Rig{
				New:      func(t *testing.T, tape agenttest.Tape) turn.Agent { return serve(t, m, &standIn{tape: tape}) },
				FailCode: "task-failed", CrashCode: "task-lost",
			})
		})
	}
}

// BenchmarkTurn is a whole turn on a real host and store, the server's own time included.
func BenchmarkTurn(b *testing.B) {
	for _, m := range modes {
		b.Run(m.name, func(b *testing.B) {
			host := agenttest.Start(b, gavel.Agent{Name: "ada", Driver: serve(b, m, &standIn{}), Limits: &gavel.Limits{}})
			for b.Loop() {
				equal(b, ask(b, host, "@ada is it up?"), record.Replied)
			}
		})
	}
}

// A standIn is an agent on the official SDK's server. With no tape it always has the same answer.
type standIn struct {
	tape    agenttest.Tape
	mode    mode
	server  *httptest.Server
	handler atomic.Pointer[http.Handler]
}

func serve(tb testing.TB, m mode, s *standIn) *a2a.Agent {
	mux := http.NewServeMux()
	s.mode, s.server = m, httptest.NewServer(mux)
	tb.Cleanup(s.server.Close)
	s.restart()
	mux.Handle("/", s)
	mux.Handle(a2asrv.WellKnownAgentCardPath, a2asrv.NewStaticAgentCardHandler(&protocol.AgentCard{
		Name:                "stand-in",
		Capabilities:        protocol.AgentCapabilities{Streaming: m.streaming},
		SupportedInterfaces: []*protocol.AgentInterface{protocol.NewAgentInterface(s.server.URL, m.binding)},
	}))
	agent, err := a2a.New(a2a.Config{URL: s.server.URL})
	check(tb, err)
	return agent
}

// restart forgets every task.
func (s *standIn) restart() {
	tasks := a2asrv.NewHandler(s, a2asrv.WithLogger(slog.New(slog.DiscardHandler)))
	handler := a2asrv.NewJSONRPCHandler(tasks)
	if s.mode.binding == protocol.TransportProtocolHTTPJSON {
		handler = a2asrv.NewRESTHandler(tasks)
	}
	s.handler.Store(&handler)
}

func (s *standIn) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	if s.tape != "" && bytes.Contains(body, []byte(`"messageId"`)) && s.tape.Busy() {
		w.WriteHeader(http.StatusTooManyRequests)
		return
	}
	if s.mode.streaming {
		w = fragile{w, s.server}
	}
	(*s.handler.Load()).ServeHTTP(w, r)
}

// lastGasp, as an event's text, cuts the stream before that event.
const lastGasp = "last gasp"

type fragile struct {
	http.ResponseWriter
	server *httptest.Server
}

func (f fragile) Write(p []byte) (int, error) {
	if bytes.Contains(p, []byte(lastGasp)) {
		f.server.CloseClientConnections()
	}
	return f.ResponseWriter.Write(p)
}

func (f fragile) Flush() { f.ResponseWriter.(http.Flusher).Flush() }

func (s *standIn) Execute(ctx context.Context, task *a2asrv.ExecutorContext) iter.Seq2[protocol.Event, error] {
	return func(yield func(protocol.Event, error) bool) {
		open := true
		emit := func(event protocol.Event) { open = open && yield(event, nil) }
		status := func(state protocol.TaskState, text string) {
			emit(protocol.NewStatusUpdateEvent(task, state, protocol.NewMessageForTask(protocol.MessageRoleAgent, task, protocol.NewTextPart(text))))
		}
		emit(protocol.NewSubmittedTask(task, task.Message))
		switch last := s.play(ctx, task.Message, func(step agenttest.Step) { status(protocol.TaskStateWorking, step.Text) }); {
		case last.Hang:
		case last.Crash:
			s.restart()
			status(protocol.TaskStateWorking, lastGasp)
		case last.Fail != "":
			status(protocol.TaskStateFailed, last.Fail)
		default:
			half := len(last.Text) / 2
			first := protocol.NewArtifactEvent(task, protocol.NewTextPart(last.Text[:half]))
			emit(first)
			emit(protocol.NewArtifactUpdateEvent(task, first.Artifact.ID, protocol.NewTextPart(last.Text[half:])))
			emit(protocol.NewStatusUpdateEvent(task, protocol.TaskStateCompleted, nil))
		}
	}
}

func (s *standIn) play(ctx context.Context, message *protocol.Message, narrate func(agenttest.Step)) agenttest.Step {
	if s.tape == "" {
		return agenttest.Step{Text: "It is up."}
	}
	offer := message.Metadata["gavel/tools"].(map[string]any)
	tools, err := agenttest.Dial(ctx, offer["url"].(string), offer["token"].(string))
	if err != nil {
		return agenttest.Step{Fail: err.Error()}
	}
	defer tools.Close()
	return s.tape.Play(ctx, tools.Call, narrate)
}

func (s *standIn) Cancel(_ context.Context, task *a2asrv.ExecutorContext) iter.Seq2[protocol.Event, error] {
	return func(yield func(protocol.Event, error) bool) {
		yield(protocol.NewStatusUpdateEvent(task, protocol.TaskStateCanceled, nil), nil)
	}
}
