package effects

import (
	"slices"

	"github.com/tagloom/tagloom/nerlib/crf"
	"github.com/tagloom/tagloom/nerlib/internal/exact"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
	"github.com/tagloom/tagloom/nerlib/rules"
)

// OfRule is what one rule did to a score, under strict matching. A changed entity counts for the nearest match.
type OfRule struct {
	rules.Rule
	Matches      int `json:"matches"`
	Gained       int `json:"gained"` // right entities that the model alone does not find
	Lost         int `json:"lost"`   // right ones that it does
	WrongAdded   int `json:"wrong_added"`
	WrongRemoved int `json:"wrong_removed"`
}

// OfRules returns an empty effect for each of the rules, which may be nil.
func OfRules(r *rules.Rules) (effects []OfRule) {
	if r != nil {
		for _, rule := range r.List() {
			effects = append(effects, OfRule{Rule: rule})
		}
	}
	return effects
}

// CountRules compares a sentence's entities with those that the model finds without the rules.
func CountRules(e []OfRule, r *lattice.Prediction) {
	if len(r.Causes) == 0 {
		return
	}
	for _, cause := range r.Causes {
		e[cause.Label].Matches++
	}
	changed := func(r, other *lattice.Prediction, note func(effect *OfRule, right bool)) {
		for _, span := range r.Spans {
			if slices.Contains(other.Spans, span) || len(exact.Judged(r.Sentence, r.Named([]crf.Span{span}))) == 0 {
				continue
			}
			gap := func(c crf.Span) int { return max(c.Start, span.Start) - min(c.End, span.End) }
			note(&e[slices.MinFunc(r.Causes, func(a, b crf.Span) int { return gap(a) - gap(b) }).Label], r.IsGold(span))
		}
	}
	changed(r, r.WithoutEvidence, func(effect *OfRule, right bool) { *either(right, &effect.Gained, &effect.WrongAdded)++ })
	changed(r.WithoutEvidence, r, func(effect *OfRule, right bool) { *either(right, &effect.Lost, &effect.WrongRemoved)++ })
}

func either(first bool, a, b *int) *int {
	if first {
		return a
	}
	return b
}
