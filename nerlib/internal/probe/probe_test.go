package probe

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib/internal/overlap"
	"github.com/tagloom/tagloom/nerlib/internal/plan"
	"github.com/tagloom/tagloom/nerlib/internal/pretrained"
)

func sentences(texts ...string) []data.Sentence {
	var all []data.Words
	for _, text := range texts {
		all = append(all, data.Words{Words: strings.Fields(text)})
	}
	return data.FromWords(all...).Sentences
}

func TestAProbesWorkIsBounded(t *testing.T) {
	sentence := sentences(strings.Repeat("word ", 50))
	for n, want := range map[int]string{20: "1000 30 4", 1000: "50000 12 16", 20_000: "120000 5 16"} {
		text := Options{}.sample(slices.Repeat(sentence, n))
		p, err := plan.Resolve(plan.Request{Role: plan.Probe, Cores: 1}, plan.Counts{Sentences: len(text), Tokens: 50 * len(text)})
		if got := fmt.Sprint(50*len(text), p.Epochs, p.Batch); got != want || err != nil {
			t.Errorf("the tokens, epochs and batch are %s (%v), want %s", got, err, want)
		}
	}
}

func TestMentionStatesAreMeansOfNormalisedWords(t *testing.T) {
	encoder, err := new(pretrained.Library).Open(t.Context(), "../../testdata/encoder", nil)
	if err != nil {
		t.Fatal(err)
	}
	opts := Options{Encoder: encoder, Threads: 1}
	text := overlap.Text{Labels: 3, Sentences: sentences("no one", "Ilsa Varn left"),
		Gold: [][]overlap.Mention{nil, {{Start: 0, End: 1}, {Start: 1, End: 2, Label: 1}, {Start: 0, End: 2, Label: 2}}}}
	states := map[int][]float64{}
	err = opts.mentionStates(t.Context(), text, func(label int, state []float64) { states[label] = state })
	if mean, deviation := stat.PopMeanStdDev(states[0], nil); err != nil || math.Abs(mean)+math.Abs(deviation-1) > 1e-3 {
		t.Fatalf("a word's state has mean %g and deviation %g; error %v", mean, deviation, err)
	}
	floats.Scale(2, states[2])
	floats.Sub(states[2], states[1])
	if !floats.EqualApprox(states[2], states[0], 1e-9) || floats.EqualApprox(states[0], states[1], 1e-3) {
		t.Error("the state of two words is not the mean of theirs")
	}
}
