package crf

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// A lattice is a small random problem, with every path written out.
type lattice struct {
	emissions   [][]float64
	transitions *Transitions
	mask        Mask
	reader      Reader
	paths       [][]int
	scores      []float64
}

func randomLattice(seed uint64) *lattice {
	r := rand.New(rand.NewPCG(seed, 0))
	T, S := 1+r.IntN(5), 1+r.IntN(4)
	spread := []float64{1, 3, 60, 900}[r.IntN(4)]
	l := &lattice{emissions: grid(T, S)}
	steps, joins := map[[2]int]float64{}, map[[2]int]bool{}
	for from := Edge; from < S; from++ {
		for to := Edge; to < S; to++ {
			steps[[2]int{from, to}], joins[[2]int{from, to}] = r.NormFloat64()*spread, r.IntN(2) == 0
			if r.IntN(6) == 0 {
				steps[[2]int{from, to}] = never
			}
		}
	}
	l.transitions = NewTransitions(S, func(from, to int) float64 { return steps[[2]int{from, to}] })
	l.reader.Joins = func(from, to int) bool { return joins[[2]int{from, to}] }
	for range S {
		l.reader.Labels = append(l.reader.Labels, r.IntN(3))
	}
	l.paths = [][]int{nil}
	for t := range T {
		l.mask = append(l.mask, make([]bool, S))
		var longer [][]int
		for s := range S {
			l.emissions[t][s], l.mask[t][s] = r.NormFloat64()*spread, r.IntN(4) > 0
			for _, path := range l.paths {
				longer = append(longer, append(slices.Clip(path), s))
			}
		}
		l.paths = longer
	}
	for _, path := range l.paths {
		score := steps[[2]int{Edge, path[0]}] + steps[[2]int{path[T-1], Edge}]
		for t, s := range path {
			if score += l.emissions[t][s]; t > 0 {
				score += steps[[2]int{path[t-1], s}]
			}
		}
		l.scores = append(l.scores, score)
	}
	return l
}

// logWeight adds up the paths that keep accepts.
func (l *lattice) logWeight(keep func(path []int) bool) float64 {
	sum := never
	for i, path := range l.paths {
		if keep(path) {
			sum = logAdd(sum, l.scores[i])
		}
	}
	return sum
}

func (l *lattice) agrees(path []int) bool {
	for t, s := range path {
		if !l.mask[t][s] {
			return false
		}
	}
	return true
}

// discount returns random discounts, or none for an even seed, and the lattice with them in its paths' scores.
func (l *lattice) discount(seed uint64) (discounts Discounts, discounted lattice) {
	if discounted = *l; seed%2 == 0 {
		return nil, discounted
	}
	r := rand.New(rand.NewPCG(seed, 1))
	discounted.scores = slices.Clone(l.scores)
	for t, row := range l.emissions {
		discounts = append(discounts, nil)
		for range row {
			discounts[t] = append(discounts[t], float32(math.Exp(-20*r.Float64()*r.Float64())))
		}
		for i, path := range l.paths {
			discounted.scores[i] += math.Log(float64(discounts[t][path[t]]))
		}
	}
	return discounts, discounted
}

func every([]int) bool { return true }

func near(t *testing.T, what string, got, want float64) {
	t.Helper()
	if !(math.Abs(got-want) <= 1e-9*(1+math.Abs(want))) {
		t.Fatalf("%s = %g, want %g", what, got, want)
	}
}

