package nerlib

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/dataset"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/nerlib/internal/exact"
	"github.com/tagloom/tagloom/nerlib/internal/probe"
)

const mostFolds = 10

// SuspectOptions say how to look for wrong labels. The zero value works.
type SuspectOptions struct {
	ScoutOptions
	Folds int // from 2 to 10; default 4
	Top   int // the most suspects to list; default no limit
}

// Suspects ranks the sentences that held-out models tagged otherwise than their gold labels.
type Suspects struct {
	About
	Sentences int       `json:"sentences"` // that were checked
	Total     int       `json:"total"`     // those that were tagged otherwise
	F1        float64   `json:"f1"`        // of the held-out models; the lower, the more false alarms
	Suspects  []Suspect `json:"suspects"`  // the first SuspectOptions.Top, the most doubtful first
}

// A Suspect is a sentence whose gold labels may be wrong. Offsets count from the sentence.
type Suspect struct {
	Sentence  int           `json:"sentence"` // its number in the corpus as given
	Text      string        `json:"text"`
	Gold      []data.Entity `json:"gold"`
	Predicted []data.Entity `json:"predicted"`
	Score     float64       `json:"score"` // from 0 to 1; it ranks, and is no probability
	Doubt     Mistake       `json:"doubt"` // the disagreement that has that score
}

// FindSuspects looks for wrong labels. It divides the corpus's sentences into folds,
// and tags each fold with a probe that has trained on the others. How the corpus labels
// the same and similar phrases elsewhere counts too. It checks every split, unless one is selected.
func FindSuspects(ctx context.Context, c *data.Corpus, opts SuspectOptions) (*Suspects, error) {
	folds := cmp.Or(opts.Folds, 4)
	switch {
	case folds < 2 || folds > mostFolds:
		return nil, fmt.Errorf("folds must be from 2 to %d", mostFolds)
	case opts.Top < 0:
		return nil, errors.New("top cannot be negative")
	}
	found, heldOut, err := probe.Suspects(ctx, opts.probes(), c, folds)
	if err != nil {
		return nil, err
	}
	result := &Suspects{Sentences: c.Stats().Sentences, Total: len(found), F1: heldOut.F1(), Suspects: []Suspect{}}
	result.Corpus, result.Synthetic = c.String(), c.Synthetic
	for _, f := range found[:min(cmp.Or(opts.Top, len(found)), len(found))] {
		s := f.Sentence
		doubt := mistake(f.Number, s, exact.Mistake(s, f.Mistake))
		gold, predicted := dataset.Entities(s, s.Spans...), dataset.Entities(s, f.Predicted...)
		result.Suspects = append(result.Suspects, Suspect{f.Number, s.Text, gold, predicted, f.Score, doubt})
	}
	if result.F1 < probe.WeakF1 {
		const weak = "the held-out models reached an F1 of only %.0f, so most of these are their mistakes and not the corpus's"
		result.Warnings = []Warning{message.Textf(weak, 100*result.F1)}
	}
	return result, nil
}
