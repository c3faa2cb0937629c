package nerlib

import (
	"context"
	"time"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib/internal/fit"
	"github.com/tagloom/tagloom/nerlib/internal/train"
)

// An Epoch is one point of a training curve: its number (Epoch, from 1), the Loss a token, and DevF1.
// Each of Indep's networks keeps its own best epoch, so its DevF1 is that of their best so far, together.
type Epoch = train.Epoch

// Progress is how far a training has come: the Epoch under way of at most Epochs, the share of it
// that is Done, its Loss so far, the Curve of those before it, TokensPerSecond, and the time Left.
// While Teachers is set, the figures are those of HierPlus's teachers. NoDevF1 is as in [Info].
// All of MaxEnt's training counts as one epoch, whose Done is a guess.
type Progress = train.Progress

// Train learns one model from corpora whose tag-sets may differ.
//
// It trains on each corpus's train split, or on the split that is selected. It
// keeps the latest epoch whose F1 on the dev splits is not clearly below the best.
// Each is scored in its own tag-set; where a corpus has none, a tenth of it is held out.
// Test splits are not read. A sample of the dev data then calibrates the
// model's probabilities, and sets what [Options.Recall] needs.
//
// If ctx ends after at least one epoch, Train returns the best model so far,
// marked unfinished, together with the context's error. The epochs of
// HierPlus's teachers do not count for that, though a checkpoint keeps them.
//
// MaxEnt has no epochs: it reads no dev split, holds nothing out, and gives no model if it is stopped.
func Train(ctx context.Context, config Config, corpora ...*data.Corpus) (*Model, error) {
	start := time.Now()
	p, err := config.plan(corpora)
	if err != nil {
		return nil, err
	}
	for _, warning := range p.Info.Warnings {
		if config.Warn != nil {
			config.Warn(warning)
		}
	}
	opts := fit.Options{Draft: config.Draft, Progress: config.Progress, Checkpoint: config.Checkpoint, Resume: config.Resume}
	result, err := fit.Train(ctx, p, opts)
	if result.Model == nil {
		return nil, err
	}
	return &Model{result.Model, Run{result.ResumedFrom, time.Since(start), result.TokensPerSecond}}, err
}

// A Run is what one call of [Train] did. It is not stored with the model.
type Run struct {
	ResumedFrom     int // the epochs that a checkpoint already had
	Time            time.Duration
	TokensPerSecond float64 // in the training steps alone
}

// Run returns what training did, or zeros for a model that was read from a file.
func (m *Model) Run() Run { return m.run }

// Fingerprint returns a name for everything that [Train] depends on: the text and labels
// that it would read, the hierarchy, the vectors, encoder or gazetteers, the settings but for the threads,
// and the version of the algorithm. On one machine, equal fingerprints give equal models.
func Fingerprint(config Config, corpora ...*data.Corpus) (string, error) {
	p, err := config.plan(corpora)
	if err != nil {
		return "", err
	}
	return p.Fingerprint(), nil
}
