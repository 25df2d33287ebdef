package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gavel/gavel/internal/hint"
)

const maxFileBytes = 4 << 20

// Load reads a config file. Its errors name the place and the likely fix, and
// never quote a value, which might be a secret.
func Load(path string) (*File, error) {
	source, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(source, unicode.BOMOverride(transform.Nop)), maxFileBytes+1))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	} else if len(text) > maxFileBytes {
		return nil, fmt.Errorf("%s: the file is larger than the limit of %d bytes", path, maxFileBytes)
	}
	f := &File{path: path}
	if err := toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(f); err != nil {
		return nil, f.explain(err)
	}
	return f, nil
}

func (f *File) explain(err error) error {
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		var errs []error
		for _, e := range unknown.Errors {
			errs = append(errs, f.at(&e, unknownKey(e.Key())))
		}
		return errors.Join(errs...)
	}
	bad, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return fmt.Errorf("%s: %s", f.path, strings.TrimPrefix(err.Error(), "toml: "))
	}
	problem := strings.TrimPrefix(bad.Error(), "toml: ")
	if want, known := typeAt(bad.Key()); len(bad.Key()) > 0 && known == len(bad.Key()) && strings.HasPrefix(problem, "cannot ") {
		return f.at(bad, fmt.Sprintf("%s must be %s", strings.Join(bad.Key(), "."), describe(want, bad.Key())))
	}
	return f.at(bad, problem+`; a line is a [table] or a key = value, with text in "straight quotes"`)
}

func (f *File) at(place *toml.DecodeError, problem string) error {
	line, column := place.Position()
	return fmt.Errorf("%s:%d:%d: %s", f.path, line, column, problem)
}

func unknownKey(key toml.Key) string {
	table, known := typeAt(key)
	known = min(known, len(key)-1)
	problem := fmt.Sprintf("unknown key %q", strings.Join(key[:known+1], "."))
	if home, ok := homeOf(key[known], reflect.TypeFor[File](), ""); ok {
		return problem + ": it belongs " + home
	}
	return problem + ": " + hint.DidYouMean(key[known], keysOf(table))
}

// typeAt follows a key as far as it is known, and returns the type there and how far that was.
func typeAt(key toml.Key) (t reflect.Type, known int) {
	t = reflect.TypeFor[File]()
	for _, name := range key {
		if t.Kind() == reflect.Map {
			t = t.Elem()
		} else if field, ok := fieldFor(t, name); ok {
			t = field.Type
		} else {
			break
		}
		known++
	}
	return t, known
}

func fieldsOf(t reflect.Type) (fields []reflect.StructField) {
	if t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if t.Kind() == reflect.Struct {
		for field := range t.Fields() {
			if field.IsExported() {
				fields = append(fields, field)
			}
		}
	}
	return fields
}

func keysOf(t reflect.Type) (keys []string) {
	for _, field := range fieldsOf(t) {
		keys = append(keys, field.Tag.Get("toml"))
	}
	return keys
}

func fieldFor(t reflect.Type, key string) (reflect.StructField, bool) {
	for _, field := range fieldsOf(t) {
		if strings.EqualFold(field.Tag.Get("toml"), key) {
			return field, true
		}
	}
	return reflect.StructField{}, false
}

// homeOf finds the table that has a key, since a common mistake is to write it under the wrong one.
func homeOf(key string, t reflect.Type, path string) (string, bool) {
	if t.Kind() == reflect.Map {
		return homeOf(key, t.Elem(), path+".NAME")
	}
	if _, ok := fieldFor(t, key); ok && path == "" {
		return "at the top of the file, before any [table]", true
	} else if ok && t.Kind() == reflect.Slice {
		return "under [[" + path[1:] + "]]", true
	} else if ok {
		return "under [" + path[1:] + "]", true
	}
	for _, field := range fieldsOf(t) {
		if home, ok := homeOf(key, field.Type, path+"."+field.Tag.Get("toml")); ok {
			return home, true
		}
	}
	return "", false
}

func describe(t reflect.Type, key toml.Key) string {
	switch t.Kind() {
	case reflect.Pointer:
		return describe(t.Elem(), key)
	case reflect.String:
		return `text in "quotes"`
	case reflect.Bool:
		return "true or false, without quotes"
	case reflect.Int, reflect.Int64:
		return "a whole number, without quotes"
	case reflect.Slice:
		if t.Elem().Kind() == reflect.Struct {
			return "a list of tables, each headed [[" + strings.Join(key, ".") + "]]"
		}
		return `a list such as ["a", "b"]`
	}
	return "a table"
}
