package simd

// A tile is the part of a product that one kernel call keeps in registers.
const tileRows = 6

// A tileFunc sets c[i][j] = start[i][j] + Σ a[i][p]·b[p][j] over p < k, where
// a[i][p] lies at a + i·aRow + p·aStep. A row's last vector has last lanes.
// Meanwhile it may fetch k cache lines, bRow apart, from ahead on.
type tileFunc func(a, b, c, start, ahead *float32, k, aRow, aStep, bRow, cRow, startRow, last int)

// A product is walked in blocks, so that a strip of b and a block of a stay
// in the caches nearest the core.
const (
	blockDepth = 200
	blockRows  = 192

	transposedDepth = 50 // a tile of a transpose takes up a cache line for every step in depth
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

// mustFit replaces the bounds checks that assembly lacks.
func mustFit(shapes bool, c, start, a, b Matrix) {
	for _, m := range [...]Matrix{c, start, a, b} {
		shapes = shapes && (m.Rows == 0 || m.Cols == 0 || (m.Rows-1)*m.Stride+m.Cols <= len(m.Data))
	}
	if !shapes || b.Stride == 0 || start.Data != nil && (start.Rows != c.Rows || start.Cols != c.Cols) {
		panic("simd: the matrices of a product do not fit")
	}
}

func (k *kernels) product(c, start Matrix, a operand, b Matrix) {
	done := 0
	if k.lanes > 0 && a.depth > 0 {
		done = c.Cols
		if !k.masked {
			done -= done % k.lanes
		}
		deepest := blockDepth
		if a.step > 1 {
			deepest = transposedDepth
		}
		blocks := (a.depth + deepest - 1) / deepest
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
	for j := 0; j < cols; {
		width := k.stripWidth(cols - j)
		vectors := (width + k.lanes - 1) / k.lanes
		tiles, last, next := &k.tiles[vectors-1], width-(vectors-1)*k.lanes, j+width
		for i := top; i < bottom; {
			rows := tileHeight(bottom - i)
			from, ahead := &zeros[0], &b.Data[j]
			if start.Data != nil {
				from = &start.Data[i*start.Stride+j]
			}
			if next < min(cols, j+2*width) { // the first tiles fetch the next strip, a line's width each
				ahead, next = &b.Data[next], next+line
			}
			tiles[rows-1](&a.data[i*a.row], &b.Data[j], &c.Data[i*c.Stride+j], from, ahead,
				a.depth, a.row, a.step, b.Stride, c.Stride, start.Stride, last)
			i += rows
		}
		j += width
	}
}

// tileHeight returns how many of the rows that are left the next tile takes.
func tileHeight(left int) int {
	if tileRows < left && left < tileRows+4 {
		return (left + 1) / 2 // a tile of under four rows would wait on its own sums
	}
	return min(left, tileRows)
}

// stripWidth returns how many of the columns that are left the next strip takes.
func (k *kernels) stripWidth(left int) int {
	vectors := (left + k.lanes - 1) / k.lanes
	strips := (vectors + len(k.tiles) - 1) / len(k.tiles)
	vectors = (vectors + strips - 1) / strips // even strips, so that none is narrow
	return min(left, vectors*k.lanes)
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
