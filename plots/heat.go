package plots

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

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
		p.title, p.empty = "Confusions", "There are no gold or predicted entities."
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
	kept, tags := topTags(p, e.Labels, involved, "tags, the most frequent")
	m := heatMap{rows: tags, columns: tags, rowsAreTags: true, caption: "Predicted"}
	m.cell = func(row, column int) (float64, string) {
		n := entry(e.Confusion, kept[row], kept[column])
		if n == 0 {
			return 0, ""
		}
		return float64(n) / gold[kept[row]], strconv.Itoa(n)
	}
	table := m.panel()
	table.Y.Label.Text = "Gold"
	p.add(table)
	p.legend = []*sheet.Sheet{shadeKey("Share of the row")}
	p.note("Cells count spans. A span that has no exact match is counted as confused with O.")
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
		p.about(m.About)
		if len(m.Tokens) > 0 {
			drawMarginals(p, m)
		}
	}}
}

func drawMarginals(p *page, m *nerlib.Marginals) {
	tokens, tables := capped(p, m.Tokens, mostTokens, "tokens"), capped(p, m.Tables(), mostSeries, "heads")
	hasParents := false
	for _, table := range tables {
		summed, parents := table.Summed()
		hasParents = hasParents || len(parents) > 0
		mass := make([]float64, len(table.Tags))
		for t := range tokens {
			for tag := range mass {
				mass[tag] += unit(entry(summed, t, tag))
			}
		}
		kept, tags := topTags(p, table.Tags, mass, phrase("tags", "of", table.Name)+", the most probable")
		head := heatMap{rows: tokens, columns: tags, cell: func(t, column int) (float64, string) {
			probability := entry(summed, t, kept[column])
			if probability < 0.005 {
				return 0, ""
			}
			return probability, fmt.Sprintf("%.2f", probability)
		}}.panel()
		head.Title.Text = table.Name
		p.add(head)
	}
	p.legend = []*sheet.Sheet{shadeKey("Probability")}
	p.note("A blank cell is below 0.005.")
	if hasParents {
		p.note("A parent's column includes the tags under it.")
	}
}

func entry[T int | float64](table [][]T, row, column int) T {
	if row < len(table) && column < len(table[row]) {
		return table[row][column]
	}
	return 0
}

// topTags returns the tags that a heat map has room for, and their indices, in
// their own order. Other is always among them.
func topTags(p *page, tags []string, weights []float64, what string) (kept []int, names []string) {
	for i, tag := range tags {
		kept = append(kept, i)
		if tag == hierarchy.Other {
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

// A heatMap is a [plot.Plotter] of shaded cells whose columns are tags. A cell's x and y are its column and its row.
type heatMap struct {
	rows, columns []string
	rowsAreTags   bool
	caption       string // of the columns
	cell          func(row, column int) (share float64, text string)
}

// horizontal reports whether the columns' labels are few and short enough not to be rotated.
func (m heatMap) horizontal() bool { return len(m.columns) <= 8 && labelFont.Width(m.columns...) <= 50 }

// header returns the style of the columns' labels, and how high they reach above the cells.
func (m heatMap) header() (text.Style, vg.Length) {
	const gap = 8
	if m.horizontal() {
		return centredAbove(labelFont), gap + vg.Length(labelFont.Height())
	}
	turned := labelFont.Turned().Within(130) // or one long tag would push the whole table down the page
	return turned.Style(), gap + vg.Length(turned.Width(m.columns...))
}

func (m heatMap) panel() panel {
	width, height := 15.0, 15.0
	names := make([]plot.Tick, len(m.rows))
	for row, name := range m.rows {
		names[row] = plot.Tick{Value: float64(row), Label: name}
		for column := range m.columns {
			_, text := m.cell(row, column)
			width = max(width, valueFont.Width(text)+5)
		}
	}
	if m.horizontal() {
		width = max(width, 30, labelFont.Width(m.columns...)+8)
	}
	if m.rowsAreTags && len(m.rows) <= 12 {
		width, height = max(width, 24), 24
	}
	columns, rows := float64(len(m.columns)), float64(len(m.rows))
	p := newPanel(axis{low: -0.5, high: columns - 0.5}, axis{low: -0.5, high: rows - 0.5}, vg.Length(width*columns), vg.Length(height*rows))
	p.HideAxes()
	p.nameRows(names)
	p.Y.Padding, p.Y.Label.TextStyle = 5.5, centredAbove(headingFont)
	p.Add(m)
	return p
}

// Plot draws the cells, and over them the columns' labels, for which gonum has no axis.
func (m heatMap) Plot(c draw.Canvas, p *plot.Plot) {
	area := func(row, column int) vg.Rectangle {
		x, y := float64(column), float64(row)
		return vg.Rectangle{Min: place(c, p, x-0.5, y+0.5), Max: place(c, p, x+0.5, y-0.5)}
	}
	var grid [][]vg.Point
	for row, name := range m.rows {
		for column := range m.columns {
			share, text := m.cell(row, column)
			if cell := (draw.Canvas{Rectangle: area(row, column)}); text != "" {
				fill{color: shade(share)}.draw(c, cell.Rectangle)
				c.FillText(valueFont.Aligned(sheet.Middle).In(legibleOn(shade(share))).Style(), cell.Center(), text)
			}
		}
		first := area(row, 0)
		grid = append(grid, []vg.Point{first.Min, {X: c.Max.X, Y: first.Min.Y}})
		if m.rowsAreTags {
			fill{color: Color(name)}.draw(c, rectangle(c.Min.X-4.5, first.Min.Y+1, 3, first.Size().Y-2))
		}
	}
	style, height := m.header()
	for column, tag := range m.columns {
		first := area(0, column)
		grid = append(grid, []vg.Point{first.Max, {X: first.Max.X, Y: c.Min.Y}})
		fill{color: Color(tag)}.draw(c, rectangle(first.Min.X+1, c.Max.Y+1.5, first.Size().X-2, 3))
		c.FillText(style, vg.Point{X: (first.Min.X + first.Max.X) / 2, Y: c.Max.Y + 8}, tag)
	}
	c.FillText(centredAbove(headingFont), vg.Point{X: c.Center().X, Y: c.Max.Y + height + captionGap}, m.caption)
	c.StrokeLines(gridLine, grid...)
	c.SetLineStyle(axisLine)
	c.Stroke(c.Path())
}

const captionGap = 5

// GlyphBoxes returns the room that the columns' labels and their caption take.
func (m heatMap) GlyphBoxes(*plot.Plot) []plot.GlyphBox {
	_, height := m.header()
	if m.caption != "" {
		height += captionGap + vg.Length(headingFont.Height())
	}
	return []plot.GlyphBox{{Y: 1, Rectangle: rectangle(0, 0, 0, height)}}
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
