package nerlib

import (
	"math"
	"slices"

	"github.com/tagloom/tagloom/nerlib/crf"
)

// A temperature divides every score of a CRF. Above 1 it makes the model less
// sure, and the order of the paths stays as it is.

// tempered returns a decoder that weighs readings at a temperature.
func (d *decoder) tempered(temperature float64) *decoder {
	if temperature == 1 {
		return d
	}
	warm := *d
	warm.temperature, warm.heads = temperature, slices.Clone(d.heads)
	for k, view := range d.heads {
		warm.heads[k].transitions = crf.NewTransitions(view.forms(), func(from, to int) float64 { return view.transitions.Score(from, to) / temperature })
	}
	return &warm
}

// weighedBy returns the same spans, with the probabilities of a tempered decoder.
func (r *reading) weighedBy(d *decoder) *reading {
	if d == r.decoder {
		return r
	}
	warm := &reading{decoder: d, number: r.number, sentence: r.sentence, spans: r.spans}
	for _, h := range r.heads {
		emissions := make([][]float64, len(h.emissions))
		for t, row := range h.emissions {
			emissions[t] = make([]float64, len(row))
			for form, score := range row {
				emissions[t][form] = score / d.temperature
			}
		}
		warm.heads = append(warm.heads, headReading{emissions: emissions, path: h.path, spans: h.spans})
	}
	return warm
}

// weighBy is weigh, at the temperature of a decoder.
func (r *reading) weighBy(d *decoder) {
	warm := r.weighedBy(d)
	warm.weigh()
	r.probabilities = warm.probabilities
}

// weigher returns the decoder that gives the probabilities which the options ask for.
func (q *question) weigher(opts Options) (*decoder, error) {
	if !opts.Calibrated {
		return q.decoder, nil
	}
	dev, err := q.devFor("the temperature")
	if err != nil {
		return nil, err
	}
	if q.scaledBy = dev.Temperature; q.scaledBy == 0 {
		q.warn("the probabilities are not scaled: a temperature needs %d right and %d wrong entities on dev data, and %s has fewer", fewestToFit, fewestToFit, q.model.name())
		return q.decoder, nil
	}
	return q.tempered(q.scaledBy), nil
}

// temperatures are those that a fit tries. Each is √2 times the last.
var temperatures = [...]float64{math.Sqrt2 / 2, 1, math.Sqrt2, 2, 2 * math.Sqrt2, 4}

// fewestToFit is how many right entities a fit needs, and how many wrong ones.
const fewestToFit = 10

// A temperatureFit adds up the squared errors of the predicted entities' probabilities: the Brier score.
type temperatureFit struct {
	errors       [len(temperatures)]float64
	right, wrong int
}

// trials are a fit's work on the first sentences of one corpus.
type trials struct {
	*temperatureFit
	decoders [len(temperatures)]*decoder
	squares  [][len(temperatures)]float64 // by sentence, so that the sum does not depend on the threads
}

func (f *temperatureFit) trials(d *decoder, sentences int) *trials {
	t := &trials{temperatureFit: f, squares: make([][len(temperatures)]float64, sentences)}
	for i, temperature := range temperatures {
		t.decoders[i] = d.tempered(temperature)
	}
	return t
}

// try weighs a reading at each temperature. Several threads may call it.
func (t *trials) try(r *reading) {
	for i := 0; i < len(t.decoders) && len(r.spans) > 0 && r.number < len(t.squares); i++ {
		r.weighBy(t.decoders[i])
		for j, miss := range r.probabilities {
			if r.isGold(r.spans[j]) {
				miss = 1 - miss
			}
			t.squares[r.number][i] += miss * miss
		}
	}
}

// count adds a reading that has been tried.
func (t *trials) count(r *reading) {
	if r.number >= len(t.squares) {
		return
	}
	for i, square := range t.squares[r.number] {
		t.errors[i] += square
	}
	for _, span := range r.spans {
		if r.isGold(span) {
			t.right++
		} else {
			t.wrong++
		}
	}
}

// best returns the temperature at the bottom of a parabola through the lowest
// error and its neighbours, or 0 if there are too few entities to tell.
func (f *temperatureFit) best() float64 {
	if min(f.right, f.wrong) < fewestToFit {
		return 0
	}
	i := slices.Index(f.errors[:], slices.Min(f.errors[:]))
	if i <= 0 || i == len(temperatures)-1 {
		return temperatures[max(i, 0)]
	}
	before, after := f.errors[i-1]-f.errors[i], f.errors[i+1]-f.errors[i]
	return math.Round(100*temperatures[i]*math.Pow(math.Sqrt2, (before-after)/(before+after)/2)) / 100
}
