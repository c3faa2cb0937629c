package lattice

import (
	"math"

	"github.com/tagloom/tagloom/nerlib/crf"
)

// Evidence, [token][form], is what is known of some tokens besides their words. It
// multiplies the weight of a path by a number for each form that the path takes: 0 rules
// the form out, and 1 leaves it as it is. A nil row says nothing. Tokens share rows, so none may be changed.
//
// Training raises the probability of the evidence, and tagging reads a sentence given it.
type Evidence [][]float32

// Allows reports whether either form of a state remains possible at token t.
func (e Evidence) Allows(t, state int) bool {
	return e[t] == nil || e[t][BeginOf(state)] > 0 || e[t][InsideOf(state)] > 0
}

// And returns both pieces of evidence together. Tokens that share both rows share the result.
func (e Evidence) And(other Evidence) Evidence {
	both, products := make(Evidence, len(e)), map[[2]*float32][]float32{}
	for t, row := range e {
		switch {
		case row == nil:
			both[t] = other[t]
		case other[t] == nil:
			both[t] = row
		default:
			pair := [2]*float32{&row[0], &other[t][0]}
			for form := len(products[pair]); form < len(row); form++ {
				products[pair] = append(products[pair], row[form]*other[t][form])
			}
			both[t] = products[pair]
		}
	}
	return both
}

// AddTo makes a sentence's emissions those given the evidence. A tagger with no CRF
// may have ruled out a form that the evidence needs, and that gets a small weight.
func (e Evidence) AddTo(emissions [][]float64) {
	const slight = -200.0
	for t, row := range e {
		for form := 1; form < len(row); form += 2 {
			begin, inside := &emissions[t][form], &emissions[t][form+1]
			if math.IsInf(min(*begin, *inside), -1) {
				likelier := max(*begin, *inside, slight)
				*begin, *inside = max(*begin, likelier+slight), max(*inside, likelier+slight)
			}
		}
		for form, weight := range row {
			emissions[t][form] += math.Log(float64(weight))
		}
	}
}

// Mask returns which of so many forms remain possible.
func (e Evidence) Mask(forms int) crf.Mask {
	mask := make(crf.Mask, len(e))
	for t, row := range e {
		for form := range forms {
			mask[t] = append(mask[t], row == nil || row[form] > 0)
		}
	}
	return mask
}
