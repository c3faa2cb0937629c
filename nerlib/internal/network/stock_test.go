package network

import (
	"math"
	"math/rand/v2"
	"testing"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/tagloom/tagloom/nerlib/crf"
	"github.com/tagloom/tagloom/nerlib/internal/simd"
)

// stock builds layers from Gorgonia's own nodes, in float64 and a row at a time.
// Rows and columns are picked by products with constant matrices.
type stock struct {
	*G.ExprGraph
	names graph
}

var must = G.Must

func (s *stock) matrix(rows, cols int, at func(i, j int) float64) *node {
	backing := make([]float64, rows*cols)
	for k := range backing {
		backing[k] = at(k/cols, k%cols)
	}
	return G.NewMatrix(s.ExprGraph, tensor.Float64, G.WithName(s.names.name("m")), G.WithShape(rows, cols),
		G.WithValue(tensor.New(tensor.WithShape(rows, cols), tensor.WithBacking(backing))))
}

func (s *stock) from(m simd.Matrix) *node {
	return s.matrix(m.Rows, m.Cols, func(i, j int) float64 { return float64(m.Row(i)[j]) })
}

func indicator(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

// rows returns the matrix whose row i is row index(i) of x, or zeros if x has no such row.
func (s *stock) rows(x *node, n int, index func(i int) int) *node {
	return must(G.Mul(s.matrix(n, x.Shape()[0], func(i, j int) float64 { return indicator(index(i) == j) }), x))
}

// cols moves the columns [from, to) of x to start at column at of a matrix of the given width.
func (s *stock) cols(x *node, from, to, at, width int) *node {
	return must(G.Mul(x, s.matrix(x.Shape()[1], width, func(i, j int) float64 { return indicator(from <= i && i < to && j == i-from+at) })))
}

func plus(sum, x *node) *node {
	if sum == nil {
		return x
	}
	return must(G.Add(sum, x))
}

func times(a, b *node) *node { return must(G.HadamardProd(a, b)) }

func randomValue(r *rand.Rand, rows, cols int) *value {
	v := &value{simd.NewMatrix(rows, cols)}
	for i := range rows {
		for j := range cols {
			v.Row(i)[j] = float32(r.NormFloat64() / 2)
		}
	}
	return v
}

func equal(t *testing.T, what string, got simd.Matrix, want G.Value) {
	t.Helper()
	numbers := want.Data().([]float64)
	if len(numbers) != got.Rows*got.Cols {
		t.Fatalf("%s is %d×%d, want %v", what, got.Rows, got.Cols, want.Shape())
	}
	for k, x := range numbers {
		if y := float64(got.Row(k / got.Cols)[k%got.Cols]); !(math.Abs(x-y) <= 2e-5*(1+math.Abs(x))) {
			t.Fatalf("%s[%d][%d] = %g, want %g", what, k/got.Cols, k%got.Cols, y, x)
		}
	}
}

// compare checks a fused op's value and gradients against the same layer in stock nodes.
func compare(t *testing.T, inputs []*value, fused func(*graph, G.Nodes) *node, plain func(*stock, G.Nodes) *node) {
	t.Helper()
	g, s := newGraph(newPool(3)), &stock{ExprGraph: G.NewGraph()}
	defer g.pool.close()
	var ours, theirs G.Nodes
	for _, v := range inputs {
		ours, theirs = append(ours, g.input(v)), append(theirs, s.from(v.Matrix))
	}
	got := fused(g, ours)
	var gradients G.Nodes
	var err error
	dOut := new(value)
	if got.IsScalar() {
		gradients, err = G.Grad(got, ours...)
	} else {
		probe := newGraph(g.pool) // only to learn the output's shape
		var again G.Nodes
		for _, v := range inputs {
			again = append(again, probe.input(v))
		}
		out := fused(probe, again)
		check(t, probe.run())
		dOut = randomValue(rand.New(rand.NewPCG(9, 9)), matrixOf(out).Rows, matrixOf(out).Cols)
		gradients, err = G.Backpropagate(G.Nodes{got}, G.Nodes{g.input(dOut)}, ours)
	}
	check(t, err)
	check(t, g.run())

	want := plain(s, theirs)
	cost := want
	if !got.IsScalar() {
		cost = must(G.Sum(times(want, s.from(dOut.Matrix))))
	}
	wantGradients, err := G.Grad(cost, theirs...)
	check(t, err)
	values := make([]G.Value, len(inputs)+1)
	for i, n := range append(wantGradients, want) {
		G.Read(n, &values[i])
	}
	check(t, G.NewTapeMachine(s.ExprGraph).RunAll())

	if !got.IsScalar() {
		equal(t, "the value", matrixOf(got), values[len(inputs)])
	} else if x, y := got.Value().Data().(float32), values[len(inputs)].Data().(float64); math.Abs(float64(x)-y) > 1e-5 {
		t.Fatalf("the value is %g, want %g", x, y)
	}
	for i, gradient := range gradients {
		equal(t, "the gradient of input "+string(rune('0'+i)), matrixOf(gradient), values[i])
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func pack(lengths ...int) *packing {
	p := new(packing)
	p.reset(len(lengths), func(i int) int { return lengths[i] })
	return p
}

func TestAffineEqualsStockNodes(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for _, size := range [][3]int{{13, 7, 5}, {20, 19, 210}} {
		n, in, out := size[0], size[1], size[2]
		compare(t, []*value{randomValue(r, n, in), randomValue(r, in+1, out)},
			func(g *graph, x G.Nodes) *node { return g.affine(x[0], x[1]) },
			func(s *stock, x G.Nodes) *node {
				return plus(must(G.Mul(x[0], s.rows(x[1], in, func(i int) int { return i }))), s.rows(x[1], n, func(int) int { return in }))
			})
	}
}

func TestLookupEqualsStockNodes(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 0))
	columns := []column{{0, 0, 3, &[]int32{4, 0, 4, 2}}, {1, 0, 2, &[]int32{1, 1, 1, 0}}, {1, 2, 4, &[]int32{2, 0, 1, 2}}}
	compare(t, []*value{randomValue(r, 5, 3), randomValue(r, 3, 4)},
		func(g *graph, x G.Nodes) *node { return g.lookup(columns, x...) },
		func(s *stock, x G.Nodes) (y *node) {
			at := 0
			for _, c := range columns {
				y = plus(y, s.cols(s.rows(x[c.input], 4, func(i int) int { return int((*c.rows)[i]) }), c.from, c.to, at, 7))
				at += c.to - c.from
			}
			return y
		})
}

func TestDropoutEqualsStockNodes(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 0))
	x := randomValue(r, 40, 50)
	var y *node
	compare(t, []*value{x},
		func(g *graph, x G.Nodes) *node {
			n := new(noise)
			n.reset(0.25, 50, rand.New(rand.NewPCG(4, 0)))
			y = g.dropout(x[0], n)
			return y
		},
		func(s *stock, x G.Nodes) *node {
			kept := 0.0
			mask := s.matrix(40, 50, func(i, j int) float64 {
				kept += indicator(matrixOf(y).Row(i)[j] != 0)
				return indicator(matrixOf(y).Row(i)[j] != 0) / 0.75
			})
			if math.Abs(kept/2000-0.75) > 0.04 {
				t.Errorf("kept %g of 2000 at a rate of 0.25", kept)
			}
			return times(x[0], mask)
		})
}

