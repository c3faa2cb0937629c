package network

import (
	"gorgonia.org/gorgonia"

	"github.com/tagloom/tagloom/nerlib/internal/simd"
)

// Threads get whole tiles of a product, of these sizes.
const tileRows, tileCols = 6, 32

// affine is x·W + b, where w holds W and then b as its last row. It is the input
// product of a BiLSTM, for both directions and all time steps at once, and the
// projection to tags.
func (g *graph) affine(x, w *node) *node {
	return g.apply(&op{
		name: "affine",
		do: func(y *simd.Matrix, in []simd.Matrix) {
			x, w := in[0], in[1]
			y.Resize(x.Rows, w.Cols)
			g.pool.split(x.Rows, tileRows, func(from, to int) {
				simd.MulAdd(y.RowRange(from, to), simd.Repeat(w.Row(x.Cols), to-from), x.RowRange(from, to), w.RowRange(0, x.Cols))
			})
		},
		diff: func(dy *node) gorgonia.Nodes {
			return gorgonia.Nodes{g.affineByInput(dy, g.transpose(w)), g.affineByWeights(dy, x)}
		},
	}, x, w)
}

// affineByInput is dy·Wᵀ.
func (g *graph) affineByInput(dy, wT *node) *node {
	return g.apply(&op{name: "affine/input", do: func(dx *simd.Matrix, in []simd.Matrix) {
		dy, wT := in[0], in[1].ColRange(0, in[1].Cols-1)
		dx.Resize(dy.Rows, wT.Cols)
		g.pool.split(dy.Rows, tileRows, func(from, to int) {
			simd.MulAdd(dx.RowRange(from, to), simd.Matrix{}, dy.RowRange(from, to), wT)
		})
	}}, dy, wT)
}

// affineByWeights is xᵀ·dy, over the sum of dy's rows.
func (g *graph) affineByWeights(dy, x *node) *node {
	one := []float32{1}
	return g.apply(&op{name: "affine/weights", do: func(dw *simd.Matrix, in []simd.Matrix) {
		dy, x := in[0], in[1]
		dw.Resize(x.Cols+1, dy.Cols)
		// A wide gradient is shared by columns, and a narrow one by rows.
		if dy.Cols < 2*tileCols*g.pool.threads {
			g.pool.split(x.Cols, tileRows, func(from, to int) {
				simd.MulTransposed(dw.RowRange(from, to), x.ColRange(from, to), dy)
			})
			simd.MulTransposed(dw.RowRange(x.Cols, x.Cols+1), simd.Repeat(one, dy.Rows), dy)
			return
		}
		g.pool.split(dy.Cols, tileCols/2, func(from, to int) {
			dw, dy := dw.ColRange(from, to), dy.ColRange(from, to)
			simd.MulTransposed(dw.RowRange(0, x.Cols), x, dy)
			simd.MulTransposed(dw.RowRange(x.Cols, x.Cols+1), simd.Repeat(one, dy.Rows), dy)
		})
	}}, dy, x)
}

func (g *graph) transpose(w *node) *node {
	return g.apply(&op{name: "transpose", do: func(wT *simd.Matrix, in []simd.Matrix) {
		wT.Resize(in[0].Cols, in[0].Rows)
		g.pool.split(wT.Rows, tileCols/2, func(from, to int) {
			simd.Transpose(wT.RowRange(from, to), in[0].ColRange(from, to))
		})
	}}, w)
}
