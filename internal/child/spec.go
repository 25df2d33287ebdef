package child

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// A Spec says what to run. No shell reads it.
type Spec struct {
	Argv []string
	// Dir is the working folder. Empty means Gavel's own.
	Dir string
	// Env is added to the few variables that a child inherits.
	Env map[string]string
}

// inherited are the variables that programs need and that hold no secret. Proxy
// settings are not among them, since they often hold a password.
var inherited = []string{
	"PATH", "HOME", "USER", "LOGNAME", "SHELL", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "TMPDIR",
	"SSL_CERT_FILE", "SSL_CERT_DIR",
	// Windows
	"APPDATA", "COMSPEC", "HOMEDRIVE", "HOMEPATH", "LOCALAPPDATA", "PATHEXT", "PROGRAMDATA", "PROGRAMFILES",
	"SYSTEMDRIVE", "SYSTEMROOT", "TEMP", "TMP", "USERNAME", "USERPROFILE", "WINDIR",
}

// Check reports what is wrong with the spec on any machine.
func (s Spec) Check() error {
	if len(s.Argv) == 0 || s.Argv[0] == "" {
		return errors.New("the command is empty")
	}
	if slices.ContainsFunc(s.Argv, hasNUL) {
		return errors.New("the command contains a NUL")
	}
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		if name == "" || strings.ContainsAny(name, "=\x00") {
			return errors.New("a name in env is empty, or contains = or a NUL")
		}
		if hasNUL(s.Env[name]) {
			return fmt.Errorf("the value of %s contains a NUL", name)
		}
	}
	return nil
}

func hasNUL(s string) bool { return strings.Contains(s, "\x00") }

// Find returns the absolute path of the command. A bare name is looked for in
// the PATH that the child will have, and a relative path starts at Dir.
func (s Spec) Find() (string, error) {
	if err := s.Check(); err != nil {
		return "", err
	}
	path, err := s.find(s.Argv[0])
	if err != nil {
		return "", fmt.Errorf("cannot run %s: %w", s.Argv[0], cause(err))
	}
	return path, nil
}

func (s Spec) find(name string) (string, error) {
	if filepath.IsAbs(name) {
		return exec.LookPath(name)
	}
	if filepath.Base(name) != name {
		path, err := filepath.Abs(filepath.Join(s.Dir, name))
		if err != nil {
			return "", err
		}
		return exec.LookPath(path)
	}
	dirs, ok := s.Env["PATH"]
	if !ok {
		return exec.LookPath(name)
	}
	for _, dir := range filepath.SplitList(dirs) {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil && filepath.IsAbs(path) {
			return path, nil
		}
	}
	return "", exec.ErrNotFound
}

// cause drops the wrapping that would name the command a second time.
func cause(err error) error {
	if wrapped, ok := errors.AsType[*exec.Error](err); ok {
		return wrapped.Err
	}
	return err
}

func (s Spec) environ() []string {
	env := []string{} // nil would inherit everything
	for _, name := range inherited {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	for name, value := range s.Env {
		env = append(env, name+"="+value) // the later of two wins
	}
	return env
}
