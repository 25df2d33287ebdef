package provider

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"hash"
	"strconv"

	"github.com/gavel/gavel/model"
)

// sealed is the [model.Message.Opaque] of a message with reasoning in it.
//
// A provider wants such a message back as it came, but may reject reasoning that
// another model or account signed, or that came after anything since changed.
// Both happen within a turn: it can move to a fallback, and its prompt is rebuilt
// when too long and after a restart. So the content goes back only while the
// digest matches, and otherwise the message goes without its reasoning.
type sealed struct {
	Content json.RawMessage `json:"content"`
	Digest  string          `json:"digest"` // of the model, and the conversation up to and including the message
}

// Kept returns the [Answer.Keep] of a message given to an [EncodeFunc], or nil
// if it has none that may go back.
func Kept[T any](m model.Message) []T {
	if m.Opaque == nil {
		return nil
	}
	var content []T
	if json.Unmarshal(m.Opaque, &content) != nil {
		return nil
	}
	return content
}

// A digest is a running hash of a model and what it is shown. It reads the
// request only as far as it is asked to, since most have no reasoning to check.
type digest struct {
	identity []string
	req      model.Request
	read     int // how many messages are in the hash
	hash     hash.Hash
	scratch  []byte
}

// open returns the content sealed in message i, or nil. Calls must go by rising i.
func (d *digest) open(i int) json.RawMessage {
	var s sealed
	if json.Unmarshal(d.req.Messages[i].Opaque, &s) != nil || s.Digest == "" {
		return nil
	}
	d.readMessages(i + 1)
	if s.Digest != d.sum() {
		return nil
	}
	return s.Content
}

// seal returns the Opaque of said, the answer to the request.
func (d *digest) seal(said model.Message, content any) json.RawMessage {
	d.readMessages(len(d.req.Messages))
	d.addMessage(said)
	// Neither can fail: content came from JSON.
	kept, _ := json.Marshal(content)
	opaque, _ := json.Marshal(sealed{kept, d.sum()})
	return opaque
}

func (d *digest) readMessages(n int) {
	if d.hash == nil {
		d.hash = sha256.New()
		d.add(d.identity...)
		d.add("system", d.req.System)
		for _, t := range d.req.Tools {
			d.add("tool", t.Name, t.Description, string(t.Schema))
		}
	}
	for ; d.read < n; d.read++ {
		d.addMessage(d.req.Messages[d.read])
	}
}

func (d *digest) addMessage(m model.Message) {
	d.add("message", string(m.Role), m.Text)
	for _, image := range m.Images {
		d.add("image", image.MediaType, strconv.Itoa(len(image.Data)))
		d.hash.Write(image.Data)
	}
	for _, c := range m.Calls {
		d.add("call", c.ID, c.Name, c.Arguments)
	}
	for _, r := range m.Results {
		d.add("result", r.CallID, r.Text, strconv.FormatBool(r.Failed))
	}
}

func (d *digest) add(fields ...string) {
	d.scratch = d.scratch[:0]
	for _, field := range fields {
		d.scratch = append(binary.AppendUvarint(d.scratch, uint64(len(field))), field...)
	}
	d.hash.Write(d.scratch)
}

func (d *digest) sum() string { return hex.EncodeToString(d.hash.Sum(nil)) }
