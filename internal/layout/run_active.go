package layout

import (
	"github.com/tagloom/tagloom/internal/count"
	"github.com/tagloom/tagloom/nerlib/experiment"
	"github.com/tagloom/tagloom/plots/page"
)

// active lays out, for each model, F1 by the number of labelled tokens, for active learning and for random sampling.
func active(r *experiment.Results) (out page.Page) {
	for _, m := range groupBy(r.Results, byModel) {
		table, whole := NewTable(0, "tokens", "chosen", "random", "chosen, % of full F1"), m.results[0]
		steps := where(m.results, func(one experiment.Result) bool { return one.Side != experiment.Whole })
		for _, tokens := range count.Distinct(steps, func(one experiment.Result) int { return one.Tokens }) {
			show := among(r, where(steps, func(one experiment.Result) bool { return one.Tokens == tokens }))
			cell := func(side experiment.Side) experiment.Cell {
				return experiment.Cell{Model: m.key, Test: whole.Test, Side: side, Tokens: tokens}
			}
			share := cellOf(r, cell(experiment.Chosen), func(one experiment.Result) page.Line {
				if whole.Side != experiment.Whole || whole.F1 == 0 {
					return Faint("-")
				}
				return Plain(Percent(one.F1 / whole.F1))
			})
			table.Add(numeral(tokens), cellOf(r, cell(experiment.Chosen), show), cellOf(r, cell(experiment.Random), show), share)
		}
		out = append(out, titlef("F1 of %s on %s by the tokens labelled, %s matching", m.key, whole.Test, r.Match), table)
		if whole.Side == experiment.Whole {
			all := Text("F1 with all %s tokens: ", number(whole.Tokens))
			out = append(out, append(all, estimate(len(r.Seeds), whole.Estimate, false, false)...))
		}
	}
	return append(out, Notef("Both strategies start with the same batch. To draw the curves: plot run %s", r.Name))
}
