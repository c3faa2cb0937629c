package plots

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"slices"
	"strconv"

	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/plots/internal/sheet"
)

const (
	mostColumns = 64 // tags in a heat map
	mostTokens  = 80
)

// Confusion draws gold tags against predicted ones. A cell's shade is its share
// of its row, so rare tags show as clearly as common ones.
func Confusion(e *nerlib.Errors) *Figure {
	return &Figure{func(p *page) {
		p.title, p.empty = "Confusions", "No entity is marked or predicted, so none can be confused."
		if e != nil {
			p.title = phrase(phrase(p.title, "of", e.Model), "on", e.Corpus)
			p.about(e.About)
			drawConfusion(p, e)
		}
	}}
}

func drawConfusion(p *page, e *nerlib.Errors) {
	gold, involved, total := make([]float64, len(e.Labels)), make([]float64, len(e.Labels)), 0.0
	for i := range e.Labels {
		for j := range e.Labels {
			n := float64(entry(e.Confusion, i, j))
			gold[i], total = gold[i]+n, total+n
			involved[i] += n
			involved[j] += n
		}
	}
	if total == 0 {
		return
	}
	kept, tags := heaviest(p, e.Labels, involved, "tags, the most frequent")
	m := heatMap{rows: tags, columns: tags, rowsAreTags: true, heading: "Predicted", side: "Gold"}
	m.cell = func(row, column int) (float64, string) {
		n := entry(e.Confusion, kept[row], kept[column])
		if n == 0 {
			return 0, ""
		}
		return float64(n) / gold[kept[row]], strconv.Itoa(n)
	}
	p.body, p.legend = m.draw(), []*sheet.Sheet{shadeKey("Share of the row")}
	p.note("Cells count spans. One that has no exact counterpart counts against O.")
}

// Marginals draws the probability of each tag at each token, with a panel for
// each head of a model that has several.
func Marginals(m *nerlib.Marginals) *Figure {
	return &Figure{func(p *page) {
		p.title, p.empty = "Marginals", "The text has no tokens."
		if m == nil {
			return
		}
		p.title = phrase(p.title, "of", m.Model)
		if p.about(m.About); len(m.Tokens) > 0 {
			drawMarginals(p, m)
		}
	}}
}

func drawMarginals(p *page, m *nerlib.Marginals) {
	tokens, tables := capped(p, m.Tokens, mostTokens, "tokens"), capped(p, m.Heads, mostSeries, "heads")
	if len(tables) == 0 {
		tables = []nerlib.Table{m.Table}
	}
	var panels []heatMap
	for _, table := range tables {
		mass := make([]float64, len(table.Tags))
		for t := range tokens {
			for tag := range mass {
				mass[tag] += unit(entry(table.Marginals, t, tag))
			}
		}
		kept, tags := heaviest(p, table.Tags, mass, phrase("tags", "of", table.Name)+", the most probable")
		panels = append(panels, heatMap{rows: tokens, columns: tags, heading: table.Name, cell: func(t, column int) (float64, string) {
			probability := entry(table.Marginals, t, kept[column])
			if probability < 0.005 {
				return 0, ""
			}
			return probability, fmt.Sprintf("%.2f", probability)
		}})
	}
	// Headers of one height keep a token on one level across the panels.
	var drawn []*sheet.Sheet
	header := 0.0
	for _, panel := range panels {
		header = max(header, panel.headerHeight())
	}
	for _, panel := range panels {
		panel.header = header
		drawn = append(drawn, panel.draw())
	}
	p.body, p.legend = flow(drawn, 920, 20, 16), []*sheet.Sheet{shadeKey("Probability")}
	p.note("A blank cell is below 0.005.")
}

func entry[T int | float64](table [][]T, row, column int) T {
	if row < len(table) && column < len(table[row]) {
		return table[row][column]
	}
	return 0
}

