package network

import (
	"cmp"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gorgonia.org/gorgonia"
)

// ErrNotFinite means that the loss or its gradient is infinite or not a number.
var ErrNotFinite = errors.New("the loss is no longer a finite number")

// Settings say how a Trainer learns.
type Settings struct {
	Rate    float64 // Adam's
	Clip    float64 // the largest norm of a gradient
	Dropout float64
	Batch   int // what a batch's summed loss is divided by
	Threads int
}

// A Trainer changes a network's weights, a batch at a time.
type Trainer struct {
	encoder  *encoder
	words    []Word
	settings Settings

	spellings selection // the distinct words of the batch
	sorter    sorter
	speller   speller
	packing   packing
	tokens    []int32 // by packed row: its word
	noise     noise
	loss      crfLoss
	gradients []gorgonia.ValueGrad
	solver    *adam
}

// NewTrainer returns a trainer for sentences made of the given words. Close it after use.
func NewTrainer(net *Network, words []Word, settings Settings) (*Trainer, error) {
	t := &Trainer{words: words, settings: settings, speller: speller{net: net}}
	t.loss = crfLoss{net: net, packing: &t.packing, divisor: float64(settings.Batch)}
	e := newEncoder(net, newPool(settings.Threads), &t.noise)
	t.encoder, t.solver = e, newAdam(net, e.pool, settings)

	cost := e.loss(e.sentences(e.words(&t.speller), &t.packing), e.weight(net.transitions), &t.loss)
	learnt := slices.DeleteFunc(slices.Clone(t.solver.weights), func(w *weights) bool { return w.Rows == 0 })
	var nodes gorgonia.Nodes
	for _, w := range learnt {
		nodes = append(nodes, e.weights[w.param])
	}
	gradients, err := gorgonia.Grad(cost, nodes...)
	if err != nil {
		t.Close()
		return nil, err
	}
	selections := map[*param]*selection{net.chars: &t.speller.chars, net.words: &t.speller.vectors}
	for i, w := range learnt {
		w.gradient, w.selection = gradients[i], selections[w.param]
		t.gradients = append(t.gradients, w)
	}
	return t, nil
}

// Close stops the trainer's threads.
func (t *Trainer) Close() { t.encoder.pool.close() }

// Seed sets the source of all chance in the steps that follow.
func (t *Trainer) Seed(r *rand.Rand) {
	shape := t.encoder.net.shape
	t.noise.reset(t.settings.Dropout, max(shape.WordDim+2*charHidden, 2*shape.Hidden), r)
}

// Step learns from a batch, which it reorders. It returns the sum of the losses.
func (t *Trainer) Step(batch []Example) (float64, error) {
	if err := t.differentiate(batch); err != nil {
		return 0, err
	}
	return t.loss.sum, t.solver.Step(t.gradients)
}

func (t *Trainer) differentiate(batch []Example) error {
	slices.SortStableFunc(batch, func(a, b Example) int { return cmp.Compare(len(b.Words), len(a.Words)) })
	t.packing.reset(len(batch), func(i int) int { return len(batch[i].Words) })
	t.tokens = t.packing.fill(t.tokens, func(i, at int) int32 { return batch[i].Words[at] })

	t.spellings.reset(len(t.words))
	for _, word := range t.tokens {
		t.spellings.add(word)
	}
	t.sorter.longestFirst(t.words, t.spellings.ids)
	for i, word := range t.spellings.ids {
		t.spellings.place[word] = int32(i + 1)
	}
	t.speller.reset(t.words, t.spellings.ids)
	for _, word := range t.tokens {
		t.speller.add(int(t.spellings.add(word)), t.words, word, t.noise.places.Float32() < t.words[word].Drop)
	}
	t.speller.load(t.words)

	t.loss.examples = batch
	if err := t.encoder.run(); err != nil {
		return err
	}
	if t.loss.err != nil || math.IsNaN(t.loss.sum) || math.IsInf(t.loss.sum, 0) {
		return errors.Join(ErrNotFinite, t.loss.err)
	}
	return nil
}

// State returns views of what the solver remembers, to store or to restore.
func (t *Trainer) State(prefix string) (tensors []Tensor, steps *int) {
	for _, w := range t.solver.weights {
		tensors = append(tensors, Tensor{prefix + "mean." + w.name, w.mean}, Tensor{prefix + "square." + w.name, w.square})
	}
	return tensors, &t.solver.steps
}
