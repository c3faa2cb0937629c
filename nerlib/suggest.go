package nerlib

import (
	"cmp"
	"context"
	"runtime"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib/internal/model"
	"github.com/tagloom/tagloom/nerlib/internal/plan"
	"github.com/tagloom/tagloom/nerlib/internal/probe"
)

// ScoutOptions say how to train probes: the quick models, each of one corpus,
// that [Suggest] and [FindSuspects] tag text with. The zero value works.
type ScoutOptions struct {
	// Config has other defaults here: Rate 0.008, Dropout 0.3, Hidden 50, Batch 16
	// or less in a small corpus, and as many Epochs, up to 30, as make 600,000 tokens.
	// Of its other fields, only Vectors, Encoder, Tune, Precision, Patience, Seed, Threads and Progress are used.
	Config
	// Starting is called before each probe, counting from 0.
	Starting func(probe, probes int)
	// Train stands in for [Train]. A workspace sets it, to remember the probes.
	Train func(context.Context, Config, ...*data.Corpus) (*Model, error)
}

func (o ScoutOptions) probes() probe.Options {
	config := Config{
		Kind: Hier, Vectors: o.Vectors, Encoder: o.Encoder, Tune: o.Tune, Precision: o.Precision, Epochs: o.Epochs, Patience: o.Patience,
		Rate: o.Rate, Batch: o.Batch, Dropout: o.Dropout, Hidden: o.Hidden, Seed: o.Seed, Threads: o.Threads, Progress: o.Progress,
		role: plan.Probe,
	}
	train := o.Train
	if train == nil {
		train = Train
	}
	return probe.Options{
		Train: func(ctx context.Context, c *data.Corpus) (*model.Model, error) {
			m, err := train(ctx, config, c)
			if err != nil {
				return nil, err
			}
			return m.core, nil
		},
		Starting: o.Starting, Seed: o.Seed, Threads: cmp.Or(o.Threads, runtime.GOMAXPROCS(0)), Encoder: o.Encoder.model(), Precision: o.Precision,
	}
}

// A Suggestion is a Hierarchy that was found from data. It lists the Relations that the hierarchy holds, those that are
// only Offered because their evidence is weak, and the labels that are Unrelated to any other.
type Suggestion = probe.Suggestion

// A Relation says that label A is the same as label B, or lies under it, as its Kind has it.
// Support, from 0 to 1, is how much of A both corpora show to be B.
type Relation = probe.Relation

// An Overlap counts a label's Mentions, and those among them that are Shared with another label.
type Overlap = probe.Overlap

// The kinds of relation.
const (
	Same  = probe.Same
	Under = probe.Under
)

// Suggest proposes a hierarchy for corpora whose tag-sets differ. It trains a probe
// on each, tags the others with it, and relates the labels that fall on the same
// mentions. How labels are spelt plays no part.
//
// It reads each corpus's train and dev splits, or the split that is selected.
func Suggest(ctx context.Context, opts ScoutOptions, corpora ...*data.Corpus) (*Suggestion, error) {
	return probe.Suggest(ctx, opts.probes(), corpora...)
}
