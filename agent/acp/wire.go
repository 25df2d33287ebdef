package acp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync/atomic"

	sdk "github.com/coder/acp-go-sdk"
)

const (
	maxLineBytes = 8 << 20
	// maxUnanswered bounds the requests that an agent makes while Gavel writes nothing.
	maxUnanswered = 256
)

// A wire stands between the SDK and a child. The SDK skips lines that it cannot
// parse, which would leave a turn waiting, and hangs up when notifications
// outrun their handler, as a long replay does. So the wire ends at a bad line,
// and handles updates itself, before it reads on.
type wire struct {
	out   io.Writer
	lines *bufio.Scanner
	// update takes the parameters of each session/update.
	update func(params json.RawMessage)
	// fail is told why the wire has ended, unless it is that the child's output has.
	fail func(error)

	unread     []byte
	unanswered atomic.Int32
	// deaf says that the child has closed its input, as it does by exiting.
	deaf atomic.Bool
}

func newWire(out io.Writer, in io.Reader, update func(json.RawMessage), fail func(error)) *wire {
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, maxLineBytes)
	return &wire{out: out, lines: lines, update: update, fail: fail}
}

func (w *wire) Write(b []byte) (int, error) {
	defer w.unanswered.Store(0)
	n, err := w.out.Write(b)
	if err != nil {
		w.deaf.Store(true)
	}
	return n, err
}

func (w *wire) Read(b []byte) (int, error) {
	for len(w.unread) == 0 {
		if err := w.advance(); err != nil {
			if !errors.Is(err, io.EOF) {
				w.fail(err)
			}
			return 0, err
		}
	}
	n := copy(b, w.unread)
	w.unread = w.unread[n:]
	return n, nil
}

func (w *wire) advance() error {
	if !w.lines.Scan() {
		if errors.Is(w.lines.Err(), bufio.ErrTooLong) {
			return failure(codeBadOutput, fmt.Errorf("the agent wrote a line of over %d bytes", maxLineBytes))
		}
		return io.EOF
	}
	line := bytes.TrimSpace(w.lines.Bytes())
	if len(line) == 0 {
		return nil
	}
	var message struct {
		JSONRPC, Method string
		ID              *json.RawMessage
		Params          json.RawMessage
		Error           *sdk.RequestError
	}
	err := json.Unmarshal(line, &message)
	switch {
	case err != nil || message.JSONRPC != "2.0" || message.ID == nil && message.Method == "":
		return failure(codeBadOutput, fmt.Errorf("the agent wrote a line that is not ACP: %s", line))
	case message.ID == nil && message.Method == sdk.ClientMethodSessionUpdate:
		w.update(message.Params)
	case message.ID != nil && message.Method != "" && w.unanswered.Add(1) > maxUnanswered:
		return failure(codeBadOutput, fmt.Errorf("the agent made over %d requests at once", maxUnanswered))
	case message.ID != nil || message.Method == sdk.ProtocolMethodCancelRequest:
		w.unread = append(bytes.Clone(line), '\n')
	}
	return nil
}
