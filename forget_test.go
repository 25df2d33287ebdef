package gavel_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gavel/gavel"
	"github.com/gavel/gavel/agent/llm"
	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/record"
)

func (r *rig) forget(which record.Selection) int {
	r.t.Helper()
	forgotten, err := r.Forget(r.t.Context(), which)
	check(r.t, err)
	synctest.Wait()
	return forgotten
}

// stored returns the bytes of all the store's files.
func (r *rig) stored() string {
	files, err := filepath.Glob(r.path + "*")
	check(r.t, err)
	var all strings.Builder
	for _, file := range files {
		data, err := os.ReadFile(file)
		check(r.t, err)
		all.Write(data)
	}
	return all.String()
}

func TestWhatIsForgottenIsInNoFileAndNoPromptAndStaysGone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var m recorder
		quoting := func(context.Context, model.Request) (model.Response, error) {
			return answering("WAIT: just swordfish"), nil
		}
		r := start(t, judgedBy(quoting, gavel.Agent{Name: "ada", Driver: llm.New(&m)}))
		r.post("ops", chatter(700)...)
		pass(time.Minute)
		check(t, r.Pause(t.Context(), "", "local:other", "", 0))
		r.forget(record.Selection{Room: "local:ops"})

		r.say("m1", "my password is swordfish")
		pass(time.Minute)
		r.say("m2", "@ada hello")
		check(t, r.Edit(t.Context(), "ops", "m1", "I mean swordfish2"))
		equal(t, strings.Contains(r.stored(), "swordfish"), true)

		equal(t, r.forget(record.Selection{Messages: []string{"m1", "m1"}}), 1)
		equal(t, r.forget(record.Selection{Messages: []string{"m1"}}), 0)
		equal(t, strings.Contains(r.stored(), "swordfish"), false)
		equal(t, strings.Contains(r.stored(), "about lunch"), false)
		if _, err := r.Why(t.Context(), "m1"); !errors.Is(err, record.ErrNotFound) {
			t.Errorf("asking why gave %v", err)
		}
		r.say("m1", "my password is swordfish") // as a platform might deliver it again
		r.say("m3", "@ada hello")
		lacks(t, m.last(), "swordfish", "lunch")
		equal(t, len(r.status().Holds), 1)
	})
}

func TestASelectionIsAllOfItsParts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := start(t, ada(echo))
		r.post("ops", message("old", "kim", "x"), message("lee's", "lee", "x"))
		r.post("dev", message("elsewhere", "kim", "x"))
		pass(time.Hour)
		r.say("new", "x")
		equal(t, r.forget(record.Selection{Room: "local:ops", Author: "local:kim", Before: time.Now()}), 1)
		equal(t, r.forget(record.Selection{Author: "local:kim"}), 2)
		r.wantState("lee's", record.Deferred)

		if _, err := r.Forget(t.Context(), record.Selection{Room: "lcoal:ops"}); !errors.Is(err, record.ErrNotFound) {
			t.Errorf("forgetting in a misspelt channel gave %v", err)
		}
		for _, which := range []record.Selection{{}, {Author: "kim"}, {Messages: []string{"g2"}, Room: "local:ops"}} {
			if _, err := r.Forget(t.Context(), which); !errors.Is(err, record.ErrInvalid) {
				t.Errorf("forgetting %+v gave %v", which, err)
			}
		}
	})
}

func TestATurnThatMayHaveSeenWhatIsForgottenStartsOver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var m recorder
		r := start(t, gavel.Agent{Name: "ada", Driver: llm.New(model.Func(func(ctx context.Context, req model.Request) (model.Response, error) {
			if strings.Contains(textOf(req), "swordfish") {
				<-ctx.Done()
				return model.Response{}, ctx.Err()
			}
			return m.Complete(ctx, req)
		}))})
		r.say("m1", "swordfish")
		r.say("m2", "@ada hello")
		r.say("m3", "@ada swordfish")
		r.forget(record.Selection{Messages: []string{"m1", "m3"}})
		equal(t, r.said("ops"), []string{"reply: OK"})
		equal(t, r.status().Pending, 0)
	})
}