// heaviest returns the tags that a heat map has room for, and their indices, in
// their own order. Other is always among them.
func heaviest(p *page, tags []string, weights []float64, what string) (kept []int, names []string) {
	for i, tag := range tags {
		if kept = append(kept, i); tag == hierarchy.Other {
			weights[i] = math.Inf(1)
		}
	}
	slices.SortStableFunc(kept, func(a, b int) int { return cmp.Compare(weights[b], weights[a]) })
	kept = capped(p, kept, mostColumns, what)
	slices.Sort(kept)
	for _, i := range kept {
		names = append(names, tags[i])
	}
	return kept, names
}

// A heatMap is a table of shaded cells whose columns are tags.
type heatMap struct {
	rows, columns []string
	rowsAreTags   bool
	heading, side string  // above the columns, and beside the rows
	header        float64 // the least height of the columns' labels
	cell          func(row, column int) (share float64, text string)
}

// turnedFont keeps one long tag from pushing the whole table down the page.
var turnedFont = labelFont.Turned().Within(130)

// level reports whether the columns' labels are few and short enough not to be turned.
func (m heatMap) level() bool { return len(m.columns) <= 8 && labelFont.Width(m.columns...) <= 50 }

func (m heatMap) headerHeight() float64 {
	if m.level() {
		return max(m.header, labelFont.Height())
	}
	return max(m.header, turnedFont.Width(m.columns...))
}

func (m heatMap) draw() *sheet.Sheet {
	s, width, height := &sheet.Sheet{}, 15.0, 15.0
	for row := range m.rows {
		for column := range m.columns {
			_, text := m.cell(row, column)
			width = max(width, valueFont.Width(text)+5)
		}
	}
	if m.level() {
		width = max(width, 30, labelFont.Width(m.columns...)+8)
	}
	if m.rowsAreTags && len(m.rows) <= 12 {
		width, height = max(width, 24), 24
	}
	whole := box(0, 0, width*float64(len(m.columns)), height*float64(len(m.rows)))
	for row := range m.rows {
		for column := range m.columns {
			if share, text := m.cell(row, column); text != "" {
				cell := box(width*float64(column), height*float64(row), width, height)
				s.Rect(sheet.Style{Fill: shade(share)}, cell)
				s.Text(valueFont.Aligned(sheet.Middle).In(legibleOn(shade(share))), text, cell.Centre())
			}
		}
	}
	var grid [][2]sheet.Point
	for row, label := range m.rows {
		top := height * float64(row)
		grid = append(grid, [2]sheet.Point{at(0, top), at(whole.Right, top)})
		s.Text(labelFont.Aligned(sheet.End), label, at(-8, top+height/2))
		if m.rowsAreTags {
			s.Rect(sheet.Style{Fill: Color(label)}, box(-4.5, top+1, 3, height-2))
		}
	}
	for column, tag := range m.columns {
		left := width * float64(column)
		grid = append(grid, [2]sheet.Point{at(left, 0), at(left, whole.Bottom)})
		s.Rect(sheet.Style{Fill: Color(tag)}, box(left+1, -4.5, width-2, 3))
		if m.level() {
			s.Text(labelFont.Aligned(sheet.Middle), tag, at(left+width/2, -8-labelFont.Height()/2))
		} else {
			s.Text(turnedFont, tag, at(left+width/2, -8))
		}
	}
	s.Lines(gridLine, grid)
	s.Rect(axisLine, whole)
	s.Text(headingFont.Turned().Aligned(sheet.Middle), m.side, at(s.Bounds().Left-10, whole.Centre().Y))
	s.Text(headingFont.Aligned(sheet.Middle), m.heading, at(whole.Centre().X, -18-m.headerHeight()))
	return s
}

// shade darkens steadily from 0 to 1, so it reads in greyscale too.
func shade(share float64) color.RGBA { return blend(rgb(0xF0F6FB), rgb(0x08457E), unit(share)) }

func shadeKey(name string) *sheet.Sheet {
	const steps, step = 10, 8
	s := &sheet.Sheet{}
	left := s.Text(noteFont, name+":  0", at(0, 0)).Right + 4
	for i := range steps {
		s.Rect(sheet.Style{Fill: shade(float64(i) / (steps - 1))}, box(left+float64(i*step), -4, step, 8))
	}
	s.Text(noteFont, "1", at(left+steps*step+4, 0))
	return s
}
