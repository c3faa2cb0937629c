package page

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/plots"
)

// Limits on how much of a page the HTML shows.
const (
	htmlRows    = 250     // of one table, heat map or chart
	htmlBytes   = 1 << 20 // of markup, apart from figures
	htmlRun     = 50_000  // bytes of one run of text
	figureBytes = 2 << 20 // of one figure
	longTable   = 30      // rows; a longer table is collapsed
	unfolded    = 12      // rows of a collapsed table that stay visible
	shortCell   = 12      // bytes; a longer cell may wrap
)

// Styles are inline, since Jupyter drops style sheets from a notebook that it has
// not run itself. Text keeps the colour of its surroundings and every tint is
// translucent, so that one set of styles suits light and dark themes.
const (
	ruleColor  = "rgba(128,128,128,0.35)"
	faintStyle = "opacity:0.72"
	noteStyle  = "margin:4px 0;font-size:12px;" + faintStyle
	tableStyle = "border-collapse:collapse;table-layout:auto;margin:0;font-size:13px;line-height:1.7"
	cellStyle  = "padding:2px 10px;vertical-align:top;max-width:none;white-space:pre-wrap"
	rowStyle   = "background-color:transparent"
)

// HTML returns the page as one element that needs no other file. A huge page is truncated, and says so.
func (p Page) HTML() string {
	var markup strings.Builder
	root := newRoot()
	root.page(p)
	_ = html.Render(&markup, root.node) // a Builder cannot fail
	return markup.String()
}

// writeHTML writes the page as a whole file, which follows the reader's light or dark theme.
func (p Page) writeHTML(w io.Writer, title string, whole bool) error {
	root := newRoot()
	root.whole = whole
	root.node.AppendChild(&html.Node{Type: html.DoctypeNode, Data: "html"})
	root.add("meta", "charset", "utf-8")
	root.add("meta", "name", "viewport", "content", "width=device-width, initial-scale=1")
	root.add("meta", "name", "color-scheme", "content", "light dark")
	root.add("title").text(title)
	root.add("body", "style", "font:15px system-ui,sans-serif;max-width:64em;margin:2em auto;padding:0 1em").page(p)
	root.text("\n")
	return html.Render(w, root.node)
}

// tint returns the colour of a tag or model, with an opacity.
func tint(name string, opacity float64) string {
	c := plots.Color(name)
	return fmt.Sprintf("rgba(%d,%d,%d,%.2f)", c.R, c.G, c.B, opacity)
}

func (e element) page(p Page) {
	// The classes keep Jupyter from reading "$5 to $10" as mathematics.
	e = e.add("div", "class", "tagloom tex2jax_ignore mathjax_ignore", "style", "line-height:1.5")
	e.blocks(p.Spelt(message.GoName))
	if e.truncated {
		e.div(noteStyle).text("The output is truncated, because the rest is too long to show.")
	}
}

func (e element) blocks(p Page) {
	for _, block := range p {
		if e.full() {
			return
		}
		switch b := block.(type) {
		case Title:
			e.paragraph("margin:10px 0 4px;font-weight:bold", plain(string(b)))
		case Note:
			e.paragraph(noteStyle, plain(string(b)))
		case Warning:
			e.paragraph("margin:6px 0;padding:4px 10px;border-left:4px solid #e69f00;background-color:rgba(230,159,0,0.15)",
				Line{{Text: "Warning: ", Style: Strong}, {Text: string(b)}})
		case Line:
			e.paragraph("margin:6px 0;line-height:1.9", b)
		case Table:
			e.table(b)
		case Heat:
			e.heat(b)
		case Bars:
			e.bars(b)
		case Tree:
			e.div("margin:6px 0").tree(b)
		case Picture:
			e.live(b)
		}
	}
}

func (e element) paragraph(style string, l Line) { e.div("white-space:pre-wrap;" + style).line(l) }

func (e element) line(l Line) {
	for _, r := range l {
		if e.full() {
			return
		}
		e.run(r)
	}
	if len(l) == 0 {
		e.text(" ")
	}
}

// depth returns how deep other entities lie inside a run.
func (r Run) depth() (deepest int) {
	for _, part := range r.Parts {
		if part.Style == Entity {
			deepest = max(deepest, 1+part.depth())
		}
	}
	return deepest
}

func (e element) run(r Run) {
	if len(r.Text) > htmlRun && !e.whole {
		r.Text = strings.ToValidUTF8(r.Text[:htmlRun], "") + " … (truncated)"
	}
	name, style := "span", ""
	switch r.Style {
	case Strong:
		name = "b"
	case Code:
		name = "code"
	case Faint:
		style = faintStyle + ";"
	case Entity:
		style = fmt.Sprintf("padding:%dpx 4px;border-radius:4px;background-color:%s;", 1+2*min(2, r.depth()), tint(r.Tag, 0.25))
	}
	if r.Style == Entity || r.Tag != "" {
		style += "border-bottom:2px solid " + tint(r.Tag, 1)
	}
	if name != "span" || style != "" || r.Hint != "" {
		e = e.add(name, "style", style, "title", r.Hint)
	}
	if r.Parts != nil {
		e.line(r.Parts)
	} else {
		e.text(r.Text)
	}
	if r.Style == Entity {
		label := e.add("span", "style", "font-size:0.75em;white-space:nowrap")
		label.text(" ")
		label.add("b").text(r.Tag)
		label.text(strings.TrimRight(" "+r.Detail, " "))
	}
}

func (e element) tree(t Tree) {
	for _, node := range t {
		if e.full() {
			return
		}
		e.paragraph("line-height:1.7", node.Line)
		if len(node.Children) > 0 {
			e.div("margin-left:6px;padding-left:16px;border-left:1px solid " + ruleColor).tree(node.Children)
		}
	}
}

// live adds the static picture and then, if it has one, the script that makes it interactive.
func (e element) live(p Picture) {
	if p.Live == nil {
		e.picture(p)
		return
	}
	e.add("div").picture(p)
	if script := p.Live.Script(); script != "" && len(script) <= figureBytes {
		e.unmetered().add("script").node.AppendChild(&html.Node{Type: html.TextNode, Data: script})
	}
}

// picture adds a figure as an image, in which no script can run, on a white background.
// If the fallback page holds an interactive picture, it adds that page instead.
func (e element) picture(p Picture) {
	var svg bytes.Buffer
	isLive := func(b Block) bool { picture, ok := b.(Picture); return ok && picture.Live != nil }
	if p.Figure == nil || slices.ContainsFunc(p.Instead, isLive) || p.Figure.Write(&svg, "svg") != nil || svg.Len() > figureBytes {
		e.blocks(p.Instead)
		return
	}
	alt, warnings := "A figure", Page{}
	for _, block := range p.Instead {
		switch b := block.(type) {
		case Title:
			alt = string(b)
		case Warning:
			warnings = append(warnings, b)
		}
	}
	e.unmetered().div("margin:6px 0").add("img", "alt", alt, "style", "max-width:100%;background-color:#fff;border-radius:4px",
		"src", "data:image/svg+xml;base64,"+base64.StdEncoding.EncodeToString(svg.Bytes()))
	e.blocks(warnings)
}
