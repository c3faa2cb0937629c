// Package score compares predicted entities with gold ones: precision, recall
// and F1 under four ways of matching, the mistakes behind them, and whether a
// difference between two models is significant.
//
// Spans must be in order and must not overlap, as in a [data.Sentence].
package score

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/message"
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

// anyLabel is the one label that Binary matching knows.
const anyLabel = "entity"

// ParseMatch returns the Match with the given name, in any letter case.
func ParseMatch(name string) (Match, error) {
	names := []string{string(Strict), string(Fuzzy), string(Token), string(Binary)}
	switch lower := strings.ToLower(name); {
	case name == "":
		return Strict, nil
	case slices.Contains(names, lower):
		return Match(lower), nil
	}
	return "", fmt.Errorf("there is no way of matching called %q%s", name, message.DidYouMean(name, names))
}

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

// Precision returns the share of predictions that are correct, or 0 if there are none.
func (c Counts) Precision() float64 { return share(c.Correct, c.Predicted) }

// Recall returns the share of gold entities that were found, or 0 if there are none.
func (c Counts) Recall() float64 { return share(c.Correct, c.Gold) }

// F1 returns the harmonic mean of precision and recall, or 0 if nothing is correct.
func (c Counts) F1() float64 { return share(2*c.Correct, c.Predicted+c.Gold) }

func share(part, whole int) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
}

// Scores is [Counts] with its three ratios, each from 0 to 1.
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
	return Scores{c.Precision(), c.Recall(), c.F1(), c.Correct, c.Predicted, c.Gold}
}

// A Tally sums counts over sentences. The zero Tally matches strictly.
type Tally struct {
	Match Match
	Total Counts
	Tags  map[string]Counts // by label; Binary has the one label "entity"
}

// Add scores one sentence, and returns that sentence's own counts.
func (t *Tally) Add(gold, predicted []data.Span) Counts {
	if t.Tags == nil {
		t.Tags = map[string]Counts{}
	}
	var sentence Counts
	count := func(label string, c Counts) {
		if t.Match == Binary {
			label = anyLabel
		}
		sum := t.Tags[label]
		sum.Add(c)
		t.Tags[label] = sum
		sentence.Add(c)
	}
	byToken := t.Match == Token || t.Match == Binary
	size := func(s data.Span) int {
		if byToken {
			return s.End - s.Start
		}
		return 1
	}
	for _, g := range gold {
		count(g.Label, Counts{Gold: size(g)})
	}
	for _, p := range predicted {
		count(p.Label, Counts{Predicted: size(p)})
	}

	// Pairing from left to right finds the most fuzzy pairs, since no two pairs can cross.
	pairedGold, pairedPredicted := -1, -1
	for i, j := range overlaps(gold, predicted) {
		g, p := gold[i], predicted[j]
		switch {
		case g.Label != p.Label && t.Match != Binary:
		case byToken:
			count(g.Label, Counts{Correct: min(g.End, p.End) - max(g.Start, p.Start)})
		case g == p, t.Match == Fuzzy && i != pairedGold && j != pairedPredicted:
			count(g.Label, Counts{Correct: 1})
			pairedGold, pairedPredicted = i, j
		}
	}
	t.Total.Add(sentence)
	return sentence
}

// overlaps yields, from left to right, each i and j for which a[i] and b[j] share a token.
func overlaps(a, b []data.Span) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for i, j := 0, 0; i < len(a) && j < len(b); {
			if a[i].Start < b[j].End && b[j].Start < a[i].End && !yield(i, j) {
				return
			}
			if a[i].End <= b[j].End {
				i++
			} else {
				j++
			}
		}
	}
}
