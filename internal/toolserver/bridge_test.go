package toolserver

import (
	"context"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/gavel/gavel/turn"
)

// bridge runs one until its input is closed, which must end it with no error.
func (r *rig) bridge(seat *Seat) mcp.Transport {
	inR, inW := io.Pipe()
	outR, outW := io.Pipe()
	ended := make(chan error)
	go func() { ended <- Bridge(context.WithoutCancel(r.Context()), seat.URL, seat.Token, inR, outW) }()
	r.Cleanup(func() { r.check(<-ended) })
	return &mcp.IOTransport{Reader: outR, Writer: inW}
}

func TestTheBridgeCarriesCallsSideBySide(t *testing.T) {
	for _, version := range versions {
		t.Run(version, func(t *testing.T) {
			r := newRig(t)
			seat, h := r.attached("ada", "ops")
			session := r.connect(r.bridge(seat), version, nil)
			deployed := make(chan string)
			go func() { deployed <- call(t.Context(), session, "deploy", "done", nil) }()
			want(t, call(t.Context(), session, "look", "two\nlines", mcp.Meta{"progressToken": "p"}), "two\nlines")
			h.answers <- turn.Answer{Given: true}
			want(t, <-deployed, "done")
		})
	}
}

func TestTheBridgeEndsIfItsTokenIsRefused(t *testing.T) {
	r := newRig(t)
	seat, _ := r.attached("ada", "ops")
	open, w := io.Pipe()
	defer w.Close()
	err := Bridge(t.Context(), seat.URL, "wrong", io.MultiReader(strings.NewReader(lookRequest+"\n"), open), io.Discard)
	want(t, fmt.Sprint(err), `sending "tools/call": Unauthorized`)
}

func TestTheBridgeAnswersACallThatItCannotDeliver(t *testing.T) {
	r := newRig(t)
	seat, _ := r.attached("ada", "ops")
	session := r.connect(r.bridge(seat), "2025-11-25", nil)
	r.check(r.server.Close())
	if got := call(t.Context(), session, "look", "", nil); !strings.Contains(got, "rejected by transport") {
		t.Errorf("got %s", got)
	}
}

func TestTheBridgeSaysWhatItLacks(t *testing.T) {
	want(t, fmt.Sprint(Bridge(t.Context(), "", "", nil, nil)), "GAVEL_TOOLS_URL and GAVEL_TOOLS_TOKEN must be set")
}
