package lattice

import (
	"math/rand/v2"
	"testing"
)

func TestSuspectingBeforeDecodingChangesNoResult(t *testing.T) {
	m, rng, spared, searched := newModel(Fine, "T1", "T3"), rand.New(rand.NewPCG(1, 2)), 0, 0
	d := m.decoder("T3")
	for range 300 {
		emissions, lead := randomEmissions(rng, m.heads[0], 1+rng.IntN(4)), 4+6*rng.Float64()
		for _, row := range emissions {
			row[0] += lead
		}
		want := decode(t, d, emissions)
		got := &Prediction{Decoder: d, Sentence: want.Sentence, Heads: []HeadPrediction{{Emissions: emissions}}}
		got.Suspect()
		if got.Heads[0].Path != nil {
			spared++
		} else if len(want.Spans) > 0 {
			searched++
		}
		if err := got.Decode(); err != nil {
			t.Fatal(err)
		}
		equal(t, "the path", got.Heads[0].Path, want.Heads[0].Path)
		equal(t, "the suspicions", got.Suspicions(), want.Suspicions())
	}
	if spared < 30 || searched < 30 {
		t.Errorf("only %d sentences were spared the search, and %d had entities", spared, searched)
	}
}
