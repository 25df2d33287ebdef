package child

import (
	"fmt"
	"os"
	"syscall"
	"testing"
)

func init() {
	acts["setsid"] = func(string, []string) { _, _ = syscall.Setsid() }
}

func TestStopFindsADescendantThatLeftTheGroup(t *testing.T) {
	t.Parallel()
	w := newWitness(t)
	p := start(t, standIn("fork", "setsid", "deaf", w.stay()))
	w.awaitLife()
	p.Stop()
	w.awaitDeath()
}

func TestADaemonThatKeepsThePipesHoldsNothingUp(t *testing.T) {
	t.Parallel()
	w := newWitness(t)
	p := start(t, standIn("say=done", "fork", "setsid", w.stay()))
	w.awaitLife()
	p.Stdin.Close()
	if got := readAll(t, p); got != "done" || p.Err() != nil {
		t.Errorf("got %q, %v", got, p.Err())
	}
}

func TestNoFileIsLeftOpen(t *testing.T) {
	open := func() int {
		start(t, standIn()).Stop()
		files, err := os.ReadDir("/proc/self/fd")
		check(t, err)
		return len(files)
	}
	if first, second := open(), open(); second > first {
		t.Errorf("%d files were open, and then %d", first, second)
	}
}

func FuzzNoProcessNameMisleadsTheStatParser(f *testing.F) {
	f.Add("sh")
	f.Add("a) S 1 1 (\n")
	f.Fuzz(func(t *testing.T, name string) {
		parseStat([]byte(name))
		if parent, group, ok := parseStat(fmt.Appendf(nil, "9 (%s) S 7 8 8 0", name)); parent != 7 || group != 8 || !ok {
			t.Errorf("got %d, %d, %v", parent, group, ok)
		}
	})
}
