// Package train is the training loop: batches, stopping, averaging and checkpoints.
// It sees only named weights and a cost.
package train

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/tagloom/tagloom/nerlib/internal/nn"
	"github.com/tagloom/tagloom/nerlib/score"
)

// clip is the largest norm of a gradient.
const clip = 5

// An Epoch is one point of a training curve.
type Epoch struct {
	Epoch int     `json:"epoch"` // from 1
	Loss  float64 `json:"loss"`  // a token
	DevF1 float64 `json:"dev_f1"`
}

// Progress is how far a training has come.
type Progress struct {
	Epoch, Epochs   int     // the one under way, from 1, and the most there will be
	Done            float64 // the share of this epoch, from 0 to 1
	Loss            float64 // a token, in this epoch so far
	Curve           []Epoch // the finished epochs
	TokensPerSecond float64
	Left            time.Duration // until training stops, if the dev data gains no more
	Teachers        bool          // HierPlus is still training its teachers, and the figures are theirs
	NoDevF1         string        // why the dev data is no measure of accuracy, if it is none; the curve's F1 is then not worth showing
}

// A Training lowers one or more objectives. They take their epochs side by
// side, so that there is a whole model after each.
type Training struct {
	Epochs, Patience int // a patience of 0 never stops early
	LeastSteps       int // that each objective takes: before its patience may stop it or, under Decay, by repeating its examples
	Tolerance        int // in dev entities: how far below the best F1 an epoch may be, and still replace an earlier one
	Batch            int
	Rate             float64
	Seed             int64
	Decay            bool   // the rate falls to 0 at the end of the last epoch, which is the one that is kept
	Average          bool   // evaluate and keep an average of the weights
	NoDevF1          string // see Progress
	Teachers         bool   // it only prepares for another training

	Progress   func(Progress) // may be nil
	Checkpoint func() error   // is called after each epoch that something follows; may be nil
	Curve      []Epoch

	learners        []*learner
	tokens          int           // trained on by this process
	stepping, spent time.Duration // in steps alone, and in the finished epochs
}

// Rand returns the random numbers of objective i in an epoch, or before the first. They
// depend on no earlier epoch's, which is what lets training resume exactly.
func (t *Training) Rand(i, epoch int) *rand.Rand {
	return rand.New(rand.NewPCG(uint64(t.Seed), uint64(i)<<32|uint64(epoch)))
}

// Add adds an objective, and how to choose among its epochs.
func (t *Training) Add(o Objective, e Evaluation) (err error) {
	l := &learner{Objective: o, evaluation: e, tolerance: t.Tolerance, keepsLast: t.Decay, best: o.Weights().Zeros("best.")}
	if t.Average {
		l.average = o.Weights().Zeros("average.")
	}
	if t.Decay {
		l.enough = t.LeastSteps / t.Epochs
	}
	first := l.batches(t.Rand(len(t.learners), 1), t.Batch)
	l.steps, l.tokens = len(first), l.tokensOf(first)
	graph, cost := o.Cost()
	l.adam, err = nn.NewAdam(graph, cost, o.Weights())
	t.learners = append(t.learners, l)
	return err
}

// Run takes the epochs that are left.
func (t *Training) Run(ctx context.Context) (err error) {
	for err == nil && slices.ContainsFunc(t.learners, t.active) {
		err = t.epoch(ctx)
	}
	if errors.Is(err, nn.ErrNotFinite) {
		return fmt.Errorf("epoch %d: %w; try a lower learning rate", len(t.Curve)+1, nn.ErrNotFinite)
	}
	return err
}

// KeepBest gives each objective its best weights. It returns the latest of their epochs, and their dev F1 together.
func (t *Training) KeepBest() (epoch int, f1 float64) {
	var dev score.Counts
	for _, l := range t.learners {
		l.Weights().CopyFrom(l.best)
		dev.Add(l.Best)
		epoch = max(epoch, l.BestEpoch)
	}
	return epoch, dev.F1()
}

// Speed returns the tokens a second of the steps alone.
func (t *Training) Speed() float64 {
	return float64(t.tokens) / max(t.stepping, time.Nanosecond).Seconds()
}

// lastEpoch returns the epoch after which a learner stops, unless it gains before then.
func (t *Training) lastEpoch(l *learner) int {
	if t.Patience == 0 || t.Patience >= t.Epochs {
		return t.Epochs
	}
	return min(t.Epochs, max(l.LastGain+t.Patience, (t.LeastSteps+l.steps-1)/max(1, l.steps)))
}

