package provider

import (
	"net/http"
	"slices"
	"strings"

	"github.com/gavel/gavel/model"
)

const unreadableImage = "[An image is left out: this model cannot read its format or size.]\n"

var commonImageTypes = []string{"image/png", "image/jpeg", "image/webp", "image/gif"}

// fit returns a copy of req that this model accepts, whichever model wrote its
// messages, and the digest with which to seal the answer.
func (e *Endpoint) fit(req model.Request) (model.Request, *digest) {
	history := &digest{identity: e.identity, req: req}
	if !slices.ContainsFunc(req.Messages, needsFitting) {
		return req, history
	}
	req.Messages = slices.Clone(req.Messages)
	calls := callFitter{accepts: e.api.AcceptsCallID, tools: req.Tools, used: make(map[string]bool)}
	for i := range req.Messages {
		m := &req.Messages[i]
		if m.Opaque != nil {
			m.Opaque = history.open(i)
		}
		calls.fit(m)
		e.fitImages(m)
	}
	return req, history
}

func needsFitting(m model.Message) bool {
	return len(m.Opaque)+len(m.Calls)+len(m.Images) > 0
}

// fitImages puts words in the place of an image that would fail the whole call.
func (e *Endpoint) fitImages(m *model.Message) {
	images := m.Images
	m.Images = nil
	for _, image := range images {
		// Chat networks go by a file's name, and providers reject a mismatch.
		if actual := http.DetectContentType(image.Data); strings.HasPrefix(actual, "image/") {
			image.MediaType = actual
		}
		if m.Role == model.User && e.api.reads(image) {
			m.Images = append(m.Images, image)
		} else {
			m.Text = unreadableImage + m.Text
		}
	}
}

func (api API) reads(image model.Image) bool {
	tooLarge := api.MaxImageBytes > 0 && len(image.Data) > api.MaxImageBytes
	return len(image.Data) > 0 && !tooLarge && slices.Contains(api.ImageTypes, image.MediaType)
}
