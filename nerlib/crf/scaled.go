package crf

import (
	"math"

	"github.com/tagloom/tagloom/nerlib/internal/simd"
)

// scaled is the memory of the quick way to the loss, which multiplies weights
// instead of adding their logs, and rescales them at each token. Rows are
// width(S) long.
type scaled struct {
	weights    []float64 // [T] rows: exp(emission), over the token's largest
	start, end []float64 // likewise, of the steps from and to Edge
	alpha      []float64 // [T] rows: the forward weights, scaled to add up to 1
	totals     []float64 // [T] what each row of alpha added up to before
	ahead      []float64 // [T] rows: the weight of token t and all after it, given its state
	beta, row  []float64 // one row each
}

// computeScaled gives up, and reports so, where a weight comes near underflow.
func (l *Loss) computeScaled(emissions [][]float64, tr *Transitions, mask Mask) (loss float64, ok bool) {
	T, W := len(emissions), width(tr.states)
	l.reset(T, tr.states)
	l.weights, l.alpha, l.ahead = zeroed(l.weights, T*W), zeroed(l.alpha, T*W), zeroed(l.ahead, T*W)
	l.start, l.end, l.beta, l.row = zeroed(l.start, W), zeroed(l.end, W), zeroed(l.beta, W), zeroed(l.row, W)
	l.totals = zeroed(l.totals, T)

	ok = !tr.forward.extreme && exponentiate(l.start, tr.start) && exponentiate(l.end, tr.end)
	for t, scores := range emissions {
		ok = ok && exponentiate(l.weights[t*W:], scores)
	}
	if !ok {
		return 0, false
	}
	logZ, okAll := l.sweep(tr, 1)
	for t, open := range mask {
		for s, allowed := range open {
			if !allowed {
				l.weights[t*W+s] = 0
			}
		}
	}
	logZy, okAgreeing := l.sweep(tr, -1)
	return logZ - logZy, okAll && okAgreeing // both lack the same shifts
}

func exponentiate(weights, scores []float64) (ok bool) {
	top := largest(scores)
	for s, score := range scores {
		if weights[s] = math.Exp(score - top); !(weights[s] >= tiny) && score != never {
			return false
		}
	}
	return top != never
}

// sweep runs forward-backward, and adds sign times the expected counts to the gradient.
func (l *Loss) sweep(tr *Transitions, sign float64) (logZ float64, ok bool) {
	T, S, W := len(l.totals), l.states, width(l.states)
	at := func(rows []float64, t int) []float64 { return rows[t*W:][:S] }

	for t := range T {
		if t == 0 {
			copy(l.alpha, l.start)
		} else {
			simd.Combine(l.alpha[t*W:][:W], at(l.alpha, t-1), 1, tr.forward.weights, S)
		}
		alpha, total := at(l.alpha, t), 0.0
		for s, w := range at(l.weights, t) {
			alpha[s] *= w
			total += alpha[s]
		}
		scale := 1 / total
		for s := range alpha {
			if alpha[s] *= scale; alpha[s] != 0 && !(alpha[s] >= tiny) {
				return 0, false
			}
		}
		l.totals[t], logZ = total, logZ+math.Log(total)
	}
	total := 0.0
	for s, alpha := range at(l.alpha, T-1) {
		total += alpha * l.end[s]
	}
	if total == 0 {
		return 0, false
	}
	for s, alpha := range at(l.alpha, T-1) {
		l.beta[s] = sign * l.end[s] / total
		*l.dStep(s, Edge) += alpha * l.beta[s]
	}

	for t := T - 1; t >= 0; t-- {
		ahead, weights, gradient, beta, scale := at(l.ahead, t), at(l.weights, t), l.DEmissions(t), l.beta[:S], 1/l.totals[t]
		for s, alpha := range at(l.alpha, t) {
			if ahead[s] = 0; alpha != 0 { // elsewhere beta has no bound, and no use
				gradient[s] += alpha * beta[s]
				ahead[s] = beta[s] * weights[s] * scale
			}
		}
		if t > 0 {
			simd.Combine(l.beta, ahead, 1, tr.backward.weights, S)
		}
	}
	for from := range S {
		*l.dStep(Edge, from) += l.start[from] * l.ahead[from]
		simd.Combine(l.row, l.alpha[from:], W, l.ahead[W:], T-1)
		gradient := l.DTransitions(from)
		for to, w := range at(tr.forward.weights, from) {
			gradient[to] += w * l.row[to]
		}
	}
	return logZ + math.Log(total), true
}
