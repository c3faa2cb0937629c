package plots

import (
	"image/color"
	"slices"

	"github.com/tagloom/tagloom/plots/internal/sheet"
)

// A bar is one value of a bar chart.
type bar struct {
	value   float64
	text    string // written at its end; a bar without one is a gap
	fill    fill
	whisker [2]float64 // drawn if its ends differ
}

// A barGroup is the bars that share a label.
type barGroup struct {
	label string
	lead  bool // it sums up the rest, and stands apart from them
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

func (f fill) draw(s *sheet.Sheet, b sheet.Box) {
	s.Rect(sheet.Style{Fill: f.color}, b)
	if f.repeat == 0 {
		return
	}
	// Four patterns of stripes, which come again further apart.
	slants := [][]float64{{1}, {-1}, {0}, {1, -1}}[(f.repeat-1)%4]
	spacing, reach := float64(4+3*((f.repeat-1)/4)), b.Height()/4
	var stripes [][2]sheet.Point
	for x := b.Left + reach; x <= b.Right-reach; x += spacing {
		for _, slant := range slants {
			stripes = append(stripes, [2]sheet.Point{at(x-slant*reach, b.Bottom), at(x+slant*reach, b.Top)})
		}
	}
	s.Lines(sheet.Style{Stroke: white, Width: 0.8}, stripes)
}

// key returns the fill's entry in a legend.
func (f fill) key(name string) *sheet.Sheet {
	s := &sheet.Sheet{}
	f.draw(s, box(0, -4, 20, 8))
	s.Text(labelFont, name, at(24, 0))
	return s
}

const (
	barLength = 190 // at the end of the axis
	groupGap  = 6
	mostBars  = 80 // groups in one chart
)

// barChart draws horizontal bars, in up to three columns if one would be tall.
// Every group has the same number of bars.
func barChart(groups []barGroup, scale axis) *sheet.Sheet {
	const tallest = 640
	pitch := 9.0
	if len(groups[0].bars) == 1 {
		pitch = 10
	}
	height := float64(len(groups)) * (pitch*float64(len(groups[0].bars)) + groupGap)
	n := min(3, 1+int(height/tallest))
	s, left := &sheet.Sheet{}, 0.0
	for some := range slices.Chunk(groups, (len(groups)+n-1)/n) {
		left = s.Place(barColumn(some, scale, pitch), at(left, 0)).Right + 18
	}
	return s
}

func barColumn(groups []barGroup, scale axis, pitch float64) *sheet.Sheet {
	s := &sheet.Sheet{}
	tops, bottom := make([]float64, len(groups)), groupGap/2.0
	for i, g := range groups {
		tops[i], bottom = bottom, bottom+pitch*float64(len(g.bars))+groupGap
		if g.lead {
			bottom += groupGap
		}
	}
	x := func(value float64) float64 { return barLength * scale.share(value) }
	for _, tick := range scale.ticks {
		s.Line(gridLine, at(x(tick), 0), at(x(tick), bottom))
		s.Text(noteFont.Aligned(sheet.Middle), tickLabel(tick), at(x(tick), bottom+8))
	}
	s.Text(labelFont.Aligned(sheet.Middle), scale.name, at(barLength/2, bottom+21))
	for i, g := range groups {
		font := labelFont
		if g.lead {
			font = headingFont
		}
		s.Text(font.Aligned(sheet.End), g.label, at(-6, tops[i]+pitch*float64(len(g.bars))/2))
		for k, b := range g.bars {
			if b.text == "" {
				continue
			}
			y, end := tops[i]+pitch*(float64(k)+0.5), x(b.value)
			b.fill.draw(s, box(0, y-pitch/2+0.5, end, pitch-1))
			if low, high := x(b.whisker[0]), x(b.whisker[1]); low < high {
				s.Lines(sheet.Style{Stroke: ink, Width: 0.7}, [][2]sheet.Point{
					{at(low, y), at(high, y)}, {at(low, y-2), at(low, y+2)}, {at(high, y-2), at(high, y+2)}})
				end = max(end, high)
			}
			s.Rect(sheet.Style{Fill: white}, s.Text(valueFont, b.text, at(end+3, y))) // hides the grid behind it
		}
	}
	s.Line(axisLine, at(0, 0), at(0, bottom), at(barLength, bottom))
	return s
}
