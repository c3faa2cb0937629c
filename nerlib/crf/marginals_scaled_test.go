package crf

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestQuickMarginalsAreTheExactOnes(t *testing.T) {
	for seed := range uint64(100) {
		r := rand.New(rand.NewPCG(seed, 0))
		states := 1 + r.IntN(9)
		emissions, steps := grid(1+r.IntN(7), states), grid(states+1, states+1)
		for _, row := range append(steps, emissions...) {
			for i := range row {
				row[i] = 6 * r.NormFloat64()
			}
		}
		tr := NewTransitions(states, func(from, to int) float64 { return steps[from-Edge][to-Edge] })
		d, err := New(emissions, tr)
		if err != nil {
			t.Fatal(err)
		}
		want, visited := d.Marginals(), 0
		QuickMarginals(emissions, tr, func(token int, p []float64) {
			visited++
			for s := range p {
				if math.Abs(p[s]-want[token][s]) > 1e-9*want[token][s] {
					t.Fatalf("seed %d: token %d has %g for state %d, want %g", seed, token, p[s], s, want[token][s])
				}
			}
		})
		if visited != len(emissions) {
			t.Fatalf("seed %d: it visits %d of %d tokens", seed, visited, len(emissions))
		}
	}
}