func TestRecurEqualsStockNodes(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 0))
	for _, H := range []int{3, 17} {
		p := pack(4, 4, 3, 1, 1)
		B, N := len(p.lengths), p.rows()
		compare(t, []*value{randomValue(r, N, 8*H), randomValue(r, H, 8*H)},
			func(g *graph, x G.Nodes) *node {
				every := count(N)
				z := g.lookup([]column{{0, 0, 8 * H, &every}}, x[0]) // a copy, for recur to overwrite
				return g.recur(z, x[1], p, true)
			},
			func(s *stock, x G.Nodes) (y *node) {
				for direction := range 2 {
					h, c := s.matrix(B, H, func(int, int) float64 { return 0 }), s.matrix(B, H, func(int, int) float64 { return 0 })
					for step := range p.times() {
						row := func(i int) int { // that sentence i is at, in its own order
							if step >= p.lengths[i] {
								return -1
							}
							return p.row(i, []int{step, p.lengths[i] - 1 - step}[direction])
						}
						sum := plus(s.rows(x[0], B, row), must(G.Mul(h, x[1])))
						gate := func(k int) *node { return s.cols(sum, (4*direction+k)*H, (4*direction+k+1)*H, 0, H) }
						c = plus(times(must(G.Sigmoid(gate(1))), c), times(must(G.Sigmoid(gate(0))), must(G.Tanh(gate(2)))))
						h = times(must(G.Sigmoid(gate(3))), must(G.Tanh(c)))
						scatter := s.matrix(N, B, func(n, i int) float64 { return indicator(row(i) == n) })
						y = plus(y, s.cols(must(G.Mul(scatter, h)), 0, H, direction*H, 2*H))
					}
				}
				return y
			})
	}
}

func TestLossEqualsStockNodes(t *testing.T) {
	r := rand.New(rand.NewPCG(6, 0))
	allowed := func(from, to int) bool { return to != 1 || from == 0 }
	net := New(Shape{Hidden: 1, Heads: []Head{{2, allowed}, {3, allowed}}})
	net.transitions.value = *randomValue(r, net.transitions.Rows, net.transitions.Cols)
	p := pack(3, 2, 1)
	examples := []Example{
		{Words: make([]int32, 3), Head: 1, Masks: []crf.Mask{{{true, true, false}, {false, true, true}, {true, false, true}}}},
		{Words: make([]int32, 2), Masks: []crf.Mask{{{true, false}, {false, true}}}},
		{Words: make([]int32, 1), Head: 1, Masks: []crf.Mask{{{false, false, true}}}},
	}
	compare(t, []*value{randomValue(r, p.rows(), 5), &net.transitions.value},
		func(g *graph, x G.Nodes) *node {
			return g.loss(x[0], x[1], &crfLoss{net: net, packing: p, examples: examples, divisor: 4})
		},
		func(s *stock, x G.Nodes) (loss *node) {
			pick := func(m *node, row, col int) *node {
				return must(G.Sum(times(m, s.matrix(m.Shape()[0], m.Shape()[1], func(i, j int) float64 { return indicator(i == row && j == col) }))))
			}
			for i, e := range examples {
				S, first := net.shape.Heads[e.Head].States, net.firstColumn(e.Head)
				var z, zy *node
				var walk func(t, from int, score *node, agrees bool)
				walk = func(t, from int, score *node, agrees bool) {
					step := func(to int) *node { return plus(score, pick(x[1], first+e.Head+edgeLast(from, S), to)) }
					if t == len(e.Words) {
						weight := must(G.Exp(step(S)))
						if z = plus(z, weight); agrees {
							zy = plus(zy, weight)
						}
						return
					}
					for to := range S {
						if allowed(from, to) {
							walk(t+1, to, plus(step(to), pick(x[0], p.row(i, t), first+to)), agrees && e.Masks[0][t][to])
						}
					}
				}
				walk(0, crf.Edge, nil, true)
				loss = plus(loss, must(G.Sub(must(G.Log(z)), must(G.Log(zy)))))
			}
			return must(G.Div(loss, G.NewConstant(4.0)))
		})
}
