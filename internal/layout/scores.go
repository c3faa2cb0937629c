package layout

import (
	"fmt"
	"slices"

	"github.com/tagloom/tagloom/internal/count"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/score"
	"github.com/tagloom/tagloom/plots/page"
)

// Scores lays out precision, recall and F1, with a row for each tag.
func Scores(r *nerlib.Report) page.Page {
	table := NewTable(1, "tag", "precision", "recall", "F1", "correct", "predicted", "gold")
	add := func(name page.Line, s score.Scores, style func(string) page.Line) {
		table.Add(name, style(Percent(s.Precision)), style(Percent(s.Recall)), style(Percent(s.F1)),
			style(number(s.Correct)), style(number(s.Predicted)), style(number(s.Gold)))
	}
	gold := map[string]int{}
	for label, s := range r.Tags {
		gold[label] = s.Gold
	}
	for _, label := range count.Ranked(gold) {
		add(Tag(label), r.Tags[label], Plain)
	}
	add(Strong("all"), r.Scores, Strong)
	if r.Agreement != nil {
		table.Header, table.Numeric = append(table.Header, "kappa"), append(table.Numeric, true)
		for i, label := range count.Ranked(gold) {
			table.Rows[i] = append(table.Rows[i], Plain(fmt.Sprintf("%.2f", r.Agreement.Tags[label])))
		}
		table.Rows[len(gold)] = append(table.Rows[len(gold)], Strong(fmt.Sprintf("%.2f", r.Agreement.Kappa)))
	}
	macro := slices.Repeat([]page.Line{nil}, len(table.Header))
	macro[0], macro[slices.Index(table.Header, "F1")] = Plain("macro"), Plain(Percent(r.MacroF1))
	table.Add(macro...)
	for i, part := range []*score.Scores{r.Outer, r.Inner, r.Discontinuous} {
		if part != nil {
			add(Plain([]string{"outermost", "inner", "with gaps"}[i]), *part, Plain)
			row := &table.Rows[len(table.Rows)-1]
			*row = append(*row, make([]page.Line, len(table.Header)-len(*row))...)
		}
	}
	blocks := []page.Block{titlef("%s, %s matching", Heading(r.About), r.Match), table}
	if r.Collisions > 0 {
		blocks = append(blocks, Text("The heads collided on %s.", Counted(r.Collisions, "token", "tokens")))
	}
	return Framed(r.About, slices.Concat(blocks, depths(r.BackOff), ruleEffects(r.Rules))...)
}

// Comparison lays out models side by side, with a row for each tag.
func Comparison(c *nerlib.Comparison) page.Page {
	table := NewTable(1, across(c.Models, func(m nerlib.Contender) string { return m.Model }, "F1", "gold")...)
	add := func(name page.Line, gold string, cell func(nerlib.Contender) page.Line) {
		table.Add(across(c.Models, cell, name, Faint(gold))...)
	}
	total := 0
	for _, label := range c.Tags {
		total += c.Gold[label]
		add(Tag(label), number(c.Gold[label]), func(m nerlib.Contender) page.Line {
			return beside(c, m, func(m nerlib.Contender) nerlib.Estimate { return m.Tags[label] }, false)
		})
	}
	add(Strong("all"), number(total), func(m nerlib.Contender) page.Line { return overall(c, m) })
	if c.Models[0].UnseenF1 != nil {
		add(Plain("unseen text"), number(total-c.Seen.Entities), func(m nerlib.Contender) page.Line { return Plain(Percent(*m.UnseenF1)) })
	}
	add(Plain("macro"), "", func(m nerlib.Contender) page.Line { return Plain(Percent(m.MacroF1)) })
	add(Plain("95% interval"), "", func(m nerlib.Contender) page.Line {
		return Plain(Percent(m.Interval.Low) + "–" + Percent(m.Interval.High))
	})
	if len(c.Models) > 1 {
		add(Plain("p against best"), "", significance)
	}
	add(Plain("collisions"), "", func(m nerlib.Contender) page.Line { return Plain(whole(m.Collisions)) })
	if c.BackOff > 0 {
		add(Plain("precision"), "", func(m nerlib.Contender) page.Line { return Plain(Percent(m.Precision)) })
		add(Plain("mean depth"), "", func(m nerlib.Contender) page.Line { return Text("%.2f", m.MeanDepth) })
	}

	about := c.About
	about.Model = "Models"
	blocks := []page.Block{titlef("%s, %s matching", Heading(about), c.Match), table,
		Notef("The bootstrap interval and the Wilcoxon test are computed over %s %s.", number(c.Units), c.Unit)}
	return Framed(c.About, slices.Concat(blocks, seenNote(c), comparisonNotes(c))...)
}

