package api_test

import (
	"net/http"
	"testing"
	"testing/synctest"
)

func TestWhatWaitsIsListedAndAnswered(t *testing.T) {
	for _, tt := range []struct{ asked, response, reply string }{
		{"may I", `"approve":true`, "given: true "},
		{"may I", `"approve":true,"always":true,"agent":"Ada"`, "given: true "},
		{"may I", `"decline":true`, "given: false That was declined. Go on without it."},
		{"which", `"text":"the west"`, "given: true the west"},
	} {
		synctest.Test(t, func(t *testing.T) {
			s := newBubbledSite(t)
			s.post(message("a", "@ada "+tt.asked))
			synctest.Wait()
			s.get("/v1/approvals").wantFields(map[string]string{
				"approvals.*.id": `["1.2"]`, "approvals.*.room": `["ops"]`, "approvals.*.text": `["@ada ` + tt.asked + `"]`,
			})
			s.do("POST /v1/answer", `{"id":"1.2",`+tt.response+`}`).want(http.StatusNoContent)
			s.settle(1)
			s.get(messages+"?after=3").wantField("messages.*.text", "["+quote(tt.reply+".")+"]")
			s.get("/v1/approvals").wantField("approvals", "[]")
			s.do("POST /v1/answer", `{"id":"1.2","approve":true}`).wantRefusal(http.StatusNotFound, `nothing with the id "1.2" is waiting for an answer or an approval`)
		})
	}
}

func TestOnlySayingSoApproves(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newBubbledSite(t)
		s.post(message("a", "@ada may I"))
		synctest.Wait()
		for body, cause := range map[string]string{
			`{"id":"1.2"}`:                               "give exactly one of approve, decline and text",
			`{"id":"1.2","approve":false,"text":""}`:     "give exactly one of approve, decline and text",
			`{"id":"1.2","approve":true,"decline":true}`: "give exactly one of approve, decline and text",
			`{"id":"1.2","approve":true,"text":"no"}`:    "give exactly one of approve, decline and text",
			`{"id":"1.2","decline":true,"always":true}`:  "always goes only with approve",
			`{"id":"1.2","text":"no"}`:                   "1.2 takes /approve or /decline.",
			`{"approve":true}`:                           `id is missing: give that of an approval or a question, such as "12.3"`,
		} {
			s.do("POST /v1/answer", body).wantRefusal(http.StatusBadRequest, cause)
		}
		s.get("/v1/approvals").wantField("approvals.*.id", `["1.2"]`)
	})
}
