package crf_test

// These tests hold package fastcrf to the definitions here.

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tagloom/tagloom/nerlib/crf"
	"github.com/tagloom/tagloom/nerlib/internal/fastcrf"
	"github.com/tagloom/tagloom/nerlib/internal/transition"
)

// discount returns random discounts, or none for an even seed, and the lattice with them in its paths' scores.
func discount(l *crf.Lattice, seed uint64) (discounts fastcrf.Discounts, discounted crf.Lattice) {
	if discounted = *l; seed%2 == 0 {
		return nil, discounted
	}
	r := rand.New(rand.NewPCG(seed, 1))
	discounted.Scores = slices.Clone(l.Scores)
	for t, row := range l.Emissions {
		discounts = append(discounts, nil)
		for range row {
			discounts[t] = append(discounts[t], float32(math.Exp(-20*r.Float64()*r.Float64())))
		}
		for i, path := range l.Paths {
			discounted.Scores[i] += math.Log(float64(discounts[t][path[t]]))
		}
	}
	return discounts, discounted
}

func TestLossEqualsEnumeration(t *testing.T) {
	var loss fastcrf.Loss
	ways := map[bool]int{}
	for seed := range uint64(1000) {
		l, name := crf.RandomLattice(seed), fmt.Sprint("seed ", seed)
		discounts, discounted := discount(l, seed)
		_, quick := loss.ComputeScaled(l.Emissions, fastcrf.Table(l.Transitions), l.Mask, discounts)
		got, err := loss.Compute(l.Emissions, l.Transitions, l.Mask, discounts)
		logZ, logZy := l.LogWeight(crf.Every), discounted.LogWeight(l.Agrees)
		if logZy == transition.Never {
			if !errors.Is(err, crf.ErrNoPath) {
				t.Fatalf("%s: no path agrees, but the error is %v", name, err)
			}
			continue
		}
		ways[quick]++
		crf.Near(t, name+": loss", got, logZ-logZy)

		dEmissions, dSteps := transition.Grid(len(l.Emissions), len(l.Emissions[0])), map[[2]int]float64{}
		for i, path := range l.Paths {
			p := math.Exp(l.Scores[i] - logZ)
			if l.Agrees(path) {
				p -= math.Exp(discounted.Scores[i] - logZy)
			}
			before := crf.Edge
			for token, s := range path {
				dEmissions[token][s] += p
				dSteps[[2]int{before, s}] += p
				before = s
			}
			dSteps[[2]int{before, crf.Edge}] += p
		}
		for token, row := range dEmissions {
			for s, want := range row {
				crf.Near(t, name+": gradient of an emission", loss.DEmissions(token)[s], want)
			}
		}
		for step, want := range dSteps {
			row := loss.DTransitions(step[0]) // Edge comes last
			crf.Near(t, name+": gradient of a step", row[(step[1]+len(row))%len(row)], want)
		}
	}
	if ways[true] < 100 || ways[false] < 100 {
		t.Errorf("%d lattices were scaled and %d took logs; both ways need testing", ways[true], ways[false])
	}
}

func TestHugeScores(t *testing.T) {
	var loss fastcrf.Loss
	for _, shift := range []float64{0, 10_000} {
		emissions, transitions := [][]float64{{1000 + shift, shift}}, crf.NewTransitions(2, func(int, int) float64 { return shift })
		d, _ := crf.New(emissions, transitions)
		got, _ := loss.Compute(emissions, transitions, crf.Mask{{false, true}}, nil)
		if p := d.Marginals()[0]; p[0] != 1 || p[1] != 0 || got != 1000 {
			t.Errorf("shifted by %g: marginals %v, loss %g", shift, p, got)
		}
	}
}

func TestQuickMarginalsAreTheExactOnes(t *testing.T) {
	for seed := range uint64(100) {
		r := rand.New(rand.NewPCG(seed, 0))
		states := 1 + r.IntN(9)
		emissions, steps := transition.Grid(1+r.IntN(7), states), transition.Grid(states+1, states+1)
		for _, row := range append(steps, emissions...) {
			for i := range row {
				row[i] = 6 * r.NormFloat64()
			}
		}
		tr := crf.NewTransitions(states, func(from, to int) float64 { return steps[from-crf.Edge][to-crf.Edge] })
		d, err := crf.New(emissions, tr)
		if err != nil {
			t.Fatal(err)
		}
		want, visited := d.Marginals(), 0
		fastcrf.Marginals(emissions, tr, func(token int, p []float64) {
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

func TestTheQuickProbabilitiesOfSpansAreTheExactOnes(t *testing.T) {
	answered := 0
	for seed := range uint64(1000) {
		l := crf.RandomLattice(seed)
		var spans []crf.Span
		for end := 1; end <= len(l.Emissions); end++ {
			for start := range end {
				spans = append(spans, crf.Span{Start: start, End: end, Label: 1}, crf.Span{Start: start, End: end, Label: 2})
			}
		}
		quick := fastcrf.SpanProbabilities(l.Emissions, l.Transitions, l.Reader, spans)
		d, err := crf.New(l.Emissions, l.Transitions)
		if err != nil && quick != nil {
			t.Fatalf("seed %d has no path, and the probabilities %v", seed, quick)
		}
		answered += min(1, len(quick))
		for i, got := range quick {
			alone := fastcrf.SpanProbabilities(l.Emissions, l.Transitions, l.Reader, spans[i:i+1])[0]
			if want := d.SpanProbability(l.Reader, spans[i]); !(math.Abs(got-want) < 1e-9) || alone != got {
				t.Fatalf("seed %d, %v: got %g, and %g alone; want %g", seed, spans[i], got, alone, want)
			}
		}
	}
	if answered < 400 {
		t.Errorf("it answered only %d times", answered)
	}
}
