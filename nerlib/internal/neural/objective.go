package neural

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gorgonia.org/tensor"

	"github.com/tagloom/tagloom/nerlib/crf"
	"github.com/tagloom/tagloom/nerlib/internal/encoder"
	"github.com/tagloom/tagloom/nerlib/internal/fastcrf"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
	"github.com/tagloom/tagloom/nerlib/internal/nn"
	"github.com/tagloom/tagloom/nerlib/internal/simd"
	"github.com/tagloom/tagloom/nerlib/internal/tagger"
	"github.com/tagloom/tagloom/nerlib/internal/transformer"
)

// Examples are training passages, with what is known of their tokens' labels.
type Examples struct {
	encoder.Text
	Precision transformer.Precision // of a pretrained encoder
	Targets   []Target              // by passage, except for the recased copies
	Inner     int                   // how many inner CRFs the network has
	Rehearse  int                   // how many of the rehearsed passages an epoch takes

	originals []int32 // by recased copy: the passage that it is a copy of
	recasing  float64 // the probability that an epoch takes a copy in place of its original
}

// A Target is a passage's supervision for one of a network's heads.
type Target struct {
	Head      int
	Evidence  lattice.Evidence
	band      *lattice.Band
	rehearsed bool
	uncased   int32         // the passage that is its copy, or 0
	sentences []int         // their lengths; the CRF takes one at a time
	inner     []lattice.Run // the evidence for the inner CRFs, by tokens of the passage
}

// Add appends a passage, with the evidence of its gold spans.
func (e *Examples) Add(passage tagger.Passage, gold *lattice.Supervision, head int, rehearsed bool) {
	var words []int32
	target := Target{Head: head, band: gold.Band, rehearsed: rehearsed}
	for _, s := range passage {
		if len(s.Tokens) > 0 {
			words, target.sentences = e.Number(words, s), append(target.sentences, len(s.Tokens))
			for _, run := range gold.AgreeWithin(s, e.Inner) {
				run.Start += len(target.Evidence)
				target.inner = append(target.inner, run)
			}
			target.Evidence = append(target.Evidence, gold.AgreeWith(len(s.Tokens), lattice.Outer(s))...)
		}
	}
	if len(words) > 0 {
		e.Passages, e.Targets = append(e.Passages, words), append(e.Targets, target)
	}
}

// And adds evidence that has a row for each token of all the passages.
func (e *Examples) And(more lattice.Evidence) {
	var all lattice.Evidence
	for _, target := range e.Targets {
		all = append(all, target.Evidence...)
	}
	all = all.And(more)
	for i, words := range e.Passages[:len(e.Targets)] {
		e.Targets[i].Evidence, all = all[:len(words)], all[len(words):]
	}
}

// An Objective is a network's loss on batches of examples, log Z - log Z_y, as a node of a graph.
// The forward pass computes its gradient too.
type Objective struct {
	net      *Network
	weights  nn.Weights // those that training changes
	examples *Examples
	graph    *nn.Graph
	cost     *nn.Node
	batch    encoder.Batch
	scale    float64 // of the cost, against the sum of the losses

	transitions []*crf.Transitions // by head
	workers     []worker           // by thread
	shares      []share            // by passage of the batch
	dScores     simd.Matrix
}

type worker struct {
	fastcrf.Loss
	cells     []float64
	emissions [][]float64
}

type share struct {
	loss         float64
	penalty      float64 // its weight; see band.go
	err          error
	dTransitions simd.Matrix // the head's, and below them those of each inner CRF if the passage has evidence for any
}

// NewObjective adds the network and its loss to a training graph. The cost is a batch's summed loss over batchSize.
func NewObjective(ctx context.Context, g *nn.Graph, net *Network, examples *Examples, batchSize int) (*Objective, error) {
	o := &Objective{net: net, weights: net.trainable(), examples: examples, graph: g, scale: 1 / float64(batchSize)}
	pass := net.Encoder.NewPass(encoder.PassOptions{Threads: g.Threads, Training: true, Precision: examples.Precision})
	if err := pass.Read(ctx, &examples.Text); err != nil {
		return nil, err
	}
	weight := func(w *nn.Weight) *nn.Node { return net.trainingNode(g, w) }
	o.apply(net.scores(g, pass, &o.batch, weight), weight(net.transitions))
	return o, nil
}

// apply makes the loss the cost itself, so its gradient nodes take the gradient of the cost to be 1.
func (o *Objective) apply(scores, transitions *nn.Node) {
	g := o.graph
	o.transitions, o.workers = o.net.allTransitions(), make([]worker, g.Threads)
	byScores := func(out *simd.Matrix, _ []simd.Matrix) { *out = o.dScores }
	o.cost = g.Apply("loss", tensor.ScalarShape(), o.forward, func(*nn.Node) []*nn.Node {
		return []*nn.Node{
			g.Apply("loss/scores", scores.Shape(), byScores, nil, o.cost),
			g.Apply("loss/transitions", transitions.Shape(), o.byTransitions, nil, o.cost),
		}
	}, scores, transitions)
}

func (o *Objective) Cost() (*nn.Graph, *nn.Node) { return o.graph, o.cost }
func (o *Objective) Weights() nn.Weights         { return o.weights }
func (o *Objective) Tokens(example int32) int    { return len(o.examples.Passages[example]) }

// Examples returns the examples of an epoch: all that are new, and a sample of those that are rehearsed.
func (o *Objective) Examples(rng *rand.Rand) (all []int32) {
	var rehearsed []int32
	for i, target := range o.examples.Targets {
		if target.rehearsed {
			rehearsed = append(rehearsed, int32(i))
		} else {
			all = append(all, int32(i))
		}
	}
	rng.Shuffle(len(rehearsed), func(i, j int) { rehearsed[i], rehearsed[j] = rehearsed[j], rehearsed[i] })
	return o.examples.recased(append(all, rehearsed[:min(len(rehearsed), o.examples.Rehearse)]...), rng)
}

