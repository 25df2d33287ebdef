package modeltest

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gavel/gavel/model"
)

const (
	png = "\x89PNG\r\n\x1a\n"
	// PNG is the image in [Pictures], in base64.
	PNG = "iVBORw0KGgo="
	// LeftOut is what a model is told of an image that it cannot read, as JSON
	// spells it.
	LeftOut = `[An image is left out: this model cannot read its format or size.]\n`
)

// Pictures returns a request with no tools and three user messages in a row. One
// image is misnamed, and the last is of a type that no provider reads.
func Pictures() model.Request {
	return model.Request{Messages: []model.Message{
		{Role: model.User, Text: "Look."},
		{Role: model.User, Images: []model.Image{{MediaType: "image/jpeg", Data: []byte(png)}}, Text: "This?"},
		{Role: model.User, Images: []model.Image{{MediaType: "image/svg+xml", Data: []byte("<svg/>")}}, Text: "That?"},
	}}
}

// Inherited returns a tool loop that another provider began, with reasoning of
// its own, an id with punctuation used twice, and a malformed call to a made-up tool.
func Inherited() model.Request {
	const id = "functions.weather:0"
	req := Opening()
	req.Messages = append(req.Messages,
		model.Message{
			Role: model.Assistant, Calls: []model.Call{{ID: id, Name: "weather", Arguments: `{"city":"Oslo"}`}},
			Opaque: []byte(`{"content":[{"type":"thinking","text":"foreign"}],"digest":"00"}`),
		},
		model.Message{Role: model.User, Results: []model.Result{{CallID: id, Text: "Snow."}}},
		model.Message{Role: model.Assistant, Calls: []model.Call{{ID: id, Name: "made.up", Arguments: `{"ci`}}, Opaque: []byte(`[1]`)},
		model.Message{Role: model.User, Results: []model.Result{{CallID: id, Text: "Error: no such tool", Failed: true}}},
	)
	return req
}

func testConversations(t *testing.T, p Provider) {
	for _, test := range []struct {
		name    string
		request func() model.Request
		want    string
	}{
		{"pictures", Pictures, p.Pictures},
		{"inherited", Inherited, p.Inherited},
	} {
		t.Run(test.name, func(t *testing.T) {
			req := test.request()
			p.Call(t, req, p.Text).WantSent(t, p.Conversation, test.want)
			if diff := cmp.Diff(test.request(), req); diff != "" {
				t.Errorf("the caller's request changed (-before +after):\n%s", diff)
			}
		})
	}
}

func testOptions(t *testing.T, p Provider) {
	req := Greeting()
	req.System = "Be brief."
	p.Call(t, req, p.Text, func(c *Config) {
		c.MaxOutputTokens, c.Effort, c.CacheLifetime = 300, model.LowEffort, model.CacheOneHour
	}).WantBody(t, p.Tuned)
}
