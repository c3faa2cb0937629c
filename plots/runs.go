package plots

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot/plotter"

	"github.com/tagloom/tagloom/internal/count"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/experiment"
)

// Experiment draws a run: Hier's lead against collisions for an extension, F1
// by test corpus for an integration, F1 by domain, or F1 against training size or tokens labelled.
func Experiment(r *experiment.Results) *Figure {
	return &Figure{func(p *page) {
		if r == nil {
			return
		}
		p.title, p.empty, p.synthetic = "The run "+r.Name, "No result is ready yet.", r.Synthetic
		p.facts = []string{string(r.Match) + " matching", "one seed"}
		if len(r.Seeds) > 1 {
			p.facts[1] = fmt.Sprintf("mean of %d seeds", len(r.Seeds))
		}
		if r.Decode != "" {
			p.facts = append(p.facts, string(r.Decode)+" decoding")
		}
		switch {
		case len(r.Results) == 0:
		case r.Experiment == "curve":
			drawSizes(p, r)
		case r.Experiment == "active":
			drawActive(p, r)
		case r.Experiment == "extension" && len(withLead(r)) > 0:
			drawLeads(p, r)
		default:
			drawResults(p, r)
		}
		if r.Done < r.Jobs {
			p.note("Only %d of %d jobs are done.", r.Done, r.Jobs)
		}
	}}
}

// seriesName returns how to name the results that are drawn alike.
func seriesName(r *experiment.Results) func(experiment.Result) string {
	several := len(count.Distinct(r.Results, func(r experiment.Result) string { return r.Model })) > 1
	return func(r experiment.Result) string {
		switch {
		case r.Side == "":
			return r.Model
		case several:
			return r.Model + ", " + r.Side.String()
		}
		return r.Side.String()
	}
}

// seriesColor returns the name whose colour a series takes, so that the series of one figure have distinct colours.
func seriesColor(name string) string {
	standIn, found := map[string]string{"in-domain": "hier", "mixed": "concat", "routed": "indep", experiment.UpperBound: "o",
		"chosen": "hier", "random": "concat", "whole": "o"}[name]
	if found {
		return standIn
	}
	return name
}

func drawResults(p *page, r *experiment.Results) {
	p.title = "F1 in the run " + r.Name
	series := seriesName(r)
	group := func(r experiment.Result) string {
		if r.Tag != "" {
			return fmt.Sprintf("%s: %s + %s", r.Tag, r.Base, r.Extending)
		}
		return r.Test
	}
	names := capped(p, count.Distinct(r.Results, series), mostSeries, "models")
	colours := make([]string, len(names))
	for i, name := range names {
		colours[i] = seriesColor(name)
		if strings.HasSuffix(name, " alone") {
			colours[i] = "o" // grey, for a single-corpus model
		}
	}
	paint := fills(colours)
	for i, name := range names {
		p.key(name, paint[i])
	}
	var groups []barGroup
	for _, label := range capped(p, count.Distinct(r.Results, group), mostBars, "tests") {
		g := barGroup{label: label, lead: label == experiment.AllDomains, bars: make([]bar, len(names))}
		for _, one := range r.Results {
			if i := slices.Index(names, series(one)); i >= 0 && group(one) == label {
				g.bars[i] = percentBar(one.F1, one.F1-one.Spread, one.F1+one.Spread, paint[i])
			}
		}
		if g.lead {
			groups = slices.Insert(groups, 0, g)
		} else {
			groups = append(groups, g)
		}
	}
	p.add(barChart(groups, percentAxis("F1"))...)
	if len(r.Seeds) > 1 {
		p.note("Error bars show one standard deviation over seeds.")
	}
}

func drawLeads(p *page, r *experiment.Results) {
	p.title, p.facts = "Hier's lead against collisions", append(p.facts, string(r.Consolidate)+" consolidation")
	most, low, high := 1.0, 0.0, 0.0
	for _, lead := range withLead(r) {
		most, low, high = max(most, lead.Collisions), min(low, 100*(*lead.Lead)), max(high, 100*(*lead.Lead))
	}
	x := countAxis("Collisions of the baseline (tokens)", int(math.Ceil(1.05*most)))
	frame := newFrame(x, axisOver("Hier's F1 minus the baseline's (points)", low, high), 320, 200)
	frame.Add(line(axisLine, plotter.XY{}, plotter.XY{X: x.high}))
	for i, baseline := range []string{string(nerlib.Indep), string(nerlib.MTL)} {
		var points plotter.XYs
		for _, lead := range withLead(r) {
			if lead.Model == baseline {
				points = append(points, plotter.XY{X: lead.Collisions, Y: 100 * (*lead.Lead)})
			}
		}
		if marker := newPen(baseline, i).marker; len(points) > 0 {
			frame.Add(marks(marker, points))
			p.key("against "+baseline, &plotter.Scatter{GlyphStyle: marker})
		}
	}
	p.add(frame)
	p.note("Each point is one triplet. Above zero, Hier is ahead.")
}

func drawSizes(p *page, r *experiment.Results) {
	p.title, p.facts = "F1 against the size and the mix of the training text", append(p.facts, fmt.Sprint(r.Folds, " folds"))
	series := seriesName(r)
	sized := slices.DeleteFunc(slices.Clone(r.Results), func(r experiment.Result) bool { return r.Side == experiment.Blend })
	names := capped(p, count.Distinct(sized, series), mostSeries, "curves")
	names = append(names, capped(p, count.Distinct(r.Results, func(r experiment.Result) string { return r.Model }), mostSeries, "models")...)
	pens, most, best := map[string]pen{}, 1, 0.0
	for i, name := range names {
		pens[name] = newPen(seriesColor(name), i)
	}
	for _, one := range r.Results {
		most, best = max(most, one.Tokens), max(best, 100*one.F1)
	}
	for _, name := range names {
		if slices.ContainsFunc(sized, func(r experiment.Result) bool { return series(r) == name }) {
			p.key(name, pens[name])
		} else {
			p.key(name+", blended", pens[name])
		}
	}
	tests := count.Distinct(r.Results, func(r experiment.Result) string { return r.Test })
	if last := len(tests) - 1; tests[last] == experiment.AllDomains {
		tests = append(tests[last:], tests[:last]...)
	}
	y := axisOver("F1 (%)", 0, best)
	for _, test := range capped(p, tests, mostSeries, "domains") {
		bySize := newFrame(countAxis("Training tokens", int(1.04*float64(most))), y, 130, 90)
		byShare := newFrame(axis{"In-domain share (%)", -4, 104, 25}, y, 110, 90)
		for _, name := range names {
			var sizes, shares plotter.XYs
			for _, one := range r.Results {
				if one.Test == test && one.Side == experiment.Blend && one.Model == name {
					shares = append(shares, plotter.XY{X: 100 * one.Share, Y: 100 * one.F1})
				} else if one.Test == test && one.Side != experiment.Blend && series(one) == name {
					sizes = append(sizes, plotter.XY{X: float64(one.Tokens), Y: 100 * one.F1})
				}
			}
			bySize.Add(pens[name].trace(sizes))
			byShare.Add(pens[name].trace(shares))
		}
		bySize.Title.Text, byShare.Title.Text = test, test
		p.add(bySize, byShare)
	}
	p.note("Each blend has %d training tokens.", most)
}

// withLead returns the baselines' results for which Hier's lead is known.
func withLead(r *experiment.Results) []experiment.Result {
	return slices.DeleteFunc(slices.Clone(r.Results), func(one experiment.Result) bool { return one.Lead == nil })
}
