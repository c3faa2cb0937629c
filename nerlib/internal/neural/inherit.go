package neural

import (
	"math"

	"github.com/tagloom/tagloom/nerlib/internal/encoder"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
)

// Inherit takes the weights of another network, whose fine tags the translation leads from. States that divide
// one of that network share its probability. A state that it lacks starts as a far less likely Other.
func (n *Network) Inherit(old *Network, through lattice.Translation) {
	const unlikely = 4.0 // in logs
	encoder.Inherit(n.Encoder, old.Encoder)
	bias := n.project.Row(n.project.Rows - 1)
	for head, h := range n.crfs {
		source, states := h.Counterparts(old.Heads, through)
		if depth := head - len(n.Heads); depth >= 0 && len(old.crfs) > len(old.Heads) { // else an inner CRF starts as the outer one
			source = min(len(old.Heads)+depth, len(old.crfs)-1)
		}
		heirs := map[int]float64{}
		for _, state := range states {
			heirs[state]++
		}
		forms := make([]int, h.Forms()+1) // the old form of each, and of the edge
		for i, state := range states {
			forms[lattice.BeginOf(i)], forms[lattice.InsideOf(i)] = lattice.BeginOf(state), lattice.InsideOf(state)
		}
		forms[h.Forms()] = old.crfs[source].Forms()

		first, oldFirst := n.firstColumn(head), old.firstColumn(source)
		for form, was := range forms[:h.Forms()] {
			for row := range n.project.Rows {
				n.project.Row(row)[first+form] = old.project.Row(row)[oldFirst+was]
			}
			if was > 0 {
				bias[first+form] -= float32(math.Log(heirs[lattice.StateOf(was)]))
			} else if form > 0 {
				bias[first+form] -= unlikely
			}
		}
		steps, oldSteps := n.headTransitions(n.transitions.Matrix, head), old.headTransitions(old.transitions.Matrix, source)
		for from, wasFrom := range forms {
			for to, wasTo := range forms {
				steps.Row(from)[to] = oldSteps.Row(wasFrom)[wasTo]
			}
		}
	}
}
