package anthropic

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"hash"
	"slices"
	"strconv"

	"github.com/gavel/gavel/model"
	"github.com/gavel/gavel/model/internal/provider"
)

// opaque is the [model.Message.Opaque] of a message with thinking in it.
//
// The API wants such a message back block for block, but binds its thinking to
// everything that came before, and may reject a request in which any of that
// has changed. Prompts do change within a turn: they are rebuilt when too long,
// and after a restart. So the blocks go back only while the digest matches, and
// otherwise the message goes without its thinking, which is allowed.
type opaque struct {
	Content []block `json:"anthropic_content"`
	Digest  string  `json:"anthropic_digest"` // of the conversation up to and including the message
}

func (b block) isThinking() bool { return b.Type == "thinking" || b.Type == "redacted_thinking" }

// keepThinking returns the Opaque of said, the answer to req that was read from content.
func keepThinking(req model.Request, said model.Message, content []block) json.RawMessage {
	if !slices.ContainsFunc(content, block.isThinking) {
		return nil
	}
	d := newDigest(req)
	for _, m := range req.Messages {
		d.addMessage(m)
	}
	d.addMessage(said)
	content = slices.DeleteFunc(content, func(b block) bool { return b.Type == "text" && provider.Blank(b.Text) })
	kept, _ := json.Marshal(opaque{content, d.sum()}) // cannot fail: content came from JSON
	return kept
}

// signedContent returns, by index, the blocks of the messages whose thinking is still valid.
func signedContent(req model.Request) map[int][]block {
	if !slices.ContainsFunc(req.Messages, func(m model.Message) bool { return m.Opaque != nil }) {
		return nil
	}
	signed := make(map[int][]block)
	d := newDigest(req)
	for i, m := range req.Messages {
		d.addMessage(m)
		if m.Opaque == nil {
			continue
		}
		var kept opaque
		if json.Unmarshal(m.Opaque, &kept) == nil && kept.Digest == d.sum() {
			signed[i] = kept.Content
		}
	}
	return signed
}

// A digest is a running hash of what the model is shown.
type digest struct {
	hash    hash.Hash
	scratch []byte
}

func newDigest(req model.Request) *digest {
	d := &digest{hash: sha256.New()}
	d.add("system", req.System)
	for _, t := range req.Tools {
		d.add("tool", t.Name, t.Description, string(t.Schema))
	}
	return d
}

func (d *digest) addMessage(m model.Message) {
	d.add("message", string(m.Role), m.Text)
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
