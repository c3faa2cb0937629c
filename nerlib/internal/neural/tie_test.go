package neural

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tagloom/tagloom/nerlib/crf"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
)

func firstTwo(*lattice.Head) [][]int { return [][]int{{1}, {1, 2}} }

func TestTiedGradientEqualsDifferences(t *testing.T) {
	p := newProblem(9, 3, 5, 6)
	before := p.loss(t)
	p.Tie(firstTwo)
	if after := p.loss(t); after != before {
		t.Errorf("tying changed the loss from %g to %g", before, after)
	}
	for _, tie := range p.ties {
		tie.shared.Randomize(rand.New(rand.NewPCG(3, 0)), tie.shared.Rows, 0.1)
	}
	p.checkGradient(t)
}

func TestWhatIsTied(t *testing.T) {
	p := newProblem(9, 3, 5, 6)
	clear(p.project.Data)
	p.Tie(firstTwo)
	copy(p.ties[0].shared.Row(0), []float32{1, 10, 200, 300})
	for kind := range p.ties[1].shared.Cols {
		p.ties[1].shared.Row(0)[kind] = float32(kind)
	}
	p.sumTied()
	if got, want := p.project.Row(0)[:8], []float32{0, 211, 311, 210, 310, 0, 0, 0}; !slices.Equal(got, want) {
		t.Errorf("O, three tags and the next head's O have the weights %v, want %v", got, want)
	}
	step, b, i := p.transitionScore(p.transitions.Matrix, 0), lattice.BeginOf, lattice.InsideOf
	kinds := [][2]float64{
		{step(b(1), i(1)), step(b(3), i(3))}, {step(i(1), i(1)), step(i(2), i(2))}, {step(b(1), b(2)), step(b(3), b(1))},
		{step(b(1), b(1)), step(b(2), b(2))}, {step(0, b(1)), step(0, b(3))}, {step(crf.Edge, b(1)), step(crf.Edge, b(2))},
	}
	for k, two := range kinds {
		if two[0] != two[1] || slices.Index(kinds, two) != k {
			t.Errorf("the transitions of kind %d share %v, among %v", k, two, kinds)
		}
	}
}
