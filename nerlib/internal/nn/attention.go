package nn

import (
	"math"

	"github.com/tagloom/tagloom/nerlib/internal/simd"
)

// An attention is the self-attention of several heads. It does not store the attention weights, but recomputes them for the gradient.
type attention struct {
	pool    *Pool
	starts  *[]int
	heads   int
	scratch []attentionScratch // by thread
}

type attentionScratch struct{ transposed, weights, dWeights simd.Matrix }

// Attention takes queries, keys and values side by side. For starts, see [Graph.Block].
func (g *Graph) Attention(qkv *Node, starts *[]int, heads int) *Node {
	a := &attention{g.Pool, starts, heads, make([]attentionScratch, g.Threads)}
	return g.Apply("attention", shape(qkv.Shape()[0], Width(qkv)/3), a.forward, func(dy *Node) []*Node {
		return []*Node{g.gradient(qkv, "attention/input", a.backward, dy, qkv)}
	}, qkv)
}

// each calls do for each head of each sequence. own returns its part of a matrix, in the i-th run of width columns.
func (a *attention) each(width int, do func(own func(m simd.Matrix, i int) simd.Matrix, s *attentionScratch)) {
	starts, size := *a.starts, width/a.heads
	a.pool.Each((len(starts)-1)*a.heads, func(task, thread int) {
		sequence, left := task/a.heads, task%a.heads*size
		do(func(m simd.Matrix, i int) simd.Matrix {
			return m.RowRange(starts[sequence], starts[sequence+1]).ColRange(i*width+left, i*width+left+size)
		}, &a.scratch[thread])
	})
}

// timesTransposed sets c = a·bᵀ.
func (s *attentionScratch) timesTransposed(c, a, b simd.Matrix) {
	s.transposed.Resize(b.Cols, b.Rows)
	simd.Transpose(s.transposed, b)
	simd.MulAdd(c, simd.Matrix{}, a, s.transposed)
}

// weigh returns softmax(q·kᵀ·factor), and the factor.
func (s *attentionScratch) weigh(q, k simd.Matrix) (simd.Matrix, float32) {
	n, factor := q.Rows, float32(1/math.Sqrt(float64(q.Cols)))
	s.weights.Resize(n, (n+simd.SoftmaxWidth-1)/simd.SoftmaxWidth*simd.SoftmaxWidth)
	s.timesTransposed(s.weights.ColRange(0, n), q, k)
	for i := range n {
		row := s.weights.Row(i)
		for j := n; j < len(row); j++ {
			row[j] = float32(math.Inf(-1))
		}
		simd.Softmax(row, factor)
	}
	return s.weights.ColRange(0, n), factor
}

func (a *attention) forward(y *simd.Matrix, in []simd.Matrix) {
	qkv := in[0]
	y.Resize(qkv.Rows, qkv.Cols/3)
	a.each(y.Cols, func(own func(simd.Matrix, int) simd.Matrix, s *attentionScratch) {
		weights, _ := s.weigh(own(qkv, 0), own(qkv, 1))
		simd.MulAdd(own(*y, 0), simd.Matrix{}, weights, own(qkv, 2))
	})
}

func (a *attention) backward(dqkv *simd.Matrix, in []simd.Matrix) {
	qkv := in[1]
	dqkv.Resize(qkv.Rows, qkv.Cols)
	a.each(qkv.Cols/3, func(own func(simd.Matrix, int) simd.Matrix, s *attentionScratch) {
		dy, q, k, v := own(in[0], 0), own(qkv, 0), own(qkv, 1), own(qkv, 2)
		weights, factor := s.weigh(q, k)
		simd.MulTransposed(own(*dqkv, 2), weights, dy)
		s.dWeights.Resize(q.Rows, q.Rows)
		s.timesTransposed(s.dWeights, dy, v)
		for i := range q.Rows {
			simd.SoftmaxBackward(s.dWeights.Row(i), s.dWeights.Row(i), weights.Row(i), factor)
		}
		simd.MulAdd(own(*dqkv, 0), simd.Matrix{}, s.dWeights, k)
		simd.MulTransposed(own(*dqkv, 1), s.dWeights, q)
	})
}
