package plots

import (
	"slices"

	"gonum.org/v1/plot/plotter"

	"github.com/tagloom/tagloom/internal/count"
	"github.com/tagloom/tagloom/nerlib/experiment"
)

// drawActive draws F1 against the tokens that were labelled, with a horizontal line for the whole corpus.
func drawActive(p *page, r *experiment.Results) {
	p.title = "F1 against the tokens labelled in " + r.Results[0].Test
	series := seriesName(r)
	most, low, high := 1, 100.0, 0.0
	for _, one := range r.Results {
		low, high = min(low, 100*(one.F1-one.Spread)), max(high, 100*(one.F1+one.Spread))
	}
	for _, point := range r.Curve {
		most = max(most, point.Tokens)
	}
	x := countAxis("Tokens labelled", int(1.04*float64(most)))
	frame := newFrame(x, axisOver("F1 (%)", max(0, low-1), min(100, high+1)), 320, 200)
	for i, name := range capped(p, count.Distinct(r.Results, series), mostSeries, "curves") {
		results := slices.DeleteFunc(slices.Clone(r.Results), func(one experiment.Result) bool { return series(one) != name })
		pen := newPen(seriesColor(results[0].Side.String()), i/3)
		if results[0].Side == experiment.Whole {
			frame.Add(line(pen.line, plotter.XY{Y: 100 * results[0].F1}, plotter.XY{X: x.high, Y: 100 * results[0].F1}))
			p.key(name+" corpus", &plotter.Line{LineStyle: pen.line})
			continue
		}
		var points plotter.XYs
		whisker := pen.line
		whisker.Width, whisker.Dashes = 0.6, nil
		for _, one := range results {
			at := plotter.XY{X: float64(one.Tokens), Y: 100 * one.F1}
			points = append(points, at)
			frame.Add(line(whisker, plotter.XY{X: at.X, Y: at.Y - 100*one.Spread}, plotter.XY{X: at.X, Y: at.Y + 100*one.Spread}))
		}
		frame.Add(pen.trace(points))
		p.key(name, pen)
	}
	p.add(frame)
	if len(r.Seeds) > 1 {
		p.note("Error bars show one standard deviation over seeds.")
	}
}
