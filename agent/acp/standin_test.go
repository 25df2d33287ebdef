package acp_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	sdk "github.com/coder/acp-go-sdk"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/gavel/gavel/agent/agenttest"
	"github.com/gavel/gavel/internal/toolserver"
)

// TestMain lets the test binary stand in for an agent, or for the bridge.
func TestMain(m *testing.M) {
	switch os.Args[len(os.Args)-1] {
	case "stand-in":
		s := &standIn{ready: make(chan struct{})}
		s.conn = sdk.NewConnection(s.handle, os.Stdout, os.Stdin)
		close(s.ready)
		<-s.conn.Done()
	case "bridge":
		_ = toolserver.Bridge(context.Background(), os.Getenv(toolserver.URLVariable), os.Getenv(toolserver.TokenVariable), os.Stdin, os.Stdout)
	default:
		m.Run()
	}
}

// A standIn is an ACP agent that is set up by these variables:
//
//	NAME          what it calls itself
//	CAPABILITIES  its capabilities, as JSON
//	LOG           a file in which it notes each request, and each answer to its own
//	TAPE          an agenttest.Tape to play; without one, each prompt is its own script
//	ON_<method>   a script to run first, with "_" for the "/" in the method
type standIn struct {
	ready  chan struct{}
	conn   *sdk.Connection
	server sdk.McpServer
	tools  *agenttest.Tools

	mu     sync.Mutex
	cancel context.CancelFunc
}

type raw = json.RawMessage

func (s *standIn) handle(ctx context.Context, method string, params raw) (any, *sdk.RequestError) {
	<-s.ready
	var in struct {
		McpServers []sdk.McpServer
		Prompt     []struct{ Text string }
	}
	_ = json.Unmarshal(params, &in)
	note(method, params)
	if len(in.McpServers) > 0 {
		s.server = in.McpServers[0]
	}
	if result, err := s.run(ctx, os.Getenv("ON_"+strings.ReplaceAll(method, "/", "_"))); result != nil || err != nil {
		return result, err
	}
	switch method {
	case "initialize":
		return raw(fmt.Sprintf(`{"protocolVersion":1,"agentInfo":{"name":%q,"version":"1"},"agentCapabilities":%s}`,
			os.Getenv("NAME"), cmp.Or(os.Getenv("CAPABILITIES"), `{"loadSession":true,"mcpCapabilities":{"http":true}}`))), nil
	case "session/new":
		return raw(`{"sessionId":"s1"}`), nil
	case "session/cancel":
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.cancel != nil {
			s.cancel()
		}
	case "session/prompt":
		s.mu.Lock()
		ctx, s.cancel = context.WithCancel(ctx)
		s.mu.Unlock()
		if tape := os.Getenv("TAPE"); tape != "" {
			return s.play(ctx, agenttest.Tape(tape))
		}
		if result, err := s.run(ctx, in.Prompt[0].Text); result != nil || err != nil {
			return result, err
		}
		return raw(`{"stopReason":"end_turn"}`), nil
	}
	return raw(`{}`), nil
}

// An entry is a line of the log.
type entry struct {
	PID    int
	Method string
	Params raw
}

func note(method string, params raw) {
	if log, err := os.OpenFile(os.Getenv("LOG"), os.O_APPEND|os.O_WRONLY, 0); err == nil {
		defer log.Close()
		_ = json.NewEncoder(log).Encode(entry{os.Getpid(), method, params})
	}
}

// run obeys a script, which has a verb and its argument on each line.
func (s *standIn) run(ctx context.Context, script string) (raw, *sdk.RequestError) {
	for line := range strings.Lines(script) {
		verb, argument, _ := strings.Cut(strings.TrimSpace(line), " ")
		first, rest, _ := strings.Cut(argument, " ")
		switch verb {
		case "say":
			s.say(argument)
		case "update":
			s.update(raw(argument))
		case "ask":
			answer, err := sdk.SendRequest[raw](s.conn, context.WithoutCancel(ctx), first, raw(rest))
			if err != nil {
				answer = raw(err.Error())
			}
			note("answer", answer)
		case "call":
			s.call(ctx, agenttest.Call{Tool: first, Arguments: rest})
		case "repeat":
			for n, _ := strconv.Atoi(first); n > 0; n-- {
				_, _ = s.run(ctx, strings.ReplaceAll(rest, "#", strconv.Itoa(n)))
			}
		case "print":
			fmt.Println(argument)
		case "babble":
			for {
				fmt.Print(strings.Repeat("x", 1<<16))
			}
		case "leak":
			fmt.Fprintln(os.Stderr, os.Getenv(argument), s.server.Http.Headers[0].Value)
		case "exit":
			os.Exit(3)
		case "wait":
			<-ctx.Done()
			return raw(`{"stopReason":"cancelled"}`), nil
		case "hang":
			<-s.conn.Done()
		case "result":
			return raw(argument), nil
		case "error":
			code, _ := strconv.Atoi(first)
			return nil, sdk.NewRequestError(code, rest, nil)
		}
	}
	return nil, nil
}

func (s *standIn) update(update any) {
	_ = s.conn.SendNotification(context.Background(), "session/update", map[string]any{"sessionId": "s1", "update": update})
}

func (s *standIn) say(text string) { s.update(sdk.UpdateAgentMessageText(text)) }

var (
	dialled sync.Once
	callIDs atomic.Int32
)

// call uses one of Gavel's tools, and tells of it as agents do.
func (s *standIn) call(ctx context.Context, call agenttest.Call) {
	dialled.Do(func() {
		var err error
		if http, stdio := s.server.Http, s.server.Stdio; http != nil {
			s.tools, err = agenttest.Dial(context.Background(), http.Url, strings.TrimPrefix(http.Headers[0].Value, "Bearer "))
		} else {
			bridge := exec.Command(stdio.Command, stdio.Args...)
			for _, variable := range stdio.Env {
				bridge.Env = append(bridge.Env, variable.Name+"="+variable.Value)
			}
			s.tools, err = agenttest.Connect(context.Background(), &mcp.CommandTransport{Command: bridge})
		}
		if err != nil {
			panic(err)
		}
	})
	id := sdk.ToolCallId(fmt.Sprint("served-", callIDs.Add(1)))
	s.update(sdk.StartToolCall(id, call.Tool, sdk.WithStartName("mcp__gavel__"+call.Tool)))
	s.tools.Call(ctx, call)
	s.update(sdk.UpdateToolCall(id, sdk.WithUpdateStatus(sdk.ToolCallStatusCompleted)))
}

func (s *standIn) play(ctx context.Context, tape agenttest.Tape) (raw, *sdk.RequestError) {
	switch last := tape.Play(ctx, s.call, func(step agenttest.Step) { s.say(step.Text) }); {
	case last.Hang:
		return s.run(ctx, "wait")
	case last.Busy:
		return s.run(ctx, "error -32003 Busy")
	case last.Crash:
		return s.run(ctx, "exit")
	case last.Fail != "":
		return nil, sdk.NewInternalError(last.Fail)
	default:
		s.say(last.Text)
		return raw(`{"stopReason":"end_turn","usage":{"inputTokens":9,"outputTokens":1,"totalTokens":10}}`), nil
	}
}