func seenNote(c *nerlib.Comparison) page.Page {
	if c.Seen.Sentences == 0 {
		return nil
	}
	text := Counted(c.Seen.Sentences, "sentence", "sentences") + " of " + c.Corpus
	if c.Seen.Units > 0 {
		text += fmt.Sprintf(", which make up the whole of %s of its %s %s", number(c.Seen.Units), number(c.Units), c.Unit)
	}
	return page.Page{Notef("At least one model was trained on %s. The significance test leaves that text out.", text)}
}

// beside shows a model's F1, in bold if no other model's is higher.
func beside(c *nerlib.Comparison, m nerlib.Contender, of func(nerlib.Contender) nerlib.Estimate, star bool) page.Line {
	best := !slices.ContainsFunc(c.Models, func(other nerlib.Contender) bool { return of(other).F1 > of(m).F1 })
	return estimate(m.Seeds, of(m), best, star)
}

func overall(c *nerlib.Comparison, m nerlib.Contender) page.Line {
	return beside(c, m, func(m nerlib.Contender) nerlib.Estimate { return m.Estimate }, m.Star)
}

// Comparisons lays out the same models on several corpora, with a row for each corpus.
func Comparisons(all []*nerlib.Comparison) page.Page {
	models := all[0].Models
	table := NewTable(1, across(models, func(m nerlib.Contender) string { return m.Model }, "F1")...)
	about, means := nerlib.About{Corpus: all[0].Corpus}, make([]float64, len(models))
	macro := func(m nerlib.Contender) page.Line { return Faint(Percent(m.MacroF1)) }
	var macros [][]page.Line
	var seen page.Page
	for _, c := range all {
		seen = append(seen, seenNote(c)...)
		table.Add(across(c.Models, func(m nerlib.Contender) page.Line { return overall(c, m) }, Plain(c.Corpus))...)
		macros = append(macros, across(c.Models, macro, Faint("macro, "+c.Corpus)))
		for i, m := range c.Models {
			means[i] += m.F1 / float64(len(all))
		}
		about.Synthetic = about.Synthetic || c.Synthetic
		for _, warning := range c.Warnings {
			if !slices.ContainsFunc(about.Warnings, warning.Equal) {
				about.Warnings = append(about.Warnings, warning)
			}
		}
	}
	table.Add(across(means, func(f1 float64) page.Line { return Plain(Percent(f1)) }, Strong("mean"))...)
	table.Rows = append(table.Rows, macros...)
	title := titlef("Models on %d corpora, %s matching", len(all), all[0].Match)
	return Framed(about, slices.Concat(page.Page{title, table}, seen, comparisonNotes(all...))...)
}

// comparisonNotes explains a table of the same models on one or more corpora.
func comparisonNotes(all ...*nerlib.Comparison) (blocks page.Page) {
	c := all[0]
	if len(c.Models) > 1 {
		blocks = page.Page{starsNote(slices.ContainsFunc(all, func(c *nerlib.Comparison) bool {
			return slices.ContainsFunc(c.Models, func(m nerlib.Contender) bool { return m.Star })
		}))}
	}
	if c.BackOff > 0 {
		blocks = append(blocks, backOffNote)
	}
	var oneSeed []string
	for _, m := range c.Models {
		if m.Seeds == 1 {
			oneSeed = append(oneSeed, m.Model)
		}
	}
	if len(oneSeed) < len(c.Models) {
		blocks = append(blocks, page.Note("Figures are means over seeds, and ± is their standard deviation."))
	}
	switch {
	case len(oneSeed) == len(c.Models):
		blocks = append(blocks, advice("Each model has one seed, so seed noise is not counted: train with %s 3 to see it.", message.Seeds))
	case len(oneSeed) > 0:
		blocks = append(blocks, Notef("The variance between seeds is not shown for models with one seed: %s.", joined(oneSeed)))
	}
	return blocks
}

func significance(m nerlib.Contender) page.Line {
	switch {
	case m.Wilcoxon == nil:
		return Faint("best")
	case m.Wilcoxon.P < 0.001:
		return Plain("<0.001")
	}
	return Text("%.3f", m.Wilcoxon.P)
}
