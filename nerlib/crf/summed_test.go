package crf

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tagloom/tagloom/nerlib/internal/transition"
)

func TestSummedEqualsEnumeration(t *testing.T) {
	for seed := range uint64(600) {
		l, name := RandomLattice(seed), fmt.Sprint("seed ", seed)
		d, err := New(l.Emissions, l.Transitions)
		if err != nil {
			continue
		}
		T := len(l.Emissions)
		marginals := make([]map[constraint]float64, T)
		for token := range marginals {
			marginals[token] = map[constraint]float64{}
		}
		for i, path := range l.Paths {
			for token, want := range constraintsOf(T, l.Reader.Read(path)) {
				marginals[token][want] += math.Exp(l.Scores[i] - d.LogZ())
			}
		}
		for token, row := range d.summedMarginals(l.Reader) {
			for label, m := range row {
				Near(t, name+": a begin", m.begin, marginals[token][constraint{label, false}])
				Near(t, name+": an inside", m.inside, marginals[token][constraint{label, true}])
			}
		}

		var best func(token, before int) float64 // over every well-formed reading
		best = func(token, before int) (top float64) {
			if token == T {
				return 1
			}
			for want, p := range marginals[token] {
				if !want.continues || want.label == before {
					top = max(top, p*best(token+1, want.label))
				}
			}
			return top
		}
		product := 1.0
		for token, want := range constraintsOf(T, d.Summed(l.Reader)) {
			product *= marginals[token][want]
		}
		Near(t, name+": the product of the marginals", product, best(0, 0))
	}
}

func TestSummedOfNothingAndOfALongSentence(t *testing.T) {
	reader := Reader{Labels: []int{0, 1, 1}, Joins: func(int, int) bool { return true }}
	for tokens, want := range map[int][]Span{0: nil, 5000: {{0, 5000, 1}}} {
		d, _ := New(transition.Grid(tokens, 3), NewTransitions(3, free))
		if got := d.Summed(reader); !slices.Equal(got, want) {
			t.Errorf("%d tokens read as %v", tokens, got)
		}
		Near(t, "its log probability", d.LogReadingProbability(reader, want), float64(tokens)*math.Log(2.0/3))
	}
}

// taggerLattice draws normal scores for four tokens, over Other and the begin and
// inside of each fine tag. labels gives each fine tag's label. As in Hier, an
// inside may follow any tag of its own label.
func taggerLattice(seed uint64, labels []int, spread float64) (*Distribution, *Transitions, Reader) {
	r, reader := rand.New(rand.NewPCG(seed, 1)), Reader{Labels: []int{0}, Joins: func(_, to int) bool { return to%2 == 0 }}
	for _, label := range labels {
		reader.Labels = append(reader.Labels, label, label)
	}
	emissions := transition.Grid(4, len(reader.Labels))
	for _, row := range emissions {
		for s := range row {
			row[s] = spread * r.NormFloat64()
		}
	}
	transitions := NewTransitions(len(reader.Labels), func(from, to int) float64 {
		if to > 0 && to%2 == 0 && !reader.continues(from, to) {
			return never
		}
		return r.NormFloat64()
	})
	d, _ := New(emissions, transitions)
	return d, transitions, reader
}

// likeliestReading adds up every path of a taggerLattice by its reading.
func likeliestReading(d *Distribution, r Reader) (best [4]constraint) {
	weights := map[[4]constraint]float64{}
	var walk func(t, before int, score float64, reading [4]constraint)
	walk = func(t, before int, score float64, reading [4]constraint) {
		if t == len(reading) {
			if weights[reading] += math.Exp(score + d.transitions.Score(before, Edge)); weights[reading] > weights[best] {
				best = reading
			}
			return
		}
		for s, emission := range d.emissions[t] {
			if step := d.transitions.Score(before, s); step != never {
				reading[t] = constraint{r.Labels[s], r.continues(before, s)}
				walk(t+1, s, score+step+emission, reading)
			}
		}
	}
	walk(0, Edge, 0, best)
	return best
}

// How often each decoding finds the likeliest reading. docs/method.md has this table.
func Example_likeliestReading() {
	const lattices = 500
	for _, labels := range [][]int{{1, 2}, {1, 1, 2, 2}, {1, 1, 1}, {1, 1, 0, 0}} {
		for _, spread := range []float64{1, 3} {
			viterbi, summed := 0, 0
			for seed := range uint64(lattices) {
				d, transitions, reader := taggerLattice(seed, labels, spread)
				want := likeliestReading(d, reader)
				path, _ := Viterbi(d.emissions, transitions)
				if slices.Equal(constraintsOf(4, reader.Read(path)), want[:]) {
					viterbi++
				}
				if slices.Equal(constraintsOf(4, d.Summed(reader)), want[:]) {
					summed++
				}
			}
			fmt.Printf("labels %v, spread %g: Viterbi %.1f%%, summed %.1f%%\n", labels, spread, 100*float64(viterbi)/lattices,
				100*float64(summed)/lattices)
		}
	}
	// Output:
	// labels [1 2], spread 1: Viterbi 100.0%, summed 64.6%
	// labels [1 2], spread 3: Viterbi 100.0%, summed 88.2%
	// labels [1 1 2 2], spread 1: Viterbi 75.6%, summed 53.2%
	// labels [1 1 2 2], spread 3: Viterbi 91.8%, summed 79.4%
	// labels [1 1 1], spread 1: Viterbi 72.0%, summed 68.6%
	// labels [1 1 1], spread 3: Viterbi 86.0%, summed 92.2%
	// labels [1 1 0 0], spread 1: Viterbi 71.6%, summed 66.4%
	// labels [1 1 0 0], spread 3: Viterbi 88.2%, summed 86.8%
}

// Three fine tags of one label, at 0.2 each, beat Other at 0.4.
func ExampleDistribution_Summed() {
	emissions := [][]float64{{math.Log(0.4), math.Log(0.2), math.Log(0.2), math.Log(0.2)}}
	transitions := NewTransitions(4, func(int, int) float64 { return 0 })
	reader := Reader{Labels: []int{0, 1, 1, 1}, Joins: func(int, int) bool { return true }}
	path, _ := Viterbi(emissions, transitions)
	d, _ := New(emissions, transitions)
	fmt.Println("Viterbi", reader.Read(path), "summed", d.Summed(reader))
	// Output: Viterbi [] summed [{0 1 1}]
}
