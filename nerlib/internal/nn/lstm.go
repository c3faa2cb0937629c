package nn

import (
	"math"
	"math/rand/v2"

	"github.com/tagloom/tagloom/nerlib/internal/simd"
)

// An LSTM is the weights of a bidirectional layer. They have the forward direction's
// four gates in the first half of their columns, and the backward direction's in the second.
type LSTM struct {
	Input *Weight // [inputs+1][8·units], the bias last
	State *Weight // [units][8·units]
}

// AddLSTM appends the weights of a layer.
func (ws *Weights) AddLSTM(name string, inputs, units int) LSTM {
	return LSTM{ws.Add(name+".input", inputs+1, 8*units), ws.Add(name+".state", units, 8*units)}
}

// Randomize gives the layer its values at the start of training.
func (l LSTM) Randomize(rng *rand.Rand) {
	inputs, units := l.Input.Rows-1, l.State.Rows
	l.Input.Randomize(rng, inputs, math.Sqrt(3/float64(inputs)))
	l.State.Randomize(rng, units, 1/math.Sqrt(float64(units)))
}

// LSTM is a whole layer. One product gives the input of both directions and all time steps.
func (g *Graph) LSTM(x *Node, l LSTM, p *Packing) *Node {
	return g.Recur(g.Gates(x, l), g.Weight(l.State), p)
}

// Gates is the input's share of a layer's gates, which is most of the layer's arithmetic.
func (g *Graph) Gates(x *Node, l LSTM) *Node {
	if g.Int8 {
		return g.roughAffine(x, g.Weight(l.Input))
	}
	return g.Affine(x, g.Weight(l.Input))
}

// A recurrence is the sequential part of a BiLSTM of H units a direction, over
// the N rows of a packing. Each matrix has the forward direction in its first
// half of columns.
type recurrence struct {
	pool     *Pool
	packing  *Packing
	learning bool          // keep what the gradient needs
	rough    *roughProduct // for the gradient of the weights, if that is in int8

	c       simd.Matrix // [N][2H] the cell state
	hBefore simd.Matrix // [N][2H] the output one step earlier, or zeros
	// [N][8H] the memory of z. The gates overwrite z, and its gradient the gates:
	// these are the largest matrices, and the cache has room for few.
	gates   simd.Matrix
	zeros   []float32 // [H]
	scratch [][4]simd.Matrix
}

// Recur runs both directions of an LSTM. z, [N][8H], is the input's share of the
// gates, and u the recurrent weights. The output is [N][2H]. No other node may read z.
func (g *Graph) Recur(z, u *Node, p *Packing) *Node {
	r := &recurrence{pool: g.Pool, packing: p, learning: g.noise != nil, scratch: make([][4]simd.Matrix, g.Threads)}
	if g.Int8 {
		r.rough = newRoughProduct(g.Pool)
	}
	return g.Apply("recur", shape(z.Shape()[0], Width(z)/4), r.forward, func(dy *Node) []*Node {
		dz := g.Apply("recur/input", z.Shape(), r.backward, nil, dy, g.transpose(u))
		return []*Node{dz, g.Apply("recur/weights", u.Shape(), r.byWeights, nil, dz)}
	}, z, u)
}

// A pass is one direction over one group of sequences: the task of one thread.
type pass struct {
	group
	direction   int // 0 forward, 1 backward
	first, step int // of time
	scratch     *[4]simd.Matrix
}

func (p pass) half(m simd.Matrix) simd.Matrix {
	return m.ColRange(p.direction*m.Cols/2, (p.direction+1)*m.Cols/2)
}

func (r *recurrence) eachPass(do func(pass)) {
	groups := r.pool.Threads // so that the passes go evenly into the threads
	if groups%2 == 0 {
		groups /= 2
	}
	r.pool.Each(2*groups, func(task, thread int) {
		p := pass{r.packing.group(task/2, groups), task % 2, 0, 1, &r.scratch[thread]}
		if p.direction == 1 {
			p.first, p.step = p.times()-1, -1
		}
		do(p)
	})
}

