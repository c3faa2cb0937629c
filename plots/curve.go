package plots

import (
	"cmp"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/tagloom/tagloom/nerlib"
)

// Curve draws loss and development F1 by epoch, and rings each epoch that was kept.
// Where no model has a dev F1, it draws the loss alone.
// Models with the same name count as seeds of one, and are drawn alike.
func Curve(models ...nerlib.Info) *Figure {
	return &Figure{func(p *page) {
		p.title, p.empty = "Training curves", "There is no model to draw."
		if len(models) > 0 {
			drawCurves(p, models)
		}
	}}
}

func drawCurves(p *page, models []nerlib.Info) {
	var names []string
	seeds := map[string][]nerlib.Info{}
	for _, m := range models {
		name := cmp.Or(m.Name, string(m.Kind), "model")
		if seeds[name] == nil {
			names = append(names, name)
		}
		seeds[name] = append(seeds[name], m)
		p.synthetic = p.synthetic || m.Synthetic
	}
	names = capped(p, names, mostSeries, "models")
	var losses, scores []plot.Plotter
	var best plotter.XYs
	var unscored []string
	epochs, worst, diverged := 0, 0.0, false
	for i, repeat := range repeats(names) {
		name := names[i]
		if seeds[name][0].Kind == nerlib.MaxEnt {
			p.note("%s is a MaxEnt model, which has no epochs and so no curve.", name)
			continue
		}
		pen := newPen(name, repeat)
		p.key(withSeeds(name, len(seeds[name])), pen)
		if slices.ContainsFunc(seeds[name], func(m nerlib.Info) bool { return m.Unfinished }) {
			p.note("%s is unfinished.", name)
		}
		if slices.ContainsFunc(seeds[name], nerlib.Info.HasSampledCurve) {
			p.note("The F1 of %s is on a sample of the dev data, and its ring on all of it.", name)
		}
		for _, m := range capped(p, seeds[name], 20, "seeds of "+name) {
			var loss, f1 plotter.XYs
			if !m.HasDevF1() {
				unscored = append(unscored, name)
			}
			for _, e := range m.Curve {
				epochs, diverged = max(epochs, e.Epoch), diverged || !finite(e.Loss) || !finite(e.DevF1)
				if finite(e.Loss) {
					loss, worst = append(loss, plotter.XY{X: float64(e.Epoch), Y: e.Loss}), max(worst, e.Loss)
				}
				if finite(e.DevF1) && m.HasDevF1() {
					f1 = append(f1, plotter.XY{X: float64(e.Epoch), Y: 100 * e.DevF1})
				}
				if finite(e.DevF1) && m.HasDevF1() && e.Epoch == m.BestEpoch {
					best = append(best, plotter.XY{X: float64(e.Epoch), Y: 100 * cmp.Or(m.DevF1, e.DevF1)})
				}
			}
			losses, scores = append(losses, pen.trace(loss)), append(scores, pen.trace(f1))
		}
	}
	lossAxis := axis{name: "Loss per token", high: min(max(cmp.Or(1.05*worst, 1), 1e-9), 1e30)}
	left, right := newFrame(epochAxis(epochs), lossAxis, 210, 140), newFrame(epochAxis(epochs), percentAxis("Development F1"), 210, 140)
	left.X.Tick.Marker, right.X.Tick.Marker = plot.TickerFunc(epochTicks), plot.TickerFunc(epochTicks)
	left.Add(losses...)
	right.Add(scores...)
	right.Add(marks(draw.GlyphStyle{Color: ink, Radius: 4, Shape: draw.RingGlyph{}}, best))
	if len(unscored) > 0 && len(unscored) == len(losses) {
		p.add(left)
	} else {
		p.add(left, right)
	}
	if epochs == 0 && len(losses) > 0 {
		p.note("No epoch has finished yet.")
	}
	for _, name := range slices.Compact(unscored) {
		p.note("The dev data of %s cannot measure its accuracy, so it has no F1.", name)
	}
	if len(best) > 0 {
		p.note("A ring marks the epoch that was kept.")
	}
	if diverged {
		p.note("Values that are not finite are left out.")
	}
}

// epochAxis spans at least five epochs, so that the first few do not jump about
// in a figure that is redrawn during training.
func epochAxis(epochs int) axis {
	last := float64(max(epochs, 5))
	return axis{name: "Epoch", low: 1 - 0.04*last, high: 1.04 * last}
}

// epochTicks has the first epoch in place of 0.
func epochTicks(low, high float64) []plot.Tick {
	later := slices.DeleteFunc(axis{leastStep: 1}.Ticks(low, high), func(t plot.Tick) bool { return t.Value <= 1 })
	return append([]plot.Tick{{Value: 1, Label: "1"}}, later...)
}

// A pen draws one model's lines. Where an earlier model has the same colour,
// it has other dashes and another marker.
type pen struct {
	line   draw.LineStyle
	marker draw.GlyphStyle
}

func newPen(name string, repeat int) pen {
	dashes := [][]vg.Length{nil, {4, 2}, {1.2, 1.8}, {6, 2, 1.2, 2}}
	markers := []draw.GlyphStyle{
		{Shape: draw.CircleGlyph{}, Radius: 1.8}, {Shape: draw.PyramidGlyph{}, Radius: 2.4}, {Shape: draw.BoxGlyph{}, Radius: 2.2},
	}
	p := pen{draw.LineStyle{Color: Color(name), Width: 1.2, Dashes: dashes[repeat%4]}, markers[repeat%3]}
	p.marker.Color = p.line.Color
	return p
}

// trace joins the points, and marks up to twenty of them.
func (p pen) trace(points plotter.XYs) plotterFunc {
	var marked plotter.XYs
	for i := 0; i < len(points); i += 1 + len(points)/20 {
		marked = append(marked, points[i])
	}
	return func(c draw.Canvas, on *plot.Plot) {
		line(p.line, points...)(c, on)
		marks(p.marker, marked)(c, on)
	}
}

// Thumbnail draws the pen in a legend.
func (p pen) Thumbnail(c *draw.Canvas) {
	(&plotter.Line{LineStyle: p.line}).Thumbnail(c)
	c.DrawGlyph(p.marker, c.Center())
}

// line and marks are gonum's plotters without their margins, which would pull the two axes apart.
func line(style draw.LineStyle, points ...plotter.XY) plotterFunc {
	return (&plotter.Line{XYs: points, LineStyle: style}).Plot
}

func marks(style draw.GlyphStyle, points plotter.XYs) plotterFunc {
	return (&plotter.Scatter{XYs: points, GlyphStyle: style}).Plot
}
