package floor_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the scenarios' transcripts")

// A scenario file is a series of exchanges, parted by blank lines: comments and
// commands, a line "----", and what the floor did. commands_test.go has the commands.
type exchange struct {
	line       int
	script     []string
	transcript string
}

func readScenario(t *testing.T, path string) (exchanges []exchange) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	line := 1
	for block := range strings.SplitSeq(strings.TrimSpace(string(text)), "\n\n") {
		script, transcript, _ := strings.Cut(block, "\n----")
		exchanges = append(exchanges, exchange{line, strings.Split(script, "\n"), strings.TrimSpace(transcript)})
		line += strings.Count(block, "\n") + 2
	}
	return exchanges
}

// TestScenarios plays each scenario twice. The second time, the floor is thrown
// away and loaded from the store after every command that leaves no attempt,
// call or send in flight, and must behave exactly as if it had not been.
func TestScenarios(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no scenarios: %v", err)
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txt"), func(t *testing.T) {
			if *update {
				rewrite(t, path)
			}
			t.Run("straight", func(t *testing.T) { play(t, path, false) })
			t.Run("restarting", func(t *testing.T) { play(t, path, true) })
		})
	}
}

func play(t *testing.T, path string, restarting bool) {
	r := newRig(t, restarting)
	for _, e := range readScenario(t, path) {
		if got := r.run(e.script); got != e.transcript {
			t.Fatalf("%s:%d:\n%s\n---- got\n%s\n---- want\n%s", path, e.line, strings.Join(e.script, "\n"), got, e.transcript)
		}
	}
}

func rewrite(t *testing.T, path string) {
	r := newRig(t, false)
	var blocks []string
	for _, e := range readScenario(t, path) {
		blocks = append(blocks, strings.TrimSpace(strings.Join(e.script, "\n")+"\n----\n"+r.run(e.script)))
	}
	if err := os.WriteFile(path, []byte(strings.Join(blocks, "\n\n")+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
}
