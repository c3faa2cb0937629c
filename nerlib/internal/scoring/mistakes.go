package scoring

import (
	"cmp"
	"slices"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib/score"
)

// Mistakes lists, from left to right, what strict matching counts as wrong in
// one sentence. In a flat one, a span that overlaps several others is listed with each.
func Mistakes(gold, predicted []data.Span) []score.Mistake {
	if isNested(gold) || isNested(predicted) {
		return nestedMistakes(gold, predicted)
	}
	var mistakes []score.Mistake
	touchedGold, touchedPredicted := make([]bool, len(gold)), make([]bool, len(predicted))
	for i, j := range overlaps(gold, predicted) {
		touchedGold[i], touchedPredicted[j] = true, true
		mistakes = appendMismatch(mistakes, gold[i], predicted[j])
	}
	for i, g := range gold {
		if !touchedGold[i] {
			mistakes = append(mistakes, score.Mistake{Kind: score.Missed, Gold: &g})
		}
	}
	return inOrder(appendSpurious(mistakes, predicted, touchedPredicted))
}

// appendMismatch appends the mistake, if any, that two overlapping spans make.
func appendMismatch(mistakes []score.Mistake, g, p data.Span) []score.Mistake {
	switch {
	case g.Start != p.Start || g.End != p.End:
		return append(mistakes, score.Mistake{Kind: score.WrongBoundary, Gold: &g, Predicted: &p})
	case g.Label != p.Label:
		return append(mistakes, score.Mistake{Kind: score.WrongTag, Gold: &g, Predicted: &p})
	}
	return mistakes
}

func appendSpurious(mistakes []score.Mistake, predicted []data.Span, paired []bool) []score.Mistake {
	for j, p := range predicted {
		if !paired[j] {
			mistakes = append(mistakes, score.Mistake{Kind: score.Spurious, Predicted: &p})
		}
	}
	return mistakes
}

func inOrder(mistakes []score.Mistake) []score.Mistake {
	slices.SortStableFunc(mistakes, func(a, b score.Mistake) int {
		return cmp.Compare(cmp.Or(a.Gold, a.Predicted).Start, cmp.Or(b.Gold, b.Predicted).Start)
	})
	return mistakes
}
