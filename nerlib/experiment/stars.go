package experiment

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/score"
)

// contest returns what a result shares with its rivals, and whether it has any:
// a row of the paper's Table 5, a column of its Table 7, or the sides of a domain.
func (p *plan) contest(c Cell) (Cell, bool) {
	switch p.Experiment {
	case "domains":
		return Cell{Model: c.Model, Test: c.Test}, c.Side != Routed // whose documents come in another order
	case "curve":
		return c, false
	case "extension": // as in the paper, Concat is too weak here to count as a rival
		return Cell{Tag: c.Tag, Base: c.Base, Extending: c.Extending}, c.Model != UpperBound && c.Model != string(nerlib.Concat)
	}
	return Cell{Test: c.Test}, true
}

// awardStars tests the results of each contest that is complete against one another.
func (p *plan) awardStars(results []Result) {
	rivals, expected := map[Cell][]*Result{}, map[Cell]int{}
	for _, r := range p.Rows {
		if contest, enters := p.contest(r.Cell); enters {
			expected[contest]++
		}
	}
	for i := range results {
		if contest, enters := p.contest(results[i].Cell); enters {
			rivals[contest] = append(rivals[contest], &results[i])
		}
	}
	for contest, all := range rivals {
		if len(all) == expected[contest] && !slices.ContainsFunc(all, func(r *Result) bool { return len(r.units) != len(all[0].units) }) {
			star(all)
		}
	}
}

func star(rivals []*Result) {
	best := rivals[0]
	for _, r := range rivals {
		if r.F1 > best.F1 {
			best = r
		}
	}
	var leaders, beaten []*Result
	for _, r := range rivals {
		if r != best {
			r.Wilcoxon = new(score.Wilcoxon(r.units, best.units))
		}
		if beats(best, r) {
			beaten = append(beaten, r)
		} else {
			leaders = append(leaders, r)
		}
	}
	for _, r := range leaders {
		r.Star = len(beaten) > 0 && !slices.ContainsFunc(beaten, func(other *Result) bool { return !beats(r, other) })
	}
}

// beats reports whether a is ahead of b, in all and by unit, at the paper's level of significance.
func beats(a, b *Result) bool {
	return a.F1 > b.F1 && floats.Sum(a.units) > floats.Sum(b.units) && score.Wilcoxon(a.units, b.units).P < 0.01
}
