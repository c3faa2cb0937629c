// Package doubt weighs the evidence against a gold label. There are three signals: a tagger
// that has not trained on the sentence, the corpus's other mentions of the same phrase, and
// the spelling of its other phrases. docs/suggestions.md has the method.
package doubt

import (
	"math"
	"slices"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib/internal/scoring"
	"github.com/tagloom/tagloom/nerlib/score"
)

// What each signal's log odds count for. Neither a tagger nor spelling is right as often as its odds claim.
const (
	byTagger   = 0.5
	bySpelling = 0.2
	// overlooked scales a tagger's odds once more where it misses an entity or moves its edge, as it does with any new word.
	overlooked = 0.5
	// unmarked scales the odds of other mentions on whether a phrase is an entity at all, since that depends more on its context.
	unmarked = 0.5
)

// A Doubt is another labelling of some tokens, which it holds as Predicted.
type Doubt struct {
	score.Mistake
	LogOdds float64 // of that labelling against the gold one
}

// A Prediction is what a held-out tagger makes of a sentence.
type Prediction struct {
	Spans     []data.Span
	Marginals [][]float64 // [token][label]; no entity comes first, and then the labels of the Usage
}

// Doubts lists where the prediction differs from a sentence of the corpus,
// and the gold mentions for which the witnesses together prefer another label.
func (u *Usage) Doubts(sentence int, r Prediction) (all []Doubt) {
	gold := u.sentences[sentence].Spans
	for _, m := range scoring.Mistakes(gold, r.Spans) {
		d := Doubt{m, byTagger * u.leastMargin(sentence, r, m)}
		switch m.Kind {
		case score.WrongTag:
			d.LogOdds = u.labelOdds(sentence, r, *m.Gold)[u.number[m.Predicted.Label]]
		case score.WrongBoundary: // corpora differ too often on edges for other mentions to say anything
			d.LogOdds *= overlooked
		case score.Missed:
			d.LogOdds = overlooked*d.LogOdds + unmarked*u.phrase(sentence, *m.Gold).odds(u.number[m.Gold.Label], none)
		case score.Spurious:
			d.LogOdds += unmarked * u.phrase(sentence, *m.Predicted).odds(none, u.number[m.Predicted.Label])
		}
		all = append(all, d)
	}
	for _, span := range gold {
		odds, other := u.labelOdds(sentence, r, span), span
		best := slices.Max(odds)
		if best <= 0 {
			continue
		}
		other.Label = u.labels[slices.Index(odds, best)-1]
		if !slices.Contains(r.Spans, other) {
			all = append(all, Doubt{score.Mistake{Kind: score.WrongTag, Gold: &span, Predicted: &other}, best})
		}
	}
	return all
}

// labelOdds returns the log odds of each label against a mention's own, given that it is an entity.
// A tagger that would have overlooked the mention, or given it other boundaries, still has a view on that.
func (u *Usage) labelOdds(sentence int, r Prediction, span data.Span) []float64 {
	p, own, odds := u.phrase(sentence, span), u.number[span.Label], make([]float64, 1+len(u.labels))
	for l := 1; l < len(odds); l++ {
		if l == own {
			continue
		}
		for t := span.Start; t < span.End; t++ {
			odds[l] += byTagger * r.margin(t, own, l) / float64(span.End-span.Start)
		}
		odds[l] += p.odds(own, l) + bySpelling*(p.spelling[l]-p.spelling[own])
	}
	return odds
}

// margin returns the tagger's log odds of one label against the gold one, at a token.
func (r Prediction) margin(token, gold, other int) float64 {
	const least = 1e-30
	return math.Log(max(r.Marginals[token][other], least) / max(r.Marginals[token][gold], least))
}

// leastMargin weighs a disagreement at the token where the tagger is least sure of it.
func (u *Usage) leastMargin(sentence int, r Prediction, m score.Mistake) float64 {
	from, to := len(r.Marginals), 0
	for _, span := range []*data.Span{m.Gold, m.Predicted} {
		if span != nil {
			from, to = min(from, span.Start), max(to, span.End)
		}
	}
	var margins []float64
	for t := from; t < to; t++ {
		gold, read := u.labelAt(u.sentences[sentence].Spans, t), u.labelAt(r.Spans, t)
		if gold != read {
			margins = append(margins, r.margin(t, gold, read))
		}
	}
	if len(margins) == 0 { // they differ only in where touching entities part
		return 0
	}
	return slices.Min(margins)
}

func (u *Usage) labelAt(spans []data.Span, token int) int {
	if i := slices.IndexFunc(spans, func(s data.Span) bool { return s.Start <= token && token < s.End }); i >= 0 {
		return u.number[spans[i].Label]
	}
	return none
}
