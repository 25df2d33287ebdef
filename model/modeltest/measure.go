package modeltest

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"testing"

	"github.com/gavel/gavel/model"
)

// Benchmark measures Complete without a network, on requests with five tools
// and short alternating messages.
func Benchmark(b *testing.B, p Provider) {
	m := p.inProcess(b, p.Text)
	for _, messages := range []int{2, 100, 1000} {
		b.Run(fmt.Sprint("messages=", messages), func(b *testing.B) {
			req := chatter(messages)
			b.ReportAllocs()
			for b.Loop() {
				if _, err := m.Complete(b.Context(), req); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func chatter(messages int) model.Request {
	req := model.Request{System: "You help with deploys. Be brief."}
	for i := range 5 {
		tool := ToolLoop().Tools[0]
		tool.Name = fmt.Sprint("tool_", i)
		req.Tools = append(req.Tools, tool)
	}
	for i := range messages {
		req.Messages = append(req.Messages, model.Message{
			Role:   []model.Role{model.User, model.Assistant}[i%2],
			Text:   fmt.Sprintf("[09:41] kim (local:kim): is build %d safe to deploy to staging?", i),
			Stable: i == messages-2,
		})
	}
	return req
}

// Fuzz checks that any response at all becomes either a sorted error or a
// message that can be sent back.
func Fuzz(f *testing.F, p Provider) {
	seeds := []Reply{p.Text, p.Empty, p.Calls, p.CutText, p.CutCalls, p.Reasoned, p.RateLimit}
	for _, failure := range p.Failures {
		seeds = append(seeds, failure.Reply)
	}
	for _, seed := range seeds {
		f.Add(cmp.Or(seed.Status, http.StatusOK), seed.Body)
	}
	f.Fuzz(func(t *testing.T, status int, body string) {
		if status < 200 || status > 599 {
			t.Skip()
		}
		req := Opening()
		got, err := p.inProcess(t, Reply{Status: status, Body: body}).Complete(t.Context(), req)
		if u := got.Usage; u.Input < 0 || u.Cached < 0 || u.Output < 0 {
			t.Errorf("usage = %+v", u)
		}
		if err != nil {
			if failure, ok := errors.AsType[*model.Error](err); !ok || failure.Kind == "" || failure.Code == "" {
				t.Errorf("error = %#v, want a sorted one", err)
			}
			return
		}
		req.Messages = append(req.Messages, got.Message)
		if _, err := p.inProcess(t, p.Text).Complete(t.Context(), req); err != nil {
			t.Errorf("sending %+v back: %v", got.Message, err)
		}
	})
}
