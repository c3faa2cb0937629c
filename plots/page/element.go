package page

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
)

// An element is a node of the HTML tree that is being built. Text enters the tree only as a text node or an
// attribute value, both of which [html.Render] escapes, so a user's text cannot become markup.
type element struct {
	node *html.Node
	*meter
}

// A meter measures the markup of a whole tree, so that a huge page can be truncated.
type meter struct {
	bytes     int
	truncated bool
	whole     bool // no text is left out, however long
}

func newRoot() element { return element{&html.Node{Type: html.DocumentNode}, &meter{}} }

// full reports whether the page has reached its limit. Call it only before something that will then be left out.
func (m *meter) full() bool {
	m.truncated = m.bytes > htmlBytes && !m.whole
	return m.truncated
}

// unmetered returns the element for adding figures and scripts, which have a limit of their own.
func (e element) unmetered() element { return element{e.node, &meter{}} }

// add appends a child element and returns it. Attributes are pairs of a name and a value; empty ones are left out.
func (e element) add(name string, attributes ...string) element {
	child := &html.Node{Type: html.ElementNode, Data: name}
	e.bytes += len("<></>") + 2*len(name)
	for pair := range slices.Chunk(attributes, 2) {
		if key, value := pair[0], printable(pair[1]); value != "" {
			child.Attr = append(child.Attr, html.Attribute{Key: key, Val: value})
			e.bytes += len(` =""`) + len(key) + len(html.EscapeString(value))
		}
	}
	e.node.AppendChild(child)
	return element{child, e.meter}
}

func (e element) div(style string) element { return e.add("div", "style", style) }

func (e element) text(text string) {
	text = printable(text)
	e.bytes += len(html.EscapeString(text))
	e.node.AppendChild(&html.Node{Type: html.TextNode, Data: text})
}

// printable replaces control characters, and those that reverse the text around them, with U+FFFD.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && !unicode.IsSpace(r) || '\u202A' <= r && r <= '\u202E' || '\u2066' <= r && r <= '\u2069' {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
