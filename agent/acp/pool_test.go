package acp_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"syscall"
	"testing"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/gavel/gavel/agent/acp"
	"github.com/gavel/gavel/agent/agenttest"
	"github.com/gavel/gavel/turn"
)

// running counts the stand-in's live processes.
func (r *rig) running() (n int) {
	for _, e := range r.heard("initialize") {
		if p, err := os.FindProcess(e.PID); err == nil {
			if !errors.Is(p.Signal(syscall.Signal(0)), os.ErrProcessDone) {
				n++
			}
			_ = p.Release()
		}
	}
	return n
}

func TestIdleSeatsKeepNoProcess(t *testing.T) {
	r := newRig(t, acp.Config{PerConversation: true, IdleTimeout: time.Millisecond})
	for seat := range 20 {
		r.seat, r.session = fmt.Sprint(seat), ""
		equal(t, r.run("say Hello."), "Hello.")
	}
	// The end of a process that is not one's own child can only be polled for.
	for poll, deadline := time.Tick(time.Millisecond), time.Now().Add(time.Minute); r.running() > 0; {
		if now := <-poll; now.After(deadline) {
			t.Fatalf("%d processes are still running", r.running())
		}
	}
	equal(t, r.run("say Again."), "Again.")
	equal(t, len(r.heard("session/load")), 1)
}

func TestTheLongestIdleProcessMakesRoom(t *testing.T) {
	r := newRig(t, acp.Config{MaxProcesses: 2})
	sessions := map[string]string{}
	for _, seat := range []string{"a", "b", "a", "c", "a", "b"} {
		r.seat, r.session = seat, sessions[seat]
		r.run()
		sessions[seat] = r.session
	}
	equal(t, r.methods(), "initialize new prompt initialize new prompt prompt initialize new prompt prompt initialize load prompt")
	equal(t, r.running(), 2)
	check(t, r.agent.Close())
	equal(t, r.running(), 0)
}

func TestWithEveryProcessAtWorkTheAgentIsBusy(t *testing.T) {
	r := newRig(t, acp.Config{PerConversation: true, MaxProcesses: 1})
	var second string
	r.answer = func(ctx context.Context, _ turn.Question) (turn.Answer, error) {
		second = outcome(r.agent.Run(ctx, &turn.Turn{Agent: "ada", Seat: "other", Host: r}))
		return turn.Answer{}, nil
	}
	r.run(permission(`"title":"Bash"`))
	equal(t, second, "[busy]")
}

func TestAProcessHoldsOneSeatsCredentialForAsLongAsItLives(t *testing.T) {
	r := newRig(t, acp.Config{PerConversation: true, MaxProcesses: 2})
	for _, r.seat = range []string{"a", "b", "c"} {
		r.session = ""
		r.run()
	}
	distinct, valid := map[any]bool{}, []bool{}
	for _, e := range r.heard("session/new") {
		var params sdk.NewSessionRequest
		check(t, json.Unmarshal(e.Params, &params))
		server := params.McpServers[0].Http
		token := server.Headers[0].Value[len("Bearer "):]
		distinct[e.PID], distinct[token], distinct[params.Cwd] = true, true, true
		tools, err := agenttest.Dial(t.Context(), server.Url, token)
		if valid = append(valid, err == nil); err == nil {
			tools.Close()
		}
	}
	equal(t, len(distinct), 9)
	equal(t, valid, []bool{false, true, true})
}
