package child

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gavel/gavel/turn"
)

type pulseCounter struct {
	turn.Host
	pulses atomic.Int32
}

func (h *pulseCounter) Alive() { h.pulses.Add(1) }

func enter(t *testing.T, w Workspace, agent, seat string) (string, func()) {
	t.Helper()
	dir, leave, err := w.Enter(t.Context(), &turn.Turn{Agent: agent, Seat: seat, Host: &pulseCounter{}})
	check(t, err)
	return dir, leave
}

func TestEverySeatGetsASafeFolderOfItsOwn(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	w, seen := Workspace{Dir: root, PerConversation: true}, map[string]bool{}
	safe := regexp.MustCompile(`^([a-z0-9][a-z0-9-]{0,40})?[0-9a-f]{16}$`)
	for _, agent := range []string{"ada", "bob"} {
		for _, seat := range []string{"irc:#ops", "irc:#OPS", "../../etc", `C:\x`, "", "..", "NUL", "-rf", "日本\x00", strings.Repeat("x", 999)} {
			dir, leave := enter(t, w, agent, seat)
			leave()
			again, leave := enter(t, w, agent, seat)
			defer leave()
			if _, err := os.Stat(dir); err != nil || filepath.Dir(dir) != root || !safe.MatchString(filepath.Base(dir)) || seen[dir] || again != dir {
				t.Errorf("%s in %q has %s and then %s (%v)", agent, seat, dir, again, err)
			}
			seen[dir] = true
		}
	}
}

func TestASharedFolderTakesTurnsInOrderAndKeepsThemAlive(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		_, leave := enter(t, Workspace{Dir: dir}, "ada", "ops")
		var order []string
		host := &pulseCounter{}
		for _, agent := range []string{"bob", "cy"} {
			go func() {
				if _, leave, err := (Workspace{Dir: dir + "/."}).Enter(t.Context(), &turn.Turn{Agent: agent, Host: host}); err == nil {
					order = append(order, agent)
					leave()
				}
			}()
			time.Sleep(10*time.Minute + time.Second)
		}
		if got := host.pulses.Load(); got != 30 {
			t.Errorf("there were %d signs of life", got)
		}
		order = append(order, "ada")
		leave()
		leave()
		synctest.Wait()
		if !slices.Equal(order, []string{"ada", "bob", "cy"}) || len(doors) > 0 {
			t.Errorf("the order was %v, and %d folders are remembered", order, len(doors))
		}
	})
}

func TestAStoppedTurnGivesUpWaitingForAFolder(t *testing.T) {
	w := Workspace{Dir: t.TempDir()}
	_, leave := enter(t, w, "ada", "ops")
	defer leave()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, _, err := w.Enter(ctx, &turn.Turn{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
