package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/cookiejar"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

const (
	// patience bounds every wait. It is generous, for busy machines.
	patience = 20 * time.Second
	dummyKey = "sk-dummy-key-for-tests"
	// asGavel makes the test binary be the command.
	asGavel = "TEST_AS_GAVEL"
)

func TestMain(m *testing.M) {
	if os.Getenv(asGavel) != "" {
		main()
	}
	if len(os.Args) > 1 && children[os.Args[1]] != nil {
		if err := children[os.Args[1]](); err != nil {
			log.Fatal(err)
		}
		os.Exit(0)
	}
	for _, name := range []string{"GAVEL_CONFIG", "GAVEL_TOKEN", "OPENAI_API_KEY", "ANTHROPIC_API_KEY"} {
		os.Unsetenv(name)
	}
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func receive[T any](t *testing.T, what string, c <-chan T) T {
	t.Helper()
	select {
	case value := <-c:
		return value
	case <-time.After(patience):
		t.Fatalf("timed out waiting for %s", what)
		panic("unreachable")
	}
}

// A project is a folder with a config.
type project struct {
	t   *testing.T
	dir string
	// env is added to the few variables that its host has.
	env []string
}

// newProject has one agent, ada, on the model. More of her table can follow.
func newProject(t *testing.T, model *standIn, more string) project {
	t.Helper()
	p := project{t: t, dir: t.TempDir()}
	p.write("gavel.toml", fmt.Sprintf(`listen = "127.0.0.1:0"
		models.main = { provider = "openai", name = "m", base_url = %q, api_key = "${MODEL_KEY}" }
		[agents.ada]
		model = "main"
		%s`, model.url, more))
	return p
}

func (p project) path(name string) string { return filepath.Join(p.dir, name) }

func (p project) write(name, text string) {
	p.t.Helper()
	must(p.t, os.WriteFile(p.path(name), []byte(text), 0o600))
}

func (p project) read(name string) string {
	p.t.Helper()
	text, err := os.ReadFile(p.path(name))
	must(p.t, err)
	return strings.TrimSpace(string(text))
}

// gavel runs a command in this process, with the project's config.
func (p project) gavel(args ...string) result {
	return gavelWith(p.t, "", append(args, "--config", p.path("gavel.toml"))...)
}

// A result is how a command ended. Times in its output read TIME.
type result struct {
	t              *testing.T
	args           []string
	status         int
	stdout, stderr string
}

var timestamp = regexp.MustCompile(`\d{4}-\d\d-\d\d \d\d:\d\d:\d\d`)

func gavelWith(t *testing.T, stdin string, args ...string) result {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var stdout, stderr strings.Builder
	status := run(ctx, args, &invocation{stdin: strings.NewReader(stdin), stdout: &stdout, stderr: &stderr})
	return result{t, args, status, timestamp.ReplaceAllString(stdout.String(), "TIME"), timestamp.ReplaceAllString(stderr.String(), "TIME")}
}

// want checks the status and the whole of standard output.
func (r result) want(status int, stdout string) {
	r.t.Helper()
	if r.status != status || r.stdout != stdout {
		r.t.Errorf("gavel %q: status %d, with:\n%s%s\nwant %d, with:\n%s", r.args, r.status, r.stdout, r.stderr, status, stdout)
	}
}

// wantParts checks the status, and that each part is in one of the outputs.
func (r result) wantParts(status int, parts ...string) {
	r.t.Helper()
	for _, part := range parts {
		if r.status != status || !strings.Contains(r.stdout+r.stderr, part) {
			r.t.Errorf("gavel %q: status %d, with:\n%s%s\nwant %d, with %q", r.args, r.status, r.stdout, r.stderr, status, part)
		}
	}
}

// wantPage follows a sign-in link as a browser would.
func wantPage(t *testing.T, link string) {
	t.Helper()
	jar, err := cookiejar.New(nil)
	must(t, err)
	resp, err := (&http.Client{Jar: jar}).Get(link)
	must(t, err)
	defer resp.Body.Close()
	if page, _ := io.ReadAll(resp.Body); !bytes.Contains(page, []byte("<title>Gavel</title>")) {
		t.Errorf("%s answered %s: %s", link, resp.Status, page)
	}
}
