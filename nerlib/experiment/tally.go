package experiment

import (
	"context"
	"slices"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/internal/exact"
	"github.com/tagloom/tagloom/nerlib/internal/scoring"
	"github.com/tagloom/tagloom/nerlib/score"
)

// tested is the outcome of one test, by every way of matching and of consolidating.
type tested struct {
	Collisions int  `json:"collisions"`
	Loose      bool `json:"loose,omitempty"` // its units are runs of sentences
	// Seen lists the units of which the model trained on most sentences. Tests of significance leave them out.
	Seen []int `json:"seen,omitempty"`
	// A model with one head has only the default consolidation.
	Tallies map[nerlib.Consolidation]map[score.Match]tally `json:"tallies"`
}

type tally struct {
	Tags  map[string]score.Counts `json:"tags"`
	Units [][3]int                `json:"units"` // correct, predicted, gold
}

// test scores a model, and returns what it warns of.
func test(ctx context.Context, m *nerlib.Model, gold *data.Corpus, decode nerlib.Decoding) (t tested, warnings []string, err error) {
	report, err := m.Evaluate(ctx, gold, nerlib.Options{Decode: decode, Threads: 1})
	if err != nil {
		return t, nil, err
	}
	consolidations := []nerlib.Consolidation{nerlib.ByMarginal}
	if info := m.Info(); (info.Kind == nerlib.Indep || info.Kind == nerlib.MTL) && len(info.Corpora) > 1 {
		consolidations = nerlib.Consolidations()
	}
	for _, by := range consolidations {
		documents, err := m.Predict(ctx, gold, nerlib.Options{Like: gold, Consolidate: by, Decode: decode, Threads: 1})
		if err != nil {
			return t, nil, err
		}
		var predicted [][]data.Span
		for _, s := range (&data.Corpus{Documents: documents}).Sentences() {
			predicted = append(predicted, s.Mentions())
		}
		t.add(by, gold, m.Info().Cutting, predicted)
	}
	t.Collisions, t.Seen = report.Collisions, seenUnits(unitsOf(gold), report.TrainedOn)
	for _, warning := range report.Warnings {
		warnings = append(warnings, warning.String())
	}
	return t, warnings, nil
}

func unitsOf(gold *data.Corpus) []data.Document {
	if gold.Selected == "" { // excerpts are units already
		return gold.Documents
	}
	return gold.Units()
}

func seenUnits(units []data.Document, trainedOn []bool) (seen []int) {
	for i, unit := range units {
		n, count := len(unit.Sentences), 0
		for _, trained := range trainedOn[:n] {
			if trained {
				count++
			}
		}
		trainedOn = trainedOn[n:]
		if 2*count > n {
			seen = append(seen, i)
		}
	}
	return seen
}

// findNothing is test for a model that never predicts an entity.
func findNothing(gold *data.Corpus) (t tested, warnings []string, err error) {
	t.add(nerlib.ByMarginal, gold, data.ByClusters, nil)
	return t, nil, nil
}

// add counts the spans predicted for each sentence of a cutting, or none, by every way of matching.
func (t *tested) add(by nerlib.Consolidation, gold *data.Corpus, cutting data.Cutting, predicted [][]data.Span) {
	gold = exact.Tokenize(gold, cutting)
	if predicted == nil {
		predicted = make([][]data.Span, gold.Stats().Sentences)
	}
	units := unitsOf(gold)
	t.Loose = slices.ContainsFunc(units, func(d data.Document) bool { return d.Loose })
	if t.Tallies == nil {
		t.Tallies = map[nerlib.Consolidation]map[score.Match]tally{}
	}
	t.Tallies[by] = map[score.Match]tally{}
	for _, match := range []score.Match{score.Strict, score.Fuzzy, score.Token, score.Binary} {
		all, byUnit, rest := exact.Tally{Tally: scoring.Tally{Match: match}}, [][3]int(nil), predicted
		for _, unit := range units {
			var sum score.Counts
			for i := range unit.Sentences {
				sum.Add(all.Sentence(&unit.Sentences[i], rest[i]))
			}
			byUnit, rest = append(byUnit, [3]int{sum.Correct, sum.Predicted, sum.Gold}), rest[len(unit.Sentences):]
		}
		t.Tallies[by][match] = tally{all.Tags, byUnit}
	}
}
