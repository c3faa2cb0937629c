package transformer

import (
	"math"
	"slices"

	"github.com/tagloom/tagloom/nerlib/internal/block"
	"github.com/tagloom/tagloom/nerlib/internal/simd"
)

// chunkRows is the most subwords in a product: enough to hide the fetching of its
// weights, and few enough for its inputs to stay in the second-level cache.
const chunkRows = 144

// A stage is a block with its weights packed: a layer, or what comes before or after the layers.
type stage struct {
	block.Block
	precision Precision
	weights   []packed

	positionQueries simd.Matrix // [Width][relative position]
	positionKeys    simd.Matrix // [relative position][Width]
}

// apply runs a stage on the batch. Attention and Unfold need whole sequences. All the steps between
// two of those are run on one chunk of rows before the next, so that the chunk stays in the cache.
func (b *batch) apply(s *stage) {
	states := b.whole[block.States]
	for steps := s.Steps; len(steps) > 0; {
		before, rest := splitAt(steps, block.Attention, block.Unfold)
		chunks := (states.Rows + chunkRows - 1) / chunkRows
		for i := range chunks {
			b.chunk(s, before, i*states.Rows/chunks, (i+1)*states.Rows/chunks)
		}
		if len(rest) == 0 {
			return
		}
		if rest[0].Op == block.Attention {
			b.attention.run(s, b.whole[block.QKV], b.starts)
		} else {
			b.unfold(s)
		}
		steps = rest[1:]
	}
}

func (b *batch) unfold(s *stage) {
	in, out := b.whole[block.States], &b.whole[block.Unfolded]
	out.Resize(in.Rows, s.Kernel*in.Cols)
	for i, start := range b.starts[:len(b.starts)-1] {
		s.Unfold(out.RowRange(start, b.starts[i+1]), in.RowRange(start, b.starts[i+1]))
	}
}

// splitAt splits steps before the first that has one of the ops. If none has, rest is empty.
func splitAt(steps []block.Step, ops ...block.Op) (before, rest []block.Step) {
	if i := slices.IndexFunc(steps, func(s block.Step) bool { return slices.Contains(ops, s.Op) }); i >= 0 {
		return steps[:i], steps[i:]
	}
	return steps, nil
}

// chunk runs steps on the rows [from, to). Each row goes through all the steps that come before
// a Linear, and is quantized for it, while it is in the first-level cache.
func (b *batch) chunk(s *stage, steps []block.Step, from, to int) {
	v := &b.vars
	for name, m := range b.whole {
		if m.Cols > 0 {
			v[name] = m.RowRange(from, to)
		}
	}
	v[block.Attended] = v[block.QKV].ColRange(0, v[block.States].Cols)
	for len(steps) > 0 {
		before, rest := splitAt(steps, block.Linear)
		for _, step := range before {
			cols := v[step.In].Cols
			if step.Op == block.GatedGELU {
				cols /= 2
			}
			b.resize(step.Out, cols)
		}
		var toQuantize *simd.Matrix
		if len(rest) > 0 && s.weights[rest[0].Weight].bytes != nil {
			toQuantize = &v[rest[0].In]
			b.quantized.Resize(toQuantize.Rows, toQuantize.Cols)
		}
		for i := range to - from {
			for _, step := range before {
				s.row(step, v[step.Out].Row(i), v[step.In].Row(i))
			}
			if toQuantize != nil {
				b.quantized.SetRow(i, toQuantize.Row(i))
			}
		}
		if len(rest) == 0 {
			return
		}
		linear := rest[0]
		b.resize(linear.Out, s.Weights[linear.Weight].Outputs)
		s.weights[linear.Weight].multiply(v[linear.Out], v[linear.In], &b.quantized)
		steps = rest[1:]
	}
}

// resize gives a variable the rows of the chunk. Those that are views of the batch have the right shape already.
func (b *batch) resize(v block.Var, cols int) {
	if m, rows := &b.vars[v], b.vars[block.States].Rows; m.Rows != rows || m.Cols != cols {
		m.Resize(rows, cols)
	}
}

// row runs an element-wise step or a Norm on one row. GatedGELU overwrites its input.
func (s *stage) row(step block.Step, out, in []float32) {
	switch step.Op {
	case block.Add:
		simd.Add(out, out, in)
	case block.Norm:
		simd.LayerNorm(out, in, s.weights[step.Weight].gain, s.weights[step.Weight].bias, s.Epsilon)
	case block.GELU:
		s.gelu(out, in)
	case block.GatedGELU:
		s.gelu(in[:len(out)], in)
		simd.Multiply(out, in, in[len(out):])
	case block.Tanh:
		for j, x := range in {
			out[j] = float32(math.Tanh(float64(x)))
		}
	default:
		panic("transformer: an op has no case for inference")
	}
}

func (s *stage) gelu(out, in []float32) {
	if s.precision == Int8 {
		simd.RoughGELU(out, in)
	} else {
		simd.GELU(out, in)
	}
}
