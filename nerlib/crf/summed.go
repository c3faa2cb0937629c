package crf

import (
	"math"
	"slices"

	"github.com/tagloom/tagloom/nerlib/internal/transition"
)

// Summed returns the best well-formed segmentation through the summed marginals: of
// all ways to give each token Other, the begin of a label or its inside, with
// every inside after its own label, the one whose marginals have the largest product.
//
// Viterbi follows one path, and so lets Other at 0.4 beat three states of one
// label at 0.2 each. Summed does not. Neither is sure to find the likeliest segmentation.
func (d *Distribution) Summed(r Reader) []Span {
	p := d.summedMarginals(r)
	T, L := len(p), slices.Max(r.Labels)+1
	// A marginal that has underflowed must not forbid every segmentation.
	log := func(x float64) float64 { return math.Log(max(x, math.SmallestNonzeroFloat64)) }

	best := transition.Grid(T+1, L) // [T+1][L] the score of the best segmentation of t tokens that ends in label l
	continues := make([][]bool, T)
	for t := range p {
		continues[t] = make([]bool, L)
		before := transition.Largest(best[t])
		for l, m := range p[t] {
			best[t+1][l] = before + log(m.begin)
			if inside := best[t][l] + log(m.inside); m.inside > 0 && inside > best[t+1][l] {
				best[t+1][l], continues[t][l] = inside, true
			}
		}
	}

	var spans []Span
	for end := T; end > 0; {
		l, start := slices.Index(best[end], transition.Largest(best[end])), end-1
		for continues[start][l] {
			start--
		}
		if l != 0 {
			spans = append(spans, Span{start, end, l})
		}
		end = start
	}
	slices.Reverse(spans)
	return spans
}

// A summedMarginal is the probability that a token opens a span of some label,
// and that it continues one. Label 0 never continues.
type summedMarginal struct{ begin, inside float64 }

// summedMarginals returns them as [T][L]. Whether a token continues a span
// depends on the state before it too, so they are sums over pairs of states.
func (d *Distribution) summedMarginals(r Reader) [][]summedMarginal {
	joined := make([][]int, d.transitions.States) // [S] the states whose span s continues
	for to := range joined {
		for from := range joined {
			if r.continues(from, to) && d.transitions.Score(from, to) != never {
				joined[to] = append(joined[to], from)
			}
		}
	}
	p, L := make([][]summedMarginal, len(d.emissions)), slices.Max(r.Labels)+1
	for t := range p {
		p[t] = make([]summedMarginal, L)
		for to, label := range r.Labels {
			inside := 0.0
			for i := 0; t > 0 && i < len(joined[to]); i++ {
				from := joined[to][i]
				inside += d.probability(d.logAlpha[t-1][from] + d.transitions.Score(from, to) + d.emissions[t][to] + d.logBeta[t][to])
			}
			p[t][label].inside += inside
			p[t][label].begin += max(0, d.probability(d.logAlpha[t][to]+d.logBeta[t][to])-inside)
		}
	}
	return p
}
