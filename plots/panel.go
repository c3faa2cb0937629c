package plots

import (
	"image/color"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/tagloom/tagloom/plots/internal/sheet"
)

// A panel is a plot and the size of its data area, to which its axes and labels add what they need.
type panel struct {
	*plot.Plot
	size vg.Point
}

func newPanel(x, y axis, width, height vg.Length) panel {
	p := plot.New()
	p.Title.TextStyle, p.Title.Padding = headingFont.Aligned(sheet.Middle).Within(widestText).Style(), 6
	p.Title.TextStyle.YAlign = draw.YTop
	p.Legend.TextStyle = labelFont.Style()
	p.Legend.TextStyle.YAlign = draw.YBottom
	for to, from := range map[*plot.Axis]axis{&p.X: x, &p.Y: y} {
		to.Min, to.Max, to.LineStyle, to.Padding = from.low, from.high, axisLine, 0
		to.Label.Text, to.Label.TextStyle, to.Label.Padding = from.name, centredAbove(labelFont), 4
		to.Tick.Marker, to.Tick.LineStyle, to.Tick.Length = from, axisLine, 3
	}
	p.X.Tick.Label, p.Y.Tick.Label = noteFont.Aligned(sheet.Middle).Style(), noteFont.Aligned(sheet.End).Style()
	p.X.Tick.Label.YAlign = draw.YTop
	return panel{p, vg.Point{X: width, Y: height}}
}

// newFrame returns a panel with a horizontal line at each tick, for curves.
func newFrame(x, y axis, width, height vg.Length) panel {
	frame := newPanel(x, y, width, height)
	frame.Add(plotterFunc(func(c draw.Canvas, p *plot.Plot) {
		for _, y := range gridAt(p.Y) {
			c.StrokeLine2(gridLine, c.Min.X, c.Y(y), c.Max.X, c.Y(y))
		}
	}))
	return frame
}

// gridAt returns how far along an axis its ticks lie, but for one at its start: plotter.Grid would paint over the other axis there.
func gridAt(a plot.Axis) (shares []float64) {
	for _, tick := range a.Tick.Marker.Ticks(a.Min, a.Max) {
		if !tick.IsMinor() && tick.Value > a.Min {
			shares = append(shares, unit(a.Norm(tick.Value)))
		}
	}
	return shares
}

// nameRows makes the y axis a list of names, from the top down.
func (p panel) nameRows(names []plot.Tick) {
	p.Y.Scale = plot.InvertedScale{Normalizer: plot.LinearScale{}}
	p.Y.Tick.Marker, p.Y.Tick.Label = plot.ConstantTicks(names), labelFont.Aligned(sheet.End).Style()
	p.Y.Tick.Color = color.Transparent // the marks only keep the names off the axis
}

// centredAbove returns a font as the style of text that is centred over its point.
func centredAbove(f sheet.Font) text.Style {
	style := f.Aligned(sheet.Middle).Style()
	style.YAlign = draw.YBottom
	return style
}

func rectangle(left, bottom, width, height vg.Length) vg.Rectangle {
	return vg.Rectangle{Min: vg.Point{X: left, Y: bottom}, Max: vg.Point{X: left + width, Y: bottom + height}}
}

// A plotterFunc is a [plot.Plotter] that needs no room outside the data area.
type plotterFunc func(draw.Canvas, *plot.Plot)

func (f plotterFunc) Plot(c draw.Canvas, p *plot.Plot) { f(c, p) }

// place returns the point of a pair of values, or the nearest in the data area.
func place(c draw.Canvas, p *plot.Plot, x, y float64) vg.Point {
	return vg.Point{X: c.X(unit(p.X.Norm(x))), Y: c.Y(unit(p.Y.Norm(y)))}
}

// sheet draws the panel with the top of its data area at y = 0, so that panels line up, and a heading over the middle of that area.
func (p panel) sheet(heading string) *sheet.Sheet {
	bare := *p.Plot
	bare.Title.Text, bare.BackgroundColor = "", nil
	const ample = 500 // for axes and labels
	s := &sheet.Sheet{}
	c := s.Canvas(vg.Rectangle{Max: p.size.Add(vg.Point{X: ample, Y: ample})})
	for range 2 { // the margins change a little with the size
		c.Max = c.Max.Add(p.size).Sub(bare.DataCanvas(c).Size())
	}
	data := bare.DataCanvas(c)
	c.Rectangle = c.Add(vg.Point{Y: -data.Max.Y})
	bare.Draw(c)
	above := c.Max.Y + p.Title.Padding + p.Title.TextStyle.Height(heading)
	c.FillText(p.Title.TextStyle, vg.Point{X: data.Center().X, Y: above}, heading)
	return s
}
