package config

import (
	"log/slog"
	"os"
	"path/filepath"
	"testing"

	"github.com/gavel/gavel"
)

const (
	secret = "sk-do-not-print"
	// ada is a sound file of six lines, which ends inside the agent's table.
	ada = `[models.main]
provider = "openai"
name = "m"
base_url = "http://127.0.0.1:8080/v1"
[agents.ada]
model = "main"
`
	// onIRC adds three more, and ends inside the channel's.
	onIRC = ada + `[[agents.ada.channels]]
type = "irc"
server = "127.0.0.1"
`
	// withJudge adds one to ada, and ends inside the judge's.
	withJudge = ada + "[agents.ada.judge]\n"
)

var quiet = slog.New(slog.DiscardHandler)

func TestMain(m *testing.M) {
	os.Clearenv() // no test may see a real key or token
	m.Run()
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t testing.TB, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(text), 0o600))
}

// load reads text as the gavel.toml of a new working directory.
func load(t *testing.T, text string) (*File, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	write(t, "gavel.toml", text)
	return Load("gavel.toml")
}

func mustLoad(t *testing.T, text string) *File {
	t.Helper()
	f, err := load(t, text)
	must(t, err)
	return f
}

func hostConfig(t *testing.T, text string) gavel.Config {
	t.Helper()
	cfg, err := mustLoad(t, text).Host(quiet)
	must(t, err)
	return cfg
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || err.Error() != want {
		t.Errorf("error:\n got %v\nwant %s", err, want)
	}
}
