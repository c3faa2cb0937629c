package transformer

import (
	"context"
	"errors"
	"io"
	"reflect"
	"slices"
	"testing"
)

func TestBitsDependOnNeitherThreadsNorBatch(t *testing.T) {
	w, sequences := randomBERT(tiny).weights(), randomSequences(tiny, 5, 1, 0, 33, tiny.Window, 16, 17, 150, 2, 49, 7, 90, 90, 3, 64)
	for _, precision := range []Precision{Float32, Int8} {
		var alone result
		for _, ids := range sequences {
			alone.extend(runAll(t, w, Options{Precision: precision, Threads: 1}, [][]int32{ids}))
		}
		m := must(New(w, Options{Precision: precision, Threads: 3}))
		for _, threads := range []int{1, 2, 5, 40} {
			if !reflect.DeepEqual(runModel(t, m, sequences, threads), alone) {
				t.Errorf("%s on %d threads differs from each sequence alone", precision, threads)
			}
		}
	}
}

func TestInt8IsCloseToFloat32(t *testing.T) {
	w, sequences := randomBERT(tiny).weights(), randomSequences(tiny, 30, 160)
	exact, rounded := runAll(t, w, Options{}, sequences), runAll(t, w, Options{Precision: Int8}, sequences)
	if share := relativeError(rounded.Last, exact.Last); !(0 < share && share < 0.03) {
		t.Errorf("the states differ by %g of their size", share)
	}
}

func TestMeanIsOfEachLayersStates(t *testing.T) {
	w, sequences := randomBERT(tiny).weights(), randomSequences(tiny, 9)
	first, two := runAll(t, w, Options{Layers: 1}, sequences), runAll(t, w, Options{Layers: 2}, sequences)
	for i, row := range first.Last {
		for j := range row {
			row[j] = (row[j] + two.Last[i][j]) / 2
		}
	}
	if gap := largestGap(two.Mean, first.Last); gap != 0 {
		t.Errorf("the mean of two layers is %g away", gap)
	}
	none := runAll(t, w, Options{Layers: NoLayers}, sequences)
	if zeros := make([]float32, tiny.Width); !slices.Equal(none.Mean[0], zeros) || slices.Equal(none.Last[0], zeros) {
		t.Errorf("with no layers the mean is %v and the state %v", none.Mean[0], none.Last[0])
	}
}

func TestTunedLayersReplaceTheTopOnes(t *testing.T) {
	changed, sequences := randomBERT(tiny), randomSequences(tiny, 20)
	changed["bert.encoder.layer.1.attention.self.key.weight"].numbers[70]++
	changed["bert.encoder.layer.2.output.LayerNorm.bias"].numbers[3]++
	before, after := randomBERT(tiny).weights(), changed.weights()
	tuned := []Layer{must(after.Layer(1)), must(after.Layer(2))}
	for _, precision := range []Precision{Float32, Int8} {
		got := runAll(t, before, Options{Precision: precision, Tuned: tuned}, sequences)
		if !reflect.DeepEqual(got, runAll(t, after, Options{Precision: precision}, sequences)) {
			t.Errorf("%s: tuned layers differ from the same ones in a file", precision)
		}
	}
}

func TestBadOptionsAreRefused(t *testing.T) {
	w := randomBERT(tiny).weights()
	for message, o := range map[string]Options{
		"must be float32 or int8":  {Precision: "int4"},
		"cannot run 4 layers of 3": {Layers: 4},
		"but only 1 are run":       {Layers: 1, Tuned: make([]Layer, 2)},
		"has 0 weights where":      {Tuned: make([]Layer, 1)},
	} {
		_, err := New(w, o)
		wantError(t, err, message)
	}
	_, err := w.Layer(3)
	wantError(t, err, "no layer 3")
}

func TestRunRefusesWhatTheModelCannotRead(t *testing.T) {
	m := must(New(randomBERT(tiny).weights(), Options{Layers: 2}))
	run := func(want Want, ids ...int32) error { return m.Run(t.Context(), [][]int32{ids}, want, 1, nil) }
	wantError(t, run(Last, make([]int32, 401)...), "401 subwords, but the model reads at most 400")
	wantError(t, run(Last, 50), "the tokenizer does not fit")
	wantError(t, run(Last, -1), "the tokenizer does not fit")
	wantError(t, run(Logits, 1), "with all its layers")
}

func TestRunStopsAtAnErrorOrWhenCancelled(t *testing.T) {
	m, sequences := must(New(randomBERT(tiny).weights(), Options{})), randomSequences(tiny, slices.Repeat([]int{40}, 30)...)
	for _, want := range []error{io.ErrShortWrite, context.Canceled} {
		ctx, cancel := context.WithCancel(t.Context())
		visits := 0
		err := m.Run(ctx, sequences, Last, 3, func(int, Output) error {
			visits++
			if errors.Is(want, context.Canceled) {
				cancel()
				return nil
			}
			return want
		})
		cancel()
		if !errors.Is(err, want) || visits != 1 {
			t.Errorf("got %v after %d visits, want %v after one", err, visits, want)
		}
	}
}
