package transformer

import (
	"math"
	"slices"
	"testing"

	"gorgonia.org/tensor"

	"github.com/tagloom/tagloom/nerlib/internal/checkpoint"
	"github.com/tagloom/tagloom/nerlib/internal/nn"
	"github.com/tagloom/tagloom/nerlib/internal/simd"
)

// tune runs all of a model's layers as fine-tuning does. It returns the last states, and the
// gradient by each layer of their sum, in which each is multiplied by the sine of its index.
func tune(t *testing.T, w *Weights, sequences [][]int32, threads int) (last [][]float32, gradients []Layer) {
	c, starts := w.Config, []int{0}
	for i, ids := range sequences {
		starts = append(starts, starts[i]+len(ids))
	}
	embedded, sines := simd.NewMatrix(starts[len(sequences)], c.Width), simd.NewMatrix(starts[len(sequences)], c.Width)
	for i, row := range runAll(t, w, Options{Layers: NoLayers}, sequences).Last {
		copy(embedded.Row(i), row)
		for j := range row {
			sines.Row(i)[j] = float32(math.Sin(float64(i*c.Width + j)))
		}
	}
	g, relative := nn.NewTrainingGraph(threads, 0), must(w.Relative())
	defer g.Close()
	var all nn.Weights
	var layers []nn.Weights
	states := g.Constant(&embedded)
	for i := range c.Layers {
		layers = append(layers, all.AddBlock("layer", c.Block(i)))
		for k, matrix := range must(w.Layer(i)) {
			layers[i][k].Matrix = matrix
		}
		states = g.Block(states, c.Block(i), layers[i], &starts, &relative)
	}
	cost := g.Apply("cost", tensor.ScalarShape(), func(out *simd.Matrix, _ []simd.Matrix) { out.Resize(1, 1) },
		func(*nn.Node) []*nn.Node { return []*nn.Node{g.Input(&sines)} }, states)
	adam := must(nn.NewAdam(g, cost, all))
	must(0, g.Run())
	for _, weights := range layers {
		var layer Layer
		for _, weight := range weights {
			gradient, _ := adam.Gradient(weight)
			layer = append(layer, gradient)
		}
		gradients = append(gradients, layer)
	}
	return copyRows(nn.Value(states)), gradients
}

// compareTuning compares fine-tuning with the states and the gradients that Python found.
func compareTuning(t *testing.T, w, pythons *Weights, sequences [][]int32, want result) {
	last, gradients := tune(t, w, sequences, 1)
	if gap := largestGap(last, want.Last); !(gap < 1e-3) {
		t.Errorf("tuning's states differ by %g", gap)
	}
	_, parallel := tune(t, w, sequences, 3)
	for i, layer := range gradients {
		for k, matrix := range must(pythons.Layer(i)) {
			got, want, name := copyRows(layer[k]), copyRows(matrix), w.layers[i][k].Name
			if largestGap(copyRows(parallel[i][k]), got) != 0 {
				t.Errorf("the gradient of %s in layer %d depends on the threads", name, i)
			}
			if !slices.ContainsFunc(w.layers[i][k].biases, func(b *checkpoint.Tensor) bool { return b != nil }) {
				got, want = got[:len(got)-1], want[:len(want)-1]
			}
			if share := relativeError(got, want); !(share < 1e-3) {
				t.Errorf("the gradient of %s in layer %d differs by %g of its size", name, i, share)
			}
		}
	}
}

func TestInferenceAndTuningAgree(t *testing.T) {
	w, sequences := randomBERT(tiny).weights(), randomSequences(tiny, 7, 2*chunkRows)
	last, _ := tune(t, w, sequences, 2)
	if gap := largestGap(runAll(t, w, Options{}, sequences).Last, last); !(gap < 1e-4) {
		t.Errorf("the states differ by %g", gap)
	}
}
