package config

import (
	"context"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gavel/gavel"
)

const anyPort = `listen = "127.0.0.1:0"` + "\n"

// whileServing calls use when the file's host has its store and listener, and then stops it.
func whileServing(t *testing.T, f *File, use func(url string)) {
	t.Helper()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	must(t, f.Serve(ctx, quiet, func(_ *gavel.Host, url string) {
		use(url)
		stop()
	}))
}

func wantLocated(t *testing.T, f *File, wantURL, wantToken string) {
	t.Helper()
	if url, token, err := f.Locate(); url != wantURL || token != wantToken || err != nil {
		t.Errorf("Locate() = %q, %q, %v; want %q, %q", url, token, err, wantURL, wantToken)
	}
}

func TestPathsAreRelativeToFile(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "etc/gavel.toml", anyPort+`store = "../var/chat.db"`+"\n"+ada+`gate = "rules/ada.json"`)
	write(t, "etc/rules/ada.json", `{"default": "always"}`)
	must(t, os.Mkdir("var", 0o700))
	f, err := Load("etc/gavel.toml")
	must(t, err)
	whileServing(t, f, func(string) {
		for _, name := range []string{"var/chat.db", "var/chat.db.token", "var/chat.db.url"} {
			_, err := os.Stat(name)
			must(t, err)
		}
	})
}

func TestTokenIsMadeOnceAndKeptPrivate(t *testing.T) {
	f := mustLoad(t, anyPort)
	var tokens []string
	for range 2 {
		whileServing(t, f, func(url string) {
			info, err := os.Stat("gavel.db.token")
			must(t, err)
			if info.Mode().Perm() != 0o600 {
				t.Errorf("mode = %v, want 0600", info.Mode())
			}
			token, err := readLine("gavel.db.token")
			must(t, err)
			wantLocated(t, f, url, token)
			tokens = append(tokens, token)
		})
		must(t, os.Chmod("gavel.db.token", 0o644))
	}
	if len(tokens[0]) != 26 || tokens[1] != tokens[0] {
		t.Errorf("tokens = %q, want the same 26 characters twice", tokens)
	}
}

func TestTokenFromEnvironmentIsNotWrittenDown(t *testing.T) {
	t.Setenv("GAVEL_TOKEN", "given-token\n")
	f := mustLoad(t, anyPort)
	whileServing(t, f, func(url string) { wantLocated(t, f, url, "given-token") })
	if _, err := os.Stat("gavel.db.token"); err == nil {
		t.Error("there is a token file")
	}
}

func TestStoppedHostIsSoughtAtItsAddressOnlyWithGivenToken(t *testing.T) {
	f := mustLoad(t, anyPort)
	write(t, "gavel.db.token", "\uFEFFkept-token\r\n")
	whileServing(t, f, func(string) {})
	f.Listen = "0.0.0.0:9000"
	wantLocated(t, f, "", "kept-token")
	t.Setenv("GAVEL_TOKEN", "given-token")
	wantLocated(t, f, "http://127.0.0.1:9000", "given-token")
}

func TestTakenPortSaysHowToChooseAnother(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer taken.Close()
	err = mustLoad(t, `listen = "`+taken.Addr().String()+`"`).Serve(t.Context(), quiet, nil)
	if want := "address already in use: set listen, or pass --listen"; err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("error = %v, want it to have %q", err, want)
	}
}

func TestTrialConnectsNowhereAndLeavesNothing(t *testing.T) {
	f := mustLoad(t, onIRC)
	t.Setenv("TMPDIR", ".")
	must(t, f.Trial(t.Context(), quiet, func(host *gavel.Host) error {
		status, err := host.Status(t.Context())
		if err == nil && len(status.Agents[0].Channels) != 0 {
			t.Errorf("channels = %v, want none", status.Agents[0].Channels)
		}
		return err
	}))
	if left, _ := filepath.Glob("*"); !slices.Equal(left, []string{"gavel.toml"}) {
		t.Errorf("files = %v, want only the config", left)
	}
}
