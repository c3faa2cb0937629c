package nn

import (
	"math"

	"github.com/tagloom/tagloom/nerlib/internal/block"
	"github.com/tagloom/tagloom/nerlib/internal/simd"
)

// maxQueries is how many queries have their attention weights in memory at a time, on each thread.
const maxQueries = 512

// The thirds of attention's input. The projection of relative positions starts with queries and keys too.
const (
	queries = iota
	keys
	values
)

// An attention is the self-attention of several heads. It does not store the attention weights, but recomputes them for the gradient.
type attention struct {
	block.Scoring
	pool      *Pool
	starts    *[]int
	width     int
	positions block.Positions
	heads     []head // by thread

	dRelative simd.Matrix // the gradient of the relative positions' queries and keys
}

// A head is one head of attention over one sequence, and the buffers of the thread that computes it.
type head struct {
	*attention
	from, to, left int // its rows, and its first column in each third

	q, k, v         simd.Matrix // q and k have their rotary positions
	pq, pk          simd.Matrix // the relative positions' queries and keys
	rotated         [2]simd.Matrix
	transposed, sum simd.Matrix
	weights         simd.Matrix // [queries][keys]
	dWeights        simd.Matrix
	products        simd.Matrix // [queries or keys][relative positions], or their gradient
}

// A tile is the queries [top, bottom) of a sequence, the keys [first, end) that they see,
// and the embeddings [lowest, highest) of the relative positions between those.
type tile struct{ top, bottom, first, end, lowest, highest int }

// attention takes queries, keys and values side by side. relative is nil, or has the queries
// and keys of relative positions in the same columns. For starts, see [Graph.Block].
func (g *Graph) attention(qkv, relative *Node, starts *[]int, scoring block.Scoring) *Node {
	a := &attention{Scoring: scoring, pool: g.Pool, starts: starts, width: Width(qkv) / 3, heads: make([]head, g.Threads)}
	inputs := []*Node{qkv}
	if relative != nil {
		inputs = append(inputs, relative)
	}
	return g.Apply("attention", shape(qkv.Shape()[0], a.width), a.forward, func(dy *Node) []*Node {
		dqkv := g.gradient(qkv, "attention/input", a.backward, append([]*Node{dy}, inputs...)...)
		if relative == nil {
			return []*Node{dqkv}
		}
		found := func(d *simd.Matrix, _ []simd.Matrix) { *d = a.dRelative }
		return []*Node{dqkv, g.gradient(relative, "attention/relative", found, dqkv)}
	}, inputs...)
}

// each calls do for each head of each sequence. With relative positions, whose gradient
// is a sum over the sequences, one thread takes all the sequences of a head in order.
func (a *attention) each(in []simd.Matrix, do func(*head)) {
	starts, size, together := *a.starts, a.width/a.Heads, 1
	for i, start := range starts[:len(starts)-1] {
		a.positions.Extend(a.Scoring, size, starts[i+1]-start)
	}
	if a.Relative.Span > 0 {
		together = max(1, len(starts)-1)
	}
	a.pool.Each((len(starts)-1)/together*a.Heads, func(task, thread int) {
		h := &a.heads[thread]
		for sequence := task / a.Heads * together; sequence < (task/a.Heads+1)*together; sequence++ {
			h.attention, h.from, h.to, h.left = a, starts[sequence], starts[sequence+1], task%a.Heads*size
			h.q, h.k, h.v = h.rotate(in[0], queries), h.rotate(in[0], keys), h.own(in[0], values)
			if a.Relative.Span > 0 {
				h.pq, h.pk = h.columns(in[1], queries), h.columns(in[1], keys)
			}
			do(h)
		}
	})
}

// columns returns the head's columns in a third of m, and own returns its rows of those.
func (h *head) columns(m simd.Matrix, third int) simd.Matrix {
	return m.ColRange(third*h.width+h.left, third*h.width+h.left+h.width/h.Heads)
}

func (h *head) own(m simd.Matrix, third int) simd.Matrix {
	return h.columns(m, third).RowRange(h.from, h.to)
}

// rotate returns the head's queries or keys, with their rotary positions if they have any.
func (h *head) rotate(qkv simd.Matrix, third int) simd.Matrix {
	x, rotated := h.own(qkv, third), &h.rotated[third]
	if h.Theta == 0 {
		return x
	}
	rotated.Resize(x.Rows, x.Cols)
	for i := range x.Rows {
		copy(rotated.Row(i), x.Row(i))
		h.positions.Rotate(rotated.Row(i), i, 1)
	}
	return *rotated
}

func (h *head) tiles(yield func(tile) bool) {
	for top := 0; top < h.q.Rows; top += maxQueries {
		t := tile{top: top, bottom: min(top+maxQueries, h.q.Rows)}
		t.first, t.end = h.Keys(t.top, t.bottom, h.q.Rows)
		if h.Relative.Span > 0 {
			t.lowest, t.highest = h.positions.Embedding(t.top, t.end-1), h.positions.Embedding(t.bottom-1, t.first)+1
		}
		if !yield(t) {
			return
		}
	}
}

// timesTransposed sets c = a·bᵀ.
func (h *head) timesTransposed(c, a, b simd.Matrix) {
	h.transposed.Resize(b.Cols, b.Rows)
	simd.Transpose(h.transposed, b)
	simd.MulAdd(c, simd.Matrix{}, a, h.transposed)
}