func (r *recurrence) forward(y *simd.Matrix, in []simd.Matrix) {
	N, H := in[0].Rows, in[1].Rows
	y.Resize(N, 2*H)
	r.gates = in[0]
	if r.learning {
		r.c.Resize(N, 2*H)
		r.hBefore.Resize(N, 2*H)
	}
	if r.zeros == nil {
		r.zeros = make([]float32, H)
	}
	r.eachPass(func(p pass) {
		z, u, h := p.half(r.gates), p.half(in[1]), p.half(*y)
		sum := &p.scratch[0]
		var cBefore simd.Matrix
		for t := p.first; t >= 0 && t < p.times(); t += p.step {
			now, n := p.at(t)
			before, running := p.at(t - p.step)
			running = min(running, n) // the other sequences start here
			sum.Resize(n, 4*H)
			simd.MulAdd(sum.RowRange(0, running), z.RowRange(now, now+running), h.RowRange(before, before+running), u)
			for i := running; i < n; i++ {
				copy(sum.Row(i), z.Row(now+i))
			}
			c, gates := r.memory(p, t)
			step := func(from, to int, cBefore simd.Matrix) {
				simd.Cell(h.RowRange(now+from, now+to), c.RowRange(from, to), gates.RowRange(from, to), sum.RowRange(from, to), cBefore)
			}
			step(0, running, cBefore)
			step(running, n, simd.Repeat(r.zeros, n))
			cBefore = c
			if r.learning {
				hBefore := p.half(r.hBefore)
				for i := range n {
					copy(hBefore.Row(now+i), r.rowOrZeros(h, before, i, running))
				}
			}
		}
	})
}

// memory returns where the cell states and the gates of time t go. Tagging does not keep them.
func (r *recurrence) memory(p pass, t int) (c, gates simd.Matrix) {
	now, n := p.at(t)
	if r.learning {
		return p.half(r.c).RowRange(now, now+n), p.half(r.gates).RowRange(now, now+n)
	}
	p.scratch[1+t%2].Resize(n, len(r.zeros))
	p.scratch[3].Resize(n, 4*len(r.zeros))
	return p.scratch[1+t%2], p.scratch[3]
}

// rowOrZeros returns row first+i of m if i is among count, else the state of a sequence that is not running.
func (r *recurrence) rowOrZeros(m simd.Matrix, first, i, count int) []float32 {
	if i < count {
		return m.Row(first + i)
	}
	return r.zeros
}

// backward is backpropagation through time, from dy and the transpose of u to the gradient of z.
func (r *recurrence) backward(out *simd.Matrix, in []simd.Matrix) {
	H := len(r.zeros)
	*out = r.gates
	r.eachPass(func(p pass) {
		dy, dz, c := p.half(in[0]), p.half(r.gates), p.half(r.c)
		uT := in[1].RowRange(p.direction*4*H, (p.direction+1)*4*H)
		sum, dc, dcBefore, gates := &p.scratch[0], &p.scratch[1], &p.scratch[2], &p.scratch[3]
		gates.Resize(1, 4*H)
		dc.Resize(p.to-p.from, H)
		dcBefore.Resize(p.to-p.from, H)
		for t := p.times() - 1 - p.first; t >= 0 && t < p.times(); t -= p.step {
			now, n := p.at(t)
			before, started := p.at(t - p.step)
			after, going := p.at(t + p.step)
			going = min(going, n) // the other sequences end here
			sum.Resize(going, H)
			simd.MulAdd(*sum, dy.RowRange(now, now+going), dz.RowRange(after, after+going), uT)
			for i := range n {
				dh := dy.Row(now + i)
				if i < going {
					dh = sum.Row(i)
				}
				if i < started { // the next step's rows
					simd.Prefetch(&dz, before+i)
					simd.Prefetch(&dy, before+i)
				}
				copy(gates.Row(0), dz.Row(now+i))
				simd.CellBackward(dz.Row(now+i), dcBefore.Row(i), dh, r.rowOrZeros(*dc, 0, i, going),
					gates.Row(0), c.Row(now+i), r.rowOrZeros(c, before, i, started))
			}
			dc, dcBefore = dcBefore, dc
		}
	})
}

// byWeights is the gradient of u: hBeforeᵀ·dz in each direction.
func (r *recurrence) byWeights(du *simd.Matrix, in []simd.Matrix) {
	H := len(r.zeros)
	du.Resize(H, 8*H)
	if r.rough != nil {
		r.rough.transposed(2, *du, r.hBefore, in[0], nil)
		return
	}
	r.pool.splitProduct(H, 8*H, func(top, bottom, left, right int) {
		for direction := range 2 {
			if from, to := max(left, direction*4*H), min(right, (direction+1)*4*H); from < to {
				hBefore := r.hBefore.ColRange(direction*H+top, direction*H+bottom)
				simd.MulTransposed(du.RowRange(top, bottom).ColRange(from, to), hBefore, in[0].ColRange(from, to))
			}
		}
	})
}
