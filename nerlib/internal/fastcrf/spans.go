package fastcrf

import (
	"math"
	"sync"

	"github.com/tagloom/tagloom/nerlib/crf"
	"github.com/tagloom/tagloom/nerlib/internal/simd"
	"github.com/tagloom/tagloom/nerlib/internal/transition"
)

// A spanLattice is the memory for computing the probabilities of spans. Rows are W = width(S) long.
type spanLattice struct {
	weights []float64 // [T][W] exp(emission), over the token's largest
	alpha   []float64 // [T][W] the forward weights, scaled to add up to 1
	scales  []float64 // [T] what each row of alpha was multiplied by
	ahead   []float64 // [T][W] the weight of token t and all after it, given its state, on the same scale
	rows    []float64 // [6][W] the start, the end, a product's two rows, and two for the paths that meet a span
	own     []int     // the states with a span's label

	edges   []float64         // [2][W] the weights of the start and the end
	edgesOf *transition.Table // whose they are
}

var spanLattices = sync.Pool{New: func() any { return new(spanLattice) }}

// SpanProbabilities returns [crf.Distribution.SpanProbability] of each span, to within rounding.
// Where a weight comes near underflow, it returns nil.
func SpanProbabilities(emissions [][]float64, transitions *crf.Transitions, r crf.Reader, spans []crf.Span) []float64 {
	tr := Table(transitions)
	l, _ := spanLattices.Get().(*spanLattice)
	defer spanLattices.Put(l)
	firstEnd := len(emissions)
	for _, span := range spans {
		firstEnd = min(firstEnd, span.End)
	}
	if len(spans) == 0 || tr.Extreme || !l.weighEdges(tr) || !l.run(emissions, tr, firstEnd) {
		return nil
	}
	probabilities := make([]float64, len(spans))
	for i, span := range spans {
		probabilities[i] = min(1, l.probability(tr, r, span))
	}
	return probabilities
}

func (l *spanLattice) weighEdges(tr *transition.Table) bool {
	if S, W := tr.States, transition.Width(tr.States); l.edgesOf != tr {
		l.edges, l.edgesOf = zeroed(l.edges, 2*W), nil
		if exponentiate(l.edges[:S], tr.Start) && exponentiate(l.edges[W:][:S], tr.End) {
			l.edgesOf = tr
		}
	}
	return l.edgesOf == tr
}

// run is the forward-backward algorithm. It goes back only as far as the token firstEnd.
func (l *spanLattice) run(emissions [][]float64, tr *transition.Table, firstEnd int) bool {
	T, S, W := len(emissions), tr.States, transition.Width(tr.States)
	l.weights, l.alpha, l.ahead = zeroed(l.weights, T*W), zeroed(l.alpha, T*W), zeroed(l.ahead, T*W)
	l.scales, l.rows = zeroed(l.scales, T), zeroed(l.rows, 6*W)
	start, end, product := l.rows[:S], l.rows[W:][:S], l.rows[2*W:4*W]
	copy(l.rows, l.edges)
	copy(product, start)
	for t, scores := range emissions {
		weights, alpha, total := l.weights[t*W:][:S], l.alpha[t*W:][:S], 0.0
		if !exponentiateQuickly(weights, scores) {
			return false
		}
		if t > 0 {
			simd.Combine(product, l.alpha[(t-1)*W:], 1, 0, tr.Forward.Weights, S)
		}
		for s, w := range weights {
			alpha[s] = product[s] * w
			total += alpha[s]
		}
		l.scales[t] = 1 / total
		for s := range alpha {
			alpha[s] *= l.scales[t]
			if !(alpha[s] >= transition.Tiny) && alpha[s] != 0 {
				return false
			}
		}
	}
	z := 0.0
	for s, alpha := range l.alpha[(T-1)*W:][:S] {
		z += alpha * end[s]
	}
	for s := range end {
		end[s] /= z
	}
	copy(product, end)
	for t := T - 1; t >= firstEnd; t-- {
		for s, alpha := range l.alpha[t*W:][:S] {
			if alpha != 0 { // elsewhere the backward weight has no bound, and no use
				l.ahead[t*W+s] = product[s] * l.weights[t*W+s] * l.scales[t]
			}
		}
		if t > firstEnd {
			simd.Combine(product, l.ahead[t*W:], 1, 0, tr.Backward.Weights, S)
		}
	}
	return z > 0
}

