package api_test

import (
	"io"
	"net/http"
	"strings"
	"testing"
)

// with returns a sound message that also has these fields.
func with(fields string) string { return `{"author":{"id":"kim"},"text":"hi",` + fields + `}` }

func letters(n int) string { return quote(strings.Repeat("x", n)) }

func nested(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

func tags(n int) string { return `"tags":[` + strings.Repeat(`"t",`, n-1) + `"t"]` }

func TestBadMessageIsRefusedByNameAndNothingIsStored(t *testing.T) {
	s, sound := newSite(t), message("", "hi")
	for _, tt := range []struct {
		body   string
		status int
		cause  string
	}{
		{"", 400, "the body is empty: send a JSON object"},
		{"text=hi", 400, "the body is not JSON: invalid character 'e' in literal true (expecting 'r'), at line 1, column 2"},
		{"[\n" + sound + ",\n]", 400, "the body is not JSON: invalid character ']' looking for beginning of value, at line 3, column 1"},
		{"[" + sound, 400, "the body is not JSON: unexpected end of JSON input, at line 1, column 44"},
		{sound + "\n" + sound, 400, "the body goes on after its JSON: put several messages in an array"},
		{sound + "]", 400, "the body goes on after its JSON: put several messages in an array"},
		{strings.Replace(sound, "hi", "caf\xe9", 1), 400, "the body is not UTF-8: send JSON as UTF-8, uncompressed"},
		{with(`"metadata":{"a":` + nested(100_000) + "}"), 400, "the body is not JSON: invalid character '[' exceeded max depth, at line 1, column 10050"},
		{`"hi"`, 400, "the value must be an object, not a JSON string"},
		{`{"author":{"id":"kim"}}`, 400, "text is missing"},
		{`{"text":"hi"}`, 400, "author.id is missing"},
		{`{"author":"kim","text":"hi"}`, 400, "author must be an object, not a JSON string"},
		{with(`"id":7`), 400, "id must be a string, not a JSON number"},
		{with(`"replyTo":"a"`), 400, `unknown field "replyTo"`},
		{with(`"id":"gavel-1"`), 400, `ids that begin with "gavel-" are Gavel's own`},
		{with(`"kind":"reply"`), 400, `kind must be "message" or "notice"`},
		{with(`"time":"2026-01-31 09:30"`), 400, `time must be RFC 3339 with a zone, such as "2026-01-31T09:30:00Z"`},
		{with(`"time":1769851800`), 400, "time must be a string, not a JSON number"},
		{with(`"metadata":[]`), 400, "metadata must be an object, with numbers that fit a float64"},
		{with(`"tags":["two words"]`), 400, "a tag is one word of up to 256 bytes"},

		{"[" + sound + ",null]", 400, "message 2: text is missing"},
		{"[" + sound + `,{"text":"hi"}]`, 400, "message 2 of 2: author.id is missing"},

		{message("", strings.Repeat("x", 1<<20+1)), 413, "text is 1048577 bytes, and the limit is 1048576"},
		{with(`"id":` + letters(257)), 413, "id is 257 bytes, and the limit is 256"},
		{with(`"thread":` + letters(257)), 413, "thread is 257 bytes, and the limit is 256"},
		{with(`"reply_to":` + letters(257)), 413, "reply_to is 257 bytes, and the limit is 256"},
		{`{"text":"","author":{"id":` + letters(257) + "}}", 413, "author.id is 257 bytes, and the limit is 256"},
		{`{"text":"","author":{"id":"k","name":` + letters(257) + "}}", 413, "author.name is 257 bytes, and the limit is 256"},
		{with(tags(65)), 413, "there are 65 tags, and the limit is 64"},
		{with(`"metadata":{"a":` + letters(16<<10-7) + "}"), 413, "metadata is 16385 bytes, and the limit is 16384"},
		{with(`"metadata":[` + strings.Repeat("{},", 100_000) + "0]"), 413, "metadata is 300003 bytes, and the limit is 16384"},
		{chatter(10_001), 413, "there are more messages than the limit of 10000 at once"},
	} {
		s.do("POST "+messages, tt.body).wantRefusal(tt.status, tt.cause)
	}
	s.get(messages).wantField("messages", "[]")
}

func TestMessageAtEveryLimitIsKept(t *testing.T) {
	s, label := newSite(t), letters(256)
	room := "/v1/rooms/" + strings.Repeat("r", 256) + "/messages"
	s.do("POST "+room, `{"id":`+label+`,"thread":`+label+`,"reply_to":`+label+`,"author":{"id":`+label+`,"name":`+label+`},`+
		tags(64)+`,"metadata":{"a":`+nested(8189)+`},"text":`+letters(1<<20)+"}").want(http.StatusAccepted)
	s.get(room+"/"+strings.Repeat("x", 256)+"/why").wantField("message.text", letters(1<<20))
}

func TestOversizedBodyIsRefused(t *testing.T) {
	const cause = "the body is larger than the limit of 16777216 bytes"
	s, body := newSite(t), strings.Repeat(" ", 16<<20+1)
	s.do("POST "+messages, body).wantRefusal(http.StatusRequestEntityTooLarge, cause)
	ofUnstatedLength := io.MultiReader(strings.NewReader(body))
	s.send("POST "+messages, ofUnstatedLength).wantRefusal(http.StatusRequestEntityTooLarge, cause)
}

func TestBadRequestIsRefusedByName(t *testing.T) {
	const noRoute = "there is no such route; a room's name or an id must be percent-encoded, and not empty"
	s := newSite(t)
	for _, tt := range []struct {
		request, body string
		status        int
		cause         string
	}{
		{"GET /v1/nothing", "", 404, noRoute},
		{"GET /v1/status/", "", 404, noRoute},
		{"GET /v1/rooms/a/b/messages", "", 404, noRoute},
		{"POST /v1/rooms//messages", "", 404, noRoute},
		{"POST /v1/rooms/a/../b/messages", "", 404, noRoute},
		{"PUT " + messages, "", 405, "this route takes GET or POST"},
		{"GET " + messages + "/a", "", 405, "this route takes PATCH or DELETE"},
		{"POST /healthz", "", 405, "this route takes GET"},
		{"POST /v1/rooms/caf%E9/messages", message("", "hi"), 400, "the path is not percent-encoded UTF-8"},
		{"POST /v1/rooms/" + strings.Repeat("r", 257) + "/messages", message("", "hi"), 413, "room is 257 bytes, and the limit is 256"},

		{"GET " + messages + "?limit=0", "", 400, "limit must be a whole number from 1 to 1000"},
		{"GET " + messages + "?limit=1001", "", 400, "limit must be a whole number from 1 to 1000"},
		{"GET " + messages + "?after=g1", "", 400, "after must be a whole number from 0 to 9223372036854775807"},
		{"GET " + messages + "?after=5;limit=1", "", 400, "the query is malformed: percent-encode its values"},
		{"PATCH " + messages + "/a", "{}", 400, "text is missing"},
		{"PATCH " + messages + "/a", `{"text":` + letters(1<<20+1) + "}", 413, "text is 1048577 bytes, and the limit is 1048576"},
		{"PATCH " + messages + "/a", `{"text":""}`, 404, `there is no message "a" in room "ops"`},
		{"DELETE " + messages + "/a", "", 404, `there is no message "a" in room "ops"`},
		{"GET " + messages + "/a/why", "", 404, "there is no such message"},

		{"GET /v1/why", "", 400, "give a message's ref, its id, or some of its text"},
		{"GET /v1/document", "", 400, "call is missing: give the number of a call to the judge, as in a message's story"},
		{"GET /v1/document?call=g1", "", 400, "call must be a whole number from 1 to 9223372036854775807"},
		{"GET /v1/document?call=1", "", 404, "ada has no verdict of call 1"},
		{"GET /v1/gate?agent=adda", "", 404, `there is no agent "adda": did you mean "ada"?`},
		{"POST /v1/ask", `{"text":" "}`, 400, "there is no question"},
		{"POST /v1/pause", "null", 400, "the body is empty: send a JSON object"},
		{"POST /v1/pause", `{"agnet":"ada"}`, 400, `unknown field "agnet"`},
		{"POST /v1/pause", `{"for":"30"}`, 400, `for must be a duration such as "30m"`},
		{"POST /v1/release", `{"source":1}`, 400, "source must be a string, not a JSON number"},
		{"POST /v1/retry", `{"message":"g9"}`, 404, `there is no message with the ref or id "g9"`},
	} {
		s.do(tt.request, tt.body).wantRefusal(tt.status, tt.cause)
	}
	if got := s.do("PUT "+messages, "").header.Get("Allow"); got != "GET, POST" {
		t.Errorf("Allow = %q, want GET, POST", got)
	}
	s.get("/v1/status").wantField("agents.*.holds", "[[]]")
}

func TestStoppedHostIsUnavailable(t *testing.T) {
	s := newSite(t)
	s.stop()
	s.do("GET /healthz", "", anonymous).wantRefusal(http.StatusServiceUnavailable, "unavailable")
	s.do("POST "+messages, message("", "hi")).want(http.StatusServiceUnavailable)
}
