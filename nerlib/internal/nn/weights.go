package nn

import (
	"math/rand/v2"

	"github.com/tagloom/tagloom/nerlib/internal/simd"
)

// A Weight is a named matrix that training changes.
type Weight struct {
	Name string
	// Pretrained weights have a low learning rate, with a warm-up and a decay; see [Adam.Step].
	Pretrained bool
	simd.Matrix
}

// Randomize fills the first rows with numbers between -limit and limit.
func (w *Weight) Randomize(rng *rand.Rand, rows int, limit float64) {
	for i := range rows {
		row := w.Row(i)
		for j := range row {
			row[j] = float32((2*rng.Float64() - 1) * limit)
		}
	}
}

// Weights are all that training, checkpoints and files know of a network.
type Weights []*Weight

// Add appends a weight of zeros.
func (ws *Weights) Add(name string, rows, cols int) *Weight {
	w := &Weight{name, false, simd.NewMatrix(rows, cols)}
	*ws = append(*ws, w)
	return w
}

// Zeros returns weights of the same shapes, with a prefix on their names.
func (ws Weights) Zeros(prefix string) (zeros Weights) {
	for _, w := range ws {
		zeros.Add(prefix+w.Name, w.Rows, w.Cols)
	}
	return zeros
}

// CopyFrom takes the values of weights of the same shapes.
func (ws Weights) CopyFrom(others Weights) {
	for i, w := range ws {
		copy(w.Data, others[i].Data)
	}
}

// Swap exchanges values with weights of the same shapes.
func (ws Weights) Swap(others Weights) {
	for i, w := range ws {
		w.Matrix, others[i].Matrix = others[i].Matrix, w.Matrix
	}
}

// MoveToward interpolates toward weights of the same shapes.
func (ws Weights) MoveToward(others Weights, share float32) {
	for i, w := range ws {
		for j, target := range others[i].Data[:len(w.Data)] {
			w.Data[j] += share * (target - w.Data[j])
		}
	}
}

// A weightNode is how a graph reads a weight.
type weightNode struct {
	*Node
	rows *Selection // nil for all
}

// Weight returns the node of a weight.
func (g *Graph) Weight(w *Weight) *Node {
	g.weights[w] = weightNode{Node: g.Input(&w.Matrix)}
	return g.weights[w].Node
}

// Rows returns a node with the selected rows of a table. The graph sees only
// these, so the gradient of a table of any size stays small.
func (g *Graph) Rows(table *Weight, rows *Selection) *Node {
	g.weights[table] = weightNode{g.Gather(table.Cols, rows, func(id int32) []float32 { return table.Row(int(id)) }), rows}
	return g.weights[table].Node
}

// Gather returns a node with the selected rows of a frozen table. A nil row stands for zeros.
func (g *Graph) Gather(cols int, rows *Selection, row func(id int32) []float32) *Node {
	m := &simd.Matrix{Cols: cols}
	g.BeforeRun(func() {
		m.Resize(len(rows.IDs), cols)
		for i, id := range rows.IDs {
			clear(m.Row(i)[copy(m.Row(i), row(id)):])
		}
	})
	return g.Input(m)
}

// A Selection is the few rows of a table that one batch uses.
type Selection struct {
	IDs   []int32
	place []int32 // by id: its row here, plus 1
}

// Reset empties the selection.
func (s *Selection) Reset(tableRows int) {
	for _, id := range s.IDs {
		s.place[id] = 0
	}
	s.IDs = s.IDs[:0]
	if len(s.place) < tableRows {
		s.place = make([]int32, tableRows)
	}
}

// Add selects a row of the table, and returns its row here.
func (s *Selection) Add(id int32) int32 {
	if s.place[id] == 0 {
		s.IDs = append(s.IDs, id)
		s.place[id] = int32(len(s.IDs))
	}
	return s.place[id] - 1
}
