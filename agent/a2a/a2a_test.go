package a2a_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/gavel/gavel/agent/a2a"
	"github.com/gavel/gavel/agent/agenttest"
)

var up = stream(bare("It is up."))

func TestBadConfigsAreRefusedWithoutTheirSecrets(t *testing.T) {
	const badURL = "a2a: the URL must be like https://host or http://host:port"
	for _, c := range []struct {
		config a2a.Config
		want   string
	}{
		{a2a.Config{}, badURL},
		{a2a.Config{URL: "localhost:9000"}, badURL},
		{a2a.Config{URL: "file:///card.json"}, badURL},
		{a2a.Config{URL: "https://kim:hunter2@agent.example"}, "a2a: credentials go in headers, not in the URL"},
		{a2a.Config{URL: remote, Headers: map[string]string{"Key: hunter2": ""}}, "a2a: a header's name is not valid"},
		{a2a.Config{URL: remote, Headers: map[string]string{"Key": "hunter2\r\nX: y"}}, "a2a: header Key has a control character"},
	} {
		if _, err := a2a.New(c.config); err == nil || err.Error() != c.want {
			t.Errorf("%+v gave %v, want %s", c.config, err, c.want)
		}
	}
}

func TestAnUnusableCardFailsBeforeTheTurnIsAccepted(t *testing.T) {
	const unusable = "permanent bad-card: it has no usable supportedInterfaces: it is for A2A 0.3, or is remote and names a loopback address"
	for _, c := range []struct {
		card response
		want string
	}{
		{unplugged, "transient unreachable: no route"},
		{respond(503, ""), "transient unreachable: HTTP 503 Service Unavailable"},
		{respond(500, ""), "transient unreachable: card request failed, status: 500"},
		{respond(401, ""), "permanent unauthorized: HTTP 401 Unauthorized"},
		{respond(404, ""), "permanent bad-card: card request failed, status: 404"},
		{respond(200, "<html>"), "permanent bad-card: card parsing failed: invalid character '<' looking for beginning of value"},
		{respond(302, "", "Location", "https://other.example"), "permanent bad-card: the server redirects to another host, or in circles"},
		{respond(200, `{"protocolVersion":"0.3.0","url":"https://agent.example"}`), unusable},
		{respond(200, `{"supportedInterfaces":[null]}`), unusable},
		{card("http://127.0.0.1:9000", true), unusable},
		{card("http://0.0.0.0:9000", true), unusable},
	} {
		r := newRig(t, remote+"/card?key="+key, up)
		r.card = c.card
		equal(t, r.run(), c.want)
		equal(t, r.log, nil)
		_, cause, _ := strings.Cut(c.want, " ")
		equal(t, r.agent.Problems(), []string{"the A2A agent card could not be used: " + cause})

		r.card = card(remote, true)
		equal(t, r.run(), "It is up.")
		equal(t, r.agent.Problems(), nil)
	}
}

func TestARefusedSend(t *testing.T) {
	for _, c := range []struct {
		response response
		want     string
	}{
		{respond(429, ""), "busy busy"},
		{respond(503, ""), "busy busy"},
		{respond(403, ""), "permanent unauthorized: HTTP 403 Forbidden"},
		{respond(502, ""), "transient disconnected: HTTP 502 Bad Gateway"},
		{respond(500, ""), "permanent bad-response: unexpected HTTP status: 500"},
		{unplugged, "transient disconnected: no route"},
		{respond(307, "", "Location", "https://other.example"), "permanent bad-response: the server redirects to another host, or in circles"},
		{respond(307, "", "Location", "http://agent.example"), "permanent bad-response: the server redirects to another host, or in circles"},
	} {
		r := newRig(t, remote, c.response)
		equal(t, r.run(), c.want)
		equal(t, r.log, []string{"accept", "SendStreamingMessage"})
	}
}

func TestHeadersGoOnlyToTheConfiguredHost(t *testing.T) {
	for endpoint, want := range map[string]string{
		"https://agent.example/rpc":     "Key " + key,
		"https://AGENT.example:443/rpc": "Key " + key,
		"https://agent.example:8443":    "",
		"http://agent.example":          "",
		"https://sub.agent.example":     "",
	} {
		r := newRig(t, remote, respond(307, "", "Location", "/moved"), up)
		r.card = func(req *http.Request) (*http.Response, error) {
			equal(t, req.Header.Get("X-Key"), "Key "+key)
			return card(endpoint, true)(req)
		}
		equal(t, r.run(), "It is up.")
		equal(t, r.requests[0].url, endpoint)
		equal(t, []string{r.requests[0].header.Get("X-Key"), r.requests[1].header.Get("X-Key")}, []string{want, want})
	}
}

func TestAContextIsToldEverythingOnceAndThenTheNews(t *testing.T) {
	elsewhere := stream(strings.Replace(bare("It is up."), "c1", "c2", 1))
	r := newRig(t, remote, up, respond(429, ""), up, elsewhere, up, rpcError(-32602, "no such context"), up)
	want := func(contextID, ending string) {
		t.Helper()
		r.run()
		last := len(r.requests) - 1
		equal(t, r.requests[last].Params.Message.ContextID, contextID)
		if text := r.sent(last); !strings.HasSuffix(text, ending) || strings.HasPrefix(text, "You are ada") != (contextID == "") {
			t.Errorf("message %d is %q", last, text)
		}
	}
	want("", "Be brief.\n\n<everything>")
	want("c1", "<news>") // busy
	want("c1", "<news>")
	want("c1", "<news>") // answered in another context
	want("", "Be brief.\n\n<everything>")
	want("c1", "<news>") // refused
	want("", "Be brief.\n\n<everything>")
	r.own = "Be kind."
	want("", "Be kind.\n\n<everything>")
}

func TestAServerOffThisMachineIsNotToldOfTools(t *testing.T) {
	for _, url := range []string{remote, "http://localhost:9000"} {
		r := newRig(t, url, up)
		r.card = card(remote, true)
		r.run()
		equal(t, r.requests[0].Params.Message.Metadata, nil)
		if text := r.sent(0); strings.Contains(text, "send_message") || strings.Contains(text, "no_reply") ||
			!strings.HasSuffix(text, "If nothing needs saying, answer only NO_REPLY.\n\nBe brief.\n\n<everything>") {
			t.Errorf("the message is %q", text)
		}
	}
}

func TestTheToolTokenLastsOneTurnAndStaysOutOfErrors(t *testing.T) {
	var offer map[string]string
	r := newRig(t, "http://localhost:9000")
	r.responses = []response{func(req *http.Request) (*http.Response, error) {
		offer = r.requests[0].Params.Message.Metadata["gavel/tools"]
		tools, err := agenttest.Dial(t.Context(), offer["url"], offer["token"])
		check(t, err)
		check(t, tools.Close())
		return stream(update("FAILED", "I had "+offer["token"]))(req)
	}}
	equal(t, r.run(), "permanent task-failed: I had [secret]")
	if _, err := agenttest.Dial(t.Context(), offer["url"], offer["token"]); err == nil {
		t.Error("the token still works")
	}
}
