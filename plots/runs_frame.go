package plots

import (
	"math"

	"github.com/tagloom/tagloom/plots/internal/sheet"
)

// A frame is a pair of axes to draw in.
type frame struct {
	*sheet.Sheet
	x, y          axis
	width, height float64
}

func newFrame(x, y axis, width, height float64) frame {
	f := frame{&sheet.Sheet{}, x, y, width, height}
	for _, tick := range y.ticks {
		level := f.place(0, tick).Y
		f.Line(gridLine, at(0, level), at(width, level))
		f.Text(noteFont.Aligned(sheet.End), tickLabel(tick), at(-5, level))
	}
	f.Text(labelFont.Turned().Aligned(sheet.Middle), y.name, at(f.Bounds().Left-9, height/2))
	for _, tick := range x.ticks {
		along := f.place(tick, 0).X
		f.Line(axisLine, at(along, height), at(along, height+3))
		f.Text(noteFont.Aligned(sheet.Middle), tickLabel(tick), at(along, height+10))
	}
	f.Text(labelFont.Aligned(sheet.Middle), x.name, at(width/2, height+23))
	f.Line(axisLine, at(0, 0), at(0, height), at(width, height))
	return f
}

func (f frame) place(x, y float64) sheet.Point {
	return at(f.width*f.x.share(x), f.height*(1-f.y.share(y)))
}

func (f frame) trace(p pen, points []sheet.Point) {
	f.Line(p.line, points...)
	for _, point := range points {
		p.mark(f.Sheet, point)
	}
}

// axisOver runs between round numbers that hold low and high, and are at least 1 apart.
func axisOver(name string, low, high float64) axis {
	step := countAxis(name, int(math.Ceil(high-low))).ticks[1]
	a := axis{name: name, low: step * math.Floor(low/step), high: step * math.Ceil(high/step)}
	a.high = max(a.high, a.low+step)
	for tick := a.low; tick <= a.high; tick += step {
		a.ticks = append(a.ticks, tick)
	}
	return a
}
