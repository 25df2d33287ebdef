package gate

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
)

const (
	jsonSpace   = " \t\r\n"
	objectStart = json.Delim('{')
	listStart   = json.Delim('[')
)

// A node is a JSON value that knows where in the file it is. Unlike a decoded
// struct or map, it keeps the case, order and repeats of its keys.
type node struct {
	token    json.Token // a scalar, objectStart or listStart
	offset   int
	children []*node

	parent    *node
	index     int    // among the parent's children
	key       string // if the parent is an object
	keyOffset int
}

// absent reports whether the format reads n as not given.
func (n *node) absent() bool { return n == nil || n.token == nil || n.token == "" }

func (n *node) path() string {
	switch {
	case n.parent == nil:
		return ""
	case n.parent.token == listStart:
		return fmt.Sprintf("%s[%d]", n.parent.path(), n.index)
	}
	key := n.key
	if quoted := fmt.Sprintf("%q", key); key == "" || quoted != `"`+key+`"` {
		key = quoted
	}
	return strings.TrimPrefix(n.parent.path()+"."+key, ".")
}

// String describes the value for an error message.
func (n *node) String() string {
	switch n.token {
	case objectStart:
		return "an object"
	case listStart:
		return "a list"
	case nil:
		return "null"
	}
	if s, ok := n.token.(string); ok {
		return fmt.Sprintf("%.60q", s)
	}
	return fmt.Sprintf("%.60s", fmt.Sprint(n.token))
}

// readTree reads text, which must be exactly one JSON value.
func readTree(text []byte) (*node, *Error) {
	r := treeReader{text: text, decoder: json.NewDecoder(bytes.NewReader(text))}
	r.decoder.UseNumber()
	root := new(node)
	if err := r.read(root, 1); err != nil {
		return nil, err
	}
	return root, syntaxError(text, "") // anything after the value
}

type treeReader struct {
	text    []byte
	decoder *json.Decoder
}

func (r *treeReader) read(n *node, depth int) (err *Error) {
	if n.token, n.offset, err = r.next(n); err != nil {
		return err
	}
	if n.token != objectStart && n.token != listStart {
		return nil
	}
	if depth > maxDepth {
		return errorAt(r.text, n.offset, n.path(),
			fmt.Sprintf("nested more than %d deep", maxDepth), "remove the extra brackets")
	}
	for r.decoder.More() {
		child := &node{parent: n, index: len(n.children)}
		if n.token == objectStart {
			var key json.Token
			if key, child.keyOffset, err = r.next(n); err != nil {
				return err
			}
			child.key, _ = key.(string)
		}
		if err = r.read(child, depth+1); err != nil {
			return err
		}
		n.children = append(n.children, child)
	}
	_, _, err = r.next(n) // the closing bracket
	return err
}

// next returns a token and the offset of its first byte.
func (r *treeReader) next(within *node) (json.Token, int, *Error) {
	rest := bytes.TrimLeft(r.text[r.decoder.InputOffset():], jsonSpace+",:")
	token, err := r.decoder.Token()
	if err != nil {
		return nil, 0, syntaxError(r.text, within.path())
	}
	return token, len(r.text) - len(rest), nil
}
