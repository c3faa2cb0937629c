package experiment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/dataset"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/internal/exact"
	"github.com/tagloom/tagloom/nerlib/workspace"
)

// The sides of [Active].
const (
	Chosen Side = "chosen" // the sentences that [nerlib.Model.Next] chose
	Random Side = "random" // as many tokens, drawn at random
	Whole  Side = "whole"  // the whole corpus
)

// A Point is the F1 of a model after so many tokens have been labelled, as a mean over seeds.
type Point struct {
	Model    string `json:"model"`
	Strategy Side   `json:"strategy"` // Chosen or Random
	Tokens   int    `json:"tokens"`   // at most, since sentences are labelled whole
	nerlib.Estimate
	// OfWhole is its share of the F1 that the whole corpus gives, once that is known.
	OfWhole float64 `json:"of_whole,omitempty"`
}

// A replay describes a job that simulates annotation: it labels its corpus batch by batch, and has a test after each batch.
type replay struct {
	Strategy Side  `json:"strategy"`
	Tokens   []int `json:"tokens"` // that are labelled after each batch
}

// Active simulates active learning on a labelled corpus, and stores the run under a name.
//
// The train split is the pool, and its labels stand in for the annotator. The first batch is drawn
// at random. Each later one is chosen by the model of those before it or, for comparison, drawn at
// random too. Every model is trained from scratch on the labelled sentences alone, with no dev split, and
// is scored on the test split. A model of the whole corpus is scored for comparison.
func Active(ctx context.Context, w *workspace.Workspace, name string, opts Options, corpus *data.Corpus) (*Results, error) {
	p, err := newPlanner(w, "active", opts, []*data.Corpus{corpus}, nerlib.Hier)
	if err != nil {
		return nil, err
	}
	whole := p.pin(corpus)
	gold, err := corpus.Select(data.Test)
	if err == nil {
		gold, err = p.gold(gold)
	}
	if err != nil {
		return nil, err
	}
	budget, steps := cmp.Or(opts.Budget, whole.Tokens/4), cmp.Or(opts.Steps, 5)
	switch {
	case corpus.Stats().Splits[data.Train].Entities == 0 || dataset.IsPartial(corpus):
		return nil, fmt.Errorf("the train split of %s must be fully labelled, since its labels stand in for the annotator", corpus)
	case budget > whole.Tokens:
		return nil, fmt.Errorf("the budget is %d tokens, and %s has only %d to label", budget, corpus, whole.Tokens)
	case steps < 1 || steps > 100 || budget < steps:
		return nil, errors.New("there may be from 1 to 100 steps, and the budget must have tokens for each")
	}
	var marks []int
	for step := range steps {
		marks = append(marks, budget*(step+1)/steps)
	}
	for _, kind := range p.opts.Models {
		test := p.pin(gold)
		p.add(Cell{Model: string(kind), Test: corpus.Name, Side: Whole, Tokens: whole.Tokens}, kept(kind, whole), test)
		for _, strategy := range []Side{Chosen, Random} {
			j := job{training: training{Kind: kind, Train: []view{whole}, Replay: &replay{strategy, marks}}, Part: string(strategy) + " sentences"}
			for step, tokens := range marks {
				test.Step = step
				p.add(Cell{Model: string(kind), Test: corpus.Name, Side: strategy, Tokens: tokens}, j, test)
			}
		}
	}
	return p.run(ctx, name)
}

// replay runs a job that simulates annotation.
func (w *worker) replay(ctx context.Context, j job) (outcome, error) {
	o := outcome{Format: 1}
	config, corpora, errInputs := w.inputs(j.training)
	gold, errGold := w.corpus(j.Tests[0], data.Test)
	if err := cmp.Or(errInputs, errGold); err != nil {
		return o, err
	}
	train, err := corpora[0].Select(data.Train)
	if err != nil {
		return o, err
	}
	l := newLabelling(exact.Tokenize(train, data.ByClusters), j.Seed)
	var m *nerlib.Model
	for _, tokens := range j.Replay.Tokens {
		if m != nil && j.Replay.Strategy == Chosen {
			err = l.choose(ctx, m, tokens)
		} else {
			l.take(l.shuffled, tokens)
		}
		t, _, _ := findNothing(gold)
		if labelled := l.corpus(); err == nil && labelled.Stats().Entities > 0 {
			m, err = nerlib.Train(ctx, config, labelled)
		}
		if err == nil && m != nil {
			o.Settings, o.Epochs, o.Seconds = m.Info().Settings, len(m.Info().Curve), o.Seconds+m.Run().Time.Seconds()
			t, _, err = test(ctx, m, gold, j.Decode)
		}
		if err != nil {
			return o, err
		}
		o.Tests = append(o.Tests, t)
	}
	return o, nil
}

// A labelling is a pool, and those of its sentences whose labels have been revealed.
type labelling struct {
	pool      *data.Corpus
	sentences []data.Document // one each
	shuffled  []int
	done      []bool
	labelled  []data.Document
	tokens    int
}

func newLabelling(pool *data.Corpus, seed int64) *labelling {
	l := &labelling{pool: pool}
	for _, d := range pool.Documents {
		for i := range d.Sentences {
			l.sentences = append(l.sentences, d.Slice(i, i+1))
		}
	}
	l.shuffled, l.done = rand.New(rand.NewPCG(uint64(seed), 0)).Perm(len(l.sentences)), make([]bool, len(l.sentences))
	return l
}

// take labels sentences in an order, until the next would bring the tokens above a number.
func (l *labelling) take(order []int, tokens int) {
	for _, n := range slices.DeleteFunc(slices.Clone(order), func(n int) bool { return l.done[n] }) {
		size := len(l.sentences[n].Sentences[0].Tokens)
		if l.tokens+size > tokens {
			return
		}
		l.done[n], l.labelled, l.tokens = true, append(l.labelled, l.sentences[n]), l.tokens+size
	}
}

func (l *labelling) choose(ctx context.Context, m *nerlib.Model, tokens int) error {
	batch, err := m.Next(ctx, l.pool, nerlib.NextOptions{Options: nerlib.Options{Threads: 1}, Tokens: tokens - l.tokens,
		Done: func(n int, _ *data.Sentence) bool { return l.done[n] }})
	if err != nil {
		return err
	}
	var order []int
	for _, c := range batch.Sentences {
		order = append(order, c.Sentence)
	}
	l.take(order, tokens)
	return nil
}

func (l *labelling) corpus() *data.Corpus {
	c := *l.pool
	c.Documents, c.Scheme.Labels = l.labelled, l.pool.Labels()
	return &c
}

// curveOf returns the points of the results of Active.
func curveOf(results []Result) (curve []Point) {
	whole := map[string]float64{}
	for _, r := range results {
		switch r.Side {
		case Whole: // which comes first
			whole[r.Model] = r.F1
		case Chosen, Random:
			curve = append(curve, Point{Model: r.Model, Strategy: r.Side, Tokens: r.Tokens, Estimate: r.Estimate})
			if whole[r.Model] > 0 {
				curve[len(curve)-1].OfWhole = r.F1 / whole[r.Model]
			}
		default:
		}
	}
	return curve
}
