// Package transition holds a CRF's transition scores, laid out for fast forward, backward and Viterbi steps.
// Packages crf and fastcrf share it.
package transition

import (
	"math"
	"sync"
	"sync/atomic"

	"github.com/tagloom/tagloom/nerlib/internal/simd"
)

// Edge stands for the state before the first token and after the last.
const Edge = -1

// Tiny is a weight of which three can be multiplied without underflow.
const Tiny = 1e-100

// Never is the score of what is forbidden.
var Never = math.Inf(-1)

// Opaque is a Table with no exported field. The public type crf.Transitions is defined as it.
type Opaque struct{ table Table }

// Table returns what is inside.
func (o *Opaque) Table() *Table { return &o.table }

// A Table holds the score of each step from one state to the next.
type Table struct {
	States            int
	Start, End        []float64 // [S]
	Forward, Backward Matrix    // [from][to] and [to][from]
	Extreme           bool      // some weight is below Tiny, though its step is allowed

	waysIn func() []wayIn // [S] sorted when Viterbi first asks
}

// A Matrix is a square of scores, kept beside their weights so that a step of
// the forward algorithm is a matrix product.
type Matrix struct {
	Scores  [][]float64 // [S][S]
	Weights []float64   // [S][Width(S)] exp(score - shift)
	shift   float64
}

// Width returns the length of a row of weights: the number of states, padded for [simd.Combine].
func Width(states int) int {
	return (states + simd.CombineWidth - 1) / simd.CombineWidth * simd.CombineWidth
}

// New asks score for every pair of states, and for each with Edge.
func New(states int, score func(from, to int) float64) *Opaque {
	o := &Opaque{Table{States: states, Start: make([]float64, states), End: make([]float64, states)}}
	tr := o.Table()
	for _, t := range []*Matrix{&tr.Forward, &tr.Backward} {
		t.Scores, t.Weights = Grid(states, states), make([]float64, states*Width(states))
	}
	tr.Reset(score, func(n int, do func(from, to int)) { do(0, n) })
	return o
}

// Reset takes new scores, in the same memory. share must call do on ranges that
// together make [0, n), and may do so on several threads.
func (tr *Table) Reset(score func(from, to int) float64, share func(n int, do func(from, to int))) {
	f, b, W := &tr.Forward, &tr.Backward, Width(tr.States)
	share(tr.States, func(from, to int) {
		for i := from; i < to; i++ {
			tr.Start[i], tr.End[i] = score(Edge, i), score(i, Edge)
			for j := range tr.States {
				f.Scores[i][j] = score(i, j)
			}
		}
	})
	f.shift = -math.MaxFloat64
	for _, row := range f.Scores {
		f.shift = max(f.shift, Largest(row))
	}
	var extreme atomic.Bool
	share(tr.States, func(from, to int) {
		for i := from; i < to; i++ {
			for j, s := range f.Scores[i] {
				w := math.Exp(s - f.shift)
				f.Weights[i*W+j], b.Weights[j*W+i], b.Scores[j][i] = w, w, s
				if w < Tiny && s != Never {
					extreme.Store(true)
				}
			}
		}
	})
	b.shift, tr.Extreme = f.shift, extreme.Load()
	tr.waysIn = sync.OnceValue(tr.sortWaysIn)
}

// Score returns the score of a step. Either state may be Edge.
func (tr *Table) Score(from, to int) float64 {
	switch {
	case from == Edge && to == Edge:
		return 0
	case from == Edge:
		return tr.Start[to]
	case to == Edge:
		return tr.End[from]
	}
	return tr.Forward.Scores[from][to]
}

// Scratch is the working memory of [Matrix.Step].
type Scratch struct{ in, out []float64 }

func NewScratch(states int) Scratch {
	return Scratch{make([]float64, states), make([]float64, 2*Width(states))}
}

// Step sets out[j] = log Σ exp(in[i] + scores[i][j]).
func (t *Matrix) Step(out, in []float64, work Scratch) {
	top := Largest(in)
	for i, x := range in {
		work.in[i] = math.Exp(x - top)
	}
	simd.Combine(work.out, work.in, 1, 0, t.Weights, len(in))
	for j := range out {
		if work.out[j] > Tiny {
			out[j] = math.Log(work.out[j]) + top + t.shift
			continue
		}
		// The product may have lost all its terms to underflow: add them up as logs.
		for i, x := range in {
			work.in[i] = x + t.Scores[i][j]
		}
		out[j] = LogSumExp(work.in)
	}
}

// Grid returns a matrix of zeros.
func Grid(rows, cols int) [][]float64 {
	cells, g := make([]float64, rows*cols), make([][]float64, rows)
	for i := range g {
		g[i] = cells[i*cols:][:cols:cols]
	}
	return g
}

func LogSumExp(xs []float64) float64 {
	top, sum := Largest(xs), 0.0
	if top == Never {
		return Never
	}
	for _, x := range xs {
		sum += math.Exp(x - top)
	}
	return top + math.Log(sum)
}

func Largest(xs []float64) float64 {
	top := Never
	for _, x := range xs {
		if x > top {
			top = x
		}
	}
	return top
}
