package encoder

import (
	"context"
	"errors"
	"slices"

	"github.com/tagloom/tagloom/nerlib/internal/nn"
	"github.com/tagloom/tagloom/nerlib/internal/pretrained"
	"github.com/tagloom/tagloom/nerlib/internal/simd"
	"github.com/tagloom/tagloom/nerlib/internal/transformer"
)

// A cachedPass is for training. It reads each batch's frozen states from the cache, and runs the tuned layers on them.
type cachedPass struct {
	*Transformer
	PassOptions
	config   transformer.Config // if any layer is tuned
	relative simd.Matrix        // the embeddings of relative positions, if the tuned layers have any
	cached   *pretrained.Cached

	words    simd.Matrix // the frozen layers' share of each word's state
	subwords simd.Matrix // what goes into the lowest tuned layer
	starts   []int       // of each window among the subwords, and their end
	terms    []nn.Term   // a tuned layer's share of each word's state
	records  [][]uint16  // by thread
}

func (p *cachedPass) Read(ctx context.Context, text *Text) (err error) {
	if len(p.tuned) > 0 {
		p.config, err = p.model.Config(ctx)
	}
	if len(p.tuned) > 0 && err == nil {
		p.relative, err = p.model.Relative(ctx)
	}
	if err == nil {
		p.cached, err = p.model.Cache(ctx, text.Words(), pretrained.Request{Tune: len(p.tuned), Precision: p.Precision, Threads: p.Threads})
	}
	return err
}

func (p *cachedPass) Build(g *nn.Graph, b *Batch) *nn.Node {
	p.words.Cols, p.subwords.Cols, p.records = p.norm.Cols, p.norm.Cols, make([][]uint16, g.Threads)
	g.OnClose(p.cached.Close)
	g.Load(func() error { return p.load(g, b) })
	states := g.Constant(&p.words)
	if len(p.tuned) > 0 {
		x := g.Constant(&p.subwords)
		for i, weights := range p.tuned {
			x = g.Block(x, p.config.Block(p.config.Layers-len(p.tuned)+i), weights, &p.starts, &p.relative)
			states = g.Gathered(states, x, &p.terms)
		}
	}
	return p.head(g, states, b)
}

func (p *cachedPass) load(g *nn.Graph, b *Batch) error {
	width, layers, scale := p.norm.Cols, float32(p.model.Reference().Layers), p.model.Reference().StateScale()
	firsts, errs := p.layOut(b, scale/layers), make([]error, len(b.Passages))
	p.words.Resize(b.Rows(), width)
	p.subwords.Resize(firsts[len(b.Passages)], width)
	g.Each(len(b.Passages), func(i, thread int) {
		words, subwords := b.Lengths[i], firsts[i+1]-firsts[i]
		record := slices.Grow(p.records[thread][:0], (words+subwords)*width)[:(words+subwords)*width]
		p.records[thread], errs[i] = record, p.cached.Get(int(b.Passages[i]), record)
		setRows(p.words, b, i, record)
		for t := 0; t < words && subwords > 0; t++ {
			row := p.words.Row(b.Row(i, t))
			simd.Scale(row, row, 1-float32(len(p.tuned))/layers)
		}
		for k := range subwords {
			row := p.subwords.Row(firsts[i] + k)
			simd.FromHalf(row, record[(words+k)*width:])
			simd.Scale(row, row, 1/scale)
		}
	})
	return errors.Join(errs...)
}

// layOut sets the starts and the terms. It returns each passage's first row among the subwords, and their end.
func (p *cachedPass) layOut(b *Batch, share float32) (firsts []int) {
	firsts, p.starts, p.terms = make([]int, len(b.Passages)+1), append(p.starts[:0], 0), p.terms[:0]
	for i := 0; i < len(b.Passages) && len(p.tuned) > 0; i++ {
		layout, before := p.cached.Layouts[b.Passages[i]], len(p.starts)-1
		for k, window := range layout.Windows {
			p.starts = append(p.starts, p.starts[before+k]+len(window))
		}
		for _, run := range layout.Runs {
			start := p.starts[before+run.Window]
			p.terms = append(p.terms, nn.Term{Row: b.Row(i, run.Word), From: start + run.From, To: start + run.To, Weight: share * run.Share})
		}
		firsts[i+1] = p.starts[len(p.starts)-1]
	}
	return firsts
}
