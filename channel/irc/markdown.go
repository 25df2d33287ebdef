package irc

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/yuin/goldmark/ast"
	extast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
)

// IRC's formatting codes. Each turns its style on, and then off again.
const (
	bold       = "\x02"
	italic     = "\x1d"
	struck     = "\x1e"
	styleCodes = bold + italic + struck
)

// maxMarkdownBytes bounds the parser's work, which some input makes quadratic.
// It is twice what the default number of lines can show; the rest stays as written.
const maxMarkdownBytes = 16 << 10

// unescape leaves other backslashes alone, since they are more often a path's.
var unescape = strings.NewReplacer(`\\`, `\\`, `\*`, "*", `\_`, "_", "\\`", "`", `\[`, "[", `\]`, "]", `\#`, "#", `\~`, "~")

// renderMarkdown turns sanitized Markdown into lines with formatting codes.
func renderMarkdown(markdown string) string {
	end := len(markdown)
	if end > maxMarkdownBytes {
		head := markdown[:maxMarkdownBytes]
		if end = strings.LastIndexByte(head, '\n') + 1; end == 0 {
			end = strings.LastIndexByte(head, ' ') + 1
		}
	}
	r := renderer{source: []byte(markdown[:end])}
	r.children(chatParser().Parse(text.NewReader(r.source)))
	return r.out.String() + markdown[end:]
}

type renderer struct {
	source []byte
	out    strings.Builder
	styles string // the codes in force
	margin string // what starts a line, inside quotes and lists
	marker string // what starts the next line instead, after a list item opens
	inLine bool
}

func (r *renderer) children(parent ast.Node) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		r.node(n)
		if n.Type() == ast.TypeBlock {
			r.endLine()
		}
	}
}

func (r *renderer) node(n ast.Node) {
	switch n := n.(type) {
	case *ast.Text:
		r.write(unescape.Replace(string(n.Value(r.source))))
		if n.SoftLineBreak() || n.HardLineBreak() {
			r.endLine()
		}
	case *ast.CodeSpan:
		r.codeSpan(n)
	case *ast.Emphasis:
		if n.Level == 1 {
			r.styled(italic, n)
		} else {
			r.styled(bold, n)
		}
	case *extast.Strikethrough:
		r.styled(struck, n)
	case *ast.Link:
		r.link(n, string(n.Destination))
	case *ast.Image:
		r.link(n, string(n.Destination))
	case *ast.Heading:
		r.styled(bold, n)
	case *ast.CodeBlock, *ast.FencedCodeBlock:
		for i := range n.Lines().Len() {
			segment := n.Lines().At(i)
			r.write(string(bytes.TrimRight(segment.Value(r.source), " \n")))
			r.endLine()
		}
	case *ast.Blockquote:
		r.indented("> ", "> ", n)
	case *ast.List:
		r.list(n)
	default:
		r.children(n)
	}
}

func (r *renderer) styled(code string, n ast.Node) {
	outer := r.styles
	if strings.Contains(outer, code) {
		code = "" // a second one would turn it off
	}
	r.styles += code
	r.write(code)
	r.children(n)
	r.write(code)
	r.styles = outer
}

// codeSpan keeps the backticks, as few clients know the code for monospace.
func (r *renderer) codeSpan(n *ast.CodeSpan) {
	r.write("`")
	for child := n.FirstChild(); child != nil; child = child.NextSibling() {
		if t, ok := child.(*ast.Text); ok {
			r.write(strings.ReplaceAll(string(t.Value(r.source)), "\n", " "))
		}
	}
	r.write("`")
}

func (r *renderer) link(n ast.Node, destination string) {
	if !strings.Contains(destination, "://") && !strings.HasPrefix(destination, "mailto:") {
		r.write("[") // as likely to be code, such as handlers[i](event)
		r.children(n)
		r.write("](" + destination + ")")
		return
	}
	start := r.out.Len()
	r.children(n)
	switch label := r.out.String()[start:]; {
	case label == "":
		r.write(destination)
	case !strings.HasSuffix(label, destination):
		r.write(" (" + destination + ")")
	}
}

func (r *renderer) list(n *ast.List) {
	number := n.Start
	for item := n.FirstChild(); item != nil; item = item.NextSibling() {
		marker := string(n.Marker) + " "
		if n.IsOrdered() {
			marker = strconv.Itoa(number) + marker
			number++
		}
		r.indented(marker, strings.Repeat(" ", len(marker)), item)
	}
}

// indented renders a block with first before its first line and rest before the others.
func (r *renderer) indented(first, rest string, n ast.Node) {
	const maxMargin = 24 // or deep nesting would multiply the size of every line
	outer := r.margin
	if len(outer) < maxMargin {
		r.marker, r.margin = r.lineStart()+first, outer+rest
	}
	r.children(n)
	if r.marker != "" { // nothing followed it, as in the answer "42."
		r.write(" ")
		r.endLine()
	}
	r.margin = outer
}

func (r *renderer) lineStart() string {
	if r.marker != "" {
		return r.marker
	}
	return r.margin
}

func (r *renderer) write(s string) {
	if s != "" && !r.inLine {
		r.out.WriteString(r.lineStart())
		r.marker, r.inLine = "", true
	}
	r.out.WriteString(s)
}

func (r *renderer) endLine() {
	if r.inLine {
		r.out.WriteByte('\n')
		r.inLine = false
	}
}
