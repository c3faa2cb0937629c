package transition

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestBestStepSkipsNoBetterWay(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	score := func(spread float64) float64 {
		if rng.IntN(4) == 0 {
			return Never
		}
		return math.Round(spread * rng.NormFloat64()) // so that some tie
	}
	for range 2000 {
		states := 1 + rng.IntN(12)
		tr := New(states, func(_, _ int) float64 { return score(3) }).Table()
		before, next := make([]float64, states), make([]float64, states)
		for s := range before {
			before[s] = score(8)
		}
		tr.BestStep(next, before)
		for s, into := range tr.Backward.Scores {
			want := Never
			for from, score := range into {
				want = max(want, before[from]+score)
			}
			if next[s] != want {
				t.Fatalf("from %v by %v: %v, want %v", before, into, next[s], want)
			}
		}
	}
}
