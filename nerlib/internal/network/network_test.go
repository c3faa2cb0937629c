package network

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/tagloom/tagloom/nerlib/crf"
)

// problem returns a random network, and random sentences whose tags follow from their words.
func problem(hidden, states, sentences, length int) (*Network, []Word, []Example) {
	r := rand.New(rand.NewPCG(1, 0))
	net := New(Shape{Chars: 30, Words: 500, WordDim: 100, Hidden: hidden, Heads: []Head{{states, func(int, int) bool { return true }}}})
	net.Randomize(r)
	words := make([]Word, 500)
	for i := range words {
		words[i].ID = int32(i)
		for range 1 + r.IntN(9) {
			words[i].Chars = append(words[i].Chars, r.Int32N(30))
		}
	}
	examples := make([]Example, sentences)
	for i := range examples {
		e := &examples[i]
		e.Masks = make([]crf.Mask, 2)
		for t := range length - r.IntN(4) {
			word, open := r.IntN(500), make([]bool, states)
			open[word%states] = true
			e.Words, e.Masks[min(t/2, 1)] = append(e.Words, int32(word)), append(e.Masks[min(t/2, 1)], open)
		}
	}
	return net, words, examples
}

func trainer(t testing.TB, net *Network, words []Word, dropout float64, threads int) *Trainer {
	tr, err := NewTrainer(net, words, Settings{Rate: 0.01, Clip: 5, Dropout: dropout, Batch: 32, Threads: threads})
	check(t, err)
	t.Cleanup(tr.Close)
	tr.Seed(rand.New(rand.NewPCG(2, 0)))
	return tr
}

func scores(t testing.TB, s *Scorer, words []Word, examples []Example) [][][]float64 {
	var sentences [][]int32
	for _, e := range examples {
		sentences = append(sentences, e.Words)
	}
	all := make([][][]float64, len(examples))
	check(t, s.Score(words, sentences, func(i, _ int, emissions [][]float64) error {
		for _, row := range emissions {
			all[i] = append(all[i], slices.Clone(row))
		}
		return nil
	}))
	return all
}

// The trainer's gradient must be that of the loss of the scorer's output: this
// checks how the layers are wired, in both graphs.
func TestWholeGradientEqualsDifferences(t *testing.T) {
	net, words, examples := problem(9, 4, 5, 6)
	tr := trainer(t, net, words, 0, 2)
	check(t, tr.differentiate(examples))
	loss := func() (sum float64) {
		for i, emissions := range scores(t, NewScorer(net, 1), words, examples) {
			for _, mask := range examples[i].Masks {
				one, err := new(crf.Loss).Compute(emissions[:len(mask)], net.Transitions(0), mask)
				check(t, err)
				sum, emissions = sum+one/32, emissions[len(mask):]
			}
		}
		return sum
	}
	for _, w := range tr.solver.weights {
		gradient, squares := matrixOf(w.gradient), 0.0
		move := func(by float64) {
			squares = 0
			for i := range gradient.Rows {
				row := i
				if w.selection != nil {
					row = int(w.selection.ids[i])
				}
				for j, g := range gradient.Row(i) {
					w.Row(row)[j] += float32(by) * g
					squares += float64(g * g)
				}
			}
		}
		move(0)
		step := 0.02 / math.Sqrt(squares)
		move(step)
		above := loss()
		move(-2 * step)
		below := loss()
		move(step)
		if slope := (above - below) / (2 * step); !(math.Abs(slope/squares-1) < 0.01) {
			t.Errorf("%s: along its gradient the loss changes by %g, want %g", w.name, slope, squares)
		}
	}
}

func TestThreadsChangeNoBit(t *testing.T) {
	var want []Tensor
	for _, threads := range []int{1, 2, 5} {
		net, words, examples := problem(20, 5, 32, 8)
		tr := trainer(t, net, words, 0.5, threads)
		var losses []float64
		for range 40 {
			loss, err := tr.Step(examples)
			check(t, err)
			losses = append(losses, loss)
		}
		if losses[39] > losses[0]/2 {
			t.Errorf("the loss went from %g only to %g", losses[0], losses[39])
		}
		if threads == 1 {
			want = net.Tensors("")
		} else if !reflect.DeepEqual(net.Tensors(""), want) {
			t.Errorf("%d threads learn other weights than one", threads)
		}
	}
}

func TestScoresDoNotDependOnTheBatch(t *testing.T) {
	net, words, examples := problem(20, 5, 30, 7)
	together := scores(t, NewScorer(net, 3), words, examples)
	for i := range examples {
		if alone := scores(t, NewScorer(net, 1), words, examples[i:i+1]); !reflect.DeepEqual(alone[0], together[i]) {
			t.Fatalf("sentence %d scores differently alone", i)
		}
	}
}

func TestAdamMovesEachWeightByTheRateAtFirst(t *testing.T) {
	net, words, examples := problem(9, 4, 5, 6)
	before, tr := slices.Clone(net.project.Row(0)), trainer(t, net, words, 0, 1)
	_, err := tr.Step(examples)
	check(t, err)
	for j, x := range net.project.Row(0) {
		if moved := math.Abs(float64(x - before[j])); math.Abs(moved-0.01) > 1e-4 {
			t.Errorf("weight %d moved by %g", j, moved)
		}
	}
}

func TestNotANumberIsAnError(t *testing.T) {
	net, words, examples := problem(9, 4, 5, 6)
	net.project.Row(0)[0] = float32(math.NaN())
	if _, err := trainer(t, net, words, 0, 1).Step(examples); !errors.Is(err, ErrNotFinite) {
		t.Errorf("the error is %v", err)
	}
}

func BenchmarkStep(b *testing.B) {
	for _, c := range [][2]int{{9, 1}, {9, 2}, {115, 2}} {
		b.Run(fmt.Sprintf("states=%d/threads=%d", c[0], c[1]), func(b *testing.B) {
			net, words, examples := problem(100, c[0], 32, 20)
			tr := trainer(b, net, words, 0.5, c[1])
			b.ReportAllocs()
			for b.Loop() {
				_, err := tr.Step(examples)
				check(b, err)
			}
			b.ReportMetric(float64(b.N*tr.packing.rows())/b.Elapsed().Seconds(), "tokens/s")
		})
	}
}
