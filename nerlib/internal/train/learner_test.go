package train

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tagloom/tagloom/nerlib/internal/nn"
	"github.com/tagloom/tagloom/nerlib/score"
)

type fixed struct {
	Objective
	weights nn.Weights
}

func (f fixed) Weights() nn.Weights { return f.weights }

func TestTheAverageMovesEightTimesAnEpoch(t *testing.T) {
	for steps, left := range map[int]float64{100: math.Pow(0.9, 8), 8: math.Pow(0.9, 8), 2: 0.6 * 0.6} {
		var weights nn.Weights
		weights.Add("w", 1, 1).Data[0] = 1
		l := &learner{Objective: fixed{weights: weights}, average: weights.Zeros("")}
		for i := range steps {
			l.moveAverage(10, i+1, steps)
		}
		if got := float64(l.average[0].Data[0]); math.Abs(got-(1-left)) > 1e-6 {
			t.Errorf("after %d steps the average is %g, want %g", steps, got, 1-left)
		}
	}
}

func TestTheLatestEpochWithinTheToleranceIsKept(t *testing.T) {
	for name, c := range map[string]struct {
		correct             []float32 // of 100 dev entities, by epoch
		tolerance           int
		kept, correctOfKept int
	}{
		"with none, the best":             {[]float32{20, 80, 79}, 0, 2, 80},
		"a lucky first epoch gives way":   {[]float32{70, 62, 64, 63}, 15, 4, 63},
		"a collapse does not":             {[]float32{20, 80, 78, 30}, 15, 3, 78},
		"a slow decline is from the peak": {[]float32{80, 70, 60, 50}, 15, 2, 70},
	} {
		var weights nn.Weights
		w := weights.Add("w", 1, 1)
		l := &learner{Objective: fixed{weights: weights}, best: weights.Zeros(""), tolerance: c.tolerance}
		l.evaluation = func(context.Context) (score.Counts, error) {
			return score.Counts{Correct: int(w.Data[0]), Predicted: 100, Gold: 100}, nil
		}
		for epoch, correct := range c.correct {
			w.Data[0] = correct
			if _, err := l.evaluate(t.Context(), epoch+1); err != nil {
				t.Fatal(err)
			}
		}
		epoch, f1 := (&Training{learners: []*learner{l}}).KeepBest()
		if epoch != c.kept || math.Abs(100*f1-float64(c.correctOfKept)) > 1e-9 || int(w.Data[0]) != c.correctOfKept {
			t.Errorf("%s: it kept epoch %d, with an F1 of %g and the weight %g", name, epoch, f1, w.Data[0])
		}
	}
}

func TestPatienceWaitsForTheLeastSteps(t *testing.T) {
	training := &Training{Epochs: 50, Patience: 3, LeastSteps: 250}
	for steps, want := range map[int]int{1000: 4, 16: 16, 2: 50} {
		if got := training.lastEpoch(&learner{steps: steps, standing: standing{LastGain: 1}}); got != want {
			t.Errorf("with %d steps in an epoch, it stops after epoch %d, not %d", steps, got, want)
		}
	}
}

// five has five examples of one token.
type five struct{ Objective }

func (five) Examples(*rand.Rand) []int32 { return nn.Count(5) }
func (five) Tokens(int32) int            { return 1 }

func TestAnEpochRepeatsFewExamplesUntilItHasEnoughSteps(t *testing.T) {
	for enough, passes := range map[int]int{0: 1, 3: 1, 4: 2, 7: 3} {
		l := &learner{Objective: five{}, enough: enough}
		batches := l.batches(rand.New(rand.NewPCG(1, 1)), 2)
		examples := slices.Sorted(slices.Values(slices.Concat(batches...)))
		if want := slices.Sorted(slices.Values(slices.Repeat(nn.Count(5), passes))); len(batches) != 3*passes || !slices.Equal(examples, want) {
			t.Errorf("for %d steps it takes %v, and not %d whole passes", enough, batches, passes)
		}
	}
}
