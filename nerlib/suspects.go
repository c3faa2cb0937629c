package nerlib

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib/internal/doubt"
	"github.com/tagloom/tagloom/nerlib/internal/exact"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
	"github.com/tagloom/tagloom/nerlib/internal/scoring"
	"github.com/tagloom/tagloom/nerlib/score"
)

const mostFolds = 10

// SuspectOptions say how to look for wrong labels. The zero value works.
type SuspectOptions struct {
	ScoutOptions
	Folds int // from 2 to 10; default 4
	Top   int // the most suspects to list; default no limit
}

// Suspects ranks the sentences that held-out models read otherwise than their gold labels.
type Suspects struct {
	About
	Sentences int       `json:"sentences"` // that were checked
	Total     int       `json:"total"`     // those that were read otherwise
	F1        float64   `json:"f1"`        // of the held-out models; the lower, the more false alarms
	Suspects  []Suspect `json:"suspects"`  // the first SuspectOptions.Top, the least believed first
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

// FindSuspects looks for wrong labels. It deals the corpus's sentences into folds,
// and reads each fold with a probe that has trained on the others. How the corpus labels
// the same and similar phrases elsewhere counts too. It checks every split, unless one is selected.
func FindSuspects(ctx context.Context, c *data.Corpus, opts SuspectOptions) (*Suspects, error) {
	var sentences []data.Sentence
	for _, s := range c.Sentences() {
		sentences = append(sentences, *s)
	}
	folds := cmp.Or(opts.Folds, 4)
	if err := cmp.Or(require(folds >= 2 && folds <= mostFolds, fmt.Sprint("folds must be from 2 to ", mostFolds)),
		require(opts.Top >= 0, "top cannot be negative"), checkSpans(c), checkEnough(c, sentences)); err != nil {
		return nil, err
	}
	// Each fold gets its share of the sentences that have entities.
	order, foldOf := opts.deal(len(sentences)), make([]int, len(sentences))
	slices.SortStableFunc(order, func(a, b int) int { return min(1, len(sentences[a].Spans)) - min(1, len(sentences[b].Spans)) })
	for place, n := range order {
		foldOf[n] = place % folds
	}

	labels, tally := labelsByUse(sentences), &scoring.Tally{Match: score.Strict}
	usage, suspects := doubt.NewUsage(sentences, labels), []Suspect{}
	for fold := range folds {
		var rest, held []data.Sentence
		var numbers []int // of those held
		for n, s := range sentences {
			if foldOf[n] == fold {
				held, numbers = append(held, s), append(numbers, n)
			} else {
				rest = append(rest, s)
			}
		}
		opts.starting(fold, folds)
		s, err := opts.probe(ctx, c.Name, labels, rest)
		if err != nil {
			return nil, err
		}
		err = s.Scan(ctx, loose(held), func(r *lattice.Reading) { r.Marginals(0) }, func(r *lattice.Reading) {
			n, predicted := numbers[r.Number], r.Named(r.Spans)
			tally.Add(r.Sentence.Spans, predicted)
			if doubts := usage.Doubts(n, doubt.Reading{Spans: predicted, Marginals: r.Marginals(0)}); len(doubts) > 0 {
				suspects = append(suspects, suspectOf(r, n, predicted, doubts))
			}
		})
		if err != nil {
			return nil, err
		}
	}

	result := &Suspects{About: About{Corpus: c.String(), Synthetic: c.Synthetic}, Sentences: len(sentences), F1: tally.Total.F1()}
	slices.SortFunc(suspects, func(a, b Suspect) int { return cmp.Or(cmp.Compare(b.Score, a.Score), a.Sentence-b.Sentence) })
	result.Suspects, result.Total = suspects, len(suspects)
	if opts.Top > 0 {
		result.Suspects = result.Suspects[:min(opts.Top, result.Total)]
	}
	if result.F1 < weakProbe {
		const weak = "the held-out models reached an F1 of only %.0f, so most of these are their mistakes and not the corpus's"
		result.Warnings = []string{fmt.Sprintf(weak, 100*result.F1)}
	}
	return result, nil
}

// suspectOf scores a sentence by the gravest of its doubts, of which it has some.
func suspectOf(r *lattice.Reading, number int, predicted []data.Span, doubts []doubt.Doubt) Suspect {
	const trust = 100 // the odds for a gold label, before any evidence
	s, d := r.Sentence, slices.MaxFunc(doubts, func(a, b doubt.Doubt) int { return cmp.Compare(a.LogOdds, b.LogOdds) })
	if better := d.Predicted; better != nil { // the probe alone may have read it otherwise
		predicted = slices.DeleteFunc(slices.Clone(predicted), func(x data.Span) bool { return x.Start < better.End && better.Start < x.End })
		predicted = append(predicted, *better)
		slices.SortFunc(predicted, func(a, b data.Span) int { return a.Start - b.Start })
	}
	suspect := Suspect{number, s.Text, s.Entities(s.Spans...), s.Entities(predicted...), 1 / (1 + trust*math.Exp(-d.LogOdds)),
		mistake(r, exact.Mistake(s, d.Mistake))}
	suspect.Doubt.Sentence = number
	return suspect
}
