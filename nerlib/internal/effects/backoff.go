// Package effects counts what backing off and rules did to a model's score.
package effects

import (
	"slices"

	"github.com/tagloom/tagloom/nerlib/internal/lattice"
	"github.com/tagloom/tagloom/nerlib/score"
)

// BackedOff says what backing off did to a model's answers.
type BackedOff struct {
	Probability float64 `json:"probability"` // as asked for
	Raised      int     `json:"raised"`      // answers that are coarser than the decoded ones
	Dropped     int     `json:"dropped"`     // decoded entities that no tag made sure enough
	MeanDepth   float64 `json:"mean_depth"`
	Depths      []Depth `json:"depths"` // from the roots down
}

// A Depth scores the answers whose tags lie so deep in the hierarchy. A root has depth 1.
type Depth struct {
	Depth     int     `json:"depth"`
	Predicted int     `json:"predicted"`
	Correct   int     `json:"correct"`
	Precision float64 `json:"precision"`
}

// CountBackOff adds a sentence's answers to b, which is nil without backing off.
func CountBackOff(b *BackedOff, r *lattice.Prediction) {
	if b != nil {
		b.Raised, b.Dropped = b.Raised+r.Raised, b.Dropped+r.Dropped
	}
}

// ScoreByDepth completes b, if it is not nil, given the scores of each label.
func ScoreByDepth(b *BackedOff, by *lattice.BackOff, tags map[string]score.Scores) {
	if b == nil {
		return
	}
	b.Probability, b.Depths = by.Least, []Depth{}
	answers, depths := 0, 0
	for _, a := range by.Answers[1:] {
		for len(b.Depths) < a.Depth {
			b.Depths = append(b.Depths, Depth{Depth: len(b.Depths) + 1})
		}
		d, scores := &b.Depths[a.Depth-1], tags[a.Name]
		d.Predicted, d.Correct = d.Predicted+scores.Predicted, d.Correct+scores.Correct
		d.Precision = float64(d.Correct) / float64(max(1, d.Predicted))
		answers, depths = answers+scores.Predicted, depths+a.Depth*scores.Predicted
	}
	b.Depths = slices.DeleteFunc(b.Depths, func(d Depth) bool { return d.Predicted == 0 })
	b.MeanDepth = float64(depths) / float64(max(1, answers))
}
