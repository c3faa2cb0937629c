package network

import (
	"fmt"
	"hash"
	"hash/fnv"
	"runtime"
	"slices"
	"unsafe"

	"github.com/chewxy/hm"
	_ "go4.org/unsafe/assume-no-moving-gc" // Gorgonia asks for a version that panics on a current Go
	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/tagloom/tagloom/nerlib/internal/simd"
)

type node = gorgonia.Node

// A value is a matrix as Gorgonia passes it from op to op. Its number of rows
// changes with each batch, so Gorgonia is told only that it is a matrix.
type value struct{ simd.Matrix }

var matrixType = gorgonia.TensorType{Dims: 2, Of: tensor.Float32}

func someMatrix() tensor.Shape { return tensor.Shape{2, 2} }

// tensorValue makes a value a gorgonia.Value.
type tensorValue struct{ of *value }

func (v tensorValue) Type() hm.Type       { return matrixType }
func (v tensorValue) Dtype() tensor.Dtype { return tensor.Float32 }
func (v tensorValue) Shape() tensor.Shape { return someMatrix() }
func (v tensorValue) Size() int           { return len(v.of.Data) }
func (v tensorValue) Data() any           { return v.of.Data }
func (v tensorValue) MemSize() uintptr    { return 4 * uintptr(len(v.of.Data)) }
func (v tensorValue) Uintptr() uintptr    { return uintptr(unsafe.Pointer(unsafe.SliceData(v.of.Data))) }
func (v tensorValue) Format(f fmt.State, _ rune) {
	fmt.Fprintf(f, "matrix[%d][%d]", v.of.Rows, v.of.Cols)
}

func matrixOf(n *node) simd.Matrix { return n.Value().(tensorValue).of.Matrix }

// A graph is a Gorgonia graph under construction, and the threads that its ops run on.
type graph struct {
	expr    *gorgonia.ExprGraph
	pool    *pool
	nodes   int
	machine gorgonia.VM
}

func newGraph(p *pool) *graph { return &graph{expr: gorgonia.NewGraph(), pool: p} }

// name returns a name of its own for a node, since Gorgonia merges nodes that hash alike.
func (g *graph) name(kind string) string {
	g.nodes++
	return fmt.Sprint(kind, "#", g.nodes)
}

// input returns a node that has whatever v holds when the graph runs.
func (g *graph) input(v *value) *node {
	return gorgonia.NewMatrix(g.expr, tensor.Float32, gorgonia.WithName(g.name("input")),
		gorgonia.WithShape(someMatrix()...), gorgonia.WithValue(tensorValue{v}))
}

func (g *graph) apply(o *op, inputs ...*node) *node {
	o.name, o.in = g.name(o.name), make([]simd.Matrix, len(inputs))
	for _, input := range inputs {
		o.types = append(o.types, input.Type())
	}
	return gorgonia.Must(gorgonia.ApplyOp(o, inputs...))
}

func (g *graph) run() error {
	if g.machine == nil {
		g.machine = gorgonia.NewTapeMachine(g.expr)
		runtime.SetFinalizer(g.machine, nil) // it serves only CUDA, and a cycle that has a finalizer is never collected
	}
	defer g.machine.Reset()
	return g.machine.RunAll()
}

// An op is a gorgonia.SDOp made of two functions. It owns its output, whose
// memory it reuses from batch to batch.
type op struct {
	name string
	do   func(out *simd.Matrix, in []simd.Matrix)
	// diff builds the nodes of the gradients of the inputs from that of the output.
	diff func(dOut *node) gorgonia.Nodes
	// total, if set, makes the op's result this number instead of its output.
	total *gorgonia.F32

	types []hm.Type // of the inputs
	in    []simd.Matrix
	out   value
}

func (o *op) Do(inputs ...gorgonia.Value) (gorgonia.Value, error) {
	for i, v := range inputs {
		if v, ok := v.(tensorValue); ok {
			o.in[i] = v.of.Matrix
		}
	}
	if o.do(&o.out.Matrix, o.in); o.total != nil {
		return o.total, nil
	}
	return tensorValue{&o.out}, nil
}

func (o *op) SymDiff(_ gorgonia.Nodes, _, dOut *node) (gorgonia.Nodes, error) {
	return o.diff(dOut), nil
}

func (o *op) DiffWRT(inputs int) []bool {
	all := make([]bool, inputs)
	for i := range all {
		all[i] = o.diff != nil
	}
	return all
}

func (o *op) Type() hm.Type {
	types := slices.Clip(o.types)
	if o.total != nil {
		return hm.NewFnType(append(types, tensor.Float32)...)
	}
	return hm.NewFnType(append(types, matrixType)...)
}

func (o *op) InferShape(...gorgonia.DimSizer) (tensor.Shape, error) {
	if o.total != nil {
		return tensor.ScalarShape(), nil
	}
	return someMatrix(), nil
}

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
