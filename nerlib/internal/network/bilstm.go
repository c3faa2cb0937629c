package network

import (
	"gorgonia.org/gorgonia"

	"github.com/tagloom/tagloom/nerlib/internal/simd"
)

// A recurrence is the sequential part of a BiLSTM of H units a direction, over
// the N rows of a packing. Each matrix has the forward direction in its first
// half of columns.
type recurrence struct {
	pool     *pool
	packing  *packing
	learning bool // keep what the gradient needs

	c       simd.Matrix // [N][2H] the cell state
	hBefore simd.Matrix // [N][2H] the output one step earlier, or zeros
	gates   simd.Matrix // [N][8H]
	zeros   []float32   // [H]
	scratch [][3]simd.Matrix
}

// recur runs both directions of an LSTM. z, [N][8H], is the input's share of the
// gates, and u the recurrent weights. The output is [N][2H].
func (g *graph) recur(z, u *node, p *packing, learning bool) *node {
	r := &recurrence{pool: g.pool, packing: p, learning: learning, scratch: make([][3]simd.Matrix, g.pool.threads)}
	return g.apply(&op{
		name: "recur",
		do:   r.forward,
		diff: func(dy *node) gorgonia.Nodes {
			dz := g.apply(&op{name: "recur/input", do: r.backward}, dy, g.transpose(u))
			return gorgonia.Nodes{dz, g.apply(&op{name: "recur/weights", do: r.byWeights}, dz)}
		},
	}, z, u)
}

// A pass is one direction over one group of sequences: the task of one thread.
type pass struct {
	group
	direction   int // 0 forward, 1 backward
	first, step int // of time
	scratch     *[3]simd.Matrix
}

func (p pass) half(m simd.Matrix) simd.Matrix {
	return m.ColRange(p.direction*m.Cols/2, (p.direction+1)*m.Cols/2)
}

func (r *recurrence) eachPass(do func(pass)) {
	groups := r.pool.threads // so that the passes go evenly into the threads
	if groups%2 == 0 {
		groups /= 2
	}
	r.pool.run(2*groups, func(task, thread int) {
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
	r.c.Resize(N, 2*H)
	r.hBefore.Resize(N, 2*H)
	if r.learning {
		r.gates.Resize(N, 8*H)
	}
	if r.zeros == nil {
		r.zeros = make([]float32, H)
	}
	r.eachPass(func(p pass) {
		z, u, h, c, hBefore, gates := p.half(in[0]), p.half(in[1]), p.half(*y), p.half(r.c), p.half(r.hBefore), p.half(r.gates)
		sum := &p.scratch[0]
		if !r.learning {
			p.scratch[1].Resize(1, 4*H)
			gates = simd.Repeat(p.scratch[1].Row(0), N)
		}
		for t := p.first; t >= 0 && t < p.times(); t += p.step {
			now, n := p.at(t)
			before, running := p.at(t - p.step)
			running = min(running, n) // the other sequences start here
			for i := range n {
				copy(hBefore.Row(now+i), r.rowOrZeros(h, before, i, running))
			}
			sum.Resize(running, 4*H)
			simd.MulAdd(*sum, z.RowRange(now, now+running), hBefore.RowRange(now, now+running), u)
			for i := range n {
				input := z.Row(now + i)
				if i < running {
					input = sum.Row(i)
				}
				simd.Cell(h.Row(now+i), c.Row(now+i), gates.Row(now+i), input, r.rowOrZeros(c, before, i, running))
			}
		}
	})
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
	out.Resize(in[0].Rows, 8*H)
	r.eachPass(func(p pass) {
		dy, dz, c, gates := p.half(in[0]), p.half(*out), p.half(r.c), p.half(r.gates)
		uT := in[1].RowRange(p.direction*4*H, (p.direction+1)*4*H)
		sum, dc, dcBefore := &p.scratch[0], &p.scratch[1], &p.scratch[2]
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
				simd.CellBackward(dz.Row(now+i), dcBefore.Row(i), dh, r.rowOrZeros(*dc, 0, i, going),
					gates.Row(now+i), c.Row(now+i), r.rowOrZeros(c, before, i, started))
			}
			dc, dcBefore = dcBefore, dc
		}
	})
}

// byWeights is the gradient of u: hBeforeᵀ·dz in each direction.
func (r *recurrence) byWeights(du *simd.Matrix, in []simd.Matrix) {
	H := len(r.zeros)
	du.Resize(H, 8*H)
	r.pool.split(8*H, min(tileCols/2, 4*H), func(from, to int) {
		for direction := range 2 {
			if from, to := max(from, direction*4*H), min(to, (direction+1)*4*H); from < to {
				simd.MulTransposed(du.ColRange(from, to), r.hBefore.ColRange(direction*H, (direction+1)*H), in[0].ColRange(from, to))
			}
		}
	})
}
