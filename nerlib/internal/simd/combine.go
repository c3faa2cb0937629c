package simd

// CombineWidth is what the length of Combine's rows must be a multiple of.
const CombineWidth = 16

// Combine sets each of the two rows of dst to a weighted sum of the first k rows
// of m, which are as long. Row p has the weight w[p·step] in the first sum, and
// w[p·step+gap] in the second.
func Combine(dst, w []float64, step, gap int, m []float64, k int) {
	active.combineRows(dst, w, step, gap, m, k)
}

func (k *kernels) combineRows(dst, w []float64, step, gap int, m []float64, rows int) {
	n := len(dst) / 2
	if k.lanes > 0 && rows > 0 {
		_, _ = w[(rows-1)*step+gap], m[rows*n-1]
		for j := 0; j < n; j += CombineWidth {
			k.combine(&dst[j : j+CombineWidth : n][0], &w[0], &m[j], rows, step, n, gap)
		}
		return
	}
	clear(dst)
	for p := range rows {
		for j, x := range m[p*n:][:n] {
			dst[j] += w[p*step] * x
			dst[n+j] += w[p*step+gap] * x
		}
	}
}
