package probe

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/tagloom/tagloom/nerlib/internal/scoring"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib/internal/doubt"
	"github.com/tagloom/tagloom/nerlib/internal/gold"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
	"github.com/tagloom/tagloom/nerlib/score"
)

// A Suspect is a sentence whose gold labels may be wrong.
type Suspect struct {
	Number    int // in the corpus
	Sentence  *data.Sentence
	Predicted []data.Span
	Score     float64       // from 0 to 1
	Mistake   score.Mistake // the disagreement that has that score
}

// Suspects divides a corpus's sentences into folds, and tags each fold with a probe that has trained on the others.
// It returns the sentences whose labels it doubts, the most doubtful first, and the probes' counts on the held-out folds.
func Suspects(ctx context.Context, opts Options, c *data.Corpus, folds int) ([]Suspect, score.Counts, error) {
	var sentences []data.Sentence
	for _, s := range c.Sentences() {
		sentences = append(sentences, *s)
	}
	if err := cmp.Or(gold.Check(c), checkEnough(c, sentences)); err != nil {
		return nil, score.Counts{}, err
	}
	// Each fold gets its share of the sentences that have entities.
	order, foldOf := opts.shuffled(len(sentences)), make([]int, len(sentences))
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
			return nil, score.Counts{}, err
		}
		err = s.Scan(ctx, loose(held), func(r *lattice.Prediction) { r.Marginals(0) }, func(r *lattice.Prediction) {
			n, predicted := numbers[r.Number], r.Named(r.Spans)
			tally.Add(r.Sentence.Spans, predicted)
			if doubts := usage.Doubts(n, doubt.Prediction{Spans: predicted, Marginals: r.Marginals(0)}); len(doubts) > 0 {
				suspects = append(suspects, suspectOf(&sentences[n], n, predicted, doubts))
			}
		})
		if err != nil {
			return nil, score.Counts{}, err
		}
	}

	slices.SortFunc(suspects, func(a, b Suspect) int { return cmp.Or(cmp.Compare(b.Score, a.Score), a.Number-b.Number) })
	return suspects, tally.Total, nil
}

// suspectOf scores a sentence by the strongest of its doubts, of which it has at least one.
func suspectOf(s *data.Sentence, number int, predicted []data.Span, doubts []doubt.Doubt) Suspect {
	const trust = 100 // the odds for a gold label, before any evidence
	d := slices.MaxFunc(doubts, func(a, b doubt.Doubt) int { return cmp.Compare(a.LogOdds, b.LogOdds) })
	if better := d.Predicted; better != nil { // the probe alone may have tagged it otherwise
		predicted = slices.DeleteFunc(slices.Clone(predicted), func(x data.Span) bool { return x.Start < better.End && better.Start < x.End })
		predicted = append(predicted, *better)
		slices.SortFunc(predicted, func(a, b data.Span) int { return a.Start - b.Start })
	}
	return Suspect{number, s, predicted, 1 / (1 + trust*math.Exp(-d.LogOdds)), d.Mistake}
}
