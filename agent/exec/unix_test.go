//go:build unix

package exec_test

import (
	"os"
	osexec "os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/gavel/gavel"
	"github.com/gavel/gavel/agent/agenttest"
	"github.com/gavel/gavel/agent/exec"
	"github.com/gavel/gavel/record"
)

func TestTheManualsExamplesWork(t *testing.T) {
	page, err := os.ReadFile("../../docs/exec.md")
	check(t, err)
	for _, c := range []struct{ language, needs, want string }{
		{"python", "python3", "operator said 3 words."},
		{"sh", "curl", "Deploying."},
	} {
		t.Run(c.language, func(t *testing.T) {
			if _, err := osexec.LookPath(c.needs); err != nil {
				t.Skip(err)
			}
			dir, script := t.TempDir(), regexp.MustCompile("(?s)```" + c.language + "\n(#!.*?)```").FindSubmatch(page)[1]
			check(t, os.WriteFile(filepath.Join(dir, "agent"), script, 0o700))
			driver := newAgent(t, exec.Config{Command: []string{"./agent"}, Dir: dir, PerConversation: true})
			answer := agenttest.Ask(t, gavel.Agent{Name: "ada", Driver: driver}, "is it up?")
			if answer.Story.State != record.Replied || len(answer.Said) != 1 || answer.Said[0].Text != c.want {
				t.Errorf("got %+v", answer)
			}
		})
	}
}

// BenchmarkTurn compares a turn with running the same command and nothing else.
func BenchmarkTurn(b *testing.B) {
	b.Run("driver", func(b *testing.B) {
		a := newAgent(b, exec.Config{Command: []string{"echo", "hello"}})
		for b.Loop() {
			_, err := a.Run(b.Context(), newTurn(&host{}))
			check(b, err)
		}
	})
	b.Run("bare", func(b *testing.B) {
		for b.Loop() {
			_, err := osexec.Command("echo", "hello").Output()
			check(b, err)
		}
	})
}
