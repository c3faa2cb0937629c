package nn

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/blas/blas32"

	"github.com/tagloom/tagloom/nerlib/internal/block"
	"github.com/tagloom/tagloom/nerlib/internal/simd"
)

// AddBlock appends the weights of a pretrained transformer layer, and returns them.
func (ws *Weights) AddBlock(name string, b block.Block) (added Weights) {
	for _, described := range b.Weights {
		w := ws.Add(name+"."+described.Name, described.Inputs+1, described.Outputs)
		w.Pretrained = true
		added = append(added, w)
	}
	return added
}

// Block adds a transformer layer, with weights from [Weights.AddBlock]. The rows of x are sequences, one after another. starts has
// the first row of each, and then the number of rows. relative has the embeddings of relative positions, if the layer needs them.
func (g *Graph) Block(x *Node, b block.Block, weights Weights, starts *[]int, relative *simd.Matrix) *Node {
	v, w := [block.Vars]*Node{block.States: x}, make([]*Node, len(weights))
	for i := range weights {
		w[i] = g.Weight(weights[i])
	}
	for _, s := range b.Steps {
		switch s.Op {
		case block.Linear:
			v[s.Out] = g.Affine(v[s.In], w[s.Weight])
		case block.Norm:
			v[s.Out] = g.LayerNorm(v[s.In], w[s.Weight], b.Epsilon)
		case block.GELU:
			v[s.Out] = g.GELU(v[s.In])
		case block.GatedGELU:
			v[s.Out] = g.gatedGELU(v[s.In])
		case block.Tanh:
			v[s.Out] = g.tanh(v[s.In])
		case block.Add:
			v[s.Out] = g.Sum(v[s.Out], v[s.In])
		case block.Unfold:
			v[s.Out] = g.unfold(v[s.In], b.Layout, starts)
		case block.Attention:
			var positions *Node
			if b.Relative.Span > 0 {
				positions = g.Affine(g.Constant(relative), w[s.Weight])
			}
			v[s.Out] = g.attention(v[s.In], positions, starts, b.Scoring)
		default:
			panic("nn: an op has no case for fine-tuning")
		}
	}
	return v[block.States]
}

// byRow returns a kernel whose output is shaped like its first input, and is made a row at a time.
func (g *Graph) byRow(do func(out []float32, in []simd.Matrix, row int)) Kernel {
	return g.byRowOfWidth(0, do)
}

// byRowOfWidth is byRow for an output that has its own width, unless that is 0.
func (g *Graph) byRowOfWidth(width int, do func(out []float32, in []simd.Matrix, row int)) Kernel {
	return func(out *simd.Matrix, in []simd.Matrix) {
		out.Resize(in[0].Rows, cmp.Or(width, in[0].Cols))
		g.Split(out.Rows, 1, func(from, to int) {
			for i := from; i < to; i++ {
				do(out.Row(i), in, i)
			}
		})
	}
}

// Sum is a + b.
func (g *Graph) Sum(a, b *Node) *Node {
	add := g.byRow(func(y []float32, in []simd.Matrix, i int) { simd.Add(y, in[0].Row(i), in[1].Row(i)) })
	clone := g.byRow(func(dx []float32, in []simd.Matrix, i int) { copy(dx, in[0].Row(i)) })
	return g.Apply("sum", a.Shape(), add, func(dy *Node) []*Node {
		// Gorgonia adds up a node's gradients in place, so each input has its own.
		own := func(x *Node) *Node { return g.gradient(x, "sum/input", clone, dy) }
		return []*Node{own(a), own(b)}
	}, a, b)
}

// GELU is x·Φ(x), for each element.
func (g *Graph) GELU(x *Node) *Node {
	forward := g.byRow(func(y []float32, in []simd.Matrix, i int) { simd.GELU(y, in[0].Row(i)) })
	backward := g.byRow(func(dx []float32, in []simd.Matrix, i int) { simd.GELUBackward(dx, in[0].Row(i), in[1].Row(i)) })
	return g.Apply("gelu", x.Shape(), forward, func(dy *Node) []*Node {
		return []*Node{g.gradient(x, "gelu/input", backward, dy, x)}
	}, x)
}

// gatedGELU is the GELU of the left half of x, times the right half.
func (g *Graph) gatedGELU(x *Node) *Node {
	half := Width(x) / 2
	forward := g.byRowOfWidth(half, func(y []float32, in []simd.Matrix, i int) {
		simd.GELU(y, in[0].Row(i))
		for j, gate := range in[0].Row(i)[half:] {
			y[j] *= gate
		}
	})
	backward := g.byRowOfWidth(2*half, func(dx []float32, in []simd.Matrix, i int) {
		dy, x, dLeft, dRight := in[0].Row(i), in[1].Row(i), dx[:half], dx[half:]
		simd.GELU(dLeft, x) // as scratch
		simd.Multiply(dRight, dy, dLeft)
		simd.Multiply(dLeft, dy, x[half:])
		simd.GELUBackward(dLeft, dLeft, x)
	})
	return g.Apply("geglu", shape(x.Shape()[0], half), forward, func(dy *Node) []*Node {
		return []*Node{g.gradient(x, "geglu/input", backward, dy, x)}
	}, x)
}

