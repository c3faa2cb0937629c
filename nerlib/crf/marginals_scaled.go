package crf

// QuickMarginals calls visit with each token's row of [Distribution.Marginals], to within rounding, several times as fast.
// The row is reused. Where a weight comes near underflow, it visits nothing and returns false.
func QuickMarginals(emissions [][]float64, tr *Transitions, visit func(t int, p []float64)) bool {
	l, _ := spanLattices.Get().(*spanLattice)
	defer spanLattices.Put(l)
	if len(emissions) == 0 || tr.extreme || !l.weighEdges(tr) || !l.run(emissions, tr, 0) {
		return false
	}
	S, W := tr.states, width(tr.states)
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
