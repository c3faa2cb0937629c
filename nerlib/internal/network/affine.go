package network

import (
	"gorgonia.org/gorgonia"

	"github.com/tagloom/tagloom/nerlib/internal/simd"
)

// affine is x·W + b, where w holds W and then b as its last row. It is the input
// product of a BiLSTM, for both directions and all time steps at once, and the
// projection to tags.
func (g *graph) affine(x, w *node) *node {
	return g.apply(&op{
		name: "affine",
		do: func(y *simd.Matrix, in []simd.Matrix) {
			x, w := in[0], in[1]
			y.Resize(x.Rows, w.Cols)
			g.pool.splitProduct(y.Rows, y.Cols, func(top, bottom, left, right int) {
				w := w.ColRange(left, right)
				simd.MulAdd(y.RowRange(top, bottom).ColRange(left, right), simd.Repeat(w.Row(x.Cols), bottom-top), x.RowRange(top, bottom), w.RowRange(0, x.Cols))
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
		g.pool.splitProduct(x.Cols, dw.Cols, func(top, bottom, left, right int) {
			dw, dy := dw.ColRange(left, right), dy.ColRange(left, right)
			if simd.MulTransposed(dw.RowRange(top, bottom), x.ColRange(top, bottom), dy); top == 0 {
				simd.MulTransposed(dw.RowRange(x.Cols, x.Cols+1), simd.Repeat(one, dy.Rows), dy)
			}
		})
	}}, dy, x)
}

func (g *graph) transpose(w *node) *node {
	return g.apply(&op{name: "transpose", do: func(wT *simd.Matrix, in []simd.Matrix) {
		wT.Resize(in[0].Cols, in[0].Rows)
		g.pool.split(wT.Rows, tileCols, func(from, to int) {
			simd.Transpose(wT.RowRange(from, to), in[0].ColRange(from, to))
		})
	}}, w)
}
