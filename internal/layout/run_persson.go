package layout

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tagloom/tagloom/internal/count"
	"github.com/tagloom/tagloom/nerlib/experiment"
	"github.com/tagloom/tagloom/nerlib/score"
	"github.com/tagloom/tagloom/plots/page"
)

// domains lays out the paper's Tables 1 and 2 for each model, and the results of routing by domain.
func domains(r *experiment.Results) (out page.Page) {
	for _, m := range groupBy(r.Results, byModel) {
		for i, match := range []score.Match{score.Strict, score.Fuzzy} {
			title := titlef("F1 of %s, in-domain / mixed, %s matching (Table %d)", m.key, match, i+1)
			out = append(out, title, byDomain(r, m.results, match))
		}
		out = append(out, Notef("Counts are summed over %d folds. Bold marks where in-domain training is ahead.", r.Folds),
			titlef("F1 of %s with each text routed to a domain's model, %s matching", m.key, r.Match), sides(r, m.results),
			page.Note("A naive Bayes classifier predicts each text's domain, and “recognised %” is its accuracy. "+
				"* marks the better of in-domain and mixed, if the difference is significant (two-sided Wilcoxon test over texts, p < 0.01). "+
				"The times are for training on one thread."))
	}
	return out
}

// domainOf returns the domain with a name, or the sum of them all.
func domainOf(r *experiment.Results, name string) (sum experiment.Domain) {
	for _, d := range r.Domains {
		if d.Name == name || name == experiment.AllDomains {
			sum.Units, sum.Recognised = sum.Units+d.Units, sum.Recognised+d.Recognised
		}
	}
	return sum
}

func byDomain(r *experiment.Results, results []experiment.Result, match score.Match) page.Table {
	const mostLabels = 12
	seen := map[string]int{}
	for _, one := range results {
		for label := range maps.Keys(one.Matches[match].Tags) {
			seen[label]++
		}
	}
	labels := count.Ranked(seen)
	labels = labels[:min(len(labels), mostLabels)]
	table := NewTable(1, slices.Concat([]string{"domain", "texts"}, labels, []string{"total"})...)
	if len(seen) > len(labels) {
		table.Header[len(table.Header)-1] = fmt.Sprintf("total of %d tags", len(seen))
	}
	for _, test := range count.Distinct(results, byTest) {
		own, hasOwn := r.Find(experiment.Cell{Model: results[0].Model, Test: test, Side: experiment.InDomain})
		mixed, hasMixed := r.Find(experiment.Cell{Model: results[0].Model, Test: test, Side: experiment.Mixed})
		a, b := own.Matches[match], mixed.Matches[match]
		row := []page.Line{Plain(test), numeral(domainOf(r, test).Units)}
		for i, label := range append(slices.Clip(labels), "") {
			x, inOwn := a.Tags[label]
			y, inMixed := b.Tags[label]
			if i == len(labels) {
				x, y, inOwn = a.Estimate, b.Estimate, true
			}
			if hasOwn && hasMixed && (inOwn || inMixed) {
				row = append(row, slices.Concat(estimate(len(r.Seeds), x, x.F1 > y.F1, false), Faint(" / "), estimate(len(r.Seeds), y, false, false)))
			} else {
				row = append(row, Faint("-"))
			}
		}
		table.Add(row...)
	}
	return table
}

func sides(r *experiment.Results, results []experiment.Result) page.Table {
	table := NewTable(1, "domain", "in-domain", "mixed", "routed", "recognised %", "pairs", "in-domain time", "mixed time")
	for _, test := range groupBy(results, byTest) {
		side := func(side experiment.Side, show func(experiment.Result) page.Line) page.Line {
			return cellOf(r, experiment.Cell{Model: results[0].Model, Test: test.key, Side: side}, show)
		}
		f1, d := among(r, test.results), domainOf(r, test.key)
		took := func(one experiment.Result) page.Line { return Plain(seconds(one.Seconds)) }
		recognised := Plain(Percent(float64(d.Recognised) / float64(max(1, d.Units))))
		table.Add(Plain(test.key), side(experiment.InDomain, f1), side(experiment.Mixed, f1), side(experiment.Routed, f1),
			recognised, pairs(test.results), side(experiment.InDomain, took), side(experiment.Mixed, took))
	}
	return table
}

// curves lays out, for each model, F1 by training size and by the share of in-domain text.
func curves(r *experiment.Results) (out page.Page) {
	for _, m := range groupBy(r.Results, byModel) {
		blends := where(m.results, func(r experiment.Result) bool { return r.Side == experiment.Blend })
		sized := where(m.results, func(r experiment.Result) bool { return r.Side != experiment.Blend })
		sizes := slices.Sorted(slices.Values(count.Distinct(sized, func(r experiment.Result) int { return r.Tokens })))
		shares := slices.Sorted(slices.Values(count.Distinct(blends, func(r experiment.Result) float64 { return r.Share })))
		bySize := NewTable(1, across(sizes, number, "domain")...)
		byShare := NewTable(1, across(shares, func(share float64) string { return fmt.Sprintf("%.4g%%", 100*share) }, "domain")...)
		for _, test := range count.Distinct(sized, byTest) {
			row := []page.Line{Plain(test)}
			for _, size := range sizes {
				own := experiment.Cell{Model: m.key, Test: test, Side: experiment.InDomain, Tokens: size}
				mixed := experiment.Cell{Model: m.key, Test: test, Side: experiment.Mixed, Tokens: size}
				show := among(r, where(sized, func(r experiment.Result) bool { return r.Cell == own || r.Cell == mixed }))
				row = append(row, slices.Concat(cellOf(r, own, show), Faint(" / "), cellOf(r, mixed, show)))
			}
			bySize.Add(row...)
		}
		for _, test := range groupBy(blends, byTest) {
			row, cell := []page.Line{Plain(test.key)}, test.results[0].Cell
			for _, cell.Share = range shares {
				row = append(row, cellOf(r, cell, among(r, test.results)))
			}
			byShare.Add(row...)
		}
		if len(sized) > 0 {
			out = append(out, titlef("F1 of %s by training tokens, in-domain / mixed, %s matching", m.key, r.Match), bySize)
		}
		if len(blends) > 0 {
			out = append(out, titlef("F1 of %s by the in-domain share of %s training tokens", m.key, number(blends[0].Tokens)), byShare)
		}
	}
	return append(out, Notef("Counts are summed over %d folds.", r.Folds))
}
