package nn

import (
	"fmt"
	"hash"
	"hash/fnv"
	"slices"

	"github.com/chewxy/hm"
	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/tagloom/tagloom/nerlib/internal/simd"
)

// A Kernel computes an op's output from its inputs. out has the memory of the last batch.
type Kernel func(out *simd.Matrix, in []simd.Matrix)

// A Diff builds the nodes of the gradients of an op's inputs from that of its output.
type Diff func(dOut *Node) []*Node

// Apply adds a fused op of the given shape. A scalar is the first element of the kernel's output.
// An op that is itself a gradient needs no diff.
func (g *Graph) Apply(name string, shape tensor.Shape, do Kernel, diff Diff, inputs ...*Node) *Node {
	o := &op{graph: g, name: g.name(name), shape: shape, do: do, diff: diff, in: make([]simd.Matrix, len(inputs))}
	for _, input := range inputs {
		o.types, o.learns = append(o.types, input.Type()), append(o.learns, diff != nil && !g.constant[input])
	}
	o.node, o.inputs, g.ops = gorgonia.Must(gorgonia.ApplyOp(o, inputs...)), inputs, append(g.ops, o)
	g.constant[o.node] = diff != nil && !slices.Contains(o.learns, true)
	return o.node
}

// gradient adds the op that gives the gradient of x, or returns nil if x is constant.
func (g *Graph) gradient(x *Node, name string, do Kernel, inputs ...*Node) *Node {
	if g.constant[x] {
		return nil
	}
	return g.Apply(name, x.Shape(), do, nil, inputs...)
}

// WriteInto has a fused op put its next output at the start of m, whose stride must be the usual one.
func WriteInto(n *Node, m simd.Matrix) {
	o := n.Op().(*op)
	o.out, o.borrows = m, true
}

// An op is a gorgonia.SDOp made of two functions.
type op struct {
	graph  *Graph
	node   *Node
	inputs []*Node
	name   string
	shape  tensor.Shape
	types  []hm.Type // of the inputs
	learns []bool    // by input: it has a gradient
	do     Kernel
	diff   Diff

	in      []simd.Matrix
	out     simd.Matrix
	borrows bool // out is the caller's memory
	runs    int  // of a direct graph
}

// run is Do for a graph that runs its ops directly.
func (o *op) run() {
	// A matrix that grows leaves its old memory behind in a slab, so the second batch gets room for all but the rarest that may follow.
	const usualRows = 1024
	if o.runs == 1 && o.out.Rows < usualRows && !o.borrows && !o.shape.IsScalar() {
		o.out.Resize(usualRows, o.out.Cols)
	}
	o.runs++
	for i, input := range o.inputs {
		o.in[i] = Value(input)
	}
	o.do(&o.out, o.in)
}

func (o *op) Do(inputs ...gorgonia.Value) (gorgonia.Value, error) {
	for i, v := range inputs {
		o.in[i] = matrixOf(v)
	}
	o.do(&o.out, o.in)
	if o.shape.IsScalar() {
		return gorgonia.NewF32(o.out.Data[0]), nil
	}
	return tensorOf(o.out, o.graph.toStock[o.node]), nil
}

func (o *op) SymDiff(_ gorgonia.Nodes, _, dOut *Node) (gorgonia.Nodes, error) {
	return o.diff(dOut), nil
}

func (o *op) Type() hm.Type {
	if o.shape.IsScalar() {
		return hm.NewFnType(append(slices.Clip(o.types), tensor.Float32)...)
	}
	return hm.NewFnType(append(slices.Clip(o.types), gorgonia.TensorType{Dims: 2, Of: tensor.Float32})...)
}

func (o *op) InferShape(...gorgonia.DimSizer) (tensor.Shape, error) { return o.shape.Clone(), nil }

func (o *op) DiffWRT(int) []bool    { return o.learns }
func (o *op) Arity() int            { return len(o.in) }
func (o *op) ReturnsPtr() bool      { return false }
func (o *op) CallsExtern() bool     { return false }
func (o *op) OverwritesInput() int  { return -1 }
func (o *op) String() string        { return o.name }
func (o *op) WriteHash(h hash.Hash) { fmt.Fprint(h, o.name) }

func (o *op) Hashcode() uint32 {
	h := fnv.New32a()
	o.WriteHash(h)
	return h.Sum32()
}
