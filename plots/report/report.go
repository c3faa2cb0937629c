// Package report lays out results as pages, so that a Go program can show what the prompt shows.
//
//	scores, err := model.Evaluate(ctx, corpus, nerlib.Options{})
//	...
//	err = report.Of(scores).Write(os.Stdout, "md", "Scores")
package report

import (
	"slices"
	"strconv"

	"github.com/tagloom/tagloom/nerlib/whatif"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/data/catalog"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/internal/layout"
	"github.com/tagloom/tagloom/internal/storage"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/experiment"
	"github.com/tagloom/tagloom/nerlib/workspace"
	"github.com/tagloom/tagloom/plots"
	"github.com/tagloom/tagloom/plots/page"
)

const firstSentences = 10 // of a corpus

// Of lays out any result: a corpus, a hierarchy, a model, what a model's methods return, an experiment or a figure.
// A [][]string becomes a table whose first row is its header. Any other value is shown as Go prints it.
func Of(result any) page.Page {
	switch r := result.(type) {
	case page.Page:
		return r
	case page.Block:
		return page.Page{r}
	case *plots.Figure:
		instead := page.Note("This figure cannot be shown here. Use its Save method to write it to a file.")
		return page.Page{page.Picture{Figure: r, Instead: page.Page{instead}}}

	case *data.Corpus:
		return layout.Sentences(layout.NewSample(r, 0, firstSentences, ""))
	case data.Document:
		return Of(&r)
	case *data.Document:
		return layout.Sentences(layout.NewSample(&data.Corpus{Name: r.ID, Documents: []data.Document{*r}}, 0, len(r.Sentences), ""))
	case *data.Sentence:
		return Of(data.Document{Text: r.Text, Sentences: []data.Sentence{*r}})
	case *data.Stats:
		return layout.Stats(r)
	case catalog.Entry:
		return layout.Catalog(r)
	case []catalog.Entry:
		return layout.Catalog(r...)
	case *hierarchy.Hierarchy:
		return page.Page{layout.Explorer(r, nil)}
	case *hierarchy.TagSet:
		return page.Page{layout.TagSet(r)}

	case *nerlib.Model:
		return layout.Model(r)
	case *nerlib.Tagging:
		return layout.Tagging(r)
	case *nerlib.Marginals:
		return layout.LiveMarginals(r)
	case *nerlib.Explanation:
		return layout.Explanation(r)
	case *nerlib.Report:
		return layout.Scores(r)
	case *nerlib.Comparison:
		return layout.Comparison(r)
	case *nerlib.Collisions:
		return layout.Collisions(r)
	case *nerlib.Errors:
		return layout.Errors(r)
	case *nerlib.Features:
		return layout.Features(r)
	case *nerlib.Redaction:
		return Redaction(r)
	case *nerlib.RedactionReport:
		return RedactionScores(r)
	case *nerlib.Calibration:
		return page.Page{CalibrationPicture(r)}
	case *nerlib.Suggestion:
		return layout.Suggestion(r)
	case *nerlib.Suspects:
		return layout.Suspects(r)

	case *whatif.Answer:
		return layout.WhatIf(r)
	case *whatif.Difference:
		return layout.Difference(r, layout.SentencesShown)
	case *experiment.Results:
		return layout.Experiment(r)
	case []experiment.Job:
		return layout.Jobs(r)

	case *workspace.Trained:
		return layout.Trained(r)
	case *workspace.Workspace:
		return layout.Listing((*storage.Workspace)(r).List())
	case [][]string:
		return page.Page{table(r)}
	}
	return page.Page{layout.Text("%+v", result)}
}

// table aligns to the right the columns that hold only numbers.
func table(rows [][]string) (t page.Table) {
	if len(rows) == 0 {
		return t
	}
	width := len(slices.MaxFunc(rows, func(a, b []string) int { return len(a) - len(b) }))
	padded := func(row []string) []string { return slices.Concat(row, make([]string, width-len(row))) }
	t.Header, t.Numeric = padded(rows[0]), slices.Repeat([]bool{true}, width)
	for _, row := range rows[1:] {
		var cells []page.Line
		for j, text := range padded(row) {
			if _, err := strconv.ParseFloat(text, 64); err != nil && text != "" {
				t.Numeric[j] = false
			}
			cells = append(cells, page.Line{{Text: text}})
		}
		t.Rows = append(t.Rows, cells)
	}
	return t
}
