package simd

import "math"

// The routines of this file work on one row or column, whose bits depend on nothing else. Each may write where it reads.

// Add sets dst[j] = a[j] + b[j].
func Add(dst, a, b []float32) { active.addAll(dst, a, b) }

func (k *kernels) addAll(dst, a, b []float32) {
	a, b = a[:len(dst)], b[:len(dst)]
	done := k.whole(len(dst))
	if done > 0 {
		k.add(done, &dst[0], &a[0], &b[0])
	}
	for j := done; j < len(dst); j++ {
		dst[j] = a[j] + b[j]
	}
}

// Scale sets dst[j] = x[j]·factor.
func Scale(dst, x []float32, factor float32) { active.scaleAll(dst, x, factor) }

func (k *kernels) scaleAll(dst, x []float32, factor float32) {
	x = x[:len(dst)]
	done := k.whole(len(dst))
	if done > 0 {
		k.scale(done, &dst[0], &x[0], factor)
	}
	for j := done; j < len(dst); j++ {
		dst[j] = x[j] * factor
	}
}

// Sum returns the sum of x.
func Sum(x []float32) float32 { return active.sumAll(x) }

func (k *kernels) sumAll(x []float32) (total float32) {
	done := k.whole(len(x))
	if done > 0 {
		total = k.sum(done, &x[0])
	}
	for _, v := range x[done:] {
		total += v
	}
	return total
}

func (k *kernels) dotAll(a, b []float32) (total float32) {
	b = b[:len(a)]
	done := k.whole(len(a))
	if done > 0 {
		total = k.dot(done, &a[0], &b[0])
	}
	for j := done; j < len(a); j++ {
		total += a[j] * b[j]
	}
	return total
}

// Moments are what [LayerNorm] found of a row.
type Moments struct {
	Mean    float32
	Inverse float32 // 1/√(variance + ε)
}

// LayerNorm sets dst = gain·(x - mean)/√(variance + ε) + bias.
func LayerNorm(dst, x, gain, bias []float32, epsilon float32) Moments {
	return active.layerNorm(dst, x, gain, bias, epsilon)
}

func (k *kernels) layerNorm(dst, x, gain, bias []float32, epsilon float32) Moments {
	n, done := len(x), k.whole(len(x))
	dst, gain, bias = dst[:n], gain[:n], bias[:n]
	mean := k.sumAll(x) / float32(n)
	var squares float32
	if done > 0 {
		squares = k.squares(done, &x[0], mean)
	}
	for _, v := range x[done:] {
		squares += (v - mean) * (v - mean)
	}
	inverse := 1 / float32(math.Sqrt(float64(squares/float32(n)+epsilon)))
	if done > 0 {
		k.normalize(done, &dst[0], &x[0], &gain[0], &bias[0], mean, inverse)
	}
	for j := done; j < n; j++ {
		dst[j] = (x[j]-mean)*inverse*gain[j] + bias[j]
	}
	return Moments{mean, inverse}
}

// LayerNormBackward differentiates [LayerNorm], given its input x and the gradient dy of
// its output. It sets dx, and adds to dGain and dBias, which the rows share.
func LayerNormBackward(dx, dGain, dBias, dy, x, gain []float32, m Moments) {
	active.layerNormGradient(dx, dGain, dBias, dy, x, gain, m)
}

func (k *kernels) layerNormGradient(dx, dGain, dBias, dy, x, gain []float32, m Moments) {
	n, done := len(x), k.whole(len(x))
	dx, dGain, dBias, dy, gain = dx[:n], dGain[:n], dBias[:n], dy[:n], gain[:n]
	var slope float32
	if done > 0 {
		slope = k.normParameters(done, &dGain[0], &dBias[0], &dy[0], &x[0], &gain[0], m.Mean, m.Inverse)
	}
	for j := done; j < n; j++ {
		product := dy[j] * ((x[j] - m.Mean) * m.Inverse)
		dGain[j] += product
		dBias[j] += dy[j]
		slope += product * gain[j]
	}
	shift, slope := k.dotAll(dy, gain)/float32(n), slope/float32(n)
	if done > 0 {
		k.normBackward(done, &dx[0], &dy[0], &x[0], &gain[0], m.Mean, m.Inverse, shift, slope)
	}
	for j := done; j < n; j++ {
		dx[j] = (dy[j]*gain[j] - shift - (x[j]-m.Mean)*m.Inverse*slope) * m.Inverse
	}
}

// GELU sets dst[j] = x[j]·Φ(x[j]), where Φ is the normal distribution itself and not the tanh approximation.
func GELU(dst, x []float32) { active.geluAll(active.gelu, dst, x) }

