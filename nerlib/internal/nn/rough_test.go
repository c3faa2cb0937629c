package nn

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gorgonia.org/tensor"

	"github.com/tagloom/tagloom/nerlib/internal/simd"
)

// gradients returns those of a layer's input and weights, for a cost whose own gradient is dy.
func gradients(t *testing.T, inInt8 bool, threads int) (all [][]float32) {
	r := rand.New(rand.NewPCG(7, 0))
	p := pack(30, 25, 25, 9, 1)
	var weights Weights
	x, layer := weights.Add("x", p.Rows(), 70), weights.AddLSTM("l", 70, 21)
	x.Randomize(r, p.Rows(), 1)
	layer.Randomize(r)
	dy := randomValue(r, p.Rows(), 42)
	g := NewTrainingGraph(threads, 0)
	defer g.Close()
	g.Int8 = inInt8
	y := g.LSTM(g.Weight(x), layer, p)
	var cost *Node
	cost = g.Apply("cost", tensor.ScalarShape(), func(out *simd.Matrix, _ []simd.Matrix) { out.Resize(1, 1) }, func(*Node) []*Node {
		return []*Node{g.Apply("dy", y.Shape(), func(out *simd.Matrix, _ []simd.Matrix) { *out = *dy }, nil, cost)}
	}, y)
	adam, err := NewAdam(g, cost, weights)
	check(t, err)
	check(t, g.Run())
	for _, w := range weights {
		gradient, _ := adam.Gradient(w)
		all = append(all, nil)
		for i := range gradient.Rows {
			all[len(all)-1] = append(all[len(all)-1], gradient.Row(i)...)
		}
	}
	return all
}

func TestInt8GradientsAreNearTheExactOnesOnAnyNumberOfThreads(t *testing.T) {
	exact, rough := gradients(t, false, 1), gradients(t, true, 1)
	for i := range exact {
		miss, size := 0.0, 0.0
		for j, want := range exact[i] {
			miss, size = miss+math.Pow(float64(rough[i][j]-want), 2), size+math.Pow(float64(want), 2)
		}
		if share := math.Sqrt(miss / size); !(share > 0 && share < 0.04) {
			t.Errorf("the gradient of weight %d is off by %.3f of its length", i, share)
		}
	}
	for _, threads := range []int{2, 3, 8} {
		if !slices.EqualFunc(gradients(t, true, threads), rough, slices.Equal) {
			t.Errorf("%d threads give other bits than one", threads)
		}
	}
}
