package simd

import "math"

// A rough product multiplies in int8 where both sides change with every call, as they do in training. It quantizes each row
// of a and each column of b on a scale of its own, and leaves out the Hadamard rotation of [PackedInt8]: the rounding
// errors are a few percent, which is far less than the noise of dropout. All kernels have the same integers.

// largestWeight is the largest number in b. Two neighbours then sum to under 128, so no kernel saturates.
const largestWeight = 63

// Rough is the left side of a rough product. The zero value is ready to be resized.
type Rough struct{ q Quantized }

// Resize gives r a new shape and undefined content, reusing its memory if it can.
func (r *Rough) Resize(rows, depth int) { r.q.resize(active, rows, depth) }

// SetRows quantizes the rows of m into those of r from first on.
func (r *Rough) SetRows(first int, m Matrix, p *Panel) {
	k, padded := r.q.kernels, 4*r.q.words.Cols
	p.row = append(p.row[:0], make([]float32, padded)...)
	for i := range m.Rows {
		x := m.Row(i)
		if len(x) < padded {
			copy(p.row, x)
			x = p.row
		}
		r.q.scales[first+i], _ = k.round(asBytes(r.q.words.Row(first+i)), x, k.largestMagnitude(x), k.int8.zero)
	}
}

// SetColumns quantizes the columns of m, of which there are at most [PanelWidth], into the rows of r from first on.
func (r *Rough) SetColumns(first int, m Matrix, p *Panel) {
	k, steps := r.q.kernels, r.q.words.Cols
	p.pack(k, m, steps, largestByte, k.int8.zero)
	k.transposeAll(r.q.words.RowRange(first, first+m.Cols), p.words.RowRange(1, 1+steps).ColRange(0, m.Cols))
	copy(r.q.scales[first:], p.words.Row(steps + 1)[:m.Cols])
}

// PanelWidth returns how many columns a panel takes at once.
func PanelWidth() int { return active.int8.width }

// A Panel is one thread's memory for rough products. The zero value is ready for use.
type Panel struct {
	words   Matrix // laid out as a panel of [PackedInt8]
	partial Matrix // the product, where it is narrower than a panel
	row     []float32
}

// Multiply sets c = a·b + bias, for at most [PanelWidth] columns. The bias may be nil.
func (p *Panel) Multiply(c Matrix, a *Rough, b Matrix, bias []float32) {
	k, steps := a.q.kernels, a.q.words.Cols
	mustFit(a.q.words.Rows == c.Rows && a.q.cols == b.Rows && b.Cols == c.Cols && c.Cols <= k.int8.width, c, Matrix{}, a.q.words, b)
	p.pack(k, b, steps, largestWeight, 0)
	for j, total := range p.words.Row(0) {
		p.words.Row(0)[j] = math.Float32frombits(uint32(-k.int8.zero * int(total)))
	}
	copy(p.words.Row(steps+2), bias)
	switch {
	case k.lanes == 0:
		plainPanel(c, &a.q, p.words, k.int8.zero)
	case c.Cols == k.int8.width:
		k.int8.panel(c, &a.q, p.words)
	default:
		p.partial.Resize(c.Rows, k.int8.width)
		k.int8.panel(p.partial, &a.q, p.words)
		for i := range c.Rows {
			copy(c.Row(i), p.partial.Row(i))
		}
	}
}

// pack quantizes the columns of m to zero ± most. The first row of the words has each column's sum, and the biases are 0.
func (p *Panel) pack(k *kernels, m Matrix, steps int, most float32, zero int) {
	width := k.int8.width
	if len(p.words.Data) < (steps+3)*width {
		p.words.Data = aligned((steps + 3) * width * 5 / 4)
	}
	p.words = Matrix{steps + 3, width, width, p.words.Data}
	totals, scales, factors := p.words.Row(0), p.words.Row(steps+1), p.words.Row(steps+2)
	clear(totals)
	clear(scales)
	var rows fourRows
	for step := range steps {
		const ahead = 20 // rows; they lie too far apart for the processor to foresee
		k.prefetchRows(&m, 4*step+ahead, 4)
		rows.set(&m, 4*step)
		k.raiseToLargest(scales, &rows)
	}
	for j, largest := range scales {
		largest = max(largest, 1e-20)
		scales[j], factors[j] = largest/most, most/largest
	}
	for step := range steps {
		rows.set(&m, 4*step)
		k.interleaveRows(p.words.Data[(1+step)*width:][:width], totals, factors, &rows, float32(3<<22+zero))
	}
	clear(factors)
}

// fourRows are the rows whose bytes share a word.
type fourRows [4][]float32

// set takes those of m from first on, and zeros where m has ended.
func (f *fourRows) set(m *Matrix, first int) {
	for i := range f {
		if first+i < m.Rows {
			f[i] = m.Data[(first+i)*m.Stride:][:m.Cols]
		} else {
			f[i] = zeros[:m.Cols]
		}
	}
}

// largestMagnitude returns the largest |x[j]|.
func (k *kernels) largestMagnitude(x []float32) (largest float32) {
	if k.fits(len(x)) {
		return k.largestPair(len(x), &x[0], &x[0]) / 2
	}
	for _, v := range x {
		largest = max(largest, v, -v)
	}
	return largest
}

// raiseToLargest raises each of largest to the magnitudes in its column of the rows.
func (k *kernels) raiseToLargest(largest []float32, rows *fourRows) {
	done := k.whole(len(rows[0]))
	if done > 0 {
		k.largestOfFour(done, &largest[0], &rows[0][0], &rows[1][0], &rows[2][0], &rows[3][0])
	}
	for j := done; j < len(rows[0]); j++ {
		for _, row := range rows {
			largest[j] = max(largest[j], row[j], -row[j])
		}
	}
}

// interleaveRows rounds each column of the rows, times its factor, to the four bytes of a word, and adds those to its total.
func (k *kernels) interleaveRows(words, totals, factors []float32, rows *fourRows, rounder float32) {
	done := k.whole(len(rows[0]))
	if done > 0 {
		k.interleave(done, &words[0], &totals[0], &factors[0], &rows[0][0], &rows[1][0], &rows[2][0], &rows[3][0], rounder)
	}
	for j := done; j < len(rows[0]); j++ {
		for i, row := range rows {
			rounded := float32(row[j]*factors[j]) + rounder
			asBytes(words)[4*j+i] = byte(math.Float32bits(rounded))
			totals[j] += rounded - rounder
		}
	}
}