func (g *Graph) tanh(x *Node) (y *Node) {
	forward := g.byRow(func(y []float32, in []simd.Matrix, i int) {
		for j, x := range in[0].Row(i) {
			y[j] = float32(math.Tanh(float64(x)))
		}
	})
	backward := g.byRow(func(dx []float32, in []simd.Matrix, i int) {
		for j, y := range in[1].Row(i) {
			dx[j] = in[0].Row(i)[j] * (1 - y*y)
		}
	})
	y = g.Apply("tanh", x.Shape(), forward, func(dy *Node) []*Node { return []*Node{g.gradient(x, "tanh/input", backward, dy, y)} }, x)
	return y
}

// unfold is [block.Unfold]. It has no gradient, since only a model's first layer has it, and the embeddings are not trained.
func (g *Graph) unfold(x *Node, layout block.Layout, starts *[]int) *Node {
	if !g.constant[x] {
		panic("nn: only a constant can be unfolded")
	}
	forward := func(y *simd.Matrix, in []simd.Matrix) {
		y.Resize(in[0].Rows, layout.Kernel*in[0].Cols)
		g.Each(len(*starts)-1, func(i, _ int) {
			from, to := (*starts)[i], (*starts)[i+1]
			layout.Unfold(y.RowRange(from, to), in[0].RowRange(from, to))
		})
	}
	return g.Apply("unfold", shape(x.Shape()[0], layout.Kernel*Width(x)), forward, func(*Node) []*Node { return []*Node{nil} }, x)
}

// LayerNorm gives each row of x the mean 0 and the variance 1, and then the gain and bias that are the rows of w.
func (g *Graph) LayerNorm(x, w *Node, epsilon float32) *Node {
	const together = 32 // rows whose gradients by w are added up by one thread
	var moments []simd.Moments
	var partial simd.Matrix // two rows for each such group
	normalize := g.byRow(func(y []float32, in []simd.Matrix, i int) {
		moments[i] = simd.LayerNorm(y, in[0].Row(i), in[1].Row(0), in[1].Row(1), epsilon)
	})
	forward := func(y *simd.Matrix, in []simd.Matrix) {
		moments = append(moments[:0], make([]simd.Moments, in[0].Rows)...)
		normalize(y, in)
	}
	byInput := func(dx *simd.Matrix, in []simd.Matrix) {
		dy, x, gain := in[0], in[1], in[2].Row(0)
		dx.Resize(x.Rows, x.Cols)
		partial.Resize((x.Rows+together-1)/together*2, x.Cols)
		clear(partial.Data)
		g.Split(x.Rows, together, func(from, to int) {
			for i := from; i < to; i++ {
				group := i / together * 2
				simd.LayerNormBackward(dx.Row(i), partial.Row(group), partial.Row(group+1), dy.Row(i), x.Row(i), gain, moments[i])
			}
		})
	}
	byWeights := func(dw *simd.Matrix, _ []simd.Matrix) {
		dw.Resize(2, partial.Cols)
		clear(dw.Data)
		for i := range partial.Rows {
			AddTo(dw.Row(i%2), partial.Row(i))
		}
	}
	return g.Apply("norm", x.Shape(), forward, func(dy *Node) []*Node {
		dx := g.Apply("norm/input", x.Shape(), byInput, nil, dy, x, w)
		return []*Node{dx, g.gradient(w, "norm/weights", byWeights, dx)}
	}, x, w)
}

// A Term adds the rows [From, To) of an input, each times Weight, to a row of the output.
type Term struct {
	Row      int
	From, To int
	Weight   float32
}

// Gathered is start plus weighted rows of x. No row of x may be in two terms.
func (g *Graph) Gathered(start, x *Node, terms *[]Term) *Node {
	clone := g.byRow(func(y []float32, in []simd.Matrix, i int) { copy(y, in[0].Row(i)) })
	forward := func(y *simd.Matrix, in []simd.Matrix) {
		clone(y, in)
		for _, term := range *terms {
			for i := term.From; i < term.To; i++ {
				blas32.Implementation().Saxpy(y.Cols, term.Weight, in[1].Row(i), 1, y.Row(term.Row), 1)
			}
		}
	}
	byInput := func(dx *simd.Matrix, in []simd.Matrix) {
		dx.Resize(in[1].Rows, in[1].Cols)
		clear(dx.Data)
		for _, term := range *terms {
			for i := term.From; i < term.To; i++ {
				simd.Scale(dx.Row(i), in[0].Row(term.Row), term.Weight)
			}
		}
	}
	return g.Apply("gathered", start.Shape(), forward, func(dy *Node) []*Node {
		return []*Node{g.gradient(start, "gathered/start", clone, dy), g.gradient(x, "gathered/input", byInput, dy, x)}
	}, start, x)
}
