// Package nn builds neural network layers as a Gorgonia graph. It knows nothing of tags or words.
//
// Each layer is one fused op that handles a whole batch, so a graph has a few
// dozen nodes and is built once. Gorgonia composes, differentiates and runs
// them. Work is shared among threads by output, never by summand, so results
// have the same bits on any number of threads.
//
// A node is a float32 tensor with a row for each token, so Gorgonia's own ops can
// stand between ours. Its width is fixed, and its rows change with the batch. The
// stock ops that allocate by shape, such as Mul, need the rows that the graph was built with.
package nn

import (
	"fmt"
	"math/rand/v2"
	"runtime"

	_ "go4.org/unsafe/assume-no-moving-gc" // Gorgonia asks for a version that panics on a current Go
	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/tagloom/tagloom/nerlib/internal/simd"
)

// A Node is a matrix in a graph, or its scalar cost.
type Node = gorgonia.Node

// Width returns the number of a node's columns.
func Width(n *Node) int { return n.Shape()[1] }

// Value returns what a node held in the last run.
func Value(n *Node) simd.Matrix {
	if o, fused := n.Op().(*op); fused && o.graph.direct {
		return o.out
	}
	return matrixOf(n.Value())
}

// A Graph is a Gorgonia graph, and the threads that its ops run on.
type Graph struct {
	*Pool
	// Int8 has the LSTMs that are added afterwards use int8 for all their products but the recurrent ones. It is for training.
	Int8 bool

	expr    *gorgonia.ExprGraph
	machine gorgonia.VM
	nodes   int
	ops     []*op // in the order in which they were added
	// direct has a graph to tag with, all of whose ops are fused, call them without the machine.
	// That hands each run to another thread and back, which takes longer than a few sentences do.
	direct bool

	closers   []func()
	loaders   []func() error
	constant  map[*Node]bool // no weight leads to the node
	inputs    map[*Node]*simd.Matrix
	weights   map[*Weight]weightNode
	toStock   map[*Node]bool // an op of Gorgonia's own reads the node
	noise     *noise         // nil when tagging
	dropWidth int            // of the widest dropout
}

// NewGraph returns a graph to tag with. It runs on the caller's thread.
func NewGraph() *Graph {
	return &Graph{
		Pool: newPool(1), expr: gorgonia.NewGraph(),
		constant: map[*Node]bool{}, inputs: map[*Node]*simd.Matrix{}, weights: map[*Weight]weightNode{},
	}
}

// NewTrainingGraph returns a graph that keeps what gradients need, and applies dropout. Close it after use.
func NewTrainingGraph(threads int, dropout float64) *Graph {
	g := NewGraph()
	g.Pool, g.noise = newPool(threads), &noise{rate: dropout}
	return g
}

// OnClose has Close call release.
func (g *Graph) OnClose(release func()) { g.closers = append(g.closers, release) }

// Close stops the threads, and releases what the graph's inputs come from.
func (g *Graph) Close() {
	g.Pool.Close()
	for _, release := range g.closers {
		release()
	}
}

// Seed sets the source of all randomness in the runs of a training graph that follow.
func (g *Graph) Seed(rng *rand.Rand) { g.noise.reset(g.dropWidth, rng) }

// Rand returns that source.
func (g *Graph) Rand() *rand.Rand { return g.noise.rng }

// name returns a name of its own for a node, since Gorgonia merges nodes that hash alike.
func (g *Graph) name(kind string) string {
	g.nodes++
	return fmt.Sprint(kind, "#", g.nodes)
}

// shape is that of a matrix which may have no rows yet.
func shape(rows, cols int) tensor.Shape {
	if rows == 0 {
		rows = 2 // the fewest that Gorgonia does not take for a vector
	}
	return tensor.Shape{rows, cols}
}

// Input returns a node that has whatever m holds when the graph runs. m must have its columns already.
func (g *Graph) Input(m *simd.Matrix) *Node {
	n := gorgonia.NewMatrix(g.expr, tensor.Float32, gorgonia.WithName(g.name("input")),
		gorgonia.WithShape(shape(m.Rows, m.Cols)...), gorgonia.WithValue(tensor.New(tensor.WithShape(2, 2), tensor.Of(tensor.Float32))))
	g.inputs[n] = m
	return n
}

// Constant is an Input by which no gradient is wanted, so none is computed on the way to it.
func (g *Graph) Constant(m *simd.Matrix) *Node {
	n := g.Input(m)
	g.constant[n] = true
	return n
}

// BeforeRun has each run start by calling load, which fills in inputs.
func (g *Graph) BeforeRun(load func()) { g.Load(func() error { load(); return nil }) }

// Load is BeforeRun for a function that may fail. Its error ends the run.
func (g *Graph) Load(load func() error) { g.loaders = append(g.loaders, load) }

// Run computes every node. No node may be added afterwards.
func (g *Graph) Run() error {
	if g.machine == nil {
		g.compile()
	}
	for _, load := range g.loaders {
		if err := load(); err != nil {
			return err
		}
	}
	for n, m := range g.inputs {
		*n.Value().(*tensor.Dense) = *tensorOf(*m, g.toStock[n]) // gorgonia.Let would refuse other rows
	}
	if g.direct {
		for _, o := range g.ops {
			o.run()
		}
		return nil
	}
	defer g.machine.Reset()
	return g.machine.RunAll()
}

func (g *Graph) compile() {
	g.toStock = map[*Node]bool{}
	for _, n := range g.expr.AllNodes() {
		_, fused := n.Op().(*op)
		for operands := g.expr.From(n.ID()); !fused && operands.Next(); {
			g.toStock[operands.Node().(*Node)] = true
		}
	}
	g.direct = g.noise == nil && len(g.toStock) == 0
	g.machine = gorgonia.NewTapeMachine(g.expr)
	runtime.SetFinalizer(g.machine, nil) // it serves only CUDA, and a cycle that has a finalizer is never collected
}

// tensorOf returns a view of m. Gorgonia's products ignore strides, so its ops get a compact copy instead.
func tensorOf(m simd.Matrix, compact bool) *tensor.Dense {
	if compact {
		cells := make([]float32, 0, m.Rows*m.Cols)
		for i := range m.Rows {
			cells = append(cells, m.Row(i)...)
		}
		return tensor.New(tensor.WithShape(m.Rows, m.Cols), tensor.WithBacking(cells))
	}
	view := tensor.New(tensor.WithBacking(m.Data))
	view.AP = tensor.MakeAP(tensor.Shape{m.Rows, m.Cols}, []int{m.Stride, 1}, tensor.NonContiguous, tensor.NotTriangle)
	return view
}

// matrixOf returns a view of a tensor, or the zero Matrix for a scalar.
func matrixOf(v gorgonia.Value) simd.Matrix {
	t, ok := v.(*tensor.Dense)
	if !ok || t.Dims() != 2 {
		return simd.Matrix{}
	}
	m := simd.Matrix{Rows: t.Shape()[0], Cols: t.Shape()[1], Stride: t.Shape()[1], Data: t.Float32s()}
	if t.DataOrder().IsNotContiguous() {
		m.Stride = t.Strides()[0]
	}
	return m
}
