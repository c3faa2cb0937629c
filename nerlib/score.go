package nerlib

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tagloom/tagloom/nerlib/internal/view"

	"github.com/tagloom/tagloom/nerlib/internal/scoring"

	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/nerlib/internal/exact"
	"github.com/tagloom/tagloom/nerlib/internal/gold"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib/score"
)

// Agreement is Cohen's kappa between two annotations, over their tokens: 1 if they
// label all alike, and 0 if they agree no more than chance would have them.
type Agreement struct {
	Kappa float64            `json:"kappa"`
	Tags  map[string]float64 `json:"tags"` // of each label against all else
}

// Score compares a corpus with another annotation of its text, by characters. They may differ in their
// white space, tokens and sentences, the letter case of their labels, and the order of their documents.
// Documents that only one has are left out, with a warning.
// Matching by tokens counts the segments that both sides' tokens divide the text into.
func Score(c, predicted *data.Corpus, opts Options) (*Report, error) {
	match, err := scoring.ParseMatch(string(opts.Match))
	if err := cmp.Or(err, opts.check("comparing two annotations", message.Match), gold.Check(c), gold.Check(predicted)); err != nil {
		return nil, err
	}
	report := &Report{About: About{Model: predicted.String(), Corpus: c.String(), Synthetic: c.Synthetic}}
	both, err := exact.Align(c, predicted)
	if err != nil {
		return nil, err
	}
	if both.Documents < max(len(c.Documents), len(predicted.Documents)) {
		const warning = "only the %d documents whose text both have are scored, of %d in %s and %d in %s"
		report.Warnings = view.Warnings{}.And(warning, both.Documents, len(c.Documents), report.Corpus, len(predicted.Documents), report.Model)
	}
	tally := &scoring.Tally{Match: match}
	tally.AddWithGaps(both.Gold, both.Predicted, both.GoldGapped, both.PredictedGapped)
	report.finish(tally)
	report.Agreement = agreement(outermost(both.Gold), outermost(both.Predicted), both.Segments, match == score.Binary)
	return report, nil
}

// outermost leaves out the nested spans, since kappa needs one label for each token.
func outermost(spans []data.Span) []data.Span {
	var s data.Sentence
	s.SetMentions(spans)
	return s.Spans
}

func agreement(a, b []data.Span, tokens int, binary bool) *Agreement {
	labelled, unlabelled := scoring.Tally{Match: score.Token}, scoring.Tally{Match: score.Binary}
	labelled.Add(a, b)
	inside := unlabelled.Add(a, b)
	if binary {
		labelled = unlabelled
	}
	n := float64(max(1, tokens))
	// kappa takes the counts of some labels, and of the tokens that have one of them.
	kappa := func(all score.Counts, labels ...score.Counts) float64 {
		observed := (n - float64(all.Gold+all.Predicted-all.Correct)) / n
		byChance := (1 - float64(all.Gold)/n) * (1 - float64(all.Predicted)/n)
		for _, c := range labels {
			observed += float64(c.Correct) / n
			byChance += float64(c.Gold) * float64(c.Predicted) / (n * n)
		}
		if byChance >= 1 {
			return 1
		}
		return (observed - byChance) / (1 - byChance)
	}
	result := &Agreement{Tags: map[string]float64{}}
	var labels []score.Counts
	for _, label := range slices.Sorted(maps.Keys(labelled.Tags)) {
		c := labelled.Tags[label]
		result.Tags[label], labels = kappa(c, c), append(labels, c)
	}
	result.Kappa = kappa(inside, labels...)
	return result
}
