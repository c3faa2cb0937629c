package train

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"github.com/tagloom/tagloom/nerlib/internal/nn"
	"github.com/tagloom/tagloom/nerlib/score"
)

// An Objective is the cost of some weights on numbered examples.
type Objective interface {
	Weights() nn.Weights
	// Examples returns those of one epoch, in any order. Each call returns as many.
	Examples(*rand.Rand) []int32
	Tokens(example int32) int
	Cost() (*nn.Graph, *nn.Node)
	// Run runs the graph on a batch, which it may reorder, and returns the sum of the losses.
	Run(batch []int32) (float64, error)
}

// An Evaluation scores the weights, as they now are, on dev data.
type Evaluation func(context.Context) (score.Counts, error)

// A learner lowers one objective.
type learner struct {
	Objective
	evaluation    Evaluation
	adam          *nn.Adam
	tolerance     int
	keepsLast     bool // whatever the dev data says
	steps, tokens int  // in an epoch
	enough        int  // the fewest steps that an epoch may have
	reserved      bool // see reserve

	best, average nn.Weights // the average is nil unless it is asked for
	standing
}

// standing is how a learner has done on the dev data.
type standing struct {
	Best      score.Counts `json:"best"` // of the epoch that is kept
	BestEpoch int          `json:"best_epoch"`
	LastGain  int          `json:"last_gain"`     // patience counts from this epoch
	Peak      float64      `json:"peak,omitzero"` // the highest F1 so far, if that is above the kept epoch's
}

// batches returns an epoch's batches: one pass through the examples, or as many as it takes to have enough steps.
func (l *learner) batches(rng *rand.Rand, size int) [][]int32 {
	batches := l.pass(rng, size)
	for len(batches) > 0 && len(batches) < l.enough {
		batches = append(batches, l.pass(rng, size)...)
	}
	return batches
}

// pass returns all the examples, those of like length together, in random order.
func (l *learner) pass(rng *rand.Rand, size int) [][]int32 {
	examples := l.Examples(rng)
	Shuffle(rng, examples)
	slices.SortStableFunc(examples, func(a, b int32) int { return cmp.Compare(l.Tokens(a), l.Tokens(b)) })
	batches := slices.Collect(slices.Chunk(examples, size))
	Shuffle(rng, batches)
	return batches
}

func (l *learner) tokensOf(batches [][]int32) (tokens int) {
	for _, example := range slices.Concat(batches...) {
		tokens += l.Tokens(example)
	}
	return tokens
}

// reserve runs the graph once on the largest batch, and changes no weight. Its matrices then have their full size at once,
// where growing from batch to batch would leave a trail of smaller ones. A very short training is not worth the extra step.
func (l *learner) reserve(batches [][]int32, epochs int) {
	const leastSteps = 100
	if l.reserved || epochs*len(batches) < leastSteps {
		return
	}
	l.reserved = true
	largest := slices.MaxFunc(batches, func(a, b []int32) int { return l.tokensOf([][]int32{a}) - l.tokensOf([][]int32{b}) })
	graph, _ := l.Cost()
	graph.Seed(rand.New(rand.NewPCG(0, 0)))
	_, _ = l.Run(slices.Clone(largest)) // the batch's own step will meet any error again
}

// Shuffle puts a list in random order.
func Shuffle[E any](rng *rand.Rand, s []E) {
	rng.Shuffle(len(s), func(i, j int) { s[i], s[j] = s[j], s[i] })
}

// moveAverage is called after each step, with how many of the epoch's steps are done.
// Eight times an epoch, the average moves 1/epoch of the way to the weights, so it
// is a mean of about the last ninth of training. Fewer steps make longer moves.
func (l *learner) moveAverage(epoch, done, steps int) {
	const often = 8
	times := min(often, steps)
	if l.average != nil && done*times/steps > (done-1)*times/steps {
		l.average.MoveToward(l.Weights(), min(1, often/float32(times*epoch)))
	}
}

// evaluate scores the weights, or their average, and keeps them unless an earlier epoch was clearly better.
// Later weights are usually the better ones, and a few dev entities more or less are chance.
func (l *learner) evaluate(ctx context.Context, epoch int) (score.Counts, error) {
	if l.average != nil {
		l.Weights().Swap(l.average)
		defer l.Weights().Swap(l.average)
	}
	dev, err := l.evaluation(ctx)
	if err != nil {
		return dev, err
	}
	// A network that finds nothing yet has not stalled: it has not started.
	peak := max(l.Peak, l.Best.F1())
	if dev.F1() > peak || peak == 0 {
		l.LastGain = epoch
	}
	if l.keepsLast || dev.F1() >= peak-float64(l.tolerance)/float64(max(1, dev.Gold)) {
		l.Best, l.BestEpoch, l.Peak = dev, epoch, 0
		l.best.CopyFrom(l.Weights())
	}
	if peak > l.Best.F1() {
		l.Peak = peak
	}
	return dev, nil
}