// RoughGELU is [GELU] to within 1e-4, in half the time. That is enough for what will be rounded to bytes.
func RoughGELU(dst, x []float32) { active.geluAll(active.roughGELU, dst, x) }

func (k *kernels) geluAll(kernel func(n int, dst, x *float32), dst, x []float32) {
	x = x[:len(dst)]
	block := k.whole(len(dst) / 4)
	if block > 0 {
		kernel(block, &dst[0], &x[0])
	}
	for j := 4 * block; j < len(dst); j++ {
		dst[j] = flush(x[j]*float32(normal(float64(x[j]))), 1e-18)
	}
}

// GELUBackward differentiates [GELU], given its input x and the gradient dy of its output.
func GELUBackward(dx, dy, x []float32) { active.geluGradient(dx, dy, x) }

func (k *kernels) geluGradient(dx, dy, x []float32) {
	dy, x = dy[:len(dx)], x[:len(dx)]
	done := k.whole(len(dx))
	if done > 0 {
		k.geluBackward(done, &dx[0], &dy[0], &x[0])
	}
	for j := done; j < len(dx); j++ {
		v := float64(x[j])
		dx[j] = flush(dy[j]*float32(normal(v)+v*math.Exp(-v*v/2)/math.Sqrt(2*math.Pi)), 1e-18)
	}
}

func normal(x float64) float64 { return math.Erfc(-x/math.Sqrt2) / 2 }

// SoftmaxWidth is what a row's length should be a multiple of, for [Softmax] to be quick. Pad it with -Inf.
const SoftmaxWidth = 16

// Softmax replaces x by the softmax of x·factor. The factor must be positive.
func Softmax(x []float32, factor float32) { active.softmax(x, factor) }

func (k *kernels) softmax(x []float32, factor float32) {
	done, largest, total := k.whole(len(x)), float32(math.Inf(-1)), float32(0)
	if done > 0 {
		largest = k.largest(done, &x[0])
	}
	for _, v := range x[done:] {
		largest = max(largest, v)
	}
	if done > 0 {
		total = k.exponentials(done, &x[0], largest, factor*math.Log2E)
	}
	for j := done; j < len(x); j++ {
		x[j] = flush(float32(math.Exp(float64((x[j]-largest)*factor))), 1e-18)
		total += x[j]
	}
	k.scaleAll(x, x, 1/total)
}

// SoftmaxColumns is [Softmax] down each column of x. Where the columns are short that is several times
// as quick, since no lanes are summed. It overwrites the 2·x.Cols elements of scratch.
func SoftmaxColumns(x Matrix, factor float32, scratch []float32) {
	active.softmaxColumns(x, factor, scratch)
}

func (k *kernels) softmaxColumns(x Matrix, factor float32, scratch []float32) {
	done, largest, totals := k.whole(x.Cols), scratch[:x.Cols], scratch[x.Cols:2*x.Cols]
	copy(largest, x.Row(0))
	clear(totals)
	for i := 1; i < x.Rows; i++ {
		row := x.Row(i)
		if done > 0 {
			k.maximum(done, &largest[0], &row[0])
		}
		for j := done; j < len(row); j++ {
			largest[j] = max(largest[j], row[j])
		}
	}
	for i := range x.Rows {
		row := x.Row(i)
		if done > 0 {
			k.columnExponentials(done, &row[0], &totals[0], &largest[0], factor*math.Log2E)
		}
		for j := done; j < len(row); j++ {
			row[j] = flush(float32(math.Exp(float64((row[j]-largest[j])*factor))), 1e-18)
			totals[j] += row[j]
		}
	}
	for j, total := range totals {
		totals[j] = 1 / total
	}
	for i := range x.Rows {
		row := x.Row(i)
		k.multiplyAll(row[:done], row, totals) // whole vectors, as it writes where it reads
		for j := done; j < len(row); j++ {
			row[j] *= totals[j]
		}
	}
}

// SoftmaxBackward differentiates [Softmax], given its output y and the gradient dy of that.
func SoftmaxBackward(dx, dy, y []float32, factor float32) { active.softmaxGradient(dx, dy, y, factor) }

func (k *kernels) softmaxGradient(dx, dy, y []float32, factor float32) {
	dy, y = dy[:len(dx)], y[:len(dx)]
	done, mean := k.whole(len(dx)), k.dotAll(dy, y)
	if done > 0 {
		k.softmaxBackward(done, &dx[0], &dy[0], &y[0], mean, factor)
	}
	for j := done; j < len(dx); j++ {
		dx[j] = flush((dy[j]-mean)*factor*y[j], 1e-18)
	}
}
