package api_test

import (
	"net/http"
	"testing"
	"testing/synctest"
)

func TestPausedRoomIsAnsweredOnRelease(t *testing.T) {
	s := newSite(t)
	s.do("POST /v1/pause", `{"agent":"ada","room":"local:ops","reason":"lunch","for":"1h"}`).want(http.StatusNoContent)
	s.post(message("a", "@ada hi"))
	s.get("/v1/status").wantFields(map[string]string{
		"agents.*.held": "[1]", "agents.*.holds.*.target": `[["local:ops"]]`, "agents.*.holds.*.reason": `[["paused by an operator: lunch"]]`,
	})
	s.do("POST /v1/release", `{"source":"wait"}`).want(http.StatusOK).wantField("released", "0")
	s.do("POST /v1/release", `{}`).want(http.StatusOK).wantField("released", "1")
	s.settle(1)
	s.get("/v1/why?q=%40ADA+hi").wantField("messages.*.agents.ada.state", `["deferred","replied"]`)
}

func TestOnlyUnansweredMessageCanBeRetried(t *testing.T) {
	s := newSite(t)
	s.post(message("a", "@ada fail"))
	s.settle(1)
	s.do("POST /v1/retry", `{"message":"a"}`).want(http.StatusAccepted).wantField("retried", `["g1"]`)
	s.settle(1)
	s.get(messages).wantField("messages.*.kind", `["message","failure","reply"]`)
	s.do("POST /v1/retry", `{"message":"a"}`).want(http.StatusConflict)
}

func TestGateShowsRulesInForce(t *testing.T) {
	newSite(t).get("/v1/gate").wantField("policies.*.name", `["addressed","follow-up"]`)
}

func TestAskOutlastsServersTimeouts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		newBubbledSite(t).do("POST /v1/ask", `{"text":"slowly"}`).want(http.StatusOK).
			wantFields(map[string]string{"ref": `"g1"`, "story.state": `"replied"`, "said.*.text": `["you said: slowly"]`})
	})
}
