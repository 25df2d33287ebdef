package api

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"net/http"
	"time"

	"github.com/gavel/gavel/record"
)

const (
	// heartbeat keeps proxies from closing a quiet stream.
	heartbeat = 25 * time.Second
	// stallTimeout drops a reader that has stopped reading.
	stallTimeout = time.Minute
)

// events streams each committed step as a server-sent event.
func (s *Server) events(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	events := pump(ctx, s.host.Events(ctx))
	ticker := time.NewTicker(heartbeat)
	defer ticker.Stop()

	w.Header().Set("Content-Type", "text/event-stream")
	stream := http.NewResponseController(w)
	for frame := ""; ; {
		_ = stream.SetWriteDeadline(time.Now().Add(stallTimeout)) // not every writer has one
		// A burst is flushed once, at its end.
		if _, err := fmt.Fprint(w, frame); err != nil || len(events) == 0 && stream.Flush() != nil {
			return
		}
		select {
		case <-ticker.C:
			frame = ":\n\n"
		case event, ok := <-events:
			data, err := json.Marshal(event)
			if !ok || err != nil {
				return
			}
			frame = "data: " + string(data) + "\n\n"
		}
	}
}

// pump makes a channel of the events, for use in a select.
func pump(ctx context.Context, events iter.Seq[record.Event]) <-chan record.Event {
	out := make(chan record.Event, 64)
	go func() {
		defer close(out)
		for event := range events {
			select {
			case out <- event:
			case <-ctx.Done():
				return
			}
		}
	}()
	return out
}
