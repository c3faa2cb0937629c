package network

import (
	"math"

	"gonum.org/v1/gonum/blas/blas32"
	"gorgonia.org/gorgonia"

	"github.com/tagloom/tagloom/nerlib/internal/simd"
)

// weights is a parameter as the solver sees it: a gorgonia.ValueGrad with Adam's averages.
type weights struct {
	*param
	gradient     *node
	selection    *selection // of the rows that the gradient is for; nil for all
	mean, square simd.Matrix
}

func (w *weights) Value() gorgonia.Value         { return tensorValue{&w.value} }
func (w *weights) Grad() (gorgonia.Value, error) { return w.gradient.Value(), nil }

// adam is a gorgonia.Solver that clips the gradient and updates the weights in
// one parallel pass. Of a table it touches only the rows that the batch used.
//
// Kingma and Ba (2015), "Adam: A Method for Stochastic Optimization".
type adam struct {
	pool     *pool
	settings Settings
	weights  []*weights
	steps    int

	blocks []block
	step   simd.AdamStep
}

var _ gorgonia.Solver = (*adam)(nil)

// A block is some rows of a gradient. Their number does not depend on the
// threads, so neither does the order in which the norm is added up.
type block struct {
	*weights
	rows    simd.Matrix
	first   int
	squares float32
}

func newAdam(net *Network, p *pool, settings Settings) *adam {
	a := &adam{pool: p, settings: settings}
	for _, p := range net.all {
		a.weights = append(a.weights, &weights{param: p, mean: simd.NewMatrix(p.Rows, p.Cols), square: simd.NewMatrix(p.Rows, p.Cols)})
	}
	return a
}

func (a *adam) Step(model []gorgonia.ValueGrad) error {
	const beta1, beta2, epsilon, blockSize = 0.9, 0.999, 1e-8, 16_000
	a.blocks = a.blocks[:0]
	for _, w := range model {
		gradient := matrixOf(w.(*weights).gradient)
		for first, n := 0, 1+blockSize/gradient.Cols; first < gradient.Rows; first += n {
			a.blocks = append(a.blocks, block{w.(*weights), gradient.RowRange(first, min(first+n, gradient.Rows)), first, 0})
		}
	}
	a.pool.run(len(a.blocks), func(i, _ int) {
		b := &a.blocks[i]
		for row := range b.rows.Rows {
			b.squares += blas32.Implementation().Sdot(b.rows.Cols, b.rows.Row(row), 1, b.rows.Row(row), 1)
		}
	})
	norm := 0.0
	for _, b := range a.blocks {
		norm += float64(b.squares)
	}
	if norm = math.Sqrt(norm); math.IsNaN(norm) || math.IsInf(norm, 0) {
		return ErrNotFinite
	}

	a.steps++
	correction := math.Sqrt(1 - math.Pow(beta2, float64(a.steps)))
	a.step = simd.AdamStep{
		Scale:   float32(min(1, a.settings.Clip/norm)),
		Rate:    float32(a.settings.Rate * correction / (1 - math.Pow(beta1, float64(a.steps)))),
		Epsilon: float32(epsilon * correction),
		Gain1:   1 - beta1,
		Gain2:   1 - beta2,
	}
	a.pool.run(len(a.blocks), func(i, _ int) {
		b := &a.blocks[i]
		for i := range b.rows.Rows {
			row := b.first + i
			if b.selection != nil {
				row = int(b.selection.ids[row])
			}
			simd.Adam(b.Row(row), b.mean.Row(row), b.square.Row(row), b.rows.Row(i), &a.step)
		}
	})
	return nil
}
