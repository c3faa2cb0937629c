package neural

import (
	"math"
	"slices"

	"github.com/tagloom/tagloom/nerlib/internal/fastcrf"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
	"github.com/tagloom/tagloom/nerlib/internal/simd"
)

// A model can learn to tell the entities that rules mark from all others, and then finds no others. So a batch in
// which it expects too few entity tokens, or too many, has a penalty (Effland and Collins 2021) that grows with the gap.
//
// The CRF loss can compute that expectation. If each token outside an entity is discounted by exp(-epsilon),
// the loss is about epsilon times their expected number, and its gradient likewise.
const (
	epsilon         = 0.01
	strength        = 10
	lowest, highest = 0.8, 1.5 // times the band's share; the discounts of unknown tokens already hold a model down
)

// outside returns those discounts for a number of tokens.
func outside(band *lattice.Band, tokens int) fastcrf.Discounts {
	row := make([]float32, len(band.Entity))
	for form, entity := range band.Entity {
		row[form] = float32(math.Exp(-epsilon))
		if entity {
			row[form] = 1
		}
	}
	return slices.Repeat(fastcrf.Discounts{row}, tokens)
}

// weighBands gives each passage of the batch the weight of its corpus's penalty.
func (o *Objective) weighBands(scores simd.Matrix) {
	target := func(i int) *Target { return o.examples.target(o.batch.Passages[i]) }
	if !slices.ContainsFunc(o.batch.Passages, func(p int32) bool { return o.examples.target(p).band != nil }) {
		return
	}
	entities := make([]float64, len(o.batch.Passages)) // the expected number of tokens in them
	o.graph.Each(len(entities), func(i, thread int) {
		t, w := target(i), &o.workers[thread]
		if t.band == nil {
			return
		}
		emissions := o.emissions(i, scores, w)
		for _, n := range t.sentences {
			loss, _ := w.Compute(emissions[:n], o.transitions[t.Head], nil, outside(t.band, n)) // the main loss reports the same error
			entities[i], emissions = entities[i]+float64(n)-loss/epsilon, emissions[n:]
		}
	})
	expected, wanted := map[*lattice.Band]float64{}, map[*lattice.Band]float64{}
	for i, n := range entities {
		if band := target(i).band; band != nil {
			expected[band], wanted[band] = expected[band]+n, wanted[band]+band.Share*float64(len(target(i).Evidence))
		}
	}
	for i := range entities {
		if band := target(i).band; band != nil {
			ratio := expected[band] / wanted[band]
			o.shares[i].penalty = strength / epsilon * (max(0, 1-ratio/lowest) - max(0, 1-highest/ratio))
		}
	}
}
