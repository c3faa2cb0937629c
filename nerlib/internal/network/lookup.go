package network

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/blas/blas32"
	"gorgonia.org/gorgonia"

	"github.com/tagloom/tagloom/nerlib/internal/simd"
)

// A column is a strip of a lookup's output: row i of it is the columns
// [from, to) of row (*rows)[i] of one input.
type column struct {
	input    int
	from, to int
	rows     *[]int32
}

// lookup gathers rows of its inputs, side by side.
func (g *graph) lookup(columns []column, inputs ...*node) *node {
	starts := []int{0} // of each strip in the output
	for i, c := range columns {
		starts = append(starts, starts[i]+c.to-c.from)
	}
	byInput := func(dy *node, input int) *node {
		return g.apply(&op{name: "lookup/input", do: func(dx *simd.Matrix, in []simd.Matrix) {
			dy := in[0]
			dx.Resize(in[1].Rows, in[1].Cols)
			g.pool.split(dx.Rows, 1, func(from, to int) {
				clear(dx.Data[from*dx.Stride : to*dx.Stride])
				for k, c := range columns {
					for i, row := range *c.rows {
						if c.input == input && from <= int(row) && int(row) < to {
							addTo(dx.Row(int(row))[c.from:c.to], dy.Row(i)[starts[k]:])
						}
					}
				}
			})
		}}, dy, inputs[input])
	}
	return g.apply(&op{
		name: "lookup",
		do: func(y *simd.Matrix, in []simd.Matrix) {
			y.Resize(len(*columns[0].rows), starts[len(columns)])
			g.pool.split(y.Rows, 1, func(from, to int) {
				for k, c := range columns {
					for i := from; i < to; i++ {
						copy(y.Row(i)[starts[k]:], in[c.input].Row(int((*c.rows)[i]))[c.from:c.to])
					}
				}
			})
		},
		diff: func(dy *node) (gradients gorgonia.Nodes) {
			for input := range inputs {
				gradients = append(gradients, byInput(dy, input))
			}
			return gradients
		},
	}, inputs...)
}

func addTo(sum, x []float32) { blas32.Implementation().Saxpy(len(sum), 1, x, 1, sum, 1) }

// noise makes dropout masks without a random number for each element: a row's
// mask is a window, at a random place, on one long strip.
type noise struct {
	strip  []float32 // 0, or 1/(1-rate)
	places *rand.Rand
}

const noisePlaces = 1 << 14

// reset draws a new strip, for rows of up to width elements.
func (n *noise) reset(rate float64, width int, r *rand.Rand) {
	n.strip, n.places = slices.Grow(n.strip[:0], noisePlaces+width)[:noisePlaces+width], r
	for i := range n.strip {
		if n.strip[i] = 0; r.Float64() >= rate {
			n.strip[i] = float32(1 / (1 - rate))
		}
	}
}

// dropout zeroes elements of x at random, and scales the others to keep the mean.
func (g *graph) dropout(x *node, n *noise) *node {
	var places []int
	mask := func(y *simd.Matrix, in []simd.Matrix) {
		y.Resize(in[0].Rows, in[0].Cols)
		g.pool.split(y.Rows, 1, func(from, to int) {
			for i := from; i < to; i++ {
				simd.Multiply(y.Row(i), in[0].Row(i), n.strip[places[i]:])
			}
		})
	}
	return g.apply(&op{
		name: "dropout",
		do: func(y *simd.Matrix, in []simd.Matrix) {
			places = places[:0]
			for range in[0].Rows {
				places = append(places, n.places.IntN(noisePlaces))
			}
			mask(y, in)
		},
		diff: func(dy *node) gorgonia.Nodes {
			return gorgonia.Nodes{g.apply(&op{name: "dropout/input", do: mask}, dy)}
		},
	}, x)
}
