package storage

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib"
)

// MaxSeeds is the most seeds that a model may have.
const MaxSeeds = 100

// TrainOptions has the fields of workspace.TrainOptions, where they are documented.
type TrainOptions struct {
	nerlib.Config
	Seeds       int
	Resume      bool
	NoRehearsal bool
	Starting    func(seed int)
}

// Trained has the fields of workspace.Trained, where they are documented.
type Trained struct {
	Models     []*nerlib.Model
	Remembered bool
	Unstored   bool
}

// Train stores a model for each seed under a name. It trains only those whose fingerprint is not in the store yet.
func (w *Workspace) Train(ctx context.Context, name string, opts TrainOptions, corpora ...*data.Corpus) (*Trained, error) {
	if err := w.CheckName(Model, name); err != nil {
		return nil, err
	}
	if opts.Seeds < 0 || opts.Seeds > MaxSeeds {
		return nil, fmt.Errorf("the number of seeds must be from 1 to %d", MaxSeeds)
	}
	result := &Trained{Remembered: true}
	corpora = append(slices.Clip(corpora), w.rehearsal(opts, corpora)...)
	var seeds []training
	var stopped error
	for i := 0; i < max(1, opts.Seeds) && stopped == nil; i++ {
		config := opts.Config
		config.Seed += int64(i)
		key, err := nerlib.Fingerprint(config, corpora...)
		if err != nil {
			return nil, err
		}
		t := training{Key: key, Encoder: config.Encoder.Info().Hash}
		if config.Vectors != nil {
			t.Vectors = config.Vectors.Hash
		}
		m, err := w.readModel(t)
		if err != nil { // it is missing or damaged
			result.Remembered = false
			if opts.Starting != nil {
				opts.Starting(i)
			}
			m, stopped = w.trainOne(ctx, name, t, config, opts.Resume, corpora)
		} else if config.Warn != nil {
			for _, warning := range m.Info().Warnings {
				config.Warn(warning)
			}
		}
		opts.Warn = nil // every seed gives the same warnings
		if m == nil {
			break
		}
		// An unfinished seed is dropped if there are finished ones, since it would distort their mean.
		t.Unfinished = stopped != nil
		if !t.Unfinished || i == 0 {
			result.Models, seeds = append(result.Models, m.Named(name)), append(seeds, t)
		}
	}
	if len(seeds) == 0 || stopped != nil && !errors.Is(stopped, ctx.Err()) {
		return nil, stopped
	}
	result.Unstored = stopped != nil && w.isFinished(name)
	if result.Unstored {
		return result, stopped
	}
	if err := w.publish(name, result.Models, seeds); err != nil {
		return nil, err
	}
	return result, stopped
}

// rehearsal returns the stored corpora that the initial model was trained on, and that the new training does not name.
func (w *Workspace) rehearsal(opts TrainOptions, named []*data.Corpus) (old []*data.Corpus) {
	from := opts.From
	if from == nil || opts.NoRehearsal {
		return nil
	}
	renamed := slices.ContainsFunc(named, from.HasLearnt) // a corpus that is missing may be one of these
	for _, ref := range from.Info().Corpora {
		if slices.ContainsFunc(from.Info().Marked, func(m nerlib.Marked) bool { return m.Corpus == ref }) {
			continue // its labels were sparse, as rules give them, and the new labels are meant to replace them
		}
		if slices.Contains(from.Info().ReadyMade, ref) {
			continue // so that the ready-made model gives the same result in every workspace, and gives it quickly
		}
		name, _, _ := strings.Cut(ref, ":")
		if slices.ContainsFunc(named, func(c *data.Corpus) bool { return c.Name == name }) {
			continue
		}
		if c, err := w.Corpus(ref); err == nil && from.HasLearnt(c) {
			old = append(old, c)
		} else if opts.Warn != nil && !renamed {
			opts.Warn(fmt.Sprintf("the workspace lacks the version of %s that %s was trained on, so it cannot be rehearsed, and the new "+
				"model may forget some of it. If you have that corpus, load it and name it beside the new one", ref, from.Info().Name))
		}
	}
	return old
}

func (w *Workspace) trainOne(
	ctx context.Context, name string, t training, config nerlib.Config, resume bool, corpora []*data.Corpus,
) (*nerlib.Model, error) {
	if config.Vectors != nil { // otherwise a model of damaged vectors would be cached under the fingerprint of intact ones
		if err := config.Vectors.Verify(); err != nil {
			return nil, err
		}
	}
	checkpoint := w.stored(t.Key, checkpointSuffix)
	config.Resume = nil
	if resume {
		state, err := os.ReadFile(checkpoint)
		if err == nil {
			config.Resume = bytes.NewReader(state)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	// The record must refer to each file before it is written, or deleteUnused would delete it.
	claimed := false
	claim := func(write func() error) error {
		return w.change(func() error {
			if record, _ := readRecord[modelRecord](w, Model, name); !hasKey(append(record.Seeds, record.Cached...), t.Key) {
				if err := w.updateRecord(name, func(r *modelRecord) { r.Cached = slices.Insert(r.Cached, 0, t) }); err != nil {
					return err
				}
				claimed = true
			}
			return write()
		})
	}
	var errDisk error
	config.Checkpoint = func(state io.WriterTo) error {
		errDisk = claim(func() error { return w.write(checkpoint, writeAll(state)) })
		return errDisk
	}
	m, err := nerlib.Train(ctx, config, corpora...)
	switch {
	case err == nil:
		if err := claim(func() error { return w.writeModel(m, t) }); err != nil {
			return nil, err
		}
	case claimed && cmp.Or(ctx.Err(), errDisk) == nil: // resuming would fail in the same way, so the checkpoint is dropped
		_ = w.change(func() error {
			return cmp.Or(w.updateRecord(name, func(r *modelRecord) {
				r.Cached = slices.DeleteFunc(r.Cached, func(other training) bool { return other.Key == t.Key })
			}), w.deleteUnused())
		})
	}
	return m, err
}
