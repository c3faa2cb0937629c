package plots

import (
	"image/color"
	"slices"

	"golang.org/x/image/font"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A bar is one value of a bar chart.
type bar struct {
	value   float64
	text    string // written at its end; a bar without one is a gap
	fill    fill
	whisker [2]float64 // drawn if its ends differ
	y, half float64    // its middle and half its thickness, which barColumn sets
}

// Plot draws the bar with its error bar and its text.
func (b bar) Plot(c draw.Canvas, p *plot.Plot) {
	b.fill.draw(c, vg.Rectangle{Min: place(c, p, 0, b.y+b.half), Max: place(c, p, b.value, b.y-b.half)})
	low, high := place(c, p, b.whisker[0], b.y), place(c, p, b.whisker[1], b.y)
	if low.X < high.X {
		up := vg.Point{Y: 2}
		c.StrokeLines(draw.LineStyle{Color: ink, Width: 0.7},
			[]vg.Point{low, high}, []vg.Point{low.Sub(up), low.Add(up)}, []vg.Point{high.Sub(up), high.Add(up)})
	}
	label := b.GlyphBoxes(p)[0]
	end := vg.Point{X: c.X(label.X), Y: c.Y(label.Y)}
	fill{color: white}.draw(c, label.Add(end)) // covers the grid behind it
	c.FillText(valueFont.Style(), end.Add(vg.Point{X: label.Min.X}), b.text)
}

// GlyphBoxes returns the room that the bar's text takes.
func (b bar) GlyphBoxes(p *plot.Plot) []plot.GlyphBox {
	room := valueFont.Style().Rectangle(b.text).Add(vg.Point{X: 3})
	return []plot.GlyphBox{{X: unit(p.X.Norm(max(b.value, b.whisker[1]))), Y: unit(p.Y.Norm(b.y)), Rectangle: room}}
}

// A barGroup is the bars that share a label.
type barGroup struct {
	label string
	lead  bool // it comes first, sums up the rest, and stands apart from them
	bars  []bar
}

// A fill is a colour, hatched if an earlier series has it too.
type fill struct {
	color  color.RGBA
	repeat int
}

func fills(names []string) []fill {
	all := make([]fill, len(names))
	for i, repeat := range repeats(names) {
		all[i] = fill{Color(names[i]), repeat}
	}
	return all
}

func (f fill) draw(c draw.Canvas, area vg.Rectangle) {
	c.SetColor(f.color)
	c.Fill(area.Path())
	if f.repeat == 0 {
		return
	}
	// Four patterns of stripes, which come again further apart.
	slants := [][]vg.Length{{1}, {-1}, {0}, {1, -1}}[(f.repeat-1)%4]
	spacing, reach := vg.Length(4+3*((f.repeat-1)/4)), area.Size().Y/4
	var stripes vg.Path
	for x := area.Min.X + reach; x <= area.Max.X-reach; x += spacing {
		for _, slant := range slants {
			stripes.Move(vg.Point{X: x - slant*reach, Y: area.Min.Y})
			stripes.Line(vg.Point{X: x + slant*reach, Y: area.Max.Y})
		}
	}
	c.SetLineStyle(draw.LineStyle{Color: white, Width: 0.8})
	c.Stroke(stripes)
}

// Thumbnail draws the fill in a legend.
func (f fill) Thumbnail(c *draw.Canvas) { f.draw(*c, c.Rectangle) }

const (
	barLength = 190 // at the end of the axis
	groupGap  = 6
	mostBars  = 80 // groups in one chart
)

// barChart draws horizontal bars, in up to three columns if one would be tall.
// Every group has the same number of bars.
func barChart(groups []barGroup, scale axis) (columns []panel) {
	const tallest = 640
	pitch := 9.0
	if len(groups[0].bars) == 1 {
		pitch = 10
	}
	rowHeight := pitch*float64(len(groups[0].bars)) + groupGap
	n := min(3, 1+int(float64(len(groups))*rowHeight/tallest))
	for some := range slices.Chunk(groups, (len(groups)+n-1)/n) {
		columns = append(columns, barColumn(some, scale, pitch, rowHeight))
	}
	return columns
}

// barColumn has group i at y = i, and a lead a little higher. The pitch of the bars and the height of a group are in points.
func barColumn(groups []barGroup, scale axis, pitch, rowHeight float64) panel {
	point := 1 / rowHeight // along y
	rows := axis{low: -0.5, high: float64(len(groups)) - 0.5}
	if groups[0].lead {
		rows.low -= groupGap * point
	}
	column := newPanel(scale, rows, barLength, vg.Length((rows.high-rows.low)*rowHeight))
	column.Add(plotterFunc(func(c draw.Canvas, p *plot.Plot) {
		for _, x := range gridAt(p.X) {
			c.StrokeLine2(gridLine, c.X(x), c.Min.Y, c.X(x), c.Max.Y)
		}
	}))
	names := make([]plot.Tick, len(groups))
	for i, g := range groups {
		names[i] = plot.Tick{Value: float64(i), Label: g.label}
		if g.lead {
			names[i].Value = rows.low + 0.5
		}
		for k, b := range g.bars {
			b.y, b.half = names[i].Value+(float64(k)-float64(len(g.bars)-1)/2)*pitch*point, (pitch-1)/2*point
			if b.text != "" {
				column.Add(b)
			}
		}
	}
	column.nameRows(names)
	if groups[0].lead {
		column.Y.Tick.Label.Handler = emphasis{column.Y.Tick.Label.Handler, groups[0].label}
	}
	return column
}

// An emphasis sets one label in bold, since the ticks of an axis all have one style.
type emphasis struct {
	text.Handler
	label string
}

func (e emphasis) Draw(c vg.Canvas, label string, style text.Style, at vg.Point) {
	if label == e.label {
		style.Font.Weight = font.WeightBold
	}
	e.Handler.Draw(c, label, style, at)
}
