package fastcrf

import (
	"math"

	"github.com/tagloom/tagloom/nerlib/crf"
	"github.com/tagloom/tagloom/nerlib/internal/simd"
	"github.com/tagloom/tagloom/nerlib/internal/transition"
)

// scaled is the memory for computing the loss, which multiplies weights
// instead of adding their logs, and rescales them at each token. It walks two
// lattices side by side: all paths, and those that the mask allows. So rows,
// which are width(S) long, come in pairs.
type scaled struct {
	weights    []float64 // [T] pairs: exp(emission), over the token's largest
	start, end []float64 // one row each: likewise, of the steps from and to Edge
	alpha      []float64 // [T] pairs: the forward weights, scaled to add up to 1
	scales     []float64 // [T][2] what each row of alpha was multiplied by
	ahead      []float64 // [T] pairs: the weight of token t and all after it, given its state
	pair       []float64 // one pair
}

// signs are those of log Z and log Z_y in the loss.
var signs = [2]float64{1, -1}

// ComputeScaled is Compute without its fallback: it reports false where a weight comes near underflow.
func (l *Loss) ComputeScaled(emissions [][]float64, tr *transition.Table, mask crf.Mask, discounts Discounts) (loss float64, ok bool) {
	T, W := len(emissions), transition.Width(tr.States)
	l.reset(T, tr.States)
	l.weights, l.alpha, l.ahead = zeroed(l.weights, 2*T*W), zeroed(l.alpha, 2*T*W), zeroed(l.ahead, 2*T*W)
	l.start, l.end, l.pair, l.scales = zeroed(l.start, W), zeroed(l.end, W), zeroed(l.pair, 2*W), zeroed(l.scales, 2*T)

	ok = !tr.Extreme && exponentiate(l.start, tr.Start) && exponentiate(l.end, tr.End)
	for t, scores := range emissions {
		all, agreeing := l.row(l.weights, 2*t), l.row(l.weights, 2*t+1)
		ok = ok && exponentiate(all, scores)
		for s, weight := range all {
			if mask == nil || mask[t][s] {
				agreeing[s] = weight
			}
		}
		if discounts != nil {
			for s, discount := range discounts[t] {
				agreeing[s] *= float64(discount)
				ok = ok && (agreeing[s] >= transition.Tiny || agreeing[s] == 0)
			}
		}
	}
	if ok {
		loss, ok = l.forward(tr) // log Z and log Z_y both lack the same shifts
	}
	if ok {
		l.backward(tr)
	}
	return loss, ok
}

func (l *Loss) row(rows []float64, i int) []float64 {
	return rows[i*transition.Width(l.states):][:l.states]
}

func exponentiate(weights, scores []float64) (ok bool) {
	top := transition.Largest(scores)
	for s, score := range scores {
		weights[s] = math.Exp(score - top)
		if !(weights[s] >= transition.Tiny) && score != transition.Never {
			return false
		}
	}
	return top != transition.Never
}

// forward fills in alpha, and leaves in pair the last token's backward weights, with their signs.
func (l *Loss) forward(tr *transition.Table) (loss float64, ok bool) {
	rows, W := len(l.scales), transition.Width(l.states)
	copy(l.alpha, l.start)
	copy(l.alpha[W:], l.start)
	for i := range rows {
		if i > 0 && i%2 == 0 {
			simd.Combine(l.alpha[i*W:][:2*W], l.alpha[(i-2)*W:], 1, W, tr.Forward.Weights, l.states)
		}
		alpha, total := l.row(l.alpha, i), 0.0
		for s, w := range l.row(l.weights, i) {
			alpha[s] *= w
			total += alpha[s]
		}
		scale := 1 / total
		for s := range alpha {
			alpha[s] *= scale
			if !(alpha[s] >= transition.Tiny) && alpha[s] != 0 {
				return 0, false
			}
		}
		l.scales[i], loss = scale, loss+signs[i%2]*math.Log(total)
	}
	for k, sign := range signs {
		last, beta, total := l.row(l.alpha, rows-2+k), l.row(l.pair, k), 0.0
		for s, alpha := range last {
			total += alpha * l.end[s]
		}
		if total == 0 {
			return 0, false
		}
		for s, alpha := range last {
			beta[s] = sign * l.end[s] / total
			*l.dStep(s, crf.Edge) += alpha * beta[s]
		}
		loss += sign * math.Log(total)
	}
	return loss, true
}

// backward sets the gradient: the expected counts of the first lattice, less those of the second.
func (l *Loss) backward(tr *transition.Table) {
	rows, S, W := len(l.scales), l.states, transition.Width(l.states)
	for i := rows - 1; i >= 0; i-- {
		ahead, weights, gradient, beta := l.row(l.ahead, i), l.row(l.weights, i), l.DEmissions(i/2), l.row(l.pair, i%2)
		for s, alpha := range l.row(l.alpha, i) {
			if alpha != 0 { // elsewhere beta has no bound, and no use
				gradient[s] += alpha * beta[s]
				ahead[s] = beta[s] * weights[s] * l.scales[i]
			}
		}
		if i > 0 && i%2 == 0 {
			simd.Combine(l.pair, l.ahead[i*W:], 1, W, tr.Backward.Weights, S)
		}
	}
	for from := range S {
		*l.dStep(crf.Edge, from) = l.start[from] * (l.ahead[from] + l.ahead[W+from])
		if from%2 == 0 { // for this state and the next
			simd.Combine(l.pair, l.alpha[from:], W, 1, l.ahead[2*W:], rows-2)
		}
		gradient, through := l.DTransitions(from)[:S], l.row(l.pair, from%2)
		for to, w := range l.row(tr.Forward.Weights, from) {
			gradient[to] = w * through[to]
		}
	}
}
