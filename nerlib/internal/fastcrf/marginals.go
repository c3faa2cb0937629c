package fastcrf

import (
	"github.com/tagloom/tagloom/nerlib/crf"
	"github.com/tagloom/tagloom/nerlib/internal/transition"
)

// Marginals calls visit with each token's row of [crf.Distribution.Marginals], to within rounding.
// The row is reused. Where a weight comes near underflow, it visits nothing and returns false.
func Marginals(emissions [][]float64, transitions *crf.Transitions, visit func(t int, p []float64)) bool {
	tr := Table(transitions)
	l, _ := spanLattices.Get().(*spanLattice)
	defer spanLattices.Put(l)
	if len(emissions) == 0 || tr.Extreme || !l.weighEdges(tr) || !l.run(emissions, tr, 0) {
		return false
	}
	S, W := tr.States, transition.Width(tr.States)
	p := l.rows[4*W:][:S]
	for t := range emissions {
		clear(p)
		for s, alpha := range l.alpha[t*W:][:S] {
			if alpha != 0 { // both alpha and ahead hold the token's own weight
				p[s] = alpha * l.ahead[t*W+s] / (l.weights[t*W+s] * l.scales[t])
			}
		}
		visit(t, p)
	}
	return true
}