// addTransposedTimes adds aᵀ·b to c.
func (h *head) addTransposedTimes(c, a, b simd.Matrix) {
	h.sum.Resize(c.Rows, c.Cols)
	simd.MulTransposed(h.sum, a, b)
	for i := range c.Rows {
		simd.Add(c.Row(i), c.Row(i), h.sum.Row(i))
	}
}

// pairs visits each of a tile's scores with the element of h.products that belongs to it. The rows of that are the queries or the keys.
func (h *head) pairs(t tile, scores simd.Matrix, rows int, visit func(score, product *float32)) {
	for i := range scores.Rows {
		row := scores.Row(i)
		for j := range row {
			visit(&row[j], &h.products.Data[[...]int{i, j}[rows]*h.products.Stride+h.positions.Embedding(t.top+i, t.first+j)-t.lowest])
		}
	}
}

// term returns the two sides of one term of relative attention: a tile's queries and the positions' keys, or the other way round.
func (t tile) term(content int, subwords, positions [2]simd.Matrix) (simd.Matrix, simd.Matrix) {
	rows := [...][2]int{{t.top, t.bottom}, {t.first, t.end}}[content]
	return subwords[content].RowRange(rows[0], rows[1]), positions[1-content].RowRange(t.lowest, t.highest)
}

// weigh returns the attention weights of a tile.
func (h *head) weigh(t tile) simd.Matrix {
	n := t.end - t.first
	h.weights.Resize(t.bottom-t.top, (n+simd.SoftmaxWidth-1)/simd.SoftmaxWidth*simd.SoftmaxWidth)
	weights := h.weights.ColRange(0, n)
	h.timesTransposed(weights, h.q.RowRange(t.top, t.bottom), h.k.RowRange(t.first, t.end))
	for content := queries; content <= keys && h.Relative.Span > 0; content++ {
		if h.Relative.Uses(1 - content) {
			x, p := t.term(content, [...]simd.Matrix{h.q, h.k}, [...]simd.Matrix{h.pq, h.pk})
			h.products.Resize(x.Rows, p.Rows)
			h.timesTransposed(h.products, x, p)
			h.pairs(t, weights, content, func(score, product *float32) { *score += *product })
		}
	}
	for i := range weights.Rows {
		row := h.weights.Row(i)
		for j := n; j < len(row); j++ {
			row[j] = float32(math.Inf(-1))
		}
		h.Mask(row, t.top+i-t.first)
		simd.Softmax(row, h.Factor(h.q.Cols))
	}
	return weights
}

func (a *attention) forward(y *simd.Matrix, in []simd.Matrix) {
	y.Resize(in[0].Rows, a.width)
	a.each(in, func(h *head) {
		for t := range h.tiles {
			simd.MulAdd(h.own(*y, 0).RowRange(t.top, t.bottom), simd.Matrix{}, h.weigh(t), h.v.RowRange(t.first, t.end))
		}
	})
}

func (a *attention) backward(dqkv *simd.Matrix, in []simd.Matrix) {
	dqkv.Resize(in[1].Rows, in[1].Cols)
	if a.Relative.Span > 0 {
		a.dRelative.Resize(in[2].Rows, in[2].Cols)
		clear(a.dRelative.Data)
	}
	a.each(in[1:], func(h *head) {
		dy, dq, dk, dv := h.own(in[0], 0), h.own(*dqkv, queries), h.own(*dqkv, keys), h.own(*dqkv, values)
		for i := range dk.Rows {
			clear(dk.Row(i))
			clear(dv.Row(i))
		}
		for t := range h.tiles {
			h.backwardTile(t, dy.RowRange(t.top, t.bottom), dq, dk, dv)
		}
		for i := 0; i < dq.Rows && a.Theta != 0; i++ {
			a.positions.Rotate(dq.Row(i), i, -1)
			a.positions.Rotate(dk.Row(i), i, -1)
		}
	})
}

// backwardTile sets the gradient of a tile's queries, and adds to those of its keys, values and relative positions.
func (h *head) backwardTile(t tile, dy, dq, dk, dv simd.Matrix) {
	weights := h.weigh(t)
	h.addTransposedTimes(dv.RowRange(t.first, t.end), weights, dy)
	h.dWeights.Resize(weights.Rows, weights.Cols)
	h.timesTransposed(h.dWeights, dy, h.v.RowRange(t.first, t.end))
	for i := range weights.Rows {
		simd.SoftmaxBackward(h.dWeights.Row(i), h.dWeights.Row(i), weights.Row(i), h.Factor(h.q.Cols))
	}
	simd.MulAdd(dq.RowRange(t.top, t.bottom), simd.Matrix{}, h.dWeights, h.k.RowRange(t.first, t.end))
	h.addTransposedTimes(dk.RowRange(t.first, t.end), h.dWeights, h.q.RowRange(t.top, t.bottom))
	for content := queries; content <= keys && h.Relative.Span > 0; content++ {
		if h.Relative.Uses(1 - content) {
			x, p := t.term(content, [...]simd.Matrix{h.q, h.k}, [...]simd.Matrix{h.pq, h.pk})
			dx, dp := t.term(content, [...]simd.Matrix{dq, dk}, [...]simd.Matrix{h.columns(h.dRelative, queries), h.columns(h.dRelative, keys)})
			h.products.Resize(x.Rows, p.Rows)
			clear(h.products.Data)
			h.pairs(t, h.dWeights, content, func(dScore, dProduct *float32) { *dProduct += *dScore })
			simd.MulAdd(dx, dx, h.products, p)
			h.addTransposedTimes(dp, h.products, x)
		}
	}
}