// Run runs the graph on a batch of examples, which it reorders, and returns the sum of their losses.
func (o *Objective) Run(batch []int32) (float64, error) {
	o.batch.Set(&o.examples.Text, batch)
	if err := o.graph.Run(); err != nil {
		return 0, err
	}
	sum, err := o.sum()
	if err != nil || math.IsNaN(sum) || math.IsInf(sum, 0) {
		return 0, errors.Join(nn.ErrNotFinite, err)
	}
	return sum, nil
}

func (o *Objective) sum() (sum float64, err error) {
	for _, s := range o.shares[:len(o.batch.Passages)] {
		sum, err = sum+s.loss, errors.Join(err, s.err)
	}
	return sum, err
}

func (o *Objective) forward(cost *simd.Matrix, in []simd.Matrix) {
	for head, transitions := range o.transitions {
		fastcrf.Table(transitions).Reset(o.net.transitionScore(in[1], head), func(n int, do func(from, to int)) { o.graph.Split(n, 16, do) })
	}
	o.dScores.Resize(in[0].Rows, in[0].Cols)
	for len(o.shares) < len(o.batch.Passages) {
		o.shares = append(o.shares, share{})
	}
	o.weighBands(in[0])
	o.graph.Each(len(o.batch.Passages), func(i, thread int) { o.shares[i].err = o.passage(i, in[0], &o.workers[thread]) })
	sum, _ := o.sum()
	cost.Resize(1, 1)
	cost.Data[0] = float32(sum * o.scale)
}

// emissions returns the emission scores of passage i of the batch, in the worker's memory.
func (o *Objective) emissions(i int, scores simd.Matrix, w *worker) [][]float64 {
	target := o.examples.target(o.batch.Passages[i])
	S, T := o.net.Heads[target.Head].Forms(), len(target.Evidence)
	w.cells = slices.Grow(w.cells[:0], T*S)[:T*S]
	w.emissions = slices.AppendSeq(w.emissions[:0], slices.Chunk(w.cells, S))
	o.net.emit(w.emissions, scores, &o.batch, i, target.Head)
	return w.emissions
}

// passage computes the loss and the gradient of passage i of the batch.
func (o *Objective) passage(i int, scores simd.Matrix, w *worker) error {
	target, share, emissions := o.examples.target(o.batch.Passages[i]), &o.shares[i], o.emissions(i, scores, w)
	S := o.net.Heads[target.Head].Forms()
	share.loss = 0
	share.dTransitions.Resize((1+min(1, len(target.inner))*o.examples.Inner)*(S+1), S+1)
	clear(share.dTransitions.Data)
	for t := range emissions {
		clear(o.dScores.Row(o.batch.Row(i, t)))
	}

	// add adds the gradient of the loss of the evidence for one run of a CRF, times a weight. emissions are that run's.
	add := func(depth, at int, emissions [][]float64, evidence fastcrf.Discounts, weight float64) (float64, error) {
		first := o.net.firstColumn(target.Head + depth)
		loss, err := w.Compute(emissions[:len(evidence)], o.transitions[target.Head+depth], nil, evidence)
		if err != nil {
			return 0, err
		}
		scale := weight * o.scale
		for t := range evidence {
			addScaled(o.dScores.Row(o.batch.Row(i, at+t))[first:][:S], w.DEmissions(t), scale)
		}
		for from := crf.Edge; from < S; from++ {
			addScaled(share.dTransitions.Row(depth*(S+1)+edgeLast(from, S)), w.DTransitions(from), scale)
		}
		return loss, nil
	}
	at := 0
	for _, n := range target.sentences {
		loss, err := add(0, at, emissions[at:], fastcrf.Discounts(target.Evidence[at:at+n]), 1)
		if err == nil && target.band != nil && share.penalty != 0 {
			_, err = add(0, at, emissions[at:], outside(target.band, n), share.penalty)
		}
		if err != nil {
			return err
		}
		share.loss, at = share.loss+loss, at+n
	}
	for _, run := range target.inner {
		first := o.net.firstColumn(target.Head + run.Depth)
		for t := range run.Evidence {
			for form, x := range scores.Row(o.batch.Row(i, run.Start+t))[first:][:S] {
				emissions[t][form] = float64(x)
			}
		}
		loss, err := add(run.Depth, run.Start, emissions, fastcrf.Discounts(run.Evidence), 1)
		if err != nil {
			return err
		}
		share.loss += loss
	}
	return nil
}

func addScaled(sum []float32, gradient []float64, scale float64) {
	const big = 1 << 12 // adding it rounds away what would lead to denormal numbers
	for i, x := range gradient[:len(sum)] {
		sum[i] += float32((x + big - big) * scale)
	}
}

func (o *Objective) byTransitions(out *simd.Matrix, _ []simd.Matrix) {
	out.Resize(o.net.transitions.Rows, o.net.transitions.Cols)
	clear(out.Data)
	o.graph.Split(out.Cols, 1, func(from, to int) {
		for i, passage := range o.batch.Passages {
			own := o.shares[i].dTransitions
			for depth := range own.Rows / own.Cols {
				sum := o.net.headTransitions(*out, o.examples.target(passage).Head+depth)
				for row := from; row < min(to, sum.Rows); row++ {
					nn.AddTo(sum.Row(row), own.Row(depth*own.Cols+row))
				}
			}
		}
	})
}
