package simd

// A Matrix is a view of rows that lie Stride elements apart.
type Matrix struct {
	Rows, Cols, Stride int
	Data               []float32
}

// line is the number of elements in a cache line.
const line = 16

// NewMatrix returns a matrix of zeros.
func NewMatrix(rows, cols int) Matrix {
	return Matrix{rows, cols, stride(cols), aligned(rows * stride(cols))}
}

// stride gives each row an odd number of whole cache lines, so that walking down
// a column uses every set of the cache.
func stride(cols int) int { return ((cols+line-1)/line | 1) * line }

// Resize gives m a new shape and undefined content, reusing its memory if it can.
func (m *Matrix) Resize(rows, cols int) {
	n := rows * stride(cols)
	if cap(m.Data) < n {
		m.Data = aligned(n * 5 / 4)
	}
	*m = Matrix{rows, cols, stride(cols), m.Data[:n]}
}

// Row returns row i.
func (m Matrix) Row(i int) []float32 { return m.Data[i*m.Stride:][:m.Cols] }

// RowRange returns a view of the rows [from, to).
func (m Matrix) RowRange(from, to int) Matrix {
	return Matrix{to - from, m.Cols, m.Stride, m.Data[min(from*m.Stride, len(m.Data)):]}
}

// ColRange returns a view of the columns [from, to).
func (m Matrix) ColRange(from, to int) Matrix {
	return Matrix{m.Rows, to - from, m.Stride, m.Data[min(from, len(m.Data)):]}
}

// Repeat returns a view in which each of the rows is row.
func Repeat(row []float32, rows int) Matrix { return Matrix{rows, len(row), 0, row} }

// Prefetch has the processor start to bring row i of m into its cache, if m has that row. It changes no result.
func Prefetch(m *Matrix, i int) { active.prefetchRows(m, i, 1) }

func (k *kernels) prefetchRows(m *Matrix, first, rows int) {
	if k.prefetch != nil && first >= 0 && first+rows <= m.Rows && m.Cols > 0 {
		k.prefetch(&m.Data[first*m.Stride], rows, m.Cols, m.Stride)
	}
}

// Transpose sets dst to the transpose of src.
func Transpose(dst, src Matrix) { active.transposeAll(dst, src) }

// square is the side of the squares that the kernel transposes.
func (k *kernels) square() int { return min(k.lanes, 8) }

func (k *kernels) transposeAll(dst, src Matrix) {
	side := k.square()
	if side == 0 || src.Rows < side || src.Cols < side {
		plainTranspose(dst, src)
		return
	}
	rows, cols := src.Rows&-side, src.Cols&-side
	_, _ = src.Row(rows-1), dst.Data[(cols-1)*dst.Stride+rows-1]
	for i := 0; i < rows; i += side {
		k.transpose(&dst.Data[i], &src.Data[i*src.Stride], cols/side, dst.Stride, src.Stride)
	}
	plainTranspose(dst.ColRange(rows, src.Rows), src.RowRange(rows, src.Rows))
	if cols < src.Cols {
		plainTranspose(dst.RowRange(cols, src.Cols), src.RowRange(0, rows).ColRange(cols, src.Cols))
	}
}

func plainTranspose(dst, src Matrix) {
	i := 0
	for ; i+4 <= src.Rows; i += 4 {
		r0 := src.Row(i)
		r1, r2, r3 := src.Row(i + 1)[:len(r0)], src.Row(i + 2)[:len(r0)], src.Row(i + 3)[:len(r0)]
		for j := range r0 {
			out := dst.Data[j*dst.Stride+i:][:4]
			out[0], out[1], out[2], out[3] = r0[j], r1[j], r2[j], r3[j]
		}
	}
	for ; i < src.Rows; i++ {
		for j, x := range src.Row(i) {
			dst.Data[j*dst.Stride+i] = x
		}
	}
}
