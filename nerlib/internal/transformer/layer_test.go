package transformer

import (
	"testing"

	"github.com/tagloom/tagloom/nerlib/internal/block"
	"github.com/tagloom/tagloom/nerlib/internal/nn"
	"github.com/tagloom/tagloom/nerlib/internal/simd"
)

// preNorm is an arrangement that no supported family has: each LayerNorm comes before its sublayer.
func preNorm(s block.Shape) block.Block {
	b := block.PostNorm(s)
	b.Steps = []block.Step{
		{Op: block.Norm, Out: block.Update, In: block.States, Weight: 4},
		{Op: block.Linear, Out: block.QKV, In: block.Update, Weight: 0},
		{Op: block.Attention, Out: block.Attended, In: block.QKV},
		{Op: block.Linear, Out: block.Update, In: block.Attended, Weight: 1},
		{Op: block.Add, Out: block.States, In: block.Update},
		{Op: block.Norm, Out: block.Update, In: block.States, Weight: 5},
		{Op: block.Linear, Out: block.Inner, In: block.Update, Weight: 2},
		{Op: block.GELU, Out: block.Inner, In: block.Inner},
		{Op: block.Linear, Out: block.Update, In: block.Inner, Weight: 3},
		{Op: block.Add, Out: block.States, In: block.Update},
	}
	return b
}

func TestInferenceAndTuningAgreeOnAnyDescription(t *testing.T) {
	w, sequences, starts := randomBERT(tiny).weights(), randomSequences(tiny, 7, 2*chunkRows), []int{0, 7, 7 + 2*chunkRows}
	embedded := simd.NewMatrix(starts[2], tiny.Width)
	for i, row := range runAll(t, w, Options{Layers: NoLayers}, sequences).Last {
		copy(embedded.Row(i), row)
	}
	for name, b := range map[string]block.Block{"post-norm": tiny.Block(), "pre-norm": preNorm(tiny.Block().Shape)} {
		m := must(New(w, Options{Layers: 1}))
		m.block = b

		g, weights := nn.NewGraph(), new(nn.Weights).AddBlock("layer", b)
		for i, matrix := range must(w.Layer(0)) {
			weights[i].Matrix = matrix
		}
		states := g.Block(g.Constant(&embedded), b, weights, &starts)
		must(0, g.Run())
		if gap := largestGap(runModel(t, m, sequences, 1).Last, copyRows(nn.Value(states))); !(gap < 1e-4) {
			t.Errorf("%s: the states differ by %g", name, gap)
		}
	}
}
