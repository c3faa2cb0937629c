package nn

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/blas32"
	"gorgonia.org/gorgonia"

	"github.com/tagloom/tagloom/nerlib/internal/simd"
)

// ErrNotFinite means that the loss or its gradient is infinite or not a number.
var ErrNotFinite = errors.New("the loss is no longer a finite number")

// Adam clips the gradient and updates the weights in one parallel pass. Of a
// table it touches only the rows that the batch used.
//
// Kingma and Ba (2015), "Adam: A Method for Stochastic Optimization".
type Adam struct {
	Means, Squares Weights // the running averages of each weight's gradient
	Steps          int

	graph     *Graph
	weights   Weights
	gradients []*Node
	chunks    []chunk
}

// A chunk is some rows of a gradient. Their number does not depend on the
// threads, so neither does the order in which the norm is added up.
type chunk struct {
	weight  int
	first   int
	rows    simd.Matrix
	squares float32
}

// NewAdam adds to a graph the gradient of its cost by the weights.
func NewAdam(g *Graph, cost *Node, weights Weights) (a *Adam, err error) {
	weights = slices.DeleteFunc(slices.Clone(weights), func(w *Weight) bool { return w.Rows == 0 })
	a = &Adam{Means: weights.Zeros("mean."), Squares: weights.Zeros("square."), graph: g, weights: weights}
	var nodes []*Node
	for _, w := range weights {
		nodes = append(nodes, g.weights[w].Node)
	}
	a.gradients, err = gorgonia.Grad(cost, nodes...)
	return a, err
}

// Gradient returns the last run's gradient by a weight, and the weight's rows that it is for: nil for all.
func (a *Adam) Gradient(w *Weight) (gradient simd.Matrix, rows *Selection) {
	return Value(a.gradients[slices.Index(a.weights, w)]), a.graph.weights[w].rows
}

// Step moves the weights against the gradient of the last run, after clipping its norm.
//
// Pretrained weights take at most a thirtieth of the rate. That rises from 0 over the first tenth of
// the training's steps, while the layers above are still random, and then falls to 0 after the last.
func (a *Adam) Step(rate, clip float64, allSteps int) error {
	const beta1, beta2, epsilon = 0.9, 0.999, 1e-8
	const pretrainedShare, warmUp = 1.0 / 30, 0.1
	norm := a.norm()
	if math.IsNaN(norm) || math.IsInf(norm, 0) {
		return ErrNotFinite
	}
	a.Steps++
	correction := math.Sqrt(1 - math.Pow(beta2, float64(a.Steps)))
	rate = rate * correction / (1 - math.Pow(beta1, float64(a.Steps)))
	done := float64(a.Steps) / float64(allSteps+1)
	slowRate := rate * pretrainedShare * max(0, min(done/warmUp, (1-done)/(1-warmUp)))
	a.graph.Each(len(a.chunks), func(i, _ int) {
		b := a.chunks[i]
		w, mean, square := a.weights[b.weight], a.Means[b.weight], a.Squares[b.weight]
		selected := a.graph.weights[w].rows
		step := simd.AdamStep{
			Scale: float32(min(1, clip/norm)), Rate: float32(rate), Epsilon: float32(epsilon * correction),
			Gain1: 1 - beta1, Gain2: 1 - beta2,
		}
		if w.Pretrained {
			step.Rate = float32(slowRate)
		}
		for i := range b.rows.Rows {
			row := b.first + i
			if selected != nil {
				row = int(selected.IDs[row])
			}
			simd.Adam(w.Row(row), mean.Row(row), square.Row(row), b.rows.Row(i), &step)
		}
	})
	return nil
}

// norm splits the gradient into chunks, and returns its length.
func (a *Adam) norm() float64 {
	const chunkSize = 16_000
	a.chunks = a.chunks[:0]
	for weight, node := range a.gradients {
		gradient := Value(node)
		for first, n := 0, 1+chunkSize/gradient.Cols; first < gradient.Rows; first += n {
			a.chunks = append(a.chunks, chunk{weight, first, gradient.RowRange(first, min(first+n, gradient.Rows)), 0})
		}
	}
	a.graph.Each(len(a.chunks), func(i, _ int) {
		b := &a.chunks[i]
		for row := range b.rows.Rows {
			b.squares += blas32.Implementation().Sdot(b.rows.Cols, b.rows.Row(row), 1, b.rows.Row(row), 1)
		}
	})
	sum := 0.0
	for _, b := range a.chunks {
		sum += float64(b.squares)
	}
	return math.Sqrt(sum)
}
