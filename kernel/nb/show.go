package nb

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/internal/layout"
	"github.com/tagloom/tagloom/internal/storage"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/experiment"
	"github.com/tagloom/tagloom/plots"
	"github.com/tagloom/tagloom/plots/page"
	"github.com/tagloom/tagloom/plots/report"
)

// Show displays results: corpora, hierarchies, models, what a model's methods return,
// experiments, figures and pages. The statistics of several corpora share a table. A
// [][]string is a table whose first row is its header, and anything else is shown
// as Go prints it. An error ends the cell, so a call that returns a value and an
// error may be passed whole.
func Show(results ...any) {
	defer failOnPanic()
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
	defer failOnPanic()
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

// layOut is [report.Of], but it knows a Tagger, and shows a hierarchy with the counts of the workspace's corpora.
func layOut(result any) page.Page {
	switch r := result.(type) {
	case Tagger:
		return report.Of(r.Model)
	case *hierarchy.Hierarchy:
		return page.Page{layout.Explorer(r, (*storage.Workspace)(Workspace()).AnnotatedIn(r))}
	}
	return report.Of(result)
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
		return report.CalibrationPicture(r), nil
	case *hierarchy.Hierarchy:
		explorer := layout.Explorer(r, (*storage.Workspace)(Workspace()).AnnotatedIn(r))
		explorer.Figure = plots.Hierarchy(r, true)
		return explorer, nil
	case *experiment.Results:
		return layout.ExperimentPicture(r), nil
	}
	return page.Picture{}, fmt.Errorf("nb.Plot has no figure for the type %T; try nb.Show", results[0])
}
