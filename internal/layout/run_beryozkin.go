package layout

import (
	"slices"

	"github.com/tagloom/tagloom/internal/count"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/experiment"
	"github.com/tagloom/tagloom/plots/page"
)

func triplet(r experiment.Result) experiment.Cell {
	r.Model = ""
	return r.Cell
}

func hasHeads(r experiment.Result) bool { return r.Consolidations != nil }

// modelsOf lists a run's models, with the upper bound last.
func modelsOf(r *experiment.Results) []string {
	models := count.Distinct(r.Results, byModel)
	if at := slices.Index(models, experiment.UpperBound); at >= 0 {
		models = append(slices.Delete(models, at, at+1), experiment.UpperBound)
	}
	return models
}

// extension lays out the paper's Tables 4 to 6.
func extension(r *experiment.Results) page.Page {
	models, baselines := modelsOf(r), count.Distinct(where(r.Results, hasHeads), byModel)
	rivals := slices.DeleteFunc(slices.Clone(models), func(m string) bool { return m == experiment.UpperBound })
	header := []string{"tag", "base", "extending"}
	names := func(c experiment.Cell) []page.Line { return []page.Line{Tag(c.Tag), Plain(c.Base), Plain(c.Extending)} }
	byTriplet := func(columns ...string) page.Table { return NewTable(len(header), slices.Concat(header, columns)...) }
	collided := across(baselines, func(m string) string { return m + " collisions" })
	each, drops, alone := byTriplet(slices.Concat(models, collided, []string{"pairs"})...), byTriplet(rivals...), byTriplet(models...)
	for _, t := range groupBy(r.Results, triplet) {
		row := func(models []string, show func(experiment.Result) page.Line) (cells []page.Line) {
			for _, m := range models {
				cell := t.key
				cell.Model = m
				cells = append(cells, cellOf(r, cell, show))
			}
			return cells
		}
		names, bound := names(t.key), t.key
		bound.Model = experiment.UpperBound
		each.Rows = append(each.Rows, slices.Concat(names, row(models, among(r, t.results)),
			row(baselines, func(one experiment.Result) page.Line { return Plain(whole(one.Collisions)) }), []page.Line{pairs(t.results)}))
		drops.Rows = append(drops.Rows, slices.Concat(names, row(rivals, func(one experiment.Result) page.Line {
			return cellOf(r, bound, func(upper experiment.Result) page.Line { return Text("%+.1f", 100*(one.F1-upper.F1)) })
		})))
		alone.Rows = append(alone.Rows, slices.Concat(names, row(models, func(one experiment.Result) page.Line {
			if e, scored := one.Tags[one.Tag]; scored {
				return estimate(len(r.Seeds), e, false, false)
			}
			return Faint("-")
		})))
	}
	return slices.Concat(
		page.Page{titlef("F1 by base corpus, averaged over the extending corpora, %s matching (Table 4)", r.Match), averages(r, models),
			page.Note("The upper bound is a model trained on the base corpus alone, with all its tags."),
			page.Title("F1 and collisions by triplet (Table 5)"), each, runStarsNote(r) + " As in the paper, the test leaves Concat out."},
		leads(r),
		page.Page{page.Title("F1 minus the upper bound (Table 6)"), drops, page.Title("F1 of the extended tag alone"), alone},
		consolidations(r, header, names))
}

// averages counts only the triplets that have every model's result.
func averages(r *experiment.Results, models []string) page.Table {
	table := NewTable(2, append([]string{"tag", "base"}, models...)...)
	var complete []experiment.Result
	for _, t := range groupBy(r.Results, triplet) {
		if len(t.results) == len(models) {
			complete = append(complete, t.results...)
		}
	}
	add := func(first, second page.Line, results []experiment.Result) {
		means, best := map[string]float64{}, 0.0
		for _, one := range results {
			means[one.Model] += one.F1 * float64(len(models)) / float64(len(results))
			if one.Model != experiment.UpperBound {
				best = max(best, means[one.Model])
			}
		}
		row := []page.Line{first, second}
		for _, m := range models {
			style := Plain
			if means[m] == best && m != experiment.UpperBound {
				style = Strong
			}
			row = append(row, style(Percent(means[m])))
		}
		table.Add(row...)
	}
	for _, t := range groupBy(complete, func(r experiment.Result) string { return r.Tag }) {
		for _, base := range groupBy(t.results, byTest) {
			add(Tag(t.key), Plain(base.key), base.results)
		}
		add(Tag(t.key), Strong("total"), t.results)
	}
	if len(complete) > 0 {
		add(Strong("all"), Strong(Counted(len(complete)/len(models), "triplet", "triplets")), complete)
	}
	return table
}

