package score

import (
	"cmp"
	"slices"

	"github.com/tagloom/tagloom/data"
)

// A MistakeKind says how a prediction went wrong.
type MistakeKind string

// The kinds of mistake.
const (
	Missed        MistakeKind = "missed"         // no prediction touches a gold span
	Spurious      MistakeKind = "spurious"       // no gold span touches a prediction
	WrongTag      MistakeKind = "wrong tag"      // the same tokens, another label
	WrongBoundary MistakeKind = "wrong boundary" // some tokens in common, whatever the labels
)

// A Mistake is a gold span and a predicted one that disagree. Gold is nil if
// the prediction is spurious, and Predicted is nil if the gold span was missed.
type Mistake struct {
	Kind      MistakeKind `json:"kind"`
	Gold      *data.Span  `json:"gold"`
	Predicted *data.Span  `json:"predicted"`
}

// Mistakes lists, from left to right, what strict matching counts as wrong in
// one sentence. A span that overlaps several others is listed with each.
func Mistakes(gold, predicted []data.Span) []Mistake {
	var mistakes []Mistake
	touchedGold, touchedPredicted := make([]bool, len(gold)), make([]bool, len(predicted))
	for i, j := range overlaps(gold, predicted) {
		touchedGold[i], touchedPredicted[j] = true, true
		switch g, p := gold[i], predicted[j]; {
		case g.Start != p.Start || g.End != p.End:
			mistakes = append(mistakes, Mistake{WrongBoundary, &g, &p})
		case g.Label != p.Label:
			mistakes = append(mistakes, Mistake{WrongTag, &g, &p})
		}
	}
	for i, g := range gold {
		if !touchedGold[i] {
			mistakes = append(mistakes, Mistake{Missed, &g, nil})
		}
	}
	for j, p := range predicted {
		if !touchedPredicted[j] {
			mistakes = append(mistakes, Mistake{Spurious, nil, &p})
		}
	}
	slices.SortStableFunc(mistakes, func(a, b Mistake) int {
		return cmp.Compare(cmp.Or(a.Gold, a.Predicted).Start, cmp.Or(b.Gold, b.Predicted).Start)
	})
	return mistakes
}
