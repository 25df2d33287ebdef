package api

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"reflect"
	"strings"

	"github.com/gavel/gavel/record"
)

const maxBodyBytes = 16 << 20

// A problem is the body of every error.
type problem struct {
	Error string `json:"error"`
}

var statuses = []struct {
	kind   error
	status int
}{
	{record.ErrInvalid, http.StatusBadRequest},
	{record.ErrTooLarge, http.StatusRequestEntityTooLarge},
	{record.ErrNotFound, http.StatusNotFound},
	{record.ErrConflict, http.StatusConflict},
	{record.ErrUnavailable, http.StatusServiceUnavailable},
}

// A route answers a request with a status and a body, which may be nil.
type route func(r *http.Request) (status int, body any, err error)

func (route route) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxBodyBytes)
	status, body, err := route(r)
	if err != nil {
		status, body = http.StatusInternalServerError, problem{err.Error()}
		for _, s := range statuses {
			if errors.Is(err, s.kind) {
				status = s.status
			}
		}
	}
	writeJSON(w, status, body)
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	if body == nil {
		w.WriteHeader(status)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client has gone
}

func readBody(r *http.Request) ([]byte, error) {
	body, err := io.ReadAll(r.Body)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, record.Refuse(record.ErrTooLarge, "the body is larger than the limit of %d bytes", maxBodyBytes)
	} else if err != nil {
		return nil, record.Refuse(record.ErrInvalid, "the body could not be read: %v", err)
	}
	return bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\uFEFF"))), nil
}

func decodeBody(r *http.Request, into any) error {
	body, err := readBody(r)
	if err != nil {
		return err
	}
	return decodeWhole(body, func(d *json.Decoder) error { return d.Decode(into) })
}

// decodeWhole has decode read one JSON value, and refuses unknown fields and
// anything after it: a misspelt field would otherwise be lost without a word.
func decodeWhole(body []byte, decode func(*json.Decoder) error) error {
	if len(body) == 0 {
		return record.Refuse(record.ErrInvalid, "the body is empty: send JSON")
	}
	d := json.NewDecoder(bytes.NewReader(body))
	d.DisallowUnknownFields()
	err := decode(d)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		place := mismatch.Field
		if place == "" {
			place = "the value"
		}
		return record.Refuse(record.ErrInvalid, "%s must be %s, not a JSON %s", place, jsonKind(mismatch.Type), mismatch.Value)
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return record.Refuse(record.ErrInvalid, "the body is not JSON: %v, at byte %d", syntax, syntax.Offset)
	}
	switch {
	case errors.Is(err, record.ErrTooLarge):
		return err
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return record.Refuse(record.ErrInvalid, "the body is not JSON: it ends too soon")
	case err != nil:
		return record.Refuse(record.ErrInvalid, "%s", strings.TrimPrefix(err.Error(), "json: "))
	case d.InputOffset() < int64(len(body)):
		return record.Refuse(record.ErrInvalid, "the body goes on after its JSON, at byte %d: put several messages in an array", d.InputOffset())
	}
	return nil
}

func jsonKind(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice:
		return "an array"
	case reflect.Struct, reflect.Map:
		return "an object"
	}
	return "a number"
}
