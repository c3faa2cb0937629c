package plots

import (
	"cmp"
	"math"
	"slices"

	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/plots/internal/sheet"
)

// Curve draws loss and development F1 by epoch, and rings each best epoch.
// Models with the same name count as seeds of one, and are drawn alike.
func Curve(models ...nerlib.Info) *Figure {
	return &Figure{func(p *page) {
		p.title, p.empty = "Training curves", "There is no model to draw."
		if len(models) > 0 {
			drawCurves(p, models)
		}
	}}
}

// A trace is the curve of one seed.
type trace struct {
	nerlib.Info
	pen pen
}

func drawCurves(p *page, models []nerlib.Info) {
	var names []string
	seeds := map[string][]nerlib.Info{}
	for _, m := range models {
		name := cmp.Or(m.Name, string(m.Kind), "model")
		if seeds[name] = append(seeds[name], m); len(seeds[name]) == 1 {
			names = append(names, name)
		}
		p.synthetic = p.synthetic || m.Synthetic
	}
	names = capped(p, names, mostSeries, "models")
	var traces []trace
	epochs, worst, ringed, diverged := 0, 0.0, false, false
	for i, repeat := range repeats(names) {
		name := names[i]
		if seeds[name][0].Kind == nerlib.MaxEnt {
			p.note("%s is a MaxEnt model, which has no epochs and so no curve.", name)
			continue
		}
		pen := newPen(name, repeat)
		p.legend = append(p.legend, pen.key(withSeeds(name, len(seeds[name]))))
		if slices.ContainsFunc(seeds[name], func(m nerlib.Info) bool { return m.Unfinished }) {
			p.note("%s is unfinished.", name)
		}
		for _, m := range capped(p, seeds[name], 20, "seeds of "+name) {
			traces = append(traces, trace{m, pen})
			for _, e := range m.Curve {
				epochs, ringed = max(epochs, e.Epoch), ringed || e.Epoch == m.BestEpoch
				if diverged = diverged || !finite(e.Loss) || !finite(e.DevF1); finite(e.Loss) {
					worst = max(worst, e.Loss)
				}
			}
		}
	}
	x := epochAxis(epochs)
	p.body = flow([]*sheet.Sheet{
		curvePanel(traces, x, axisUpTo("Loss per token", 1.05*worst), func(e nerlib.Epoch) float64 { return e.Loss }, false),
		curvePanel(traces, x, percentAxis("Development F1"), func(e nerlib.Epoch) float64 { return 100 * e.DevF1 }, true),
	}, math.Inf(1), 16, 0)
	if epochs == 0 && len(traces) > 0 {
		p.note("No epoch has finished yet.")
	}
	if ringed {
		p.note("A ring marks the best epoch.")
	}
	if diverged {
		p.note("Values that are not finite are left out.")
	}
}

// epochAxis spans at least five epochs, so that the first few do not jump about
// in a figure that is redrawn during training.
func epochAxis(epochs int) axis {
	a := countAxis("Epoch", max(epochs, 5))
	if a.ticks[0] = 1; a.ticks[1] == 1 {
		a.ticks = a.ticks[1:]
	}
	room := 0.04 * a.high
	a.low, a.high = 1-room, a.high+room
	return a
}

func curvePanel(traces []trace, x, y axis, value func(nerlib.Epoch) float64, ringBest bool) *sheet.Sheet {
	const width, height, headroom = 210, 140, 7
	s := &sheet.Sheet{}
	place := func(epoch, value float64) sheet.Point { return at(width*x.share(epoch), height*(1-y.share(value))) }
	for _, tick := range y.ticks {
		level := place(0, tick).Y
		s.Line(gridLine, at(0, level), at(width, level))
		s.Text(noteFont.Aligned(sheet.End), tickLabel(tick), at(-4, level))
	}
	s.Text(labelFont.Turned().Aligned(sheet.Middle), y.name, at(s.Bounds().Left-9, height/2))
	for _, tick := range x.ticks {
		along := place(tick, 0).X
		s.Line(axisLine, at(along, height), at(along, height+3))
		s.Text(noteFont.Aligned(sheet.Middle), tickLabel(tick), at(along, height+10))
	}
	s.Text(labelFont.Aligned(sheet.Middle), x.name, at(width/2, height+23))
	s.Line(axisLine, at(0, -headroom), at(0, height), at(width, height))
	var rings []sheet.Point
	for _, t := range traces {
		var points []sheet.Point
		for _, e := range t.Curve {
			if !finite(value(e)) {
				continue
			}
			if points = append(points, place(float64(e.Epoch), value(e))); ringBest && e.Epoch == t.BestEpoch {
				rings = append(rings, points[len(points)-1])
			}
		}
		s.Line(t.pen.line, points...)
		for i := 0; i < len(points); i += 1 + len(points)/20 {
			t.pen.mark(s, points[i])
		}
	}
	for _, centre := range rings {
		s.Circle(sheet.Style{Stroke: ink, Width: 0.8}, centre, 4)
	}
	return s
}

// A pen draws one model's lines. Where an earlier model has the same colour,
// it has other dashes and another marker.
type pen struct {
	line    sheet.Style
	corners int // of its marker; 0 for a dot
}

func newPen(name string, repeat int) pen {
	dashes := [][]float64{nil, {4, 2}, {1.2, 1.8}, {6, 2, 1.2, 2}}
	return pen{sheet.Style{Stroke: Color(name), Width: 1.2, Dashes: dashes[repeat%4]}, []int{0, 3, 4}[repeat%3]}
}

func (p pen) mark(s *sheet.Sheet, centre sheet.Point) {
	solid := sheet.Style{Fill: p.line.Stroke}
	if p.corners == 0 {
		s.Circle(solid, centre, 1.8)
		return
	}
	corners := make([]sheet.Point, p.corners)
	for i := range corners {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(p.corners))
		corners[i] = at(centre.X+2.8*sin, centre.Y-2.8*cos)
	}
	s.Polygon(solid, corners...)
}

func (p pen) key(name string) *sheet.Sheet {
	s := &sheet.Sheet{}
	s.Line(p.line, at(0, 0), at(26, 0))
	p.mark(s, at(13, 0))
	s.Text(labelFont, name, at(30, 0))
	return s
}
