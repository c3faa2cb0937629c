// Package network is the tagger of Lample et al. (2016) as a Gorgonia graph:
// a BiLSTM over each word's characters, word vectors, two BiLSTM layers over the
// sentence, and a projection to the scores of one or more CRFs.
//
// Each layer is one fused op that handles a whole batch, so a graph has a few
// dozen nodes and is built once. Gorgonia composes, differentiates and runs
// them. Work is shared among threads by output, never by summand, so results
// have the same bits on any number of threads.
package network

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/tagloom/tagloom/nerlib/crf"
	"github.com/tagloom/tagloom/nerlib/internal/simd"
)

const (
	charDim    = 25
	charHidden = 25
)

// A Shape is the sizes of a network.
type Shape struct {
	Chars   int // known characters, with 0 for the unknown one
	Words   int // learnt word vectors, with 0 for the unknown word; none if they are pretrained
	WordDim int
	Hidden  int // units in each direction of each layer
	Heads   []Head
}

// A Head is one CRF on top of the network.
type Head struct {
	States  int
	Allowed func(from, to int) bool // either may be crf.Edge
}

// A Word is all that the network sees of one spelling.
type Word struct {
	Chars  []int32   // at least one
	ID     int32     // of its learnt vector
	Drop   float32   // the chance that training hides its learnt vector
	Vector []float32 // pretrained; nil stands for zeros
}

// A Network is a set of weights.
type Network struct {
	shape Shape

	chars, words *param // a vector a row
	spell        bilstm
	layers       [2]bilstm
	project      *param // [2·Hidden+1][the states of all heads]
	transitions  *param // for each head, [States+1][States+1], with crf.Edge last

	all []*param
}

// A bilstm has the forward direction's four gates in the first half of its
// columns, and the backward direction's in the second.
type bilstm struct {
	input *param // [inputs+1][8·units], the bias last
	state *param // [units][8·units]
}

type param struct {
	name string
	value
}

// New returns a network whose weights are all zero.
func New(shape Shape) *Network {
	n := &Network{shape: shape}
	add := func(name string, rows, cols int) *param {
		n.all = append(n.all, &param{name, value{simd.NewMatrix(rows, cols)}})
		return n.all[len(n.all)-1]
	}
	layer := func(name string, inputs, units int) bilstm {
		return bilstm{add(name+".input", inputs+1, 8*units), add(name+".state", units, 8*units)}
	}
	n.chars, n.words = add("chars", shape.Chars, charDim), add("words", shape.Words, shape.WordDim)
	n.spell = layer("spell", charDim, charHidden)
	n.layers[0] = layer("layer1", shape.WordDim+2*charHidden, shape.Hidden)
	n.layers[1] = layer("layer2", 2*shape.Hidden, shape.Hidden)
	states, most := 0, 0
	for _, h := range shape.Heads {
		states, most = states+h.States, max(most, h.States)
	}
	n.project = add("project", 2*shape.Hidden+1, states)
	n.transitions = add("transitions", states+len(shape.Heads), most+1)
	return n
}

// Randomize gives the weights their values at the start of training.
func (n *Network) Randomize(r *rand.Rand) {
	fill := func(m simd.Matrix, limit float64) {
		for i := range m.Rows {
			row := m.Row(i)
			for j := range row {
				row[j] = float32((2*r.Float64() - 1) * limit)
			}
		}
	}
	weights := func(p *param) simd.Matrix { return p.RowRange(0, p.Rows-1) }
	fill(n.chars.Matrix, math.Sqrt(3))
	fill(n.words.Matrix, math.Sqrt(3/float64(n.shape.WordDim)))
	for _, layer := range []bilstm{n.spell, n.layers[0], n.layers[1]} {
		units := layer.state.Rows
		fill(weights(layer.input), math.Sqrt(3/float64(layer.input.Rows-1)))
		fill(layer.state.Matrix, 1/math.Sqrt(float64(units)))
	}
	fill(weights(n.project), 1/math.Sqrt(float64(n.project.Rows-1)))
}

// CopyFrom sets the weights to those of a network of the same shape.
func (n *Network) CopyFrom(other *Network) {
	for i, p := range n.all {
		copy(p.Data, other.all[i].Data)
	}
}

// MoveToward takes the weights a share of the way to those of a network of the same shape.
func (n *Network) MoveToward(other *Network, share float32) {
	for i, p := range n.all {
		for j, target := range other.all[i].Data[:len(p.Data)] {
			p.Data[j] += share * (target - p.Data[j])
		}
	}
}

// firstColumn returns where a head's scores start among those of all heads.
func (n *Network) firstColumn(head int) int {
	column := 0
	for _, h := range n.shape.Heads[:head] {
		column += h.States
	}
	return column
}

// headTransitions returns one head's part of m, which is shaped like n.transitions.
func (n *Network) headTransitions(m simd.Matrix, head int) simd.Matrix {
	first, size := n.firstColumn(head)+head, n.shape.Heads[head].States+1
	return m.RowRange(first, first+size).ColRange(0, size)
}

func (n *Network) transitionScore(head int) func(from, to int) float64 {
	h, table := n.shape.Heads[head], n.headTransitions(n.transitions.Matrix, head)
	return func(from, to int) float64 {
		if !h.Allowed(from, to) {
			return math.Inf(-1)
		}
		return float64(table.Row(edgeLast(from, h.States))[edgeLast(to, h.States)])
	}
}

func edgeLast(state, states int) int {
	if state == crf.Edge {
		return states
	}
	return state
}

// Transitions returns a copy of a head's transition scores.
func (n *Network) Transitions(head int) *crf.Transitions {
	return crf.NewTransitions(n.shape.Heads[head].States, n.transitionScore(head))
}

// A Tensor is a named view of some weights, for storing and restoring them.
type Tensor struct {
	Name string
	simd.Matrix
}

// Tensors returns views of all the weights, with a prefix on their names.
func (n *Network) Tensors(prefix string) []Tensor {
	var tensors []Tensor
	for _, p := range n.all {
		tensors = append(tensors, Tensor{fmt.Sprint(prefix, p.name), p.Matrix})
	}
	return tensors
}
