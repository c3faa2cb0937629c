package simd

// A tile is the part of a product that one kernel call keeps in registers.
const tileRows = 6

// A tileFunc sets c[i][j] = start[i][j] + Σ a[i][p]·b[p][j] over p < k, where
// a[i][p] lies at a + i·aRow + p·aStep.
type tileFunc func(a, b, c, start *float32, k, aRow, aStep, bRow, cRow, startRow, cols int)

// A product is walked in blocks, so that a strip of b stays in the first-level
// cache while a block of a comes from the second.
const (
	blockDepth = 200
	blockRows  = 192
)

var zeros [64]float32

// An operand is the left side of a product: a matrix or its transpose.
type operand struct {
	data             []float32
	depth, row, step int
}

// MulAdd sets c = start + a·b. start may be c itself, or the zero Matrix for
// zeros. A row of c gets the same bits whatever other rows a has.
func MulAdd(c, start, a, b Matrix) {
	mustFit(a.Rows == c.Rows && a.Cols == b.Rows && b.Cols == c.Cols, c, start, a, b)
	active.product(c, start, operand{a.Data, a.Cols, a.Stride, 1}, b)
}

// MulTransposed sets c = aᵀ·b.
func MulTransposed(c, a, b Matrix) {
	mustFit(a.Cols == c.Rows && a.Rows == b.Rows && b.Cols == c.Cols, c, Matrix{}, a, b)
	active.product(c, Matrix{}, operand{a.Data, a.Rows, 1, a.Stride}, b)
}

// mustFit stands in for the bounds checks that assembly lacks.
func mustFit(shapes bool, c, start, a, b Matrix) {
	for _, m := range [...]Matrix{c, start, a, b} {
		shapes = shapes && (m.Rows == 0 || m.Cols == 0 || (m.Rows-1)*m.Stride+m.Cols <= len(m.Data))
	}
	if !shapes || start.Data != nil && (start.Rows != c.Rows || start.Cols != c.Cols) {
		panic("simd: the matrices of a product do not fit")
	}
}

func (k *kernels) product(c, start Matrix, a operand, b Matrix) {
	done := 0
	if k.lanes > 0 && a.depth > 0 {
		if done = c.Cols; !k.masked {
			done -= done % k.lanes
		}
		blocks := (a.depth + blockDepth - 1) / blockDepth
		for block, sofar := 0, start; block < blocks; block, sofar = block+1, c {
			from, to := block*a.depth/blocks, (block+1)*a.depth/blocks
			part := operand{a.data[from*a.step:], to - from, a.row, a.step}
			for i := 0; i < c.Rows; i += blockRows {
				k.block(c, sofar, part, b.RowRange(from, to), i, min(i+blockRows, c.Rows), done)
			}
		}
	}
	if done < c.Cols {
		plainProduct(c, start, a, b, done)
	}
}

// block computes the rows [top, bottom) and the first cols columns of c.
func (k *kernels) block(c, start Matrix, a operand, b Matrix, top, bottom, cols int) {
	for j, width := 0, 0; j < cols; j += width {
		tiles := &k.tileWide
		if width = k.wide; j+width > cols {
			tiles, width = &k.tileNarrow, min(k.lanes, cols-j)
		}
		for i, rows := top, 0; i < bottom; i += rows {
			if rows = bottom - i; rows >= tileRows+4 {
				rows = tileRows
			} else if rows > tileRows {
				rows = (rows + 1) / 2 // a tile of under four rows would wait on its own sums
			}
			from := &zeros[0]
			if start.Data != nil {
				from = &start.Data[i*start.Stride+j]
			}
			tiles[rows-1](&a.data[i*a.row], &b.Data[j], &c.Data[i*c.Stride+j], from, a.depth, a.row, a.step, b.Stride, c.Stride, start.Stride, width)
		}
	}
}

// plainProduct computes the columns of c from first on.
func plainProduct(c, start Matrix, a operand, b Matrix, first int) {
	for i := range c.Rows {
		sums := c.Row(i)[first:]
		if start.Data == nil {
			clear(sums)
		} else {
			copy(sums, start.Row(i)[first:])
		}
		for p := range a.depth {
			x := a.data[i*a.row+p*a.step]
			for j, y := range b.Row(p)[first:][:len(sums)] {
				sums[j] += x * y
			}
		}
	}
}

// CombineWidth is what the length of Combine's rows must be a multiple of.
const CombineWidth = 16

// Combine sets dst to the sum of the first k rows of m, each len(dst) long,
// with row p weighted by w[p·step].
func Combine(dst, w []float64, step int, m []float64, k int) { active.combineRows(dst, w, step, m, k) }

func (k *kernels) combineRows(dst, w []float64, step int, m []float64, rows int) {
	if k.lanes > 0 && rows > 0 {
		_, _ = w[(rows-1)*step], m[rows*len(dst)-1]
		for j := 0; j < len(dst); j += CombineWidth {
			k.combine(&dst[j : j+CombineWidth : len(dst)][0], &w[0], &m[j], rows, step, len(dst))
		}
		return
	}
	clear(dst)
	for p := range rows {
		for j, x := range m[p*len(dst):][:len(dst)] {
			dst[j] += w[p*step] * x
		}
	}
}
