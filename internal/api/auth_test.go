package api_test

import (
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gavel/gavel/internal/api"
)

const (
	anonymous = "Accept: */*"
	needToken = "send the host's token as Authorization: Bearer TOKEN, or run `gavel console` for a link that signs a browser in"
	badLink   = "this link has expired or is incomplete: run `gavel console` for a new one"
)

// signIn follows the host's link, and returns the header that a browser would then send.
func (s *site) signIn() string {
	s.t.Helper()
	cookie, _, _ := strings.Cut(s.do("GET "+s.host.SignInPath(), "", anonymous).want(http.StatusSeeOther).header.Get("Set-Cookie"), ";")
	return "Cookie: " + cookie
}

func TestOnlyHealthIsOpen(t *testing.T) {
	s := newSite(t)
	if got := s.do("GET /healthz", "", anonymous).want(http.StatusOK).body; got != "ok" {
		t.Errorf("health = %q, want ok", got)
	}
	for _, request := range []string{
		"POST " + messages, "GET " + messages, "PATCH " + messages + "/1", "DELETE " + messages + "/1", "GET " + messages + "/1/why",
		"GET /v1/why", "GET /v1/status", "GET /v1/gate", "GET /v1/events", "POST /v1/ask", "POST /v1/pause", "POST /v1/release",
		"POST /v1/retry", "GET /", "GET /console.js", "GET /metrics", "POST /healthz", "GET /healthz/../v1/status", "GET //v1/status",
		"GET /v1/document?call=1", "POST /v1/forget", "GET /v1/status?token=" + token,
	} {
		s.do(request, message("1", "hi"), anonymous).wantRefusal(http.StatusUnauthorized, needToken)
	}
	s.get(messages).wantField("messages", "[]")
}

func TestOnlyTheWholeTokenAdmits(t *testing.T) {
	s := newSite(t)
	for credential, status := range map[string]int{
		"Bearer " + token: 200, "bearer " + token: 200, "Bearer  " + token: 200,
		"Bearer " + token[1:]: 401, "Bearer " + token + "x": 401, "Bearer": 401, "Basic " + token: 401, token: 401,
	} {
		s.do("GET /v1/status", "", "Authorization: "+credential).want(status)
	}
}

func TestHostWithNoTokenAdmitsNoOne(t *testing.T) {
	s := newSiteWithToken(t, "")
	s.do("GET /v1/status", "", "Authorization: Bearer ").wantRefusal(http.StatusUnauthorized, needToken)
	s.do("GET "+s.host.SignInPath(), "", anonymous).wantRefusal(http.StatusUnauthorized, badLink)
}

func TestLinkSignsBrowserInWithoutRevealingToken(t *testing.T) {
	s := newSite(t)
	link := s.host.SignInPath()
	header := s.do("GET "+link, "", anonymous).want(http.StatusSeeOther).header
	cookie := header.Get("Set-Cookie")
	if strings.Contains(link+cookie, token) || !strings.HasSuffix(cookie, "; HttpOnly; SameSite=Lax") || header.Get("Location") != "/" {
		t.Errorf("the link %s answered with %v", link, header)
	}
	s.do("GET /", "", s.signIn()).want(http.StatusOK)
}

func TestPassesCannotBeForgedOrSwapped(t *testing.T) {
	s := newSite(t)
	link := s.host.SignInPath()
	name, session, _ := strings.Cut(s.signIn(), "=")
	_, pass, _ := strings.Cut(link, "=")
	for _, path := range []string{"/signin", link[:len(link)-1], strings.Replace(link, "=", "=z", 1), "/signin?pass=" + session, api.SignInPath("another")} {
		s.do("GET "+path, "", anonymous).wantRefusal(http.StatusUnauthorized, badLink)
	}
	s.do("GET /v1/status", "", name+"="+pass).want(http.StatusUnauthorized)
}

func TestLinkLastsFifteenMinutesAndSessionThirtyDays(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newBubbledSite(t)
		link, cookie := s.host.SignInPath(), s.signIn()
		time.Sleep(15*time.Minute - time.Second)
		s.do("GET "+link, "", anonymous).want(http.StatusSeeOther)
		time.Sleep(time.Second)
		s.do("GET "+link, "", anonymous).wantRefusal(http.StatusUnauthorized, badLink)

		time.Sleep(30*24*time.Hour - 16*time.Minute)
		s.do("GET /v1/status", "", cookie).want(http.StatusOK)
		time.Sleep(time.Minute)
		s.do("GET /v1/status", "", cookie).want(http.StatusUnauthorized)
	})
}

func TestCookiePostsOnlyFromThePageItself(t *testing.T) {
	s := newSite(t)
	cookie := s.signIn()
	for _, origin := range []string{"Sec-Fetch-Site: cross-site", "Sec-Fetch-Site: same-site", "Origin: http://other.test", "Origin: null"} {
		s.do("POST "+messages, message("", "forged"), cookie, origin).wantRefusal(http.StatusForbidden, "cross-site requests are refused")
	}
	s.do("POST "+messages, message("", "own"), cookie, "Sec-Fetch-Site: same-origin").want(http.StatusAccepted)
	s.get(messages).wantField("messages.*.text", `["own"]`)
}

func TestTokenSaidInRoomIsNotStored(t *testing.T) {
	s := newSite(t)
	s.post(message("1", "it is "+token))
	s.get(messages).wantField("messages.*.text", `["it is [secret]"]`)
}