// An octave is divided into this many steps, whose powers of two are looked up.
const octaveBits, octave = 8, 1 << 8

var logTiny = math.Log(transition.Tiny)

var octaveSteps = func() (powers [octave]float64) {
	for i := range powers {
		powers[i] = math.Exp2(float64(i) / octave)
	}
	return powers
}()

// exponentiateQuickly is exponentiate to within rounding. Training uses exponentiate, since its results must not change.
func exponentiateQuickly(weights, scores []float64) (ok bool) {
	const step, exponentBias, mantissaBits = math.Ln2 / octave, 1023, 52
	top := transition.Largest(scores)
	for s, score := range scores {
		x := score - top
		if !(x >= logTiny) {
			if score != transition.Never {
				return false
			}
			weights[s] = 0
			continue
		}
		n := int(x*(1/step) - 0.5)
		r, power := x-float64(n)*step, math.Float64frombits(uint64(n>>octaveBits+exponentBias)<<mantissaBits)
		weights[s] = power * octaveSteps[n&(octave-1)] * (1 + r + r*r*(1./2+r*(1./6+r*(1./24))))
	}
	return top != transition.Never
}

func (l *spanLattice) probability(tr *transition.Table, r crf.Reader, span crf.Span) float64 {
	l.choose(r, span.Label)
	met := l.alpha[max(0, span.Start-1)*transition.Width(tr.States):]
	for end := span.Start; end < span.End; end++ {
		met = l.lengthen(tr, r, crf.Span{Start: span.Start, End: end, Label: span.Label}, met)
	}
	return l.finish(tr, r, span, met)
}

// choose finds the states that have a label.
func (l *spanLattice) choose(r crf.Reader, label int) {
	l.own = l.own[:0]
	for s, own := range r.Labels {
		if own == label {
			l.own = append(l.own, s)
		}
	}
}

// steps adds up the steps between a state of a span and all others, of which some continue it and some do not.
func steps(r crf.Reader, label int, through, others []float64, continues func(other int) bool, want bool) (sum float64) {
	for other, w := range others[:len(r.Labels)] {
		if w != 0 && (r.Labels[other] == label && continues(other)) == want {
			sum += w * through[other]
		}
	}
	return sum
}

// lengthen takes the forward weights of the paths that agree with a span, which may still be empty, one token further.
func (l *spanLattice) lengthen(tr *transition.Table, r crf.Reader, span crf.Span, before []float64) []float64 {
	W, t := transition.Width(tr.States), span.End
	next := l.rows[(4+t%2)*W:][:tr.States]
	clear(next)
	for _, to := range l.own {
		in := l.rows[to] // from Edge
		if t > 0 {
			in = steps(r, span.Label, tr.Backward.Weights[to*W:], before, func(from int) bool { return r.Joins(from, to) }, t > span.Start)
		}
		next[to] = in * l.weights[t*W+to] * l.scales[t]
	}
	return next
}

// finish returns the probability of those paths in which the span goes no further.
func (l *spanLattice) finish(tr *transition.Table, r crf.Reader, span crf.Span, met []float64) (p float64) {
	W := transition.Width(tr.States)
	for _, from := range l.own {
		out := l.rows[W+from] // to Edge
		if span.End < len(l.scales) {
			out = steps(r, span.Label, tr.Forward.Weights[from*W:], l.ahead[span.End*W:], func(to int) bool { return r.Joins(from, to) }, false)
		}
		p += met[from] * out
	}
	return p
}
