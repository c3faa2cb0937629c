package neural

import (
	"slices"

	"github.com/tagloom/tagloom/nerlib/crf"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
	"github.com/tagloom/tagloom/nerlib/internal/nn"
	"github.com/tagloom/tagloom/nerlib/internal/simd"
)

// A tie trains one of a network's weights as a sum: of numbers of its own, and of shared ones, which start at 0.
// So a rare tag learns from the others where a name begins, and what may follow it. Only the sum is stored.
type tie struct {
	sum, own, shared *nn.Weight
	scale            float32 // of the shared numbers, which so learn that many times as fast
	// links returns the row of shared numbers that a row of the sum draws on, and which of them go to which column.
	links func(row int) (int, []link)
}

type link struct{ column, shared int32 }

// Tie has training share the weights of the CRFs among tags. Call it once they have their first values.
// The forms of a family of states share emission scores, and all transitions of one kind share a score.
func (n *Network) Tie(families func(*lattice.Head) [][]int) {
	const stepScale = 6 // Adam moves a weight by its rate in a step, which is slow for a score with no input to multiply
	var emissions []link
	var shared int32
	var steps [][]link // by row of the transitions
	for head, h := range n.crfs {
		first := n.firstColumn(head)
		if head >= len(n.Heads) { // what makes a word a tag's is the same at every depth
			shared = 0
		}
		for _, family := range families(h) {
			for _, state := range family {
				begin, inside := int32(first+lattice.BeginOf(state)), int32(first+lattice.InsideOf(state))
				emissions = append(emissions, link{begin, shared}, link{inside, shared})
				if len(family) > 1 {
					emissions = append(emissions, link{begin, shared + 1}, link{inside, shared + 2})
				}
			}
			shared += int32(min(3, 2*len(family)-1))
		}
		steps = append(steps, stepLinks(h, int32(head*stepKinds))...)
	}
	n.addTie(n.project, n.project.Rows, max(1, int(shared)), 1, func(row int) (int, []link) { return row, emissions })
	n.addTie(n.transitions, 1, len(n.crfs)*stepKinds, stepScale, func(row int) (int, []link) { return 0, steps[row] })
}

// A transition's kind is what it is from and to (the edge, Other, a begin or an inside), and whether it keeps to one state.
const stepKinds = 4 * 4 * 2

func stepLinks(h *lattice.Head, first int32) [][]link {
	part := func(form int) int {
		if form > 0 {
			return 2 + form%2
		}
		return form - crf.Edge
	}
	rows := make([][]link, h.Forms()+1)
	for from := crf.Edge; from < h.Forms(); from++ {
		for to := crf.Edge; to < h.Forms(); to++ {
			kind, row := 2*(4*part(from)+part(to)), &rows[edgeLast(from, h.Forms())]
			if min(from, to) > 0 && lattice.StateOf(from) == lattice.StateOf(to) {
				kind++
			}
			*row = append(*row, link{int32(edgeLast(to, h.Forms())), first + int32(kind)})
		}
	}
	return rows
}

func (n *Network) addTie(sum *nn.Weight, rows, cols int, scale float32, links func(int) (int, []link)) {
	var parts nn.Weights
	own, shared := parts.Add(sum.Name+".own", sum.Rows, sum.Cols), parts.Add(sum.Name+".shared", rows, cols)
	copy(own.Data, sum.Data)
	n.ties = append(n.ties, &tie{sum, own, shared, scale, links})
}

// sumTied recomputes the tied weights from their parts.
func (n *Network) sumTied() {
	for _, t := range n.ties {
		t.add(&t.sum.Matrix, []simd.Matrix{t.own.Matrix, t.shared.Matrix})
	}
}

// trainable returns the weights that training changes.
func (n *Network) trainable() nn.Weights {
	all := slices.Clone(n.Weights)
	for _, t := range n.ties {
		i := slices.Index(all, t.sum)
		all = slices.Replace(all, i, i+1, t.own, t.shared)
	}
	return all
}

// trainingNode returns the node of one of the network's own weights in a training graph.
func (n *Network) trainingNode(g *nn.Graph, w *nn.Weight) *nn.Node {
	i := slices.IndexFunc(n.ties, func(t *tie) bool { return t.sum == w })
	if i < 0 {
		return g.Weight(w)
	}
	t := n.ties[i]
	own, shared := g.Weight(t.own), g.Weight(t.shared)
	return g.Apply("tie", own.Shape(), t.add, func(dSum *nn.Node) []*nn.Node {
		return []*nn.Node{dSum, g.Apply("tie/shared", shared.Shape(), t.byShared, nil, dSum)}
	}, own, shared)
}

func (t *tie) add(sum *simd.Matrix, in []simd.Matrix) {
	own := in[0]
	sum.Resize(own.Rows, own.Cols)
	for row := range own.Rows {
		from, links := t.links(row)
		out, shared := sum.Row(row), in[1].Row(from)
		copy(out, own.Row(row))
		for _, l := range links {
			out[l.column] += t.scale * shared[l.shared]
		}
	}
}

func (t *tie) byShared(dShared *simd.Matrix, in []simd.Matrix) {
	dShared.Resize(t.shared.Rows, t.shared.Cols)
	clear(dShared.Data)
	for row := range in[0].Rows {
		to, links := t.links(row)
		out, dSum := dShared.Row(to), in[0].Row(row)
		for _, l := range links {
			out[l.shared] += t.scale * dSum[l.column]
		}
	}
}
