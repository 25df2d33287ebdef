package gate_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gavel/gavel/gate"
)

func TestLoadNamesTheFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "ada.gate.json")
	if _, err := gate.Load(path); !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), path) {
		t.Errorf("missing file: got %v", err)
	}

	if err := os.WriteFile(path, []byte("{\n  \"defalut\": \"defer\"\n}"), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := gate.Load(path)
	want := path + `:2:3: defalut: unknown key "defalut"; did you mean "default"?`
	if _, ok := errors.AsType[*gate.Error](err); !ok || err.Error() != want {
		t.Errorf("got  %v\nwant %s", err, want)
	}
}

func TestWatchReportsEachChangeOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		path, script := filepath.Join(dir, "ada.gate.json"), filepath.Join(dir, "gate.js")
		write := func(path, text string) func() error {
			return func() error { return os.WriteFile(path, []byte(text), 0o600) }
		}
		remove := func(path string) func() error {
			return func() error { return os.Remove(path) }
		}

		reports := make(chan string, 10)
		go gate.Watch(t.Context(), path, func(rules *gate.Rules, err error) {
			if err != nil {
				reports <- err.Error()
			} else {
				reports <- "default " + string(rules.Default)
			}
		})
		expect := func(when, want string) {
			synctest.Wait()
			got := ""
			for len(reports) > 0 {
				got += <-reports + "\n"
			}
			if strings.Count(got, "\n") != min(len(want), 1) || !strings.Contains(got, want) {
				t.Fatalf("%s: got reports %q, want %q", when, got, want)
			}
		}

		expect("at first", "open "+path)
		for _, step := range []struct {
			name string
			do   func() error
			want string
		}{
			{"created", write(path, `{"default":"defer" }`), "default defer"},
			{"saved unchanged", write(path, `{"default":"defer" }`), ""},
			{"edited to the same size", write(path, `{"default":"always"}`), "default always"},
			{"emptied", write(path, ``), "is empty"},
			{"removed", remove(path), "open " + path},
			{"broken", write(path, `{`), "ends too early"},
			{"mended", write(path, `{}`), "default always"},
			{"script added", write(script, `// wake for nothing`), "gate scripts are not supported"},
			{"script removed", remove(script), "default always"},
		} {
			if err := step.do(); err != nil {
				t.Fatal(err)
			}
			time.Sleep(time.Second)
			expect(step.name, step.want)
			time.Sleep(5 * time.Second)
			expect("long after "+step.name, "")
		}
	})
}
