// Package neural puts CRFs on top of an encoder, as Lample et al. (2016) do. An [Objective]
// is such a network's loss for training, and a [Tagger] runs it for prediction.
package neural

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tagloom/tagloom/nerlib/crf"
	"github.com/tagloom/tagloom/nerlib/internal/encoder"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
	"github.com/tagloom/tagloom/nerlib/internal/nn"
	"github.com/tagloom/tagloom/nerlib/internal/simd"
)

// A Network is an encoder, and a projection of its rows to the scores of one or more CRFs.
type Network struct {
	Encoder  encoder.Encoder
	Heads    []*lattice.Head
	Weights  nn.Weights // the encoder's first
	Caseless bool       // see [encoder.Text.Caseless]

	crfs        []*lattice.Head // the heads, and then the first again for each depth of inner entities
	project     *nn.Weight      // [width+1][the forms of all CRFs]
	transitions *nn.Weight      // for each CRF, [forms+1][forms+1], with crf.Edge last
	ties        []*tie          // in training
}

// New returns a network whose own weights are zero. A nested one has one head, and some inner CRFs with the same states.
func New(e encoder.Encoder, heads []*lattice.Head, inner int) *Network {
	n := &Network{Encoder: e, Heads: heads, Weights: slices.Clone(e.Weights())}
	n.crfs = slices.Concat(heads, slices.Repeat(heads[:1], inner))
	forms, most := 0, 0
	for _, h := range n.crfs {
		forms, most = forms+h.Forms(), max(most, h.Forms())
	}
	n.project = n.Weights.Add("project", e.Width()+1, forms)
	n.transitions = n.Weights.Add("transitions", forms+len(n.crfs), most+1)
	return n
}

// Initialize gives the weights their values at the start of training.
func (n *Network) Initialize(ctx context.Context, rng *rand.Rand) error {
	err := n.Encoder.Initialize(ctx, rng)
	n.project.Randomize(rng, n.Encoder.Width(), 1/math.Sqrt(float64(n.Encoder.Width())))
	return err
}

// scores adds the whole network to a graph. The node has a column for each form of each head.
func (n *Network) scores(g *nn.Graph, pass encoder.Pass, b *encoder.Batch, weight func(*nn.Weight) *nn.Node) *nn.Node {
	return g.Affine(g.Dropout(pass.Build(g, b)), weight(n.project))
}

// firstColumn returns where a head's scores start among those of all heads.
func (n *Network) firstColumn(head int) (column int) {
	for _, h := range n.crfs[:head] {
		column += h.Forms()
	}
	return column
}

// emit copies a head's scores for passage i of a batch to rows, as package crf takes them.
func (n *Network) emit(rows [][]float64, scores simd.Matrix, b *encoder.Batch, i, head int) {
	first := n.firstColumn(head)
	for t, row := range rows[:b.Lengths[i]] {
		for form, x := range scores.Row(b.Row(i, t))[first:][:len(row)] {
			row[form] = float64(x)
		}
	}
}

// headTransitions returns one head's part of m, which is shaped like n.transitions.
func (n *Network) headTransitions(m simd.Matrix, head int) simd.Matrix {
	first, size := n.firstColumn(head)+head, n.crfs[head].Forms()+1
	return m.RowRange(first, first+size).ColRange(0, size)
}

func (n *Network) transitionScore(all simd.Matrix, head int) func(from, to int) float64 {
	h, table := n.crfs[head], n.headTransitions(all, head)
	return func(from, to int) float64 {
		if !h.Allowed(from, to) {
			return math.Inf(-1)
		}
		return float64(table.Row(edgeLast(from, h.Forms()))[edgeLast(to, h.Forms())])
	}
}

func edgeLast(form, forms int) int {
	if form == crf.Edge {
		return forms
	}
	return form
}

// allTransitions returns a copy of each head's transition scores.
func (n *Network) allTransitions() (all []*crf.Transitions) {
	for head, h := range n.crfs {
		all = append(all, crf.NewTransitions(h.Forms(), n.transitionScore(n.transitions.Matrix, head)))
	}
	return all
}
