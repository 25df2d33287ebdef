package a2a

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"

	protocol "github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2aclient/agentcard"

	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/turn"
)

// The codes that a room may be told.
const (
	codeUnreachable  = "unreachable"
	codeUnauthorized = "unauthorized"
	codeBadCard      = "bad-card"
	codeBadResponse  = "bad-response"
	codeTooLarge     = "too-large"
	codeDisconnected = "disconnected"
	codeTaskLost     = "task-lost"
	codeQuestionLoop = "question-loop"
)

// stateCodes has the states in which a task has failed.
var stateCodes = map[protocol.TaskState]string{
	protocol.TaskStateFailed:       "task-failed",
	protocol.TaskStateRejected:     "task-rejected",
	protocol.TaskStateCanceled:     "task-cancelled",
	protocol.TaskStateAuthRequired: "auth-required",
}

const (
	// maxCause bounds the server's words in an error.
	maxCause = 2000
	// minSecret is the length below which a header's word is taken for no secret.
	minSecret = 8
)

var errTooLarge = errors.New("the agent sent too much")

func failure(kind model.Kind, code string, cause error) *model.Error {
	return &model.Error{Kind: kind, Code: code, Err: cause}
}

// classify sorts the error of any request. A transient one gets an accepted
// turn tried again only if the agent is idempotent.
func classify(err error) *model.Error {
	status, refused := errors.AsType[refusal](err)
	_, network := errors.AsType[net.Error](err)
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err // the URL may have a key in it
	}
	switch {
	case status.unauthorized(), errors.Is(err, protocol.ErrUnauthenticated), errors.Is(err, protocol.ErrUnauthorized):
		return failure(model.Permanent, codeUnauthorized, err)
	case errors.Is(err, errTooLarge), errors.Is(err, bufio.ErrTooLong):
		return failure(model.Permanent, codeTooLarge, err)
	case errors.Is(err, protocol.ErrTaskNotFound):
		return failure(model.Permanent, codeTaskLost, err)
	case errors.Is(err, errRedirect):
	case refused, network, errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, context.DeadlineExceeded):
		return failure(model.Transient, codeDisconnected, err)
	}
	return failure(model.Permanent, codeBadResponse, err)
}

func cardFailure(err error) error {
	sorted := classify(err)
	status, answered := errors.AsType[*agentcard.ErrStatusNotOK](err)
	switch {
	case sorted.Kind == model.Transient, answered && status.StatusCode >= http.StatusInternalServerError:
		return failure(model.Transient, codeUnreachable, sorted.Err)
	case sorted.Code == codeBadResponse:
		return failure(model.Permanent, codeBadCard, sorted.Err)
	}
	return sorted
}

func isBusy(err error) bool {
	status, _ := errors.AsType[refusal](err)
	return status.busy()
}

// redact cuts a failure's cause short, and takes out the secrets that a server may echo.
func (a *Agent) redact(err error, secrets ...string) error {
	sorted, ok := errors.AsType[*model.Error](err)
	if !ok || errors.Is(err, turn.ErrBusy) || sorted.Err == nil {
		return err
	}
	for name := range a.headers {
		secrets = append(secrets, strings.Fields(a.headers.Get(name))...)
	}
	cause := sorted.Err.Error()
	for _, secret := range secrets {
		if len(secret) >= minSecret {
			cause = strings.ReplaceAll(cause, secret, "[secret]")
		}
	}
	if len(cause) > maxCause {
		cause = strings.ToValidUTF8(cause[:maxCause], "") + "…"
	}
	return failure(sorted.Kind, sorted.Code, errors.New(cause))
}
