package toolserver

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/gavel/gavel/turn"
)

const (
	lookRequest   = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"look","arguments":{"text":"hi"}}}`
	deployRequest = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"deploy","arguments":{"text":"done"}}}`
	noTurn        = "failed: Error: no turn is in progress. These tools work only while you are answering a message."
)

func TestClientsOfEveryVersionListAndCall(t *testing.T) {
	for _, version := range versions {
		t.Run(version, func(t *testing.T) {
			r := newRig(t)
			tn, _ := newTurn("ada", "ops")
			seat := r.seat(tn)
			want(t, seat.Reached(), false)
			session := r.dial(seat, version, nil)
			want(t, seat.Reached(), true)

			list, err := session.ListTools(t.Context(), nil)
			r.check(err)
			var tools []string
			for _, tool := range list.Tools {
				tools = append(tools, fmt.Sprint(tool.Name, " read-only=", tool.Annotations.ReadOnlyHint))
			}
			want(t, strings.Join(tools, ", "), "look read-only=true, deploy read-only=false")

			want(t, call(t.Context(), session, "look", "early", nil), noTurn)
			detach := seat.Attach(t.Context(), tn)
			want(t, call(t.Context(), session, "look", "up", nil), "up")
			want(t, call(t.Context(), session, "look", `{"ok":false}`, nil), `failed: {"ok":false}`)
			want(t, call(t.Context(), session, "lock", "", nil), `failed: Error: there is no tool named "lock"`)
			detach()
			want(t, call(t.Context(), session, "look", "late", nil), noTurn)
		})
	}
}

func TestAClientWhoseDiscoveryFailsCanStillInitialize(t *testing.T) {
	r := newRig(t)
	seat, _ := r.attached("ada", "ops")
	if _, body := r.post(seat, `{"jsonrpc":"2.0","id":0,"method":"server/discover","params":{}}`); !strings.Contains(body, `"code":-32601`) {
		t.Errorf("discovery gave %s", body)
	}
	want(t, call(t.Context(), r.dial(seat, "2025-11-25", nil), "look", "up", nil), "up")
}

func TestAScriptCallsAToolWithOnePost(t *testing.T) {
	r := newRig(t)
	seat, _ := r.attached("ada", "ops")
	_, body := r.post(seat, lookRequest)
	want(t, body, `{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":"hi"}]}}`)
}

func TestACredentialReachesOneSeatUntilItIsReleased(t *testing.T) {
	r := newRig(t)
	ops, opsHost := r.attached("ada", "ops")
	dev, devHost := r.attached("ada", "dev")
	_, bobHost := r.attached("bob", "ops")
	next, _ := newTurn("ada", "ops")
	want(t, r.seat(next), ops)

	r.post(ops, lookRequest, "Mcp-Session-Id: "+r.dial(dev, "2025-11-25", nil).ID())
	for _, header := range []string{"", "Bearer", "Bearer wrong", "Basic " + ops.Token, ops.Token} {
		status, _ := r.post(ops, lookRequest, "Authorization: "+header)
		want(t, status, http.StatusUnauthorized)
	}
	ops.Release()
	fresh := r.seat(next)
	ops.Release() // which must not touch its successor
	want(t, r.seat(next), fresh)
	status, _ := r.post(ops, lookRequest)
	want(t, status, http.StatusUnauthorized)

	opsHost.want(t, "look: hi")
	devHost.want(t)
	bobHost.want(t)
}

func TestCallsWithTheSameRequestIDAreDifferentCalls(t *testing.T) {
	r := newRig(t)
	seat, h := r.attached("ada", "ops")
	for _, text := range []string{"one", "two", "two"} {
		session := r.dial(seat, "2025-11-25", nil)
		want(t, call(t.Context(), session, "look", text, nil), text)
		session.Close()
	}
	h.want(t, "look: one", "look: two", "look: two")
}

