package scoring

import (
	"cmp"
	"slices"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib/score"
)

// Mistakes lists, from left to right, what strict matching counts as wrong in
// one sentence. A span that overlaps several others is listed with each.
func Mistakes(gold, predicted []data.Span) []score.Mistake {
	var mistakes []score.Mistake
	touchedGold, touchedPredicted := make([]bool, len(gold)), make([]bool, len(predicted))
	for i, j := range overlaps(gold, predicted) {
		touchedGold[i], touchedPredicted[j] = true, true
		switch g, p := gold[i], predicted[j]; {
		case g.Start != p.Start || g.End != p.End:
			mistakes = append(mistakes, score.Mistake{Kind: score.WrongBoundary, Gold: &g, Predicted: &p})
		case g.Label != p.Label:
			mistakes = append(mistakes, score.Mistake{Kind: score.WrongTag, Gold: &g, Predicted: &p})
		}
	}
	for i, g := range gold {
		if !touchedGold[i] {
			mistakes = append(mistakes, score.Mistake{Kind: score.Missed, Gold: &g})
		}
	}
	for j, p := range predicted {
		if !touchedPredicted[j] {
			mistakes = append(mistakes, score.Mistake{Kind: score.Spurious, Predicted: &p})
		}
	}
	slices.SortStableFunc(mistakes, func(a, b score.Mistake) int {
		return cmp.Compare(cmp.Or(a.Gold, a.Predicted).Start, cmp.Or(b.Gold, b.Predicted).Start)
	})
	return mistakes
}
