package layout

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/tagloom/tagloom/internal/storage"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/experiment"
	"github.com/tagloom/tagloom/plots"
	"github.com/tagloom/tagloom/plots/page"
)

// Experiment lays out a run in the shape of its paper's tables.
func Experiment(r *experiment.Results) (out page.Page) {
	switch {
	case r.Planned != nil:
		return append(dryRun(r), warnings(r)...)
	case len(r.Results) == 0:
		out = page.Page{Plain("No result is ready yet.")}
	case r.Experiment == "extension":
		out = extension(r)
	case r.Experiment == "integration":
		out = byTests(r, titlef("F1 by test corpus, %s matching (Table 7)", r.Match))
	case r.Experiment == "refinement":
		out = byTests(r, titlef("F1 on the coarse corpus's text, with the fine corpus's tags, %s matching", r.Match))
	case r.Experiment == "active":
		out = active(r)
	case r.Experiment == "domains":
		out = domains(r)
	default:
		out = curves(r)
	}
	return slices.Concat(out, caveats(r), warnings(r))
}

const mostWarnings = 12

func warnings(r *experiment.Results) (out page.Page) {
	for _, warning := range r.Warnings[:min(len(r.Warnings), mostWarnings)] {
		out = append(out, page.Advice{Text: warning, Warns: true})
	}
	if more := len(r.Warnings) - mostWarnings; more > 0 {
		out = append(out, page.Warning(fmt.Sprintf("and %d more, which the results' JSON lists", more)))
	}
	return out
}

// ExperimentPicture draws a run.
func ExperimentPicture(r *experiment.Results) page.Picture {
	bars, title := page.Bars{Max: 1}, page.Title("F1 in the run "+r.Name)
	test := func(r experiment.Result) string { return strings.Trim(r.Tag+" "+r.Test+" "+r.Extending, " ") }
	for _, group := range groupBy(r.Results, test) {
		for i, one := range group.results {
			label := one.Model
			switch {
			case one.Side == experiment.Blend:
				label += fmt.Sprintf(", %g%% in-domain", 100*one.Share)
			case one.Tokens > 0:
				label += fmt.Sprintf(", %s, %s tokens", one.Side, number(one.Tokens))
			case one.Side != "":
				label += ", " + one.Side.String()
			}
			AddBar(&bars, i == 0, group.key, label, one.Model, one.F1, Percent(one.F1))
		}
	}
	if len(r.Results) == 0 {
		return picture(plots.Experiment(r), append(page.Page{title, Plain("No result is ready yet.")}, caveats(r)...))
	}
	return picture(plots.Experiment(r), append(page.Page{title, bars}, caveats(r)...))
}

// WriteExperiment writes the report of a run as "md", "csv", "tex" or "html". It holds no corpus text.
func WriteExperiment(w io.Writer, r *experiment.Results, format string) error {
	title := fmt.Sprintf("The %s experiment (run %s)", r.Experiment, r.Name)
	tables := append(Experiment(r), provenance(r)...)
	switch strings.ToLower(format) {
	case "md", "markdown":
		return tables.Write(w, "md", title)
	case "tex", "latex":
		return tables.Write(w, "tex", title)
	case "html", "htm":
		figure := picture(plots.Experiment(r), page.Page{page.Title("The results of " + r.Name)})
		return append(page.Page{page.Title(title), figure}, tables...).Write(w, "html", title)
	case "csv":
		return writeCSV(w, r)
	}
	return fmt.Errorf("a report can be md, csv, tex or html, not %q", format)
}

func dryRun(r *experiment.Results) page.Page {
	const most = 200
	shown := r.Planned[:min(most, len(r.Planned))]
	forecast := page.Page{Plain(Forecast(r.Status) + "."), page.Note("This was a dry run: no job was started.")}
	return slices.Concat(Jobs(shown), firstOf(len(shown), len(r.Planned)), forecast)
}

// Jobs lays out the jobs of a run.
func Jobs(jobs []experiment.Job) page.Page {
	table := page.Table{}
	for _, j := range jobs {
		state := Plain(cmp.Or(j.Error, "to do"))
		if j.Done {
			state = Faint("done")
		}
		table.Add(Faint(j.Hash), Plain(j.What), state)
	}
	return page.Page{table}
}

