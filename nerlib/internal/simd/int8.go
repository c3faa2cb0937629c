package simd

import (
	"math"
	"unsafe"
)

// An int8 product quantizes each row of a, and each output's weights, to bytes on a scale of its own.
//
// A transformer's states have a few channels tens of times as large as the rest, and on their scale the
// rest would round to a few levels. So both sides are first multiplied by a Hadamard matrix of order 16,
// which leaves the product as it was and spreads each channel over sixteen (Ashkboos et al. 2024, QuaRot).
//
// Without VNNI, x86 adds two products of bytes in 16 bits, and saturates. So the weights' scale is such
// that two neighbours sum to at most 128. That costs them less than half a bit, where keeping them to
// 7 bits would cost a whole one, and all kernels have the same integers.
const (
	hadamardOrder = 16
	largestByte   = 127
)

// An int8TileFunc sets some rows of c, as wide as the panel b, from k steps of four bytes of a's rows.
// Meanwhile it may fetch k addresses, aheadStep bytes apart, from ahead on.
type int8TileFunc func(a *byte, b, ahead, c, rowScales *float32, k, aRow, cRow, aheadStep int)

// int8Kernels is the assembly for one way to multiply bytes.
type int8Kernels struct {
	width int  // outputs in a panel
	zero  int  // the byte that stands for 0 in a: 128 where the instructions take a as unsigned
	quick bool // whether it beats float32
	tiles [tileRows]int8TileFunc
	peak  func(n int) // n steps of the highest tile, in registers alone
	runs  runKernels
}

// Quantized is the left side of an int8 product. The zero value is ready to be resized.
type Quantized struct {
	kernels *kernels
	cols    int
	words   Matrix    // [rows][depth/4], each four bytes
	scales  []float32 // [rows]: the value of one quantization step
	rotator rotator
	runs    Matrix // of the panel that it is being multiplied by
}

// Resize gives q a new shape and undefined content, reusing its memory if it can.
func (q *Quantized) Resize(rows, cols int) { q.resize(active, rows, cols) }

func (q *Quantized) resize(k *kernels, rows, cols int) {
	q.kernels, q.cols = k, cols
	q.words.Resize(rows, roundUp(cols, hadamardOrder)/4)
	q.scales = append(q.scales[:0], make([]float32, rows)...)
}

// SetRow quantizes x into row i.
func (q *Quantized) SetRow(i int, x []float32) {
	k := q.kernels
	rotated, largest := q.rotator.rotate(k, x[:q.cols])
	q.scales[i], _ = k.round(asBytes(q.words.Row(i)), rotated, largest, k.int8.zero)
}

// PackedInt8 is the layer x·wᵀ + bias in int8, with w in the order that a product reads it.
type PackedInt8 struct {
	kernels         *kernels
	inputs, outputs int

	// A panel has a column for each of its outputs. Its rows are the int32 that cancels a's zero,
	// then four weights at a time, then their scale, then the bias.
	panels []float32
	joins  []int8 // [panel][step]; see runKernels
}

// PackInt8 quantizes and packs w [len(bias)][inputs]. It fails only if w does.
func PackInt8(inputs int, w RowReader, bias []float32) (*PackedInt8, error) {
	return active.packInt8(inputs, w, bias)
}

func (k *kernels) packInt8(inputs int, w RowReader, bias []float32) (*PackedInt8, error) {
	p := &PackedInt8{kernels: k, inputs: inputs, outputs: len(bias)}
	steps := p.steps()
	p.panels = aligned((steps + 3) * roundUp(p.outputs, k.int8.width))
	columns := Matrix{packRows, steps + 3, steps + 3, make([]float32, packRows*(steps+3))}
	var r rotator
	err := w.eachChunk(p.outputs, inputs, func(first int, chunk Matrix) {
		for j := range chunk.Rows {
			column := columns.Row(j)
			rotated, largest := r.rotate(k, chunk.Row(j))
			scale, total := k.round(asBytes(column[1:][:steps]), rotated, max(largest, k.largestNeighbours(rotated)), 0)
			column[0] = math.Float32frombits(uint32(-k.int8.zero * total))
			column[steps+1], column[steps+2] = scale/hadamardOrder, bias[first+j]
		}
		at := first % k.int8.width
		k.transposeAll(p.panel(first-at).ColRange(at, at+chunk.Rows), columns.RowRange(0, chunk.Rows))
	})
	p.findRuns()
	return p, err
}

func (p *PackedInt8) steps() int { return roundUp(p.inputs, hadamardOrder) / 4 }

// panel returns the panel that starts with output first. Its Data runs on into the panels that follow.
func (p *PackedInt8) panel(first int) Matrix {
	rows, width := p.steps()+3, p.kernels.int8.width
	return Matrix{rows, width, width, p.panels[first*rows:]}
}

