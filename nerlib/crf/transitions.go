package crf

import (
	"math"

	"github.com/tagloom/tagloom/nerlib/internal/simd"
)

// Edge stands for the state before the first token and after the last.
const Edge = -1

// tiny is a weight of which three can be multiplied without underflow.
const tiny = 1e-100

// Transitions holds the score of each step from one state to the next.
type Transitions struct {
	states            int
	start, end        []float64 // [S]
	forward, backward table     // [from][to] and [to][from]
}

// A table is a square of scores, kept beside their weights so that a step of
// the forward algorithm is a matrix product.
type table struct {
	scores  [][]float64 // [S][S]
	weights []float64   // [S][width(S)] exp(score - shift)
	shift   float64
	extreme bool // some weight is tiny, though its step is allowed
}

func width(states int) int {
	return (states + simd.CombineWidth - 1) / simd.CombineWidth * simd.CombineWidth
}

// NewTransitions asks score for every pair of states, and for each with Edge.
func NewTransitions(states int, score func(from, to int) float64) *Transitions {
	tr := &Transitions{states: states, start: make([]float64, states), end: make([]float64, states)}
	for _, t := range []*table{&tr.forward, &tr.backward} {
		t.scores, t.weights = grid(states, states), make([]float64, states*width(states))
	}
	tr.Reset(score)
	return tr
}

// Reset takes new scores, in the same memory.
func (tr *Transitions) Reset(score func(from, to int) float64) {
	f, b, W := &tr.forward, &tr.backward, width(tr.states)
	f.shift, f.extreme = -math.MaxFloat64, false
	for i := range tr.states {
		tr.start[i], tr.end[i] = score(Edge, i), score(i, Edge)
		for j := range tr.states {
			f.scores[i][j] = score(i, j)
		}
		f.shift = max(f.shift, largest(f.scores[i]))
	}
	for i, row := range f.scores {
		for j, s := range row {
			w := math.Exp(s - f.shift)
			f.weights[i*W+j], b.weights[j*W+i], b.scores[j][i] = w, w, s
			f.extreme = f.extreme || w < tiny && s != never
		}
	}
	b.shift, b.extreme = f.shift, f.extreme
}

// Score returns the score of a step. Either state may be Edge.
func (tr *Transitions) Score(from, to int) float64 {
	switch {
	case from == Edge && to == Edge:
		return 0
	case from == Edge:
		return tr.start[to]
	case to == Edge:
		return tr.end[from]
	}
	return tr.forward.scores[from][to]
}

type scratch struct{ in, out []float64 }

func newScratch(states int) scratch {
	return scratch{make([]float64, states), make([]float64, width(states))}
}

// step sets out[j] = log Σ exp(in[i] + scores[i][j]).
func (t *table) step(out, in []float64, work scratch) {
	top := largest(in)
	for i, x := range in {
		work.in[i] = math.Exp(x - top)
	}
	simd.Combine(work.out, work.in, 1, t.weights, len(in))
	for j := range out {
		if work.out[j] > tiny {
			out[j] = math.Log(work.out[j]) + top + t.shift
			continue
		}
		// The product may have lost all its terms to underflow: add them up as logs.
		for i, x := range in {
			work.in[i] = x + t.scores[i][j]
		}
		out[j] = logSumExp(work.in)
	}
}
