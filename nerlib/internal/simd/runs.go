package simd

import "unsafe"

// With AVX2 alone, a step of an int8 product takes two multiplications: one for the bytes, and one that widens their 16-bit sums to
// 32 bits. Widening is needed only once for a run of steps whose sum fits 16 bits. That is sure for any input if the magnitudes of the
// run's weights add up to at most 258 in every lane, which usually holds for three or four steps. The sums may wrap around on the way,
// and each starts at the value that cancels a's zero. So the integers are exactly those of the other kernels.

// runKernels is the assembly for products by runs. It is zero where there is none.
type runKernels struct {
	// find sets a byte for each of the k steps of the panel b: -1 if it joins the run of the step before, and 0 if it starts one.
	find func(joins *int8, b *float32, k int)
	// start writes runWords for each run. They would add a third to the weights' memory, so they are not kept.
	start func(runs, b *float32, joins *int8, k int)
	// tile is the highest [int8TileFunc], given those runs. It fetches one address ahead for each run, and not for each step.
	tile func(a *byte, b, ahead, c, rowScales, runs *float32, k, aRow, cRow, aheadStep int)
}

const (
	runWords      = 24
	usualRun      = 4            // steps, rounded up
	fewestRunRows = 2 * tileRows // that repay starting a panel's runs
)

// findRuns divides each panel into runs, if the kernels multiply by runs.
func (p *PackedInt8) findRuns() {
	k, steps := &p.kernels.int8, p.steps()
	if k.runs.find == nil {
		return
	}
	p.joins = make([]int8, p.outputs/k.width*steps)
	for i := range p.outputs / k.width {
		k.runs.find(&p.joins[i*steps], &p.panel(i * k.width).Data[0], steps)
	}
}

// panelByRuns is [int8Kernels.panel]. It overwrites a's buffer of runs.
func (k *int8Kernels) panelByRuns(c Matrix, a *Quantized, b Matrix, joins []int8) {
	steps, size, tiles := a.words.Cols, b.Rows*b.Cols, (c.Rows+tileRows-1)/tileRows
	a.runs.Resize(1, steps*runWords)
	k.runs.start(&a.runs.Data[0], &b.Data[0], &joins[0], steps)
	share := min(line, (k.width+tiles-1)/tiles)
	for i, next := 0, size; i < c.Rows; i, next = i+tileRows, next+share*steps {
		bytes, ahead := (*byte)(unsafe.Pointer(&a.words.Data[i*a.words.Stride])), &b.Data[min(next, len(b.Data)-1)]
		if rows := c.Rows - i; rows < tileRows {
			k.tiles[rows-1](bytes, &b.Data[0], ahead, &c.Data[i*c.Stride], &a.scales[i], steps, 4*a.words.Stride, c.Stride, 4*share)
		} else {
			k.runs.tile(bytes, &b.Data[0], ahead, &c.Data[i*c.Stride], &a.scales[i], &a.runs.Data[0], steps, 4*a.words.Stride, c.Stride,
				4*share*usualRun)
		}
	}
}