func runs(items []storage.RunItem) page.Table {
	table := page.Table{Header: []string{"run", "experiment", "jobs done"}, Numeric: []bool{false, false, true}}
	for _, r := range items {
		table.Add(Strong(r.Name), Plain(r.Experiment), Text("%d of %d", r.Done, r.Jobs))
	}
	return table
}

// Forecast says how many jobs a run has, and about how long they will take.
func Forecast(s experiment.Status) string {
	jobs, left := Counted(s.Jobs, "job", "jobs"), s.Left.Round(time.Second)
	if left > 2*time.Minute {
		left = left.Round(time.Minute)
	}
	switch {
	case s.Done == s.Jobs:
		return jobs + ", all done already"
	case s.Done > 0:
		jobs += ", " + number(s.Done) + " done already"
	}
	return fmt.Sprintf("%s; about %s with %d at a time", jobs, strings.Replace(max(left, time.Second).String(), "m0s", "m", 1), s.Workers)
}

// caveats returns notes on what the reader should know about any run's figures.
func caveats(r *experiment.Results) (out page.Page) {
	if len(r.Seeds) > 1 {
		out = append(out, Notef("Figures are means of %d seeds, and ± is their standard deviation.", len(r.Seeds)))
	} else if _, seedless := r.Settings[nerlib.MaxEnt]; len(r.Results) > 0 && (!seedless || len(r.Settings) > 1) {
		out = append(out, page.Note("The run has one seed. Run with several seeds to measure the variance between them."))
	}
	if r.Synthetic {
		out = append(out, syntheticNote)
	}
	if r.Done < r.Jobs {
		out = append(out, Strong(fmt.Sprintf("The run is unfinished: %d of %d jobs are done. Repeat its command to resume it.", r.Done, r.Jobs)))
	}
	for _, f := range r.Failures[:min(len(r.Failures), mostWarnings)] {
		out = append(out, Text("Failed: %s: %s", f.What, f.Error))
	}
	return out
}

// facts returns what it takes to repeat a run, apart from its corpora, as pairs of a name and a value.
func facts(r *experiment.Results) [][2]string {
	all := [][2]string{
		{"seeds", strings.ReplaceAll(strings.Trim(fmt.Sprint(r.Seeds), "[]"), " ", ", ")},
		{"scoring", fmt.Sprintf("%s matching, %s consolidation", r.Match, r.Consolidate)},
	}
	if r.Decode != "" {
		all[1][1] += fmt.Sprintf(", %s decoding", r.Decode)
	}
	if r.TagSet != "" {
		all[1][1] += ", in the tag-set " + r.TagSet
	}
	if r.Folds > 0 {
		all = append(all, [2]string{"folds", number(r.Folds)})
	}
	kindsOf, order := map[string][]string{}, []string(nil)
	for _, kind := range slices.Sorted(maps.Keys(r.Settings)) {
		text := settings(r, kind)
		if kindsOf[text] == nil {
			order = append(order, text)
		}
		kindsOf[text] = append(kindsOf[text], string(kind))
	}
	for _, text := range order {
		all = append(all, [2]string{joined(kindsOf[text]), text})
	}
	for _, name := range slices.Sorted(maps.Keys(r.Checksums)) {
		all = append(all, [2]string{"checksum of the " + name, r.Checksums[name]})
	}
	return all
}

func settings(r *experiment.Results, kind nerlib.Kind) string {
	switch {
	case kind == nerlib.MaxEnt && r.NoPOS:
		return "without parts of speech"
	case kind == nerlib.MaxEnt:
		return "with parts of speech where the corpora have them"
	}
	s := r.Settings[kind]
	return fmt.Sprintf("context %s, epochs %d, patience %d, lr %g, batch %d, dropout %g, hidden %d, threads %d",
		s.Context, s.Epochs, s.Patience, s.Rate, s.Batch, s.Dropout, s.Hidden, s.Threads)
}

