package crf

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tagloom/tagloom/nerlib/internal/transition"
)

// A Lattice is a small random problem, with every path written out.
type Lattice struct {
	Emissions   [][]float64
	Transitions *Transitions
	Mask        Mask
	Reader      Reader
	Paths       [][]int
	Scores      []float64
}

func RandomLattice(seed uint64) *Lattice {
	r := rand.New(rand.NewPCG(seed, 0))
	T, S := 1+r.IntN(5), 1+r.IntN(4)
	spread := []float64{1, 3, 60, 900}[r.IntN(4)]
	l := &Lattice{Emissions: transition.Grid(T, S)}
	steps, joins := map[[2]int]float64{}, map[[2]int]bool{}
	for from := Edge; from < S; from++ {
		for to := Edge; to < S; to++ {
			steps[[2]int{from, to}], joins[[2]int{from, to}] = r.NormFloat64()*spread, r.IntN(2) == 0
			if r.IntN(6) == 0 {
				steps[[2]int{from, to}] = never
			}
		}
	}
	l.Transitions = NewTransitions(S, func(from, to int) float64 { return steps[[2]int{from, to}] })
	l.Reader.Joins = func(from, to int) bool { return joins[[2]int{from, to}] }
	for range S {
		l.Reader.Labels = append(l.Reader.Labels, r.IntN(3))
	}
	l.Paths = [][]int{nil}
	for t := range T {
		l.Mask = append(l.Mask, make([]bool, S))
		var longer [][]int
		for s := range S {
			l.Emissions[t][s], l.Mask[t][s] = r.NormFloat64()*spread, r.IntN(4) > 0
			for _, path := range l.Paths {
				longer = append(longer, append(slices.Clip(path), s))
			}
		}
		l.Paths = longer
	}
	for _, path := range l.Paths {
		score := steps[[2]int{Edge, path[0]}] + steps[[2]int{path[T-1], Edge}]
		for t, s := range path {
			if score += l.Emissions[t][s]; t > 0 {
				score += steps[[2]int{path[t-1], s}]
			}
		}
		l.Scores = append(l.Scores, score)
	}
	return l
}

// LogWeight adds up the paths that keep accepts.
func (l *Lattice) LogWeight(keep func(path []int) bool) float64 {
	sum := never
	for i, path := range l.Paths {
		if keep(path) {
			sum = logAdd(sum, l.Scores[i])
		}
	}
	return sum
}

func (l *Lattice) Agrees(path []int) bool {
	for t, s := range path {
		if !l.Mask[t][s] {
			return false
		}
	}
	return true
}

func Every([]int) bool { return true }

func Near(t *testing.T, what string, got, want float64) {
	t.Helper()
	if !(math.Abs(got-want) <= 1e-9*(1+math.Abs(want))) {
		t.Fatalf("%s = %g, want %g", what, got, want)
	}
}

func TestDistributionEqualsEnumeration(t *testing.T) {
	for seed := range uint64(600) {
		l, name := RandomLattice(seed), fmt.Sprint("seed ", seed)
		d, err := New(l.Emissions, l.Transitions)
		best, errBest := Viterbi(l.Emissions, l.Transitions)
		logZ := l.LogWeight(Every)
		if logZ == never {
			if !errors.Is(err, ErrNoPath) || !errors.Is(errBest, ErrNoPath) {
				t.Fatalf("%s has no path, but the errors are %v and %v", name, err, errBest)
			}
			continue
		}
		share := func(keep func([]int) bool) float64 { return math.Exp(l.LogWeight(keep) - logZ) }
		Near(t, name+": log Z", d.LogZ(), logZ)
		Near(t, name+": the best path", d.LogProbability(best), slices.Max(l.Scores)-logZ)
		for token, row := range d.Marginals() {
			for s, p := range row {
				Near(t, name+": a marginal", p, share(func(path []int) bool { return path[token] == s }))
			}
		}

		for start := range l.Emissions {
			for end := start + 1; end <= len(l.Emissions); end++ {
				span := Span{start, end, 1 + int(seed%2)}
				Near(t, fmt.Sprint(name, ": span ", span), d.SpanProbability(l.Reader, span),
					share(func(path []int) bool { return slices.Contains(l.Reader.Read(path), span) }))
			}
		}

		bestScore := map[string]float64{}
		for i, path := range l.Paths {
			reading := fmt.Sprint(l.Reader.Read(path))
			if old, ok := bestScore[reading]; l.Scores[i] != never && (!ok || l.Scores[i] > old) {
				bestScore[reading] = l.Scores[i]
			}
		}
		want := slices.Sorted(maps.Values(bestScore))
		slices.Reverse(want)
		got := d.NBest(l.Reader, 4)
		if len(got) != min(4, len(want)) {
			t.Fatalf("%s: %d readings of %d", name, len(got), len(want))
		}
		for rank, spans := range got {
			Near(t, name+": a reading's best path", bestScore[fmt.Sprint(spans)], want[rank])
			delete(bestScore, fmt.Sprint(spans))
			Near(t, name+": a reading", math.Exp(d.LogReadingProbability(l.Reader, spans)),
				share(func(path []int) bool { return slices.Equal(l.Reader.Read(path), spans) }))
		}
	}
}

func free(int, int) float64 { return 0 }

func TestLongSentence(t *testing.T) {
	d, _ := New(transition.Grid(5000, 3), NewTransitions(3, free))
	Near(t, "log Z", d.LogZ(), 5000*math.Log(3))
	Near(t, "a marginal", d.Marginals()[2500][1], 1.0/3)
}

// The best path need not pass through each token's likeliest state.
func Example() {
	weights := [2][2]float64{{0.4, 0}, {0.3, 0.3}} // of the paths AA, AB, BA and BB
	transitions := NewTransitions(2, func(from, to int) float64 {
		if from == Edge || to == Edge {
			return 0
		}
		return math.Log(weights[from][to])
	})
	emissions := [][]float64{{0, 0}, {0, 0}}
	best, _ := Viterbi(emissions, transitions)
	d, _ := New(emissions, transitions)
	fmt.Printf("best path %v, marginals %.1f\n", best, d.Marginals())
	// Output: best path [0 0], marginals [[0.4 0.6] [0.7 0.3]]
}
