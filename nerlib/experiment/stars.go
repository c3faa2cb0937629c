package experiment

import (
	"slices"

	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/internal/scoring"
)

// group returns the key of the results that this one is tested against, and whether there are any. A group is
// a row of the paper's Table 5, a column of its Table 7, or the sides of a domain.
func (p *plan) group(c Cell) (Cell, bool) {
	switch p.Experiment {
	case "domains":
		return Cell{Model: c.Model, Test: c.Test}, c.Side != Routed // whose documents come in another order
	case "curve", "active":
		return c, false
	case "extension": // as in the paper, Concat is too weak here to be compared
		return Cell{Tag: c.Tag, Base: c.Base, Extending: c.Extending}, c.Model != UpperBound && c.Model != string(nerlib.Concat)
	}
	return Cell{Test: c.Test}, true
}

// markSignificant tests the results of each complete group against one another.
func (p *plan) markSignificant(results []Result) {
	rivals, expected := map[Cell][]*Result{}, map[Cell]int{}
	for _, r := range p.Rows {
		if group, enters := p.group(r.Cell); enters {
			expected[group]++
		}
	}
	for i := range results {
		if group, enters := p.group(results[i].Cell); enters {
			rivals[group] = append(rivals[group], &results[i])
		}
	}
	for group, all := range rivals {
		if len(all) == expected[group] && !slices.ContainsFunc(all, func(r *Result) bool { return len(r.units) != len(all[0].units) }) {
			star(all)
		}
	}
}

// star tests results on the units that none of their models trained on.
func star(results []*Result) {
	seen := map[int]bool{}
	for _, r := range results {
		for _, unit := range r.seen {
			seen[unit] = true
		}
	}
	rivals := make([]scoring.Rival, len(results))
	for i, r := range results {
		rivals[i].F1 = r.F1
		for unit, f1 := range r.units {
			if !seen[unit] {
				rivals[i].Units = append(rivals[i].Units, f1)
			}
		}
	}
	best, stars := scoring.Stars(rivals)
	for i, r := range results {
		r.Star = stars[i]
		if i != best {
			r.Wilcoxon = new(scoring.Wilcoxon(rivals[i].Units, rivals[best].Units))
		}
	}
}
