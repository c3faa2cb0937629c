package nn

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	G "gorgonia.org/gorgonia"

	"github.com/tagloom/tagloom/nerlib/internal/block"
	"github.com/tagloom/tagloom/nerlib/internal/simd"
)

func dense(m simd.Matrix) *mat.Dense {
	d := mat.NewDense(m.Rows, m.Cols, nil)
	d.Apply(func(i, j int, _ float64) float64 { return float64(m.Row(i)[j]) }, d)
	return d
}

func affine64(x, w *mat.Dense) *mat.Dense {
	rows, cols := w.Dims()
	y := new(mat.Dense)
	y.Mul(x, w.Slice(0, rows-1, 0, cols))
	y.Apply(func(_, j int, v float64) float64 { return v + w.At(rows-1, j) }, y)
	return y
}

func norm64(a, b, w *mat.Dense, epsilon float64) *mat.Dense {
	y := new(mat.Dense)
	y.Add(a, b)
	rows, cols := y.Dims()
	for i := range rows {
		row, mean, variance := y.RawRowView(i), mat.Sum(y.RowView(i))/float64(cols), 0.0
		for _, v := range row {
			variance += (v - mean) * (v - mean) / float64(cols)
		}
		for j, v := range row {
			row[j] = (v-mean)/math.Sqrt(variance+epsilon)*w.At(0, j) + w.At(1, j)
		}
	}
	return y
}

// block64 is a layer by its definition, in float64. w is in the order of AddBlock.
func block64(x *mat.Dense, w []*mat.Dense, starts []int, heads int, epsilon float64) *mat.Dense {
	rows, width := x.Dims()
	qkv, mixed, size := affine64(x, w[0]), mat.NewDense(rows, width, nil), width/heads
	for s := range len(starts) - 1 {
		for left := 0; left < width; left += size {
			part := func(k int) mat.Matrix { return qkv.Slice(starts[s], starts[s+1], k*width+left, k*width+left+size) }
			var weights mat.Dense
			weights.Mul(part(0), part(1).T())
			weights.Apply(func(_, _ int, v float64) float64 { return math.Exp(v / math.Sqrt(float64(size))) }, &weights)
			totals := mat.DenseCopyOf(&weights)
			weights.Apply(func(i, _ int, v float64) float64 { return v / mat.Sum(totals.RowView(i)) }, &weights)
			mixed.Slice(starts[s], starts[s+1], left, left+size).(*mat.Dense).Mul(&weights, part(2))
		}
	}
	x = norm64(x, affine64(mixed, w[1]), w[4], epsilon)
	inner := affine64(x, w[2])
	inner.Apply(func(_, _ int, v float64) float64 { return v * (1 + math.Erf(v/math.Sqrt2)) / 2 }, inner)
	return norm64(x, affine64(inner, w[3]), w[5], epsilon)
}

// Two layers, each of which also feeds the words' states, as in tuning. One graph takes batches of several sizes.
func TestTunedLayersEqualFloat64(t *testing.T) {
	const width, inner, heads, epsilon = 18, 21, 3, 1e-5
	r := rand.New(rand.NewPCG(1, 0))
	var weights Weights
	layer := block.Layer(block.Shape{Width: width, Inner: inner, Scoring: block.Scoring{Heads: heads}, Epsilon: epsilon})
	blocks := []Weights{weights.AddBlock("a", layer), weights.AddBlock("b", layer)}
	var exact []*mat.Dense
	for _, w := range weights {
		w.Randomize(r, w.Rows, 0.6)
		exact = append(exact, dense(w.Matrix))
	}
	var starts []int
	var terms []Term
	subwords, words, dOut := &simd.Matrix{Cols: width}, &simd.Matrix{Cols: width}, &simd.Matrix{Cols: width}
	g := NewTrainingGraph(3, 0)
	defer g.Close()
	x, states := g.Constant(subwords), g.Constant(words)
	for _, b := range blocks {
		x = g.Block(x, layer, b, &starts, nil)
		states = g.Gathered(states, x, &terms)
	}
	var nodes G.Nodes
	for _, w := range weights {
		nodes = append(nodes, g.weights[w].Node)
	}
	gradients, err := G.Backpropagate(G.Nodes{states}, G.Nodes{g.Input(dOut)}, nodes)
	check(t, err)

	forward := func() *mat.Dense {
		x, sum := dense(*subwords), dense(*words)
		for w := range slices.Chunk(exact, len(exact)/len(blocks)) {
			x = block64(x, w, starts, heads, epsilon)
			for _, term := range terms {
				for i := term.From; i < term.To; i++ {
					row := sum.RowView(term.Row).(*mat.VecDense)
					row.AddScaledVec(row, float64(term.Weight), x.RowView(i))
				}
			}
		}
		return sum
	}
	cost := func() float64 {
		y := forward()
		y.MulElem(y, dense(*dOut))
		return mat.Sum(y)
	}
	for _, starts = range [][]int{{0, 5, 8}, {0, 19, 22, 55, 75}, {0, 3}} {
		n := starts[len(starts)-1]
		terms = nil
		for from := 1; from+1 < n; from += 3 {
			terms = append(terms, Term{Row: from / 6, From: from, To: from + 2, Weight: r.Float32()})
		}
		*subwords, *words, *dOut = *randomValue(r, n, width), *randomValue(r, n/6+1, width), *randomValue(r, n/6+1, width)
		check(t, g.Run())
		if !mat.EqualApprox(dense(Value(states)), forward(), 1e-4) {
			t.Fatalf("%d subwords: the states differ", n)
		}
		for k, w := range exact {
			for range 12 {
				const step = 1e-5
				i, j := r.IntN(weights[k].Rows), r.IntN(weights[k].Cols)
				at := w.At(i, j)
				w.Set(i, j, at+step)
				above := cost()
				w.Set(i, j, at-step)
				want := (above - cost()) / (2 * step)
				w.Set(i, j, at)
				if got := float64(Value(gradients[k]).Row(i)[j]); !(math.Abs(got-want) <= 1e-4*(1+math.Abs(want))) {
					t.Fatalf("%d subwords: the gradient of %s[%d][%d] is %g, want %g", n, weights[k].Name, i, j, got, want)
				}
			}
		}
	}
}