func TestDistributionEqualsEnumeration(t *testing.T) {
	for seed := range uint64(600) {
		l, name := randomLattice(seed), fmt.Sprint("seed ", seed)
		d, err := New(l.emissions, l.transitions)
		best, errBest := Viterbi(l.emissions, l.transitions)
		logZ := l.logWeight(every)
		if logZ == never {
			if !errors.Is(err, ErrNoPath) || !errors.Is(errBest, ErrNoPath) {
				t.Fatalf("%s has no path, but the errors are %v and %v", name, err, errBest)
			}
			continue
		}
		share := func(keep func([]int) bool) float64 { return math.Exp(l.logWeight(keep) - logZ) }
		near(t, name+": log Z", d.LogZ(), logZ)
		near(t, name+": the best path", d.LogProbability(best), slices.Max(l.scores)-logZ)
		for token, row := range d.Marginals() {
			for s, p := range row {
				near(t, name+": a marginal", p, share(func(path []int) bool { return path[token] == s }))
			}
		}

		for start := range l.emissions {
			for end := start + 1; end <= len(l.emissions); end++ {
				span := Span{start, end, 1 + int(seed%2)}
				near(t, fmt.Sprint(name, ": span ", span), d.SpanProbability(l.reader, span),
					share(func(path []int) bool { return slices.Contains(l.reader.Read(path), span) }))
			}
		}

		bestScore := map[string]float64{}
		for i, path := range l.paths {
			reading := fmt.Sprint(l.reader.Read(path))
			if old, ok := bestScore[reading]; l.scores[i] != never && (!ok || l.scores[i] > old) {
				bestScore[reading] = l.scores[i]
			}
		}
		want := slices.Sorted(maps.Values(bestScore))
		slices.Reverse(want)
		got := d.NBest(l.reader, 4)
		if len(got) != min(4, len(want)) {
			t.Fatalf("%s: %d readings of %d", name, len(got), len(want))
		}
		for rank, spans := range got {
			near(t, name+": a reading's best path", bestScore[fmt.Sprint(spans)], want[rank])
			delete(bestScore, fmt.Sprint(spans))
			near(t, name+": a reading", d.ReadingProbability(l.reader, spans),
				share(func(path []int) bool { return slices.Equal(l.reader.Read(path), spans) }))
		}
	}
}

func TestLossEqualsEnumeration(t *testing.T) {
	var loss Loss
	ways := map[bool]int{}
	for seed := range uint64(1000) {
		l, name := randomLattice(seed), fmt.Sprint("seed ", seed)
		discounts, discounted := l.discount(seed)
		_, quick := loss.computeScaled(l.emissions, l.transitions, l.mask, discounts)
		got, err := loss.Compute(l.emissions, l.transitions, l.mask, discounts)
		logZ, logZy := l.logWeight(every), discounted.logWeight(l.agrees)
		if logZy == never {
			if !errors.Is(err, ErrNoPath) {
				t.Fatalf("%s: no path agrees, but the error is %v", name, err)
			}
			continue
		}
		ways[quick]++
		near(t, name+": loss", got, logZ-logZy)

		dEmissions, dSteps := grid(len(l.emissions), l.transitions.states), map[[2]int]float64{}
		for i, path := range l.paths {
			p := math.Exp(l.scores[i] - logZ)
			if l.agrees(path) {
				p -= math.Exp(discounted.scores[i] - logZy)
			}
			before := Edge
			for token, s := range path {
				dEmissions[token][s] += p
				dSteps[[2]int{before, s}] += p
				before = s
			}
			dSteps[[2]int{before, Edge}] += p
		}
		for token, row := range dEmissions {
			for s, want := range row {
				near(t, name+": gradient of an emission", loss.DEmissions(token)[s], want)
			}
		}
		for step, want := range dSteps {
			near(t, name+": gradient of a step", *loss.dStep(step[0], step[1]), want)
		}
	}
	if ways[true] < 100 || ways[false] < 100 {
		t.Errorf("%d lattices were scaled and %d took logs; both ways need testing", ways[true], ways[false])
	}
}

func free(int, int) float64 { return 0 }

func TestHugeScores(t *testing.T) {
	var loss Loss
	for _, shift := range []float64{0, 10_000} {
		emissions, transitions := [][]float64{{1000 + shift, shift}}, NewTransitions(2, func(int, int) float64 { return shift })
		d, _ := New(emissions, transitions)
		got, _ := loss.Compute(emissions, transitions, Mask{{false, true}}, nil)
		if p := d.Marginals()[0]; p[0] != 1 || p[1] != 0 || got != 1000 {
			t.Errorf("shifted by %g: marginals %v, loss %g", shift, p, got)
		}
	}
}

func TestLongSentence(t *testing.T) {
	d, _ := New(grid(5000, 3), NewTransitions(3, free))
	near(t, "log Z", d.LogZ(), 5000*math.Log(3))
	near(t, "a marginal", d.Marginals()[2500][1], 1.0/3)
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

func TestBestStepSkipsNoBetterWay(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	score := func(spread float64) float64 {
		if rng.IntN(4) == 0 {
			return never
		}
		return math.Round(spread * rng.NormFloat64()) // so that some tie
	}
	for range 2000 {
		states := 1 + rng.IntN(12)
		tr := NewTransitions(states, func(_, _ int) float64 { return score(3) })
		before, next := make([]float64, states), make([]float64, states)
		for s := range before {
			before[s] = score(8)
		}
		tr.bestStep(next, before)
		for s, into := range tr.backward.scores {
			if _, want := bestSum(before, into); next[s] != want {
				t.Fatalf("from %v by %v: %v, want %v", before, into, next[s], want)
			}
		}
	}
}