func TestBadRequestsReachNoTool(t *testing.T) {
	r := newRig(t)
	seat, h := r.attached("ada", "ops")
	for body, wanted := range map[string]int{
		"": 400, "garbage": 400, "[]": 400, `{"jsonrpc":"2.0","id":1,"method":"tools/call"}`: 400,
		`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":null}`: 200,
		`{"jsonrpc":"2.0","id":1,"method":"tools/list","params":null}`: 200,
		strings.Repeat(" ", 8<<20+1):                                   413,
	} {
		if status, answer := r.post(seat, body); status != wanted {
			t.Errorf("%.60q gave %d: %s", body, status, answer)
		}
	}
	h.want(t)
}

func TestAClosedServerGivesNoSeats(t *testing.T) {
	s := New()
	want(t, s.Close(), nil)
	_, err := s.Seat(&turn.Turn{})
	want(t, fmt.Sprint(err), "starting the tool server: it has been closed")
}

func TestACallWaitsAnHourForApproval(t *testing.T) {
	for _, version := range versions {
		for wantBeats, meta := range map[int32]mcp.Meta{0: nil, 240: {"progressToken": 7}} {
			synctest.Test(t, func(t *testing.T) {
				r := newBubbleRig(t)
				seat, h := r.attached("ada", "ops")
				var beats atomic.Int32
				session := r.dial(seat, version, &mcp.ClientOptions{
					ProgressNotificationHandler: func(context.Context, *mcp.ProgressNotificationClientRequest) { beats.Add(1) },
				})
				time.AfterFunc(time.Hour+time.Second, func() { h.answers <- turn.Answer{Given: true} })
				want(t, call(t.Context(), session, "deploy", "done", meta), "done")
				want(t, beats.Load(), wantBeats)
			})
		}
	}
}

func TestAnApprovalIsWithdrawnWhenItsClientHangsUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newBubbleRig(t)
		seat, h := r.attached("ada", "ops")
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		call(ctx, r.dial(seat, "2026-07-28", nil), "deploy", "done", nil)
		synctest.Wait()
		h.want(t, "withdrawn")
	})
}

func TestOnlyItsOwnClientCancelsACall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newBubbleRig(t)
		seat, h := r.attached("ada", "ops")
		mine, other := r.dial(seat, "2025-11-25", nil).ID(), r.dial(seat, "2025-11-25", nil).ID()
		go r.post(seat, deployRequest, "Mcp-Session-Id: "+mine)
		cancelAs := func(client string) {
			synctest.Wait()
			r.post(seat, `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`, "Mcp-Session-Id: "+client)
			synctest.Wait()
		}
		cancelAs(other)
		h.want(t)
		cancelAs(mine)
		h.want(t, "withdrawn")
	})
}

func TestDetachWaitsForWorkButNotForPeople(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newBubbleRig(t)
		tn, h := newTurn("ada", "ops")
		tn.Tools[0].Run = func(ctx context.Context, _ *turn.Turn, _ turn.Call) (string, error) {
			time.Sleep(time.Minute)
			return "slow", ctx.Err()
		}
		seat := r.seat(tn)
		detach := seat.Attach(t.Context(), tn)
		go r.post(seat, deployRequest)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		call(ctx, r.dial(seat, "2026-07-28", nil), "look", "", nil)
		detach()
		h.want(t, "withdrawn", "look: slow")
	})
}

func TestAnApprovedCallRunsToItsEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newBubbleRig(t)
		tn, h := newTurn("ada", "ops")
		tn.Tools[1].Run = func(ctx context.Context, _ *turn.Turn, _ turn.Call) (string, error) {
			time.Sleep(time.Hour)
			return "done", ctx.Err()
		}
		seat := r.seat(tn)
		detach := seat.Attach(t.Context(), tn)
		time.AfterFunc(50*time.Second, func() { h.answers <- turn.Answer{Given: true} })
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		call(ctx, r.dial(seat, "2026-07-28", nil), "deploy", "", nil)
		detach()
		h.want(t, "deploy: done")
	})
}
