package encoder

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"

	"github.com/tagloom/tagloom/nerlib/internal/nn"
	"github.com/tagloom/tagloom/nerlib/internal/pretrained"
	"github.com/tagloom/tagloom/nerlib/internal/simd"
	"github.com/tagloom/tagloom/nerlib/internal/transformer"
)

// Transformer is a pretrained transformer under one BiLSTM. A word is the mean of
// its subwords' states over all layers, normalised. The top layers may be fine-tuned.
type Transformer struct {
	model   *pretrained.Model
	weights nn.Weights
	tuned   []nn.Weights // by layer, lowest first
	lstm    nn.LSTM
	norm    simd.Matrix // a gain of 1 and a bias of 0, since the layer above would absorb any others

	mu     sync.Mutex
	packed map[transformer.Precision]*pretrained.Runner // with the tuned layers as they were at the last Refresh
}

// NewTransformer returns an encoder whose weights are all zero. It needs none of the model's files yet.
func NewTransformer(model *pretrained.Model, tune, hidden int) *Transformer {
	r := model.Reference()
	e := &Transformer{model: model, norm: simd.NewMatrix(2, r.Width), packed: map[transformer.Precision]*pretrained.Runner{}}
	for layer := r.Layers - tune; layer < r.Layers; layer++ {
		e.tuned = append(e.tuned, e.weights.AddBlock(fmt.Sprint("tuned", layer), r.Block(layer)))
	}
	e.lstm = e.weights.AddLSTM("layer1", r.Width, hidden)
	for j := range r.Width {
		e.norm.Row(0)[j] = 1
	}
	return e
}

func (e *Transformer) Width() int             { return 2 * e.lstm.State.Rows }
func (e *Transformer) Weights() nn.Weights    { return e.weights }
func (e *Transformer) Vocabulary() Vocabulary { return Vocabulary{} }

func (e *Transformer) Initialize(ctx context.Context, rng *rand.Rand) error {
	e.lstm.Randomize(rng)
	for i, weights := range e.tuned {
		layer, err := e.model.Layer(ctx, e.model.Reference().Layers-len(e.tuned)+i)
		if err != nil {
			return err
		}
		for k, w := range weights {
			copy(w.Data, layer[k].Data)
		}
	}
	return nil
}

func (e *Transformer) Refresh() {
	e.mu.Lock()
	defer e.mu.Unlock()
	clear(e.packed)
}

func (e *Transformer) NewPass(r PassOptions) Pass {
	if r.Training {
		return &cachedPass{Transformer: e, PassOptions: r}
	}
	return &statesPass{Transformer: e, PassOptions: r}
}

// head adds the layers above the words' states: LayerNorm, dropout and a BiLSTM.
func (e *Transformer) head(g *nn.Graph, states *nn.Node, b *Batch) *nn.Node {
	const epsilon = 1e-5
	return g.LSTM(g.Dropout(g.LayerNorm(states, g.Constant(&e.norm), epsilon)), e.lstm, &b.Packing)
}

// setRows gives passage i of a batch its rows of m.
func setRows(m simd.Matrix, b *Batch, i int, states []uint16) {
	for t := range b.Lengths[i] {
		simd.FromHalf(m.Row(b.Row(i, t)), states[t*m.Cols:])
	}
}

// runner returns the transformer with its tuned layers, if it has any.
func (e *Transformer) runner(ctx context.Context, r PassOptions) (runner *pretrained.Runner, err error) {
	options := transformer.Options{Precision: r.Precision, Threads: r.Threads}
	if len(e.tuned) == 0 {
		return e.model.Runner(ctx, options)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.packed[r.Precision] == nil || e.packed[r.Precision].Stale() {
		options.Tuned = make([]transformer.Layer, len(e.tuned))
		for i, weights := range e.tuned {
			for _, w := range weights {
				options.Tuned[i] = append(options.Tuned[i], w.Matrix)
			}
		}
		e.packed[r.Precision], err = e.model.Runner(ctx, options)
	}
	return e.packed[r.Precision], err
}

// A statesPass holds the states of a whole text.
type statesPass struct {
	*Transformer
	PassOptions
	text *Text
}

func (p *statesPass) Read(ctx context.Context, text *Text) error {
	p.text = text
	if text.states != nil && len(p.tuned) == 0 { // another of Indep's networks has read it
		return nil
	}
	passages := text.Words()
	text.states = make([][]uint16, len(passages))
	if p.Keep && len(p.tuned) == 0 {
		return p.readCached(ctx, passages)
	}
	runner, err := p.runner(ctx, p.PassOptions)
	if err != nil {
		return err
	}
	return runner.States(ctx, passages, p.Threads, func(i int, states []uint16) error {
		text.states[i] = states
		return nil
	})
}

func (p *statesPass) readCached(ctx context.Context, passages [][]string) error {
	cached, err := p.model.Cache(ctx, passages, pretrained.Request{Precision: p.Precision, Threads: p.Threads})
	if err != nil {
		return err
	}
	defer cached.Close()
	return nn.Share(p.Threads, len(passages), func(i, _ int) error {
		p.text.states[i] = make([]uint16, len(passages[i])*p.norm.Cols)
		return cached.Get(i, p.text.states[i])
	})
}

func (p *statesPass) Build(g *nn.Graph, b *Batch) *nn.Node {
	states := &simd.Matrix{Cols: p.norm.Cols}
	g.BeforeRun(func() {
		states.Resize(b.Rows(), states.Cols)
		for i, passage := range b.Passages {
			setRows(*states, b, i, p.text.states[passage])
		}
	})
	return p.head(g, g.Constant(states), b)
}
