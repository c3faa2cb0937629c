package calibrate

import (
	"math"
	"slices"

	"github.com/tagloom/tagloom/nerlib/internal/lattice"
)

// temperatures are those that a fit tries. Each is √2 times the last.
var temperatures = [...]float64{math.Sqrt2 / 2, 1, math.Sqrt2, 2, 2 * math.Sqrt2, 4}

// FewestToFit is how many right entities a fit needs, and how many wrong ones.
const FewestToFit = 10

// A temperatureFit adds up the squared errors of the predicted entities' probabilities: the Brier score.
type temperatureFit struct {
	errors       [len(temperatures)]float64
	right, wrong int
}

// trials are a fit's work on the first sentences of one corpus.
type trials struct {
	*temperatureFit
	decoders [len(temperatures)]*lattice.Decoder
	squares  [][len(temperatures)]float64 // by sentence, so that the sum does not depend on the threads
}

func (f *temperatureFit) trials(d *lattice.Decoder, sentences int) *trials {
	t := &trials{temperatureFit: f, squares: make([][len(temperatures)]float64, sentences)}
	for i, temperature := range temperatures {
		t.decoders[i] = d.Tempered(temperature)
	}
	return t
}

// takes reports whether a sentence is of the fair sample, and shows every guess to be right or wrong.
func (t *trials) takes(r *lattice.Prediction) bool {
	return r.Number < len(t.squares) && len(r.Sentence.Partial) == 0
}

// try weighs a prediction at each temperature. Several threads may call it.
func (t *trials) try(r *lattice.Prediction) {
	for i := 0; i < len(t.decoders) && len(r.Spans) > 0 && t.takes(r); i++ {
		r.WeighQuickly(t.decoders[i])
		for j, miss := range r.Probabilities {
			if r.IsGold(r.Spans[j]) {
				miss = 1 - miss
			}
			t.squares[r.Number][i] += miss * miss
		}
	}
}

// count adds a prediction that has been tried.
func (t *trials) count(r *lattice.Prediction) {
	if !t.takes(r) {
		return
	}
	for i, square := range t.squares[r.Number] {
		t.errors[i] += square
	}
	for _, span := range r.Spans {
		if r.IsGold(span) {
			t.right++
		} else {
			t.wrong++
		}
	}
}

// best returns the temperature at the bottom of a parabola through the lowest
// error and its neighbours, or 0 if there are too few entities to tell.
func (f *temperatureFit) best() float64 {
	if min(f.right, f.wrong) < FewestToFit {
		return 0
	}
	i := slices.Index(f.errors[:], slices.Min(f.errors[:]))
	if i <= 0 || i == len(temperatures)-1 {
		return temperatures[max(i, 0)]
	}
	before, after := f.errors[i-1]-f.errors[i], f.errors[i+1]-f.errors[i]
	return math.Round(100*temperatures[i]*math.Pow(math.Sqrt2, (before-after)/(before+after)/2)) / 100
}
