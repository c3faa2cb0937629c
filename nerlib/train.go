package nerlib

import (
	"context"
	"time"

	"github.com/tagloom/tagloom/data"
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
	m, sources, err := planned(config, corpora)
	if err != nil {
		return nil, err
	}
	for _, warning := range m.info.Warnings {
		if config.Warn != nil {
			config.Warn(warning)
		}
	}
	err = m.engine.fit(ctx, m, config, sources)
	if err != nil && !m.info.Unfinished {
		return nil, err
	}
	m.run.Time = time.Since(start)
	return m, err
}
