package transformer

import (
	"github.com/tagloom/tagloom/nerlib/internal/block"
	"github.com/tagloom/tagloom/nerlib/internal/simd"
)

const maxQueries = 64 // whose attention scores are held at a time

// The thirds of a row of batch.qkv.
const (
	queries = iota
	keys
	values
)

// An attention owns the buffers that one thread needs for self-attention. N is the number of a batch's subwords.
type attention struct {
	transposed simd.Matrix // [Width][N] the queries
	scores     simd.Matrix // [the keys in reach][Heads][maxQueries]
	scratch    simd.Matrix // for their softmax
	products   simd.Matrix // of one head's queries or keys with those of relative positions

	positions map[block.Scoring]*block.Positions
}

// run overwrites the queries of qkv with the attention output. starts has the first row of each sequence, and then their end.
func (a *attention) run(s *stage, qkv simd.Matrix, starts []int) {
	positions := a.positions[s.Scoring]
	if positions == nil {
		positions = new(block.Positions)
		a.positions[s.Scoring] = positions
	}
	for i, start := range starts[:len(starts)-1] {
		positions.Extend(s.Scoring, s.Width/s.Heads, starts[i+1]-start)
		for row := start; row < starts[i+1] && s.Theta != 0; row++ {
			positions.Rotate(qkv.Row(row)[:2*s.Width], row-start, 1)
		}
	}
	a.transposed.Resize(s.Width, qkv.Rows)
	simd.Transpose(a.transposed, qkv.ColRange(0, s.Width))
	for i, start := range starts[:len(starts)-1] {
		sequence, transposed := qkv.RowRange(start, starts[i+1]), a.transposed.ColRange(start, starts[i+1])
		for from := 0; from < sequence.Rows; from += maxQueries {
			a.attend(s, positions, sequence, transposed.ColRange(from, min(from+maxQueries, sequence.Rows)), from)
		}
	}
}

// attend is attention for a few queries of one sequence. They start at position from, and are given transposed.
func (a *attention) attend(s *stage, positions *block.Positions, qkv, transposed simd.Matrix, from int) {
	size, n := s.Width/s.Heads, transposed.Cols
	first, end := s.Keys(from, from+n, qkv.Rows)
	padded := (s.Heads*n + simd.SoftmaxWidth - 1) / simd.SoftmaxWidth * simd.SoftmaxWidth
	a.scores.Resize(end-first, padded)
	a.scratch.Resize(1, 2*padded)
	part := func(which, head int) simd.Matrix {
		return qkv.ColRange(which*s.Width+head*size, which*s.Width+(head+1)*size)
	}
	scores := func(head int) simd.Matrix { return a.scores.ColRange(head*n, (head+1)*n) }
	for head := range s.Heads {
		k, qT := part(keys, head).RowRange(first, end), transposed.RowRange(head*size, (head+1)*size)
		simd.MulAdd(scores(head), simd.Matrix{}, k, qT)
		if s.Relative.Span > 0 {
			a.addRelative(s, positions, scores(head), k, qT, head, from-first)
		}
		for j := 0; j < k.Rows && s.Reach > 0; j++ {
			s.Mask(scores(head).Row(j), first+j-from)
		}
	}
	for j := range a.scores.Rows {
		clear(a.scores.Row(j)[s.Heads*n:])
	}
	simd.SoftmaxColumns(a.scores, s.Factor(size), a.scratch.Data)
	for head := range s.Heads {
		simd.MulTransposed(part(queries, head).RowRange(from, from+n), scores(head), part(values, head).RowRange(first, end))
	}
}

// addRelative adds the terms of relative positions to one head's scores, [keys][queries]. Its
// first query lies offset positions after its first key. Only the distances that occur are multiplied.
func (a *attention) addRelative(s *stage, positions *block.Positions, scores, k, qT simd.Matrix, head, offset int) {
	lowest, end := positions.Embedding(offset, k.Rows-1), positions.Embedding(offset+qT.Cols-1, 0)+1
	left, right := head*k.Cols, (head+1)*k.Cols
	if s.Relative.ContentToPosition {
		a.products.Resize(end-lowest, qT.Cols)
		simd.MulAdd(a.products, simd.Matrix{}, s.positionKeys.RowRange(lowest, end).ColRange(left, right), qT)
		for j := range scores.Rows {
			row := scores.Row(j)
			for i := range row {
				row[i] += a.products.Data[(positions.Embedding(offset+i, j)-lowest)*a.products.Stride+i]
			}
		}
	}
	if s.Relative.PositionToContent {
		a.products.Resize(k.Rows, end-lowest)
		simd.MulAdd(a.products, simd.Matrix{}, k, s.positionQueries.RowRange(left, right).ColRange(lowest, end))
		for j := range scores.Rows {
			row, products := scores.Row(j), a.products.Row(j)
			for i := range row {
				row[i] += products[positions.Embedding(offset+i, j)-lowest]
			}
		}
	}
}