// leads counts Hier's wins on either side of the paper's 100 collisions.
func leads(r *experiment.Results) (out page.Page) {
	for _, baseline := range count.Distinct(where(r.Results, hasHeads), byModel) {
		var ahead, all [2]int
		for _, lead := range where(r.Results, func(one experiment.Result) bool { return one.Lead != nil }) {
			side := 0
			if lead.Collisions > 100 {
				side = 1
			}
			if lead.Model != baseline {
				continue
			}
			all[side]++
			if *lead.Lead > 0 {
				ahead[side]++
			}
		}
		switch line := Text("Hier is ahead of %s in %d of %s", baseline, ahead[0]+ahead[1], Counted(all[0]+all[1], "triplet", "triplets")); {
		case all[1] > 0:
			out = append(out, append(line, Text(", and in %d of the %d with more than 100 collisions.", ahead[1], all[1])...))
		case all[0] > 0:
			out = append(out, append(line, Text("; none has more than 100 collisions.")...))
		}
	}
	return out
}

// consolidations lays out F1 under each consolidation. It has a row for each test, whose first cells name it.
func consolidations(r *experiment.Results, header []string, names func(experiment.Cell) []page.Line) page.Page {
	headed := where(r.Results, hasHeads)
	if len(headed) == 0 {
		return nil
	}
	baselines, columns := count.Distinct(headed, byModel), slices.Clone(header)
	for _, m := range baselines {
		for _, by := range nerlib.Consolidations() {
			columns = append(columns, m+" "+string(by))
		}
	}
	table := NewTable(len(header), columns...)
	for _, cell := range count.Distinct(headed, triplet) {
		row := names(cell)
		for _, cell.Model = range baselines {
			for _, by := range nerlib.Consolidations() {
				row = append(row, cellOf(r, cell, func(one experiment.Result) page.Line {
					return estimate(len(r.Seeds), one.Consolidations[by], false, false)
				}))
			}
		}
		table.Add(row...)
	}
	return page.Page{page.Title("F1 of the baselines under each consolidation"), table, Notef("The other tables use %s.", r.Consolidate)}
}

// byTests lays out the paper's Table 7.
func byTests(r *experiment.Results, title page.Title) page.Page {
	tests := groupBy(r.Results, byTest)
	header := append([]string{"model"}, count.Distinct(r.Results, byTest)...)
	scores, collisions := NewTable(1, header...), NewTable(1, header...)
	for _, m := range groupBy(r.Results, byModel) {
		f1, collided := []page.Line{Plain(m.key)}, []page.Line{Plain(m.key)}
		for _, test := range tests {
			cell := experiment.Cell{Model: m.key, Test: test.key}
			f1 = append(f1, cellOf(r, cell, among(r, test.results)))
			collided = append(collided, cellOf(r, cell, func(one experiment.Result) page.Line { return Plain(whole(one.Collisions)) }))
		}
		scores.Add(f1...)
		if hasHeads(m.results[0]) {
			collisions.Add(collided...)
		}
	}
	scores.Add(across(tests, func(test group[string]) page.Line { return pairs(test.results) }, Faint("pairs"))...)
	out := page.Page{title, scores, runStarsNote(r)}
	if len(collisions.Rows) > 0 {
		out = append(out, page.Title("Collisions"), collisions)
	}
	return append(out, consolidations(r, []string{"test"}, func(c experiment.Cell) []page.Line { return []page.Line{Plain(c.Test)} })...)
}
