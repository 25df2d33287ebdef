package gavel_test

import (
	"bytes"
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/gavel/gavel"
	"github.com/gavel/gavel/chat"
	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/record"
	"github.com/gavel/gavel/store/sqlite"
	"github.com/gavel/gavel/turn"
)

// A rig is a running host on a real store. Tests use it in a synctest bubble,
// where its helpers return once the host has nothing left to do.
type rig struct {
	*gavel.Host
	t    *testing.T
	path string
	log  lockedBuffer
	// stop shuts the host down and closes its store.
	stop func()
}

func start(t *testing.T, agents ...gavel.Agent) *rig {
	return startAt(t, filepath.Join(t.TempDir(), "test.db"), gavel.Config{Agents: agents})
}

func startAt(t *testing.T, path string, cfg gavel.Config) *rig {
	t.Helper()
	r := &rig{t: t, path: path}
	var err error
	cfg.Store, err = sqlite.Open(t.Context(), path)
	check(t, err)
	cfg.Logger = slog.New(slog.NewTextHandler(&r.log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	r.Host, err = gavel.New(cfg)
	check(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	ran := make(chan error)
	go func() { ran <- r.Run(ctx) }()
	r.stop = sync.OnceFunc(func() {
		cancel()
		check(t, <-ran)
		check(t, cfg.Store.Close())
	})
	t.Cleanup(r.stop)
	synctest.Wait()
	return r
}

// crash returns a copy of the store as a killed process would leave it.
func (r *rig) crash() (path string) {
	synctest.Wait()
	dir := filepath.Join(r.t.TempDir(), "copy")
	check(r.t, os.CopyFS(dir, os.DirFS(filepath.Dir(r.path))))
	r.stop()
	return filepath.Join(dir, filepath.Base(r.path))
}

func message(id, author, text string) chat.Message {
	return chat.Message{ID: id, Author: chat.Author{ID: author}, Text: text}
}

// say posts as kim in the local room "ops".
func (r *rig) say(id, text string) { r.post("ops", message(id, "kim", text)) }

func (r *rig) post(room string, messages ...chat.Message) {
	r.t.Helper()
	_, err := r.Post(r.t.Context(), room, messages...)
	check(r.t, err)
	synctest.Wait()
}

// story returns the story of the message with this id.
func (r *rig) story(id, agent string) record.Story {
	r.t.Helper()
	synctest.Wait()
	found, err := r.Why(r.t.Context(), id)
	check(r.t, err)
	return found[0].Agents[agent]
}

func (r *rig) wantState(id string, want record.State) {
	r.t.Helper()
	if got := r.story(id, "ada"); got.State != want {
		r.t.Errorf("%s is %s, want %s: %+v", id, got.State, want, got.Steps)
	}
}

// said returns what agents have posted in a local room, as "kind: text".
func (r *rig) said(room string) (lines []string) {
	r.t.Helper()
	synctest.Wait()
	messages, err := r.Messages(r.t.Context(), room, 0, 1000)
	check(r.t, err)
	for _, m := range messages {
		if m.Agent != "" {
			lines = append(lines, string(m.Kind)+": "+m.Text)
		}
	}
	return lines
}

func (r *rig) status() record.AgentStatus {
	r.t.Helper()
	synctest.Wait()
	status, err := r.Status(r.t.Context())
	check(r.t, err)
	return status.Agents[0]
}

func ada(run turn.AgentFunc) gavel.Agent { return gavel.Agent{Name: "ada", Driver: run} }

// echo answers with the ids of the messages that woke it.
func echo(_ context.Context, t *turn.Turn) (string, error) {
	var ids []string
	for _, m := range t.Messages {
		ids = append(ids, m.ID)
	}
	return "saw " + strings.Join(ids, " "), nil
}

func hang(ctx context.Context, _ *turn.Turn) (string, error) {
	<-ctx.Done()
	return "", ctx.Err()
}

// slowly runs an agent after a delay.
func slowly(delay time.Duration, run turn.AgentFunc) turn.AgentFunc {
	return func(ctx context.Context, t *turn.Turn) (string, error) {
		select {
		case <-time.After(delay):
			return run(ctx, t)
		case <-ctx.Done():
			return "", ctx.Err()
		}
	}
}

// pass lets the bubble's time pass.
func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// A recorder is a model that answers "OK" and keeps each prompt as one text.
type recorder struct{ list[string] }

func (r *recorder) Complete(_ context.Context, req model.Request) (model.Response, error) {
	var prompt strings.Builder
	for _, m := range req.Messages {
		prompt.WriteString(m.Text + "\n")
	}
	r.add(prompt.String())
	return model.Response{Message: model.Message{Text: "OK"}, Usage: model.Usage{Input: 9000, Cached: 9000, Output: 10}}, nil
}

func (r *recorder) last() string {
	prompts := r.all()
	return prompts[len(prompts)-1]
}

type list[T any] struct {
	mu    sync.Mutex
	items []T
}

func (l *list[T]) add(item T) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.items = append(l.items, item)
}

func (l *list[T]) all() []T {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.items
}

type lockedBuffer struct{ list[[]byte] }

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.add(bytes.Clone(p))
	return len(p), nil
}

func (b *lockedBuffer) String() string { return string(bytes.Join(b.all(), nil)) }

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func contains(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in:\n%s", want, text)
		}
	}
}

func lacks(t *testing.T, text string, unwanted ...string) {
	t.Helper()
	for _, part := range unwanted {
		if strings.Contains(text, part) {
			t.Errorf("%q is in:\n%s", part, text)
		}
	}
}
