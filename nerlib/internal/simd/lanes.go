package simd

import "math"

// Cell takes one step of an LSTM with n units, for each row of h. z [4n] is the
// input of its gates, in the order input, forget, candidate, output. Cell writes
// their values to gates [4n], and the new state to c and h. Nothing may overlap.
func Cell(h, c, gates, z, cBefore Matrix) { active.cell(h, c, gates, z, cBefore) }

func (k *kernels) cell(h, c, gates, z, cBefore Matrix) {
	n, rows := h.Cols, h.Rows
	if rows == 0 {
		return
	}
	_, _, _, _, _ = h.Row(rows-1), c.Row(rows - 1)[n-1], gates.Row(rows - 1)[4*n-1], z.Row(rows - 1)[4*n-1], cBefore.Row(rows - 1)[n-1]
	if k.fits(n) {
		const together = 4 // rows, so that the processor need not wait for a state that it has just stored
		for first := 0; first < rows; first += together {
			for i := first; i < min(rows, first+together); i++ {
				k.cellGates(n, &gates.Data[i*gates.Stride], &c.Data[i*c.Stride], &z.Data[i*z.Stride], &cBefore.Data[i*cBefore.Stride])
			}
			for i := first; i < min(rows, first+together); i++ {
				k.cellOutput(n, &h.Data[i*h.Stride], &gates.Data[i*gates.Stride], &c.Data[i*c.Stride])
			}
		}
		return
	}
	for row := range rows {
		h, c, gates, z, cBefore := h.Row(row), c.Row(row), gates.Row(row), z.Row(row), cBefore.Row(row)
		for j := range n {
			i, f, g, o := sigmoid(z[j]), sigmoid(z[n+j]), tanh(z[2*n+j]), sigmoid(z[3*n+j])
			gates[j], gates[n+j], gates[2*n+j], gates[3*n+j] = i, f, g, o
			c[j] = f*cBefore[j] + i*g
			h[j] = o * tanh(c[j])
		}
	}
}

// CellBackward differentiates one row of [Cell]. From the gradients dh and dc of its new
// state, it writes those of z and cBefore. Nothing may overlap.
func CellBackward(dz, dcBefore, dh, dc, gates, c, cBefore []float32) {
	active.cellGradient(dz, dcBefore, dh, dc, gates, c, cBefore)
}

func (k *kernels) cellGradient(dz, dcBefore, dh, dc, gates, c, cBefore []float32) {
	n := len(dh)
	_, _, _, _, _, _ = dz[4*n-1], dcBefore[n-1], dc[n-1], gates[4*n-1], c[n-1], cBefore[n-1]
	if k.fits(n) {
		k.cellBackward(n, &dz[0], &dcBefore[0], &dh[0], &dc[0], &gates[0], &c[0], &cBefore[0])
		return
	}
	for j := range n {
		i, f, g, o, t := gates[j], gates[n+j], gates[2*n+j], gates[3*n+j], tanh(c[j])
		total := dc[j] + dh[j]*o*(1-t*t)
		dz[j] = flush(total*g*i*(1-i), 1e-18)
		dz[n+j] = flush(total*cBefore[j]*f*(1-f), 1e-18)
		dz[2*n+j] = flush(total*i*(1-g*g), 1e-18)
		dz[3*n+j] = flush(dh[j]*t*o*(1-o), 1e-18)
		dcBefore[j] = flush(total*f, 1e-18)
	}
}

// Multiply sets dst[j] = a[j]·b[j]. dst may not overlap the others.
func Multiply(dst, a, b []float32) { active.multiplyAll(dst, a, b) }

func (k *kernels) multiplyAll(dst, a, b []float32) {
	a, b = a[:len(dst)], b[:len(dst)]
	if k.fits(len(dst)) {
		k.multiply(len(dst), &dst[0], &a[0], &b[0])
		return
	}
	for j := range dst {
		dst[j] = a[j] * b[j]
	}
}

// An AdamStep holds the numbers that one update shares among all weights. The
// kernels depend on the order of its fields.
type AdamStep struct {
	Scale        float32 // multiplies the gradient
	Rate         float32 // with the bias corrections folded in
	Epsilon      float32
	Gain1, Gain2 float32 // 1-β₁ and 1-β₂
}

// Adam moves the weights w against grad, and updates the running mean and mean square of grad.
func Adam(w, mean, square, grad []float32, s *AdamStep) { active.adamAll(w, mean, square, grad, s) }

func (k *kernels) adamAll(w, mean, square, grad []float32, s *AdamStep) {
	mean, square, grad = mean[:len(w)], square[:len(w)], grad[:len(w)]
	done := 0
	if k.fits(len(w)) {
		done = len(w) - len(w)%k.lanes
		k.adam(done, &w[0], &mean[0], &square[0], &grad[0], &s.Scale)
	}
	for j := done; j < len(w); j++ {
		g := flush(grad[j]*s.Scale, 1e-15)
		mean[j] = flush(mean[j]+(g-mean[j])*s.Gain1, 1e-18)
		square[j] = flush(square[j]+(g*g-square[j])*s.Gain2, 1e-34)
		w[j] -= s.Rate * mean[j] / (float32(math.Sqrt(float64(square[j]))) + s.Epsilon)
	}
}

func sigmoid(x float32) float32 { return float32(1 / (1 + math.Exp(-float64(x)))) }
func tanh(x float32) float32    { return float32(math.Tanh(float64(x))) }

// flush zeroes what is on its way to becoming a denormal number, on which some
// processors are a hundred times slower.
func flush(x, tiny float32) float32 {
	if -tiny <= x && x <= tiny {
		return 0
	}
	return x
}
