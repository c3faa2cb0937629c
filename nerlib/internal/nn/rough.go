package nn

import (
	"github.com/tagloom/tagloom/nerlib/internal/simd"
)

// A roughProduct is the memory of one op that multiplies in int8.
type roughProduct struct {
	pool   *Pool
	left   [2]simd.Rough // the second is for the other direction of a recurrence
	panels []simd.Panel  // by thread
}

func newRoughProduct(pool *Pool) *roughProduct {
	return &roughProduct{pool: pool, panels: make([]simd.Panel, pool.Threads)}
}

// roughAffine is Affine with its three products in int8, which is several times as quick and a few percent off.
func (g *Graph) roughAffine(x, w *Node) *Node {
	r := newRoughProduct(g.Pool)
	return g.Apply("affine", shape(x.Shape()[0], Width(w)), r.forward, func(dy *Node) []*Node {
		var dx *Node
		if !g.constant[x] {
			dx = g.Apply("affine/input", x.Shape(), r.byInput, nil, dy, g.transpose(w))
		}
		return []*Node{dx, g.Apply("affine/weights", w.Shape(), r.byWeights, nil, dy, x)}
	}, x, w)
}

func (r *roughProduct) forward(y *simd.Matrix, in []simd.Matrix) {
	x, w := in[0], in[1]
	y.Resize(x.Rows, w.Cols)
	r.setRows(x)
	r.eachPanel(w.Cols, func(p *simd.Panel, from, to int) {
		p.Multiply(y.ColRange(from, to), &r.left[0], w.RowRange(0, x.Cols).ColRange(from, to), w.Row(x.Cols)[from:to])
	})
}

// byInput is dy·Wᵀ.
func (r *roughProduct) byInput(dx *simd.Matrix, in []simd.Matrix) {
	dy, wT := in[0], in[1]
	dx.Resize(dy.Rows, wT.Cols-1)
	r.setRows(dy)
	r.eachPanel(dx.Cols, func(p *simd.Panel, from, to int) {
		p.Multiply(dx.ColRange(from, to), &r.left[0], wT.ColRange(from, to), nil)
	})
}

// byWeights is xᵀ·dy, over the sum of dy's rows.
func (r *roughProduct) byWeights(dw *simd.Matrix, in []simd.Matrix) {
	dy, x := in[0], in[1]
	dw.Resize(x.Cols+1, dy.Cols)
	r.transposed(1, dw.RowRange(0, x.Cols), x, dy, func(from, to int) {
		simd.MulTransposed(dw.RowRange(x.Cols, x.Cols+1).ColRange(from, to), simd.Repeat(one, dy.Rows), dy.ColRange(from, to))
	})
}

// transposed sets c = aᵀ·b. With two parts, each matrix holds those of two such products side by side, which share the threads.
// If also is not nil, it is called for each range of b's columns while those are in the cache.
func (r *roughProduct) transposed(parts int, c, a, b simd.Matrix, also func(from, to int)) {
	aCols, bCols := a.Cols/parts, b.Cols/parts
	for k := range parts {
		r.left[k].Resize(aCols, a.Rows)
	}
	r.eachPanelOfParts(parts, aCols, func(p *simd.Panel, k, from, to int) {
		r.left[k].SetColumns(from, a.ColRange(k*aCols+from, k*aCols+to), p)
	})
	r.eachPanelOfParts(parts, bCols, func(p *simd.Panel, k, from, to int) {
		from, to = k*bCols+from, k*bCols+to
		p.Multiply(c.ColRange(from, to), &r.left[k], b.ColRange(from, to), nil)
		if also != nil {
			also(from, to)
		}
	})
}

func (r *roughProduct) setRows(m simd.Matrix) {
	r.left[0].Resize(m.Rows, m.Cols)
	r.pool.Each(r.pool.Threads, func(i, thread int) {
		from, to := part(m.Rows, 1, i, r.pool.Threads)
		r.left[0].SetRows(from, m.RowRange(from, to), &r.panels[thread])
	})
}

func (r *roughProduct) eachPanel(cols int, do func(p *simd.Panel, from, to int)) {
	r.eachPanelOfParts(1, cols, func(p *simd.Panel, _, from, to int) { do(p, from, to) })
}

// eachPanelOfParts takes the parts in turn, so that their narrow last panels come last.
func (r *roughProduct) eachPanelOfParts(parts, cols int, do func(p *simd.Panel, part, from, to int)) {
	width := simd.PanelWidth()
	r.pool.Each(parts*((cols+width-1)/width), func(i, thread int) {
		from := i / parts * width
		do(&r.panels[thread], i%parts, from, min(cols, from+width))
	})
}
