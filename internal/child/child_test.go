package child

import (
	"bufio"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestAChildsStreamsAndStatusComeBack(t *testing.T) {
	p := start(t, standIn("say=$HOME `id`; ", "cat", "warn=oops\n", "fail"))
	_, err := io.WriteString(p.Stdin, "hello")
	check(t, errors.Join(err, p.Stdin.Close()))
	<-p.Done()
	if got := readAll(t, p); got != "$HOME `id`; hello" {
		t.Errorf("stdout is %q", got)
	}
	if got := p.Explain(p.Err()).Error(); got != "exit status 3; stderr: oops" {
		t.Errorf("the error is %q", got)
	}
}

func TestAChildGetsOnlyListedAndConfiguredVariables(t *testing.T) {
	t.Setenv("GAVEL_TOKEN", "hunter2")
	t.Setenv("ANTHROPIC_API_KEY", "hunter2")
	t.Setenv("HTTPS_PROXY", "http://kim:hunter2@proxy")
	t.Setenv("TZ", "UTC")
	t.Setenv("LANG", "C")
	spec := standIn("env")
	spec.Env = map[string]string{"LANG": "nb_NO", "COLOUR": "a=b c"}
	got := readAll(t, start(t, spec))
	if strings.Contains(got, "hunter2") || strings.Contains(got, "LANG=C") {
		t.Errorf("the child has too much:\n%s", got)
	}
	for _, want := range []string{"TZ=UTC", "LANG=nb_NO", "COLOUR=a=b c"} {
		if !slices.Contains(strings.Split(got, "\n"), want) {
			t.Errorf("the child lacks %s", want)
		}
	}
}

func TestStderrIsABoundedTailWithNoSecret(t *testing.T) {
	spec := standIn("flood", "warn=1: the key sk-hunter2-long is bad")
	spec.Env = map[string]string{"KEY": "sk-hunter2-long", "PART": "sk-hunter2", "DEBUG": "1"}
	p := start(t, spec)
	<-p.Done()
	if got, want := p.Stderr(), "…"+strings.Repeat("é", 1013)+"1: the key $KEY is bad"; got != want {
		t.Errorf("the tail is %d bytes: %q", len(got), got)
	}
}

func TestABadSpecIsExplained(t *testing.T) {
	for want, spec := range map[string]Spec{
		"the command is empty":                      {},
		"the command contains a NUL":                {Argv: []string{"a", "\x00"}},
		"a name in env is empty, or contains =":     {Argv: []string{"a"}, Env: map[string]string{"A=B": ""}},
		"the value of A contains a NUL":             {Argv: []string{"a"}, Env: map[string]string{"A": "\x00"}},
		"cannot run no-such-agent: executable file": {Argv: []string{"no-such-agent"}},
		"cannot run ./no-such-agent: ":              {Argv: []string{"./no-such-agent"}},
		"starting ":                                 {Argv: standIn().Argv, Dir: filepath.Join(t.TempDir(), "gone")},
	} {
		if _, err := Start(spec); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestACommandIsFoundFromItsOwnFolderAndPath(t *testing.T) {
	self := standIn().Argv[0]
	dir, name := filepath.Split(self)
	for _, spec := range []Spec{
		{Argv: []string{"./" + name}, Dir: dir},
		{Argv: []string{name}, Env: map[string]string{"PATH": t.TempDir() + string(os.PathListSeparator) + dir}},
	} {
		if got, err := spec.Find(); got != self {
			t.Errorf("%v is %q (%v)", spec, got, err)
		}
	}
}

func TestStopEndsTheWholeTree(t *testing.T) {
	for name, acts := range map[string][]string{
		"a child":                              {},
		"a child that ignores the signal":      {"deaf"},
		"a grandchild":                         {"fork"},
		"a descendant that ignores the signal": {"fork", "deaf", "fork", "deaf"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWitness(t)
			p := start(t, standIn(append(acts, w.stay())...))
			w.awaitLife()
			p.Stop()
			w.awaitDeath()
		})
	}
}

func TestAChildThatExitsTakesItsDescendantsWithIt(t *testing.T) {
	t.Parallel()
	w := newWitness(t)
	p := start(t, standIn("say=done", "fork", w.stay()))
	w.awaitLife()
	p.Stdin.Close()
	if got := readAll(t, p); got != "done" || p.Err() != nil {
		t.Errorf("got %q, %v", got, p.Err())
	}
	w.awaitDeath()
}

func TestNothingOutlivesAGavelThatIsKilled(t *testing.T) {
	for name, acts := range map[string][]string{"a child": {"gavel", "deaf"}, "a grandchild": {"gavel", "fork", "deaf"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWitness(t)
			argv := standIn(append(acts, w.stay())...).Argv
			gavel := exec.CommandContext(t.Context(), argv[0], argv[1:]...)
			_, inErr := gavel.StdinPipe()
			out, outErr := gavel.StdoutPipe()
			check(t, errors.Join(inErr, outErr, gavel.Start()))
			_, err := bufio.NewReader(out).ReadString('\n')
			check(t, err)
			w.awaitLife()
			check(t, gavel.Process.Kill())
			_ = gavel.Wait()
			w.awaitDeath()
		})
	}
}
