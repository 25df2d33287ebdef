package bedrock

import (
	"bytes"
	"context"
	"io"
	"net/http"

	sdk "github.com/aws/aws-sdk-go-v2/service/bedrockruntime"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

func (m *Model) post(ctx context.Context, body []byte) (*http.Response, error) {
	x := &exchange{body: body}
	_, err := m.client.Converse(ctx, &sdk.ConverseInput{ModelId: &m.name}, func(o *sdk.Options) {
		x.ClientProtocol, o.Protocol = o.Protocol, x
	})
	return x.res, err
}

// An exchange is the SDK's protocol for one call, with the bodies as bytes. The
// SDK still addresses, signs and sends the request.
type exchange struct {
	smithyhttp.ClientProtocol
	body []byte
	res  *http.Response
}

func (x *exchange) SerializeRequest(ctx context.Context, op *smithy.OperationSchema, in smithy.Serializable, req *smithyhttp.Request) error {
	if err := x.ClientProtocol.SerializeRequest(ctx, op, in, req); err != nil {
		return err
	}
	filled, err := req.SetStream(bytes.NewReader(x.body))
	if err != nil {
		return err
	}
	*req = *filled
	return nil
}

// DeserializeResponse takes the body before the SDK closes it. The SDK is shown
// errors, from which it learns that credentials have expired.
func (x *exchange) DeserializeResponse(ctx context.Context, op *smithy.OperationSchema, types *smithy.TypeRegistry, res *smithyhttp.Response, out smithy.Deserializable) error {
	x.res = new(*res.Response)
	if res.StatusCode < http.StatusMultipleChoices {
		res.Body = http.NoBody
		return nil
	}
	body, _ := io.ReadAll(res.Body) // the status stands even if the body broke off
	_ = res.Body.Close()
	x.res.Body, res.Body = io.NopCloser(bytes.NewReader(body)), io.NopCloser(bytes.NewReader(body))
	return x.ClientProtocol.DeserializeResponse(ctx, op, types, res, out)
}