// Apply sets c = a·wᵀ + bias. A row of c gets the same bits whatever other rows a has, and on every processor.
// One a must not be in two products at once.
func (p *PackedInt8) Apply(c Matrix, a *Quantized) {
	mustFit(a.kernels == p.kernels && a.words.Rows == c.Rows && a.cols == p.inputs && c.Cols == p.outputs, c, Matrix{}, a.words, p.panel(0))
	if c.Rows == 0 {
		return
	}
	k := p.kernels
	for first, width := 0, k.int8.width; first < c.Cols; first += width {
		part := c.ColRange(first, min(first+width, c.Cols))
		switch {
		case k.lanes == 0 || part.Cols < width:
			plainPanel(part, a, p.panel(first), k.int8.zero)
		case p.joins != nil && c.Rows >= fewestRunRows:
			k.int8.panelByRuns(part, a, p.panel(first), p.joins[first/width*p.steps():])
		default:
			k.int8.panel(part, a, p.panel(first))
		}
	}
}

// panel computes a panel's columns of c. Its tiles share the fetching of the next panel, which comes from memory.
func (k *int8Kernels) panel(c Matrix, a *Quantized, b Matrix) {
	steps, size := a.words.Cols, b.Rows*b.Cols
	tiles := (c.Rows + tileRows - 1) / tileRows
	share := min(line, (k.width+tiles-1)/tiles) // words for each step
	for i, next := 0, size; i < c.Rows; next += share * steps {
		rows, ahead := tileHeight(c.Rows-i), &b.Data[min(next, len(b.Data)-1)]
		bytes := (*byte)(unsafe.Pointer(&a.words.Data[i*a.words.Stride]))
		k.tiles[rows-1](bytes, &b.Data[0], ahead, &c.Data[i*c.Stride], &a.scales[i], steps, 4*a.words.Stride, c.Stride, 4*share)
		i += rows
	}
}

func plainPanel(c Matrix, a *Quantized, b Matrix, zero int) {
	steps := a.words.Cols
	weights, scales, biases := asBytes(b.Data[b.Stride:]), b.Row(steps+1), b.Row(steps+2)
	for i := range c.Rows {
		row := asBytes(a.words.Row(i))
		for j := range c.Cols {
			var sum int32
			for step := range steps {
				w := weights[4*(step*b.Stride+j):][:4]
				for p, x := range row[4*step:][:4] {
					sum += int32(int8(x-byte(zero))) * int32(int8(w[p]))
				}
			}
			c.Data[i*c.Stride+j] = float32(float32(sum)*a.scales[i]*scales[j]) + biases[j] // the conversion forbids fusing
		}
	}
}

// A rotator owns the buffers for multiplying rows by the Hadamard matrix.
type rotator struct{ half, whole []float32 }

// rotate mixes each sixteenth of x with the others. Its result, padded to a multiple of 16, lasts until the next call.
func (r *rotator) rotate(k *kernels, x []float32) (rotated []float32, largest float32) {
	n := roundUp(len(x), hadamardOrder)
	if len(r.whole) < n {
		r.half, r.whole = make([]float32, n), make([]float32, n)
	}
	half, rotated := r.half[:n], r.whole[:n]
	if len(x) < n {
		clear(rotated[copy(rotated, x):])
		x = rotated
	}
	k.butterflies(half, x)
	for from := 0; from < n; from += n / 4 {
		largest = max(largest, k.butterflies(rotated[from:][:n/4], half[from:][:n/4]))
	}
	return rotated, largest
}

// butterflies mixes the quarters of x by the Hadamard matrix of order 4, and returns the largest magnitude in dst.
func (k *kernels) butterflies(dst, x []float32) (largest float32) {
	n := len(x) / 4
	dst = dst[:len(x)]
	if k.fits(n) {
		return k.butterfly(n, &dst[0], &x[0])
	}
	for j := range n {
		p, q, r, s := x[j]+x[n+j], x[j]-x[n+j], x[2*n+j]+x[3*n+j], x[2*n+j]-x[3*n+j]
		for block, v := range [...]float32{p + r, q + s, p - r, q - s} {
			dst[block*n+j] = v
			largest = max(largest, v, -v)
		}
	}
	return largest
}

// largestNeighbours returns the largest |x[j] + x[j+1]|.
func (k *kernels) largestNeighbours(x []float32) (largest float32) {
	if k.fits(len(x) - 1) {
		return k.largestPair(len(x)-1, &x[0], &x[1])
	}
	for j, v := range x[1:] {
		largest = max(largest, x[j]+v, -(x[j] + v))
	}
	return largest
}

// round writes x as zero plus whole numbers, on the scale that takes largest to 127. It returns the
// scale and the sum of the numbers. The length of x is a multiple of 16.
func (k *kernels) round(dst []byte, x []float32, largest float32, zero int) (scale float32, total int) {
	dst, largest = dst[:len(x)], max(largest, 1e-30)
	factor := largestByte / largest
	rounder := float32(3<<22 + zero) // adding it leaves a whole number in the lowest bits
	if k.lanes > 0 {
		return largest / largestByte, int(k.quantize(len(x), &dst[0], &x[0], factor, rounder))
	}
	for j, v := range x {
		rounded := float32(v*factor) + rounder
		dst[j] = byte(math.Float32bits(rounded))
		total += int(rounded - rounder)
	}
	return largest / largestByte, total
}

func asBytes(words []float32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), 4*len(words))
}

// QuickInt8 reports whether int8 products are faster here than float32 ones.
func QuickInt8() bool { return active.lanes > 0 && active.int8.quick }
