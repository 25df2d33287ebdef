package provider

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"

	"github.com/gavel/gavel/model"
)

// An EncodeFunc returns what to send as JSON for a request that has been fitted
// to the model: its ids and images are acceptable, and its Opaques are for [Kept].
type EncodeFunc func(model.Request) any

// A PostFunc has an SDK send a JSON body. It returns the response if there was
// one, whatever its status; the error is read only if there was none.
//
// Bodies bypass the SDKs' types, which cost up to ten times the CPU on a long
// conversation, and may alter the model's JSON on its way through a map.
type PostFunc func(ctx context.Context, body []byte) (*http.Response, error)

// A Reply is the decoded body of a response with a successful status.
type Reply interface {
	// Fault returns the error object that the body holds, or nil.
	Fault() []byte
	// Billed returns the usage, even of a run that failed.
	Billed() model.Usage
	// Answer returns what the model said, unless the run failed.
	Answer() (Answer, *Failure)
}

// Complete makes one call, as [model.Model] describes it, and decodes it into reply.
func (e *Endpoint) Complete(ctx context.Context, req model.Request, encode EncodeFunc, post PostFunc, reply Reply) (model.Response, error) {
	fitted, history := e.fit(req)
	err := e.call(ctx, post, encode(fitted), reply)
	billed := reply.Billed()
	response := model.Response{Usage: model.Usage{
		Input: max(billed.Input, 0), Cached: max(billed.Cached, 0), Output: max(billed.Output, 0),
	}}
	if err != nil {
		if ctx.Err() != nil {
			err = ctx.Err()
		}
		return response, err
	}
	answer, failure := reply.Answer()
	if failure != nil {
		return response, e.Fail(failure.cause, failure.account)
	}
	response.Message = answer.message(history)
	return response, nil
}

func (e *Endpoint) call(ctx context.Context, post PostFunc, request any, reply Reply) error {
	var sent bytes.Buffer
	encoder := json.NewEncoder(&sent)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(request); err != nil {
		return e.Fail(badRequest, "encoding the request: "+err.Error())
	}

	ctx, cancel := context.WithTimeout(ctx, e.timeout)
	defer cancel()
	res, err := post(ctx, sent.Bytes())
	if res == nil {
		return e.unanswered(err)
	}
	defer res.Body.Close()

	body, err := io.ReadAll(res.Body)
	if res.StatusCode >= http.StatusMultipleChoices {
		return e.rejected(res, body) // the status stands even if the body broke off
	}
	if err == nil {
		err = json.Unmarshal(body, reply)
	}
	if fault := reply.Fault(); fault != nil {
		return e.rejected(res, fault)
	}
	if err != nil {
		return e.Fail(ProviderError, fmt.Sprintf("HTTP %d: unreadable response: %v", res.StatusCode, err))
	}
	return nil
}
