// Package fit carries out a plan: it trains the weights, and gives the model.
package fit

import (
	"context"
	"io"
	"slices"

	"github.com/tagloom/tagloom/nerlib/internal/encoder"
	"github.com/tagloom/tagloom/nerlib/internal/model"
	"github.com/tagloom/tagloom/nerlib/internal/neural"
	"github.com/tagloom/tagloom/nerlib/internal/plan"
	"github.com/tagloom/tagloom/nerlib/internal/pretrained"
	"github.com/tagloom/tagloom/nerlib/internal/tagger"
	"github.com/tagloom/tagloom/nerlib/internal/train"
)

// devTokens is how much of the dev corpora together calibrates a model at the end of its training.
const devTokens = 150_000

// Options are those parts of package nerlib's Config that change no weight. Each may be zero.
type Options struct {
	Draft      bool
	Progress   func(train.Progress)
	Checkpoint func(state io.WriterTo) error
	Resume     io.Reader
}

// A Result is a model, and how its training went.
type Result struct {
	Model           *model.Model
	ResumedFrom     int // the epochs that a checkpoint already had
	TokensPerSecond float64
}

// Train carries out a plan. If ctx ends after at least one epoch, it returns the best model so far together with the context's error.
func Train(ctx context.Context, p *plan.Plan, opts Options) (Result, error) {
	if p.Info.Kind == model.MaxEnt {
		return trainMaxEnt(ctx, p, opts)
	}
	if err := checkMemory(p); err != nil {
		return Result{}, err
	}
	f := &fitting{plan: p}
	defer f.close()
	if err := f.setUp(ctx, opts); err != nil {
		return Result{}, err
	}
	if err := f.useCheckpoints(opts); err != nil {
		return Result{}, err
	}
	resumedFrom := len(f.Curve)
	if err := cacheDev(ctx, p); err != nil {
		return Result{}, err
	}
	if err := f.askTeachers(ctx); err != nil {
		return Result{}, err
	}

	m, err := f.run(ctx)
	if err == nil && !opts.Draft {
		m, err = calibrated(context.WithoutCancel(ctx), m, p.Sources)
	}
	if m == nil {
		return Result{}, err
	}
	return Result{m, resumedFrom, f.Speed()}, err
}

// cacheDev computes a frozen encoder's states of the dev data now, since the end of an epoch cannot be stopped.
func cacheDev(ctx context.Context, p *plan.Plan) error {
	if p.Encoder == nil || p.Info.Tune > 0 {
		return nil
	}
	var dev tagger.Chunk
	for _, c := range p.Sources {
		dev.Passages = slices.AppendSeq(dev.Passages, p.Passages(c.Dev))
	}
	text := encoder.Text{Caseless: p.Info.Recased}
	neural.TextOf(&dev, &text)
	request := pretrained.Request{Precision: p.Info.Precision.Resolve(), Threads: p.Info.Settings.Threads}
	cached, err := p.Encoder.Cache(ctx, text.Words(), request)
	if err == nil {
		cached.Close() // the training holds the cache open
	}
	return err
}

func calibrated(ctx context.Context, m *model.Model, sources []plan.Source) (*model.Model, error) {
	var dev []model.Dev
	for _, c := range sources {
		dev = append(dev, model.Dev{Name: c.DevName(), Corpus: c.Dev, TagSet: c.TagSet})
	}
	return m.Calibrated(ctx, dev, devTokens, m.Info.Settings.Threads)
}
