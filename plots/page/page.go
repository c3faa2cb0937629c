// Package page describes a result for display, as a list of blocks such as lines,
// tables and heat maps. It writes a page as HTML, Markdown, LaTeX or CSV.
//
// A page's strings are raw text, often from a corpus; whoever draws it escapes
// them. Package report makes pages, and internal/render draws them in a terminal.
package page

import (
	"slices"

	"github.com/tagloom/tagloom/internal/live"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/plots"
)

// A Page is a result, laid out.
type Page []Block

// A Block is a [Title], [Line], [Note], [Warning], [Advice], [Table], [Heat], [Bars], [Tree] or [Picture].
type Block interface{ isBlock() }

type (
	// A Title starts a section.
	Title string
	// A Note is a remark that is less important than what it follows.
	Note string
	// A Warning is something that the reader should not miss. A terminal shows it on standard error.
	Warning string
)

// Advice is a [Note], or a [Warning] if it Warns, that may name options. They are written with their Go names, unless the
// page is [Page.Spelt] first.
type Advice struct {
	Text  message.Text
	Warns bool
}

// Spelt returns the page with its advice as notes and warnings, in which each option has the name that spell gives it.
func (p Page) Spelt(spell message.Spelling) Page {
	p = slices.Clone(p)
	for i, block := range p {
		switch b := block.(type) {
		case Advice:
			p[i] = Note(b.Text.Spell(spell))
			if b.Warns {
				p[i] = Warning(b.Text.Spell(spell))
			}
		case Picture:
			b.Instead = b.Instead.Spelt(spell)
			p[i] = b
		}
	}
	return p
}

// A Line is a paragraph, or the content of a cell.
type Line []Run

func plain(text string) Line { return Line{{Text: text}} }

// A Run is some text in one style.
type Run struct {
	Text   string
	Style  Style
	Tag    string // the tag or model whose colour the text has
	Detail string // shown beside an entity's label, such as its probability
	Hint   string // shown on hovering, where that is possible
	Parts  Line   // of an entity that holds others: its Text, divided into runs
}

// A Style is the role of a run.
type Style int

// The styles.
const (
	Plain  Style = iota
	Strong       // bold
	Faint        // dimmed
	Code         // something to type
	Entity       // is highlighted, and followed by its Tag and Detail
)

// A Table has a header, which may be nil, and rows of as many cells.
type Table struct {
	Header  []string
	Numeric []bool // by column: aligned to the right; may be shorter than a row
	Rows    [][]Line
}

// Add appends a row.
func (t *Table) Add(cells ...Line) { t.Rows = append(t.Rows, cells) }

func (t Table) numeric(column int) bool { return column < len(t.Numeric) && t.Numeric[column] }

// texts returns the header, blank if there is none, and then the rows, with each cell as a format spells it.
func (t Table) texts(spell func(Line) string) [][]string {
	rows := make([][]string, 1+len(t.Rows))
	for _, name := range t.Header {
		rows[0] = append(rows[0], spell(plain(name)))
	}
	for i, row := range t.Rows {
		for _, cell := range row {
			rows[i+1] = append(rows[i+1], spell(cell))
		}
		if rows[0] == nil {
			rows[0] = make([]string, len(row))
		}
	}
	return rows
}

// A Heat is a heat map.
type Heat struct {
	Corner  string   // what the rows are
	Rows    []Line   // their labels
	Columns []string // tags
	Cells   [][]Cell
}

// A Cell is one square of a heat map.
type Cell struct {
	Text   string
	Level  float64 // of its shade, from 0 to 1
	Closed bool    // ruled out by a mask
}

// Bars is a horizontal bar chart.
type Bars struct {
	Max  float64 // the value of a full bar
	Bars []Bar
}

// A Bar is one bar. Group is given on the first bar of each group.
type Bar struct {
	Group, Label string
	Tag          string // whose colour it has
	Value        float64
	Text         string
}

// A Tree is a forest of nested lines.
type Tree []Node

// A Node is a line with those under it.
type Node struct {
	Line     Line
	Children Tree
}

// A Picture is a figure, and a fallback page for where no image can be shown.
type Picture struct {
	Figure  *plots.Figure
	Instead Page
	// Live, if set, is an interactive version, which replaces both in HTML where scripts may run.
	Live live.Picture
}

func (Title) isBlock()   {}
func (Note) isBlock()    {}
func (Warning) isBlock() {}
func (Advice) isBlock()  {}
func (Line) isBlock()    {}
func (Table) isBlock()   {}
func (Heat) isBlock()    {}
func (Bars) isBlock()    {}
func (Tree) isBlock()    {}
func (Picture) isBlock() {}
