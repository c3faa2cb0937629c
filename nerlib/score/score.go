// Package score has the results of comparing predicted entities with gold ones: precision, recall and F1
// under four ways of matching, the mistakes behind them, and whether a difference between two models is significant.
package score

import (
	"github.com/tagloom/tagloom/data"
)

// A Match says when a prediction is correct. The empty Match is Strict.
type Match string

// The ways of matching. Strict and Fuzzy count spans, Token and Binary tokens.
const (
	Strict Match = "strict" // the same tokens and the same label, as conlleval has it
	Fuzzy  Match = "fuzzy"  // the same label and a token in common, each span at most once
	Token  Match = "token"  // a token with the same label
	Binary Match = "binary" // a token inside an entity, whatever its label
)

// Counts is how many entities were predicted, how many are gold, and how many are both.
type Counts struct {
	Correct   int `json:"correct"`
	Predicted int `json:"predicted"`
	Gold      int `json:"gold"`
}

// Add adds other to c.
func (c *Counts) Add(other Counts) {
	c.Correct += other.Correct
	c.Predicted += other.Predicted
	c.Gold += other.Gold
}

// F1 returns the harmonic mean of precision and recall, or 0 if nothing is correct.
func (c Counts) F1() float64 { return share(2*c.Correct, c.Predicted+c.Gold) }

func share(part, whole int) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
}

// Scores is [Counts] with its three ratios, each from 0 to 1. A ratio whose denominator is 0 is 0.
type Scores struct {
	Precision float64 `json:"precision"`
	Recall    float64 `json:"recall"`
	F1        float64 `json:"f1"`
	Correct   int     `json:"correct"`
	Predicted int     `json:"predicted"`
	Gold      int     `json:"gold"`
}

// Scores returns the counts with their ratios.
func (c Counts) Scores() Scores {
	return Scores{share(c.Correct, c.Predicted), share(c.Correct, c.Gold), c.F1(), c.Correct, c.Predicted, c.Gold}
}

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

// An Interval is a range of F1.
type Interval struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// A Test is the outcome of a signed-rank test.
type Test struct {
	Statistic float64 `json:"statistic"` // the smaller of the two sums of ranks
	P         float64 `json:"p"`         // two-sided
	Pairs     int     `json:"pairs"`
	Nonzero   int     `json:"nonzero"` // the pairs that differ, which alone are ranked
}
