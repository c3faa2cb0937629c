package nb

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/data/catalog"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/internal/layout"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/experiment"
	"github.com/tagloom/tagloom/nerlib/workspace"
	"github.com/tagloom/tagloom/plots"
	"github.com/tagloom/tagloom/plots/page"
)

const firstSentences = 10 // of a corpus

// Show displays results: corpora, hierarchies, models, whatever a model answers,
// experiments, figures and pages. The statistics of several corpora share a table. A
// [][]string is a table whose first row is its header, and anything else is shown
// as Go prints it. An error ends the cell, so a call that returns a value and an
// error may be passed whole.
func Show(results ...any) {
	defer rescue()
	results = withoutErrors(results)
	if stats, ok := all[*data.Stats](results); ok {
		cell.Show(layout.Stats(stats...))
		return
	}
	for _, result := range results {
		cell.Show(layOut(result))
	}
}

// Plot displays one figure: the curves of models, the tags of corpora, the
// collisions of models, or for one result the F1 of a comparison, the confusions
// among errors, marginals, a calibration, an experiment, or a hierarchy with its closure.
func Plot(results ...any) {
	defer rescue()
	cell.Show(page.Page{Must(draw(withoutErrors(results)))})
}

func withoutErrors(results []any) []any {
	return slices.DeleteFunc(slices.Clone(results), func(result any) bool {
		if err, ok := result.(error); ok {
			Check(err)
		}
		return result == nil
	})
}

// all reports whether there are results and each is a T.
func all[T any](results []any) (values []T, ok bool) {
	for _, result := range results {
		value, ok := result.(T)
		if !ok {
			return nil, false
		}
		values = append(values, value)
	}
	return values, len(values) > 0
}

func layOut(result any) page.Page {
	switch r := result.(type) {
	case page.Page:
		return r
	case page.Block:
		return page.Page{r}
	case *plots.Figure:
		instead := page.Note("This figure cannot be shown here: its Save method writes it to a file.")
		return page.Page{page.Picture{Figure: r, Instead: page.Page{instead}}}

	case *data.Corpus:
		return layout.Sentences(layout.NewSample(r, 0, firstSentences, ""))
	case data.Document:
		return layOut(&r)
	case *data.Document:
		return layout.Sentences(layout.NewSample(&data.Corpus{Name: r.ID, Documents: []data.Document{*r}}, 0, len(r.Sentences), ""))
	case *data.Sentence:
		return layOut(data.Document{Text: r.Text, Sentences: []data.Sentence{*r}})
	case *data.Stats:
		return layout.Stats(r)
	case *layout.Sample:
		return layout.Sentences(r)
	case catalog.Entry:
		return layout.Catalog(r)
	case []catalog.Entry:
		return layout.Catalog(r...)
	case *hierarchy.Hierarchy:
		return page.Page{layout.Explorer(r, Workspace().AnnotatedIn(r))}
	case *hierarchy.TagSet:
		return page.Page{tagSetTable(r)}

	case Tagger:
		return layout.Model(r.Model)
	case *nerlib.Model:
		return layout.Model(r)
	case *nerlib.Tagging:
		return layout.Tagging(r)
	case *nerlib.Prediction:
		return layOut(&data.Corpus{Name: "the prediction", Documents: r.Documents, Synthetic: r.Synthetic})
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
		return layout.Redaction(r)
	case *nerlib.RedactionReport:
		return layout.RedactionScores(r)
	case *nerlib.Calibration:
		return page.Page{layout.CalibrationPicture(r)}
	case *nerlib.Suggestion:
		return layout.Suggestion(r)
	case *nerlib.Suspects:
		return layout.Suspects(r)

	case *experiment.Results:
		return layout.Experiment(r)
	case []experiment.Job:
		return layout.Jobs(r)

	case *workspace.Trained:
		return layout.Trained(r)
	case *workspace.Workspace:
		return layout.Listing(r.List())
	case *workspace.Listing:
		return layout.Listing(r)
	case [][]string:
		return page.Page{table(r)}
	}
	return page.Page{layout.Text("%+v", result)}
}

func draw(results []any) (page.Picture, error) {
	var curves []nerlib.Info
	var stats []*data.Stats
	for _, result := range results {
		switch r := result.(type) {
		case interface{ Info() nerlib.Info }:
			curves = append(curves, r.Info())
		case *data.Corpus:
			stats = append(stats, r.Stats())
		case *data.Stats:
			stats = append(stats, r)
		}
	}
	collisions, allCollisions := all[*nerlib.Collisions](results)
	switch len(results) {
	case 0:
		return page.Picture{}, errors.New("nb.Plot needs something to draw")
	case len(curves):
		return layout.CurvePicture(curves...), nil
	case len(stats):
		return layout.TagsPicture(stats...), nil
	}
	if allCollisions {
		return layout.CollisionsPicture(collisions...), nil
	}
	if len(results) > 1 {
		return page.Picture{}, errors.New("nb.Plot draws one figure: give it one result, or several models, corpora or collisions")
	}
	switch r := results[0].(type) {
	case *nerlib.Comparison:
		return layout.F1Picture(r), nil
	case *nerlib.Errors:
		return layout.ConfusionPicture(r), nil
	case *nerlib.Marginals:
		return layout.MarginalsPicture(r), nil
	case *nerlib.Calibration:
		return layout.CalibrationPicture(r), nil
	case *hierarchy.Hierarchy:
		explorer := layout.Explorer(r, Workspace().AnnotatedIn(r))
		explorer.Figure = plots.Hierarchy(r, true)
		return explorer, nil
	case *experiment.Results:
		return layout.ExperimentPicture(r), nil
	}
	return page.Picture{}, fmt.Errorf("nb.Plot has no figure for the type %T; try nb.Show", results[0])
}

func tagSetTable(t *hierarchy.TagSet) page.Table {
	rows := [][]string{{t.Name(), "stands for"}}
	for _, label := range slices.Concat(t.Labels(), []string{hierarchy.Other}) {
		rows = append(rows, []string{label, strings.Join(t.Fine(label), ", ")})
	}
	return table(rows)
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
