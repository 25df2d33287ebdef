package acp

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/gavel/gavel/internal/child"
	"github.com/gavel/gavel/internal/toolserver"
	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/turn"
)

// The codes that a room may see.
const (
	codeNoCommand = "no-command"
	codeNoFolder  = "no-workspace"
	codeNoSession = "no-session"
	codeExited    = "agent-exited"
	codeBadOutput = "bad-output"
	codeLoggedOut = "not-logged-in"
	codeError     = "agent-error"
	codeRefused   = "refused"
	codeCutOff    = "cut-off"
)

// JSON-RPC error codes.
const (
	rpcAuthRequired = -32000
	rpcBusy         = -32003
)

const maxErrorBytes = 1000

func failure(code string, err error) error {
	return &model.Error{Kind: model.Permanent, Code: code, Err: err}
}

func isLoggedOut(err error) bool {
	failed, ok := errors.AsType[*model.Error](err)
	return ok && failed.Code == codeLoggedOut
}

// refusal says what an agent's answer to a request amounts to, if that is an error.
func refusal(method string, err error) error {
	rpc, ok := errors.AsType[*sdk.RequestError](err)
	switch {
	case !ok:
		return err
	case rpc.Code == rpcBusy || strings.Contains(rpc.Message, "session_busy") || bytes.Contains(rpc.Data, []byte(`"session_busy"`)):
		return turn.ErrBusy
	case rpc.Code == rpcAuthRequired:
		return failure(codeLoggedOut, fmt.Errorf("%s: %w", method, err))
	}
	return failure(codeError, fmt.Errorf("%s: %w", method, err))
}

// explain makes a failure fit for the operator: short, free of secrets, and with
// what the agent wrote to stderr. Other errors are not the agent's, and pass.
func (s *session) explain(err error) error {
	failed, ok := errors.AsType[*model.Error](err)
	if !ok || failed.Kind != model.Permanent || failed.Err == nil {
		return err
	}
	text := s.excerpt(failed.Err.Error(), maxErrorBytes)
	if failed.Code == codeLoggedOut {
		text += "; " + s.config.Login
	}
	if stderr := s.process.Stderr(); stderr != "" {
		text += "; stderr: " + s.redact(stderr)
	}
	return failure(failed.Code, errors.New(text))
}

func (s *session) redact(text string) string {
	return child.Redact(child.Redact(text, s.config.Env), map[string]string{toolserver.TokenVariable: s.seat.Token})
}

// excerpt returns the agent's words without secrets, and says so if it cuts them at limit bytes.
func (s *session) excerpt(text string, limit int) string {
	if text = s.redact(text); len(text) <= limit {
		return text
	}
	return fmt.Sprintf("%s… (%d more bytes not shown)", strings.ToValidUTF8(text[:limit], ""), len(text)-limit)
}
