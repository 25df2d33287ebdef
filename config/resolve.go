package config

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// A resolver turns a file's strings into values, and gathers what is wrong with them.
type resolver struct {
	file    *File
	errs    []error
	secrets []string
}

func (r *resolver) err() error { return errors.Join(r.errs...) }

// failf notes a problem with the value at a key.
func (r *resolver) failf(key, format string, args ...any) {
	r.errs = append(r.errs, r.file.placed(fmt.Errorf("%s: %s", key, fmt.Sprintf(format, args...))))
}

func (f *File) placed(err error) error {
	if f.path == "" {
		return err
	}
	return fmt.Errorf("%s: %w", f.path, err)
}

var variable = regexp.MustCompile(`\$?\$\{[A-Za-z_][A-Za-z0-9_]*\}`)

// text reads each ${NAME} from the environment. $${NAME} stands for itself.
func (r *resolver) text(key, value string) string {
	return variable.ReplaceAllStringFunc(value, func(match string) string {
		if strings.HasPrefix(match, "$$") {
			return match[1:]
		}
		name := match[2 : len(match)-1]
		value, set := os.LookupEnv(name)
		if !set {
			r.failf(key, "the environment variable %s is not set: set it, or write $%s for those very characters", name, match)
		}
		return value
	})
}

// list keeps the difference between no list and an empty one.
func (r *resolver) list(key string, values []string) []string {
	if values == nil {
		return nil
	}
	resolved := make([]string, len(values))
	for i, value := range values {
		resolved[i] = r.text(key, value)
	}
	return resolved
}

// secret is text that the host must keep out of rooms, logs and records.
func (r *resolver) secret(key, value string) string {
	value = r.text(key, value)
	r.secrets = append(r.secrets, value)
	return value
}

// path is relative to the config file.
func (r *resolver) path(key, value string) string {
	if value = r.text(key, value); value == "" || filepath.IsAbs(value) {
		return value
	}
	return filepath.Join(filepath.Dir(r.file.path), value)
}

func (r *resolver) listen() string { return r.text("listen", cmp.Or(r.file.Listen, "127.0.0.1:8477")) }

func (r *resolver) store() string {
	if strings.Contains(r.text("store", r.file.Store), "://") {
		r.failf("store", `it must be the path of a SQLite file, such as "gavel.db"`)
	}
	return r.path("store", cmp.Or(r.file.Store, "gavel.db"))
}