func (t *Training) active(l *learner) bool { return t.lastEpoch(l) > len(t.Curve) }

func (t *Training) epoch(ctx context.Context) error {
	start := time.Now()
	point, err := t.steps(ctx, start)
	if err != nil {
		return err
	}
	// An epoch that has come this far is finished, so that all learners agree on the last one.
	var dev score.Counts
	for _, l := range t.learners {
		counts := l.Best
		if t.active(l) {
			counts, err = l.evaluate(context.WithoutCancel(ctx), point.Epoch)
		}
		if err != nil {
			return err
		}
		if len(t.learners) > 1 { // each keeps its own best epoch, so those together are the model so far
			counts = l.Best
		}
		dev.Add(counts)
	}
	point.DevF1 = dev.F1()
	t.Curve = append(t.Curve, point)
	if t.wantsCheckpoint() {
		if err := t.Checkpoint(); err != nil {
			return fmt.Errorf("saving a checkpoint: %w", err)
		}
	}
	t.report(point, 1, time.Since(start))
	t.spent += time.Since(start)
	return nil
}

// wantsCheckpoint reports whether the epoch that has just ended gets one. On the short schedule an epoch may take less
// time than writing its checkpoint would, so there is one only for about so many tokens.
func (t *Training) wantsCheckpoint() bool {
	const tokensBetween = 150_000
	inEpoch := 0
	for _, l := range t.learners {
		inEpoch += l.tokens
	}
	if t.Checkpoint == nil || t.Decay && len(t.Curve)%max(1, tokensBetween/max(1, inEpoch)) != 0 {
		return false
	}
	return t.Teachers || slices.ContainsFunc(t.learners, t.active)
}

// rate returns that of a learner's next step.
func (t *Training) rate(l *learner) float64 {
	if !t.Decay {
		return t.Rate
	}
	return t.Rate * (1 - float64(l.adam.Steps)/float64(t.Epochs*l.steps))
}

// steps takes each active learner once through its examples.
func (t *Training) steps(ctx context.Context, start time.Time) (Epoch, error) {
	const diverged = 1e6 // a loss a token; saturated gates keep a run finite, however far it strays
	point, sum, done, all := Epoch{Epoch: len(t.Curve) + 1}, 0.0, 0, 0
	for _, l := range t.learners {
		if t.active(l) {
			all += l.tokens
		}
	}
	for index, l := range t.learners {
		if !t.active(l) {
			continue
		}
		rng := t.Rand(index, point.Epoch)
		batches := l.batches(rng, t.Batch)
		graph, _ := l.Cost()
		l.reserve(batches, t.Epochs)
		graph.Seed(rng)
		for i, batch := range batches {
			if err := ctx.Err(); err != nil {
				return point, err
			}
			stepStart := time.Now()
			loss, err := l.Run(batch)
			if err == nil {
				err = l.adam.Step(t.rate(l), clip, t.Epochs*len(batches))
			}
			if err != nil {
				return point, err
			}
			l.moveAverage(point.Epoch, i+1, len(batches))
			t.stepping += time.Since(stepStart)
			for _, example := range batch {
				done, t.tokens = done+l.Tokens(example), t.tokens+l.Tokens(example)
			}
			sum += loss
			point.Loss = sum / float64(done)
			if point.Loss > diverged {
				return point, fmt.Errorf("epoch %d: training has diverged, to a loss of %.2g a token; try a lower learning rate",
					point.Epoch, point.Loss)
			}
			t.report(point, min(1, float64(done)/float64(all)), time.Since(start))
		}
	}
	return point, nil
}

func (t *Training) report(point Epoch, done float64, inEpoch time.Duration) {
	if t.Progress == nil {
		return
	}
	left := 0.0 // tokens
	for _, l := range t.learners {
		left += max(0, float64(t.lastEpoch(l)-point.Epoch+1)-done) * float64(l.tokens)
	}
	t.Progress(Progress{
		Epoch: point.Epoch, Epochs: t.Epochs, Done: done, Loss: point.Loss, Curve: slices.Clip(t.Curve),
		TokensPerSecond: t.Speed(), Teachers: t.Teachers, NoDevF1: t.NoDevF1,
		Left: time.Duration(left / float64(t.tokens) * float64(t.spent+inEpoch)),
	})
}
