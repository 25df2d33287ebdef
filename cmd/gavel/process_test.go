package main

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"sync"
	"syscall"
)

// A process is `gavel run` as a child.
type process struct {
	project
	cmd    *exec.Cmd
	output *transcript
}

// start returns once the host is listening. It logs every decision.
func (p project) start(args ...string) *process {
	p.t.Helper()
	self, err := os.Executable()
	must(p.t, err)
	child := &process{p, exec.Command(self, append([]string{"run", "--log-level=debug"}, args...)...), newTranscript()}
	child.cmd.Dir, child.cmd.Stdout, child.cmd.Stderr = p.dir, child.output, child.output
	child.cmd.Env = append([]string{asGavel + "=1", "HOME=" + p.t.TempDir(), "MODEL_KEY=" + dummyKey}, p.env...)
	must(p.t, child.cmd.Start())
	p.t.Cleanup(func() {
		if child.kill(); p.t.Failed() {
			p.t.Logf("gavel run said:\n%s", child.output)
		}
	})
	child.await("listening")
	return child
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill() // these fail if it has ended already
	_ = p.cmd.Wait()
}

func (p *process) terminate() {
	p.t.Helper()
	must(p.t, p.cmd.Process.Signal(syscall.SIGTERM))
}

func (p *process) wantCleanExit() {
	p.t.Helper()
	p.await("stopped")
	must(p.t, p.cmd.Wait())
}

// await returns the first match in the process's output, once there is one.
func (p *process) await(pattern string) string {
	p.t.Helper()
	for {
		if match := regexp.MustCompile(pattern).FindString(p.output.String()); match != "" {
			return match
		}
		receive(p.t, pattern, p.output.grew)
	}
}

// awaitState waits for the log to show a message in a state.
func (p *process) awaitState(ref, state string) {
	p.t.Helper()
	p.await(`\b` + ref + `\b.*state\W+` + state)
}

// say posts in a local room, as kim.
func (p *process) say(room, text string) {
	p.t.Helper()
	body, err := json.Marshal(map[string]any{"author": map[string]string{"id": "kim", "name": "Kim"}, "text": text})
	must(p.t, err)
	p.post(room, body)
}

func (p *process) post(room string, body []byte) {
	p.t.Helper()
	req, err := http.NewRequest(http.MethodPost, p.read("gavel.db.url")+"/v1/rooms/"+url.PathEscape(room)+"/messages", bytes.NewReader(body))
	must(p.t, err)
	req.Header.Set("Authorization", "Bearer "+p.read("gavel.db.token"))
	resp, err := http.DefaultClient.Do(req)
	must(p.t, err)
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusAccepted {
		p.t.Fatalf("posting: %s", resp.Status)
	}
}

type transcript struct {
	mu   sync.Mutex
	text []byte
	grew chan struct{}
}

func newTranscript() *transcript { return &transcript{grew: make(chan struct{}, 1)} }

func (t *transcript) Write(text []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, text...)
	select {
	case t.grew <- struct{}{}:
	default:
	}
	return len(text), nil
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.text)
}
