package transformer

import (
	"math"
	"slices"

	"github.com/tagloom/tagloom/nerlib/internal/block"
	"github.com/tagloom/tagloom/nerlib/internal/simd"
)

const (
	// chunkRows is the most subwords in a product: enough to hide the fetching of its
	// weights, and few enough for its inputs to stay in the second-level cache.
	chunkRows = 144

	maxQueries = 64 // whose attention scores are held at a time
)

// The thirds of a row of batch.qkv.
const (
	queries = iota
	keys
	values
)

// layer runs the model's block on the states. Attention needs whole sequences. All the steps
// between two attentions are run on one chunk of rows before the next, so that the chunk stays in the cache.
func (b *batch) layer(weights []packed, sequences [][]int32) {
	for steps := b.model.block.Steps; len(steps) > 0; {
		before, rest := splitAt(steps, block.Attention)
		chunks := (b.states.Rows + chunkRows - 1) / chunkRows
		for i := range chunks {
			b.chunk(before, weights, i*b.states.Rows/chunks, (i+1)*b.states.Rows/chunks)
		}
		if len(rest) == 0 {
			return
		}
		b.attention(sequences)
		steps = rest[1:]
	}
}

// splitAt splits steps before the first that has an op. If none has it, rest is empty.
func splitAt(steps []block.Step, op block.Op) (before, rest []block.Step) {
	if i := slices.IndexFunc(steps, func(s block.Step) bool { return s.Op == op }); i >= 0 {
		return steps[:i], steps[i:]
	}
	return steps, nil
}

// chunk runs steps on the rows [from, to). Each row goes through all the steps that come before
// a Linear, and is quantized for it, while it is in the first-level cache.
func (b *batch) chunk(steps []block.Step, weights []packed, from, to int) {
	v := &b.vars
	v[block.States], v[block.QKV] = b.states.RowRange(from, to), b.qkv.RowRange(from, to)
	v[block.Attended] = v[block.QKV].ColRange(0, b.states.Cols)
	for len(steps) > 0 {
		before, rest := splitAt(steps, block.Linear)
		for _, s := range before {
			b.resize(s.Out, v[s.In].Cols)
		}
		var toQuantize *simd.Matrix
		if len(rest) > 0 && weights[rest[0].Weight].bytes != nil {
			toQuantize = &v[rest[0].In]
			b.quantized.Resize(toQuantize.Rows, toQuantize.Cols)
		}
		for i := range to - from {
			for _, s := range before {
				b.row(s, weights, v[s.Out].Row(i), v[s.In].Row(i))
			}
			if toQuantize != nil {
				b.quantized.SetRow(i, toQuantize.Row(i))
			}
		}
		if len(rest) == 0 {
			return
		}
		b.linear(rest[0], &weights[rest[0].Weight])
		steps = rest[1:]
	}
}

// resize gives a variable the rows of the chunk. Those that are views of the batch have the right shape already.
func (b *batch) resize(v block.Var, cols int) {
	if m, rows := &b.vars[v], b.vars[block.States].Rows; m.Rows != rows || m.Cols != cols {
		m.Resize(rows, cols)
	}
}

func (b *batch) linear(s block.Step, w *packed) {
	b.resize(s.Out, b.model.block.Weights[s.Weight].Outputs)
	if w.bytes != nil {
		w.bytes.Apply(b.vars[s.Out], &b.quantized)
	} else {
		w.floats.Apply(b.vars[s.Out], b.vars[s.In])
	}
}

// row runs an element-wise step or a Norm on one row.
func (b *batch) row(s block.Step, weights []packed, out, in []float32) {
	switch {
	case s.Op == block.Add:
		simd.Add(out, out, in)
	case s.Op == block.Norm:
		simd.LayerNorm(out, in, weights[s.Weight].gain, weights[s.Weight].bias, b.model.block.Epsilon)
	case s.Op == block.GELU && b.model.precision == Int8:
		simd.RoughGELU(out, in)
	case s.Op == block.GELU:
		simd.GELU(out, in)
	default:
		panic("transformer: an op has no case for inference")
	}
}

// attention overwrites the queries with the attention output.
func (b *batch) attention(sequences [][]int32) {
	b.transposed.Resize(b.states.Cols, b.states.Rows)
	simd.Transpose(b.transposed, b.qkv.ColRange(0, b.states.Cols))
	row := 0
	for _, ids := range sequences {
		b.attend(b.qkv.RowRange(row, row+len(ids)), b.transposed.ColRange(row, row+len(ids)))
		row += len(ids)
	}
}

// attend is attention for one sequence, a few queries at a time. It is also given the transposed queries.
func (b *batch) attend(qkv, transposed simd.Matrix) {
	c := &b.model.block
	size := c.Width / c.Heads
	for from := 0; from < qkv.Rows; from += maxQueries {
		n := min(maxQueries, qkv.Rows-from)
		padded := (c.Heads*n + simd.SoftmaxWidth - 1) / simd.SoftmaxWidth * simd.SoftmaxWidth
		b.scores.Resize(qkv.Rows, padded)
		b.scratch.Resize(1, 2*padded)
		part := func(which, head int) simd.Matrix {
			return qkv.ColRange(which*c.Width+head*size, which*c.Width+(head+1)*size)
		}
		scores := func(head int) simd.Matrix { return b.scores.ColRange(head*n, (head+1)*n) }
		for head := range c.Heads {
			simd.MulAdd(scores(head), simd.Matrix{}, part(keys, head), transposed.RowRange(head*size, (head+1)*size).ColRange(from, from+n))
		}
		for i := range b.scores.Rows {
			clear(b.scores.Row(i)[c.Heads*n:])
		}
		simd.SoftmaxColumns(b.scores, float32(1/math.Sqrt(float64(size))), b.scratch.Data)
		for head := range c.Heads {
			simd.MulTransposed(part(queries, head).RowRange(from, from+n), scores(head), part(values, head))
		}
	}
}