func provenance(r *experiment.Results) page.Page {
	how := page.Table{Header: []string{"setting", "value"}}
	for _, fact := range facts(r) {
		how.Add(Plain(fact[0]), Plain(fact[1]))
	}
	how.Add(Plain("jobs"), Text("%d of %d done, with %s of training on one thread each", r.Done, r.Jobs, seconds(r.Seconds)))
	corpora := NewTable(1, "corpus", "documents", "sentences", "tokens", "entities")
	corpora.Header = append(corpora.Header, "checksum")
	for _, in := range r.Inputs {
		corpora.Add(Plain(in.Name), orDash(in.Documents), numeral(in.Sentences), numeral(in.Tokens),
			numeral(in.Entities), page.Line{{Text: in.Checksum, Style: page.Code}})
	}
	return page.Page{page.Title("Settings"), how, page.Title("Data"), corpora}
}

func seconds(s float64) string {
	if s < 100 {
		return fmt.Sprintf("%.1f s", s)
	}
	return whole(s) + " s"
}

func whole(x float64) string { return number(int(math.Round(x))) }

// A group is the results that share a key.
type group[K comparable] struct {
	key     K
	results []experiment.Result
}

// groupBy keeps the order in which keys first occur.
func groupBy[K comparable](results []experiment.Result, key func(experiment.Result) K) (groups []group[K]) {
	for _, r := range results {
		at := slices.IndexFunc(groups, func(g group[K]) bool { return g.key == key(r) })
		if at < 0 {
			at, groups = len(groups), append(groups, group[K]{key: key(r)})
		}
		groups[at].results = append(groups[at].results, r)
	}
	return groups
}

func byModel(r experiment.Result) string { return r.Model }
func byTest(r experiment.Result) string  { return r.Test }

func where(results []experiment.Result, keep func(experiment.Result) bool) []experiment.Result {
	return slices.DeleteFunc(slices.Clone(results), func(r experiment.Result) bool { return !keep(r) })
}

// cellOf shows the result in a cell, or a dash if it is not ready.
func cellOf(r *experiment.Results, cell experiment.Cell, show func(experiment.Result) page.Line) page.Line {
	if found, ok := r.Find(cell); ok {
		return show(found)
	}
	return Faint("-")
}

// estimate shows a mean F1, with its standard deviation if there are several seeds.
func estimate(seeds int, e nerlib.Estimate, best, star bool) page.Line {
	line := Plain(Percent(e.F1))
	if star {
		line[0].Text = "*" + line[0].Text
	}
	if best {
		line[0].Style = page.Strong
	}
	if seeds > 1 {
		line = append(line, page.Run{Text: " ±" + Percent(e.Spread), Style: page.Faint})
	}
	return line
}

// among returns how to show a result beside those that it is compared with: in bold if none is better, and with its star.
func among(r *experiment.Results, rivals []experiment.Result) func(experiment.Result) page.Line {
	return func(one experiment.Result) page.Line {
		best := one.Model != experiment.UpperBound && !slices.ContainsFunc(rivals, func(other experiment.Result) bool {
			return other.Model != experiment.UpperBound && other.F1 > one.F1
		})
		return estimate(len(r.Seeds), one.Estimate, best, one.Star)
	}
}

// pairs says how many pairs the signed-rank test of some rivals had.
func pairs(rivals []experiment.Result) page.Line {
	for _, r := range rivals {
		if r.Wilcoxon != nil && r.Unit == "documents" {
			return numeral(r.Wilcoxon.Pairs)
		} else if r.Wilcoxon != nil {
			return Plain(number(r.Wilcoxon.Pairs) + " runs")
		}
	}
	return Faint("-")
}

// starsNote explains the stars of a table, or why it has none.
func starsNote(starred bool) page.Note {
	if !starred {
		return "The best model is not significantly better than any other (two-sided Wilcoxon test, p ≥ 0.01)."
	}
	return "* marks the best model, and any statistically tied with it, if they beat the rest (two-sided Wilcoxon test, p < 0.01)."
}

func runStarsNote(r *experiment.Results) page.Note {
	return starsNote(slices.ContainsFunc(r.Results, func(one experiment.Result) bool { return one.Star })) +
		" The test pairs the F1 of each document, or of each run of sentences if a corpus has no documents."
}
