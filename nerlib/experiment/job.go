package experiment

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/storage"
	"github.com/tagloom/tagloom/nerlib"
)

// The files of a job, and of its model.
const (
	errorSuffix      = ".error.txt"
	modelSuffix      = ".safetensors"
	checkpointSuffix = ".checkpoint.safetensors"
)

// An outcome is what a job found.
type outcome struct {
	Format   int             `json:"format"`
	Settings nerlib.Settings `json:"settings"`
	Epochs   int             `json:"epochs"`
	Seconds  float64         `json:"seconds"` // of training; 0 if the model was stored already
	Warnings []string        `json:"warnings,omitempty"`
	Tests    []tested        `json:"tests"`
}

// readOutcome reports whether a job is done. A damaged result counts as not done.
func readOutcome(store storage.RunStore, j job) (o outcome, done bool) {
	o, err := storage.Result[outcome](store, j.Key)
	return o, err == nil && len(o.Tests) == len(j.Tests)
}

// failure returns why a job's last attempt failed, or "".
func failure(store storage.RunStore, j job) string {
	text, _ := os.ReadFile(store.Path(j.Key, errorSuffix))
	return string(text)
}

func recordFailure(store storage.RunStore, j job, why error) error {
	return store.Write(j.Key, errorSuffix, func(w io.Writer) error {
		_, err := io.WriteString(w, why.Error())
		return err
	})
}

// A worker does jobs. Several goroutines may use one.
type worker struct {
	plan    *plan
	store   storage.RunStore
	config  nerlib.Config
	corpora map[string]*data.Corpus // those that are in memory, by checksum
}

// do carries out a job, and stores its result or its error. A job that is stopped has neither.
func (w *worker) do(ctx context.Context, j job) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("a fault in tagloom: %v", fault)
		}
		if err != nil && ctx.Err() == nil {
			err = errors.Join(err, recordFailure(w.store, j, err))
		}
	}()
	release, err := w.store.Lock(ctx, j.Key)
	if err != nil {
		return err
	}
	defer release()
	if _, done := readOutcome(w.store, j); done {
		return nil
	}
	o, err := w.trainAndTest(ctx, j)
	if err != nil {
		return err
	}
	return storage.PutResult(w.store, j.Key, o)
}

func (w *worker) trainAndTest(ctx context.Context, j job) (outcome, error) {
	if j.Replay != nil {
		return w.replay(ctx, j)
	}
	o, scored := outcome{Format: 1}, findNothing
	if w.sampledNoEntity(j) {
		o.Warnings = []string{"some training texts hold no entity, and their models count as finding none"}
	} else {
		m, err := w.model(ctx, j.training, j.Keep)
		if err != nil {
			return o, err
		}
		info := m.Info()
		o.Settings, o.Epochs, o.Seconds, o.Warnings = info.Settings, len(info.Curve), m.Run().Time.Seconds(), info.Warnings
		scored = func(gold *data.Corpus) (tested, []string, error) { return test(ctx, m.Named(j.name()), gold, j.Decode) }
	}
	for _, v := range j.Tests {
		gold, err := w.corpus(v, data.Test)
		if err != nil {
			return o, err
		}
		t, warnings, err := scored(gold)
		if err != nil {
			return o, err
		}
		o.Tests, o.Warnings = append(o.Tests, t), append(o.Warnings, warnings...)
	}
	return o, nil
}

// sampledNoEntity reports whether a job trains on a sample of its corpora that has no entity. Such a job succeeds, and predicts nothing.
func (w *worker) sampledNoEntity(j job) bool {
	if j.Part == "" {
		return false
	}
	_, corpora, err := w.inputs(j.training)
	return err == nil && !slices.ContainsFunc(corpora, func(c *data.Corpus) bool { return c.Stats().Entities > 0 })
}

// corpus returns what a view shows. Its excerpts become the given split.
func (w *worker) corpus(v view, split data.Split) (*data.Corpus, error) {
	pinned := w.corpora[v.Corpus]
	if pinned == nil {
		var err error
		if pinned, err = w.store.Corpus(v.Corpus); err != nil {
			return nil, err
		}
	}
	c := *pinned
	c.Name, c.Selected = v.Name, v.Selected
	if v.Excerpts == nil {
		return &c, nil
	}
	units := c.Units()
	c.Documents, c.Scheme.Labels, c.Selected = nil, pinned.Labels(), ""
	for _, excerpt := range v.Excerpts {
		d := units[excerpt[0]]
		if excerpt[1] < len(d.Sentences) {
			d = d.Slice(0, excerpt[1])
		}
		d.Split = split
		c.Documents = append(c.Documents, d)
	}
	return &c, nil
}

// inputs returns the arguments of [nerlib.Train].
func (w *worker) inputs(t training) (nerlib.Config, []*data.Corpus, error) {
	config := shared(w.config)
	config.Kind, config.Seed, config.Threads = t.Kind, t.Seed, 1
	var corpora []*data.Corpus
	for _, v := range t.Train {
		c, err := w.corpus(v, data.Train)
		if err != nil {
			return config, nil, err
		}
		corpora = append(corpora, c)
	}
	return config, corpora, nil
}

// model returns the stored model of a training, else trains it, from its checkpoint if it has one.
func (w *worker) model(ctx context.Context, t training, keep bool) (*nerlib.Model, error) {
	key := w.plan.modelKey(t)
	release, err := w.store.Lock(ctx, key)
	if err != nil {
		return nil, err
	}
	defer release()
	if file, err := os.ReadFile(w.store.Path(key, modelSuffix)); err == nil {
		if m, err := nerlib.Load(file, nerlib.LoadOptions{Vectors: w.store.Vectors, Encoder: w.store.Encoder}); err == nil {
			return m, nil
		}
	}
	config, corpora, err := w.inputs(t)
	if err != nil {
		return nil, err
	}
	checkpoint, saved := w.store.Path(key, checkpointSuffix), time.Now()
	if state, err := os.ReadFile(checkpoint); err == nil {
		config.Resume = bytes.NewReader(state)
	}
	config.Checkpoint = func(state io.WriterTo) error {
		if time.Since(saved) < checkpointEvery {
			return nil
		}
		saved = time.Now()
		return w.store.Write(key, checkpointSuffix, func(out io.Writer) error {
			_, err := state.WriteTo(out)
			return err
		})
	}
	m, err := nerlib.Train(ctx, config, corpora...)
	if err == nil && keep {
		err = w.store.Write(key, modelSuffix, func(out io.Writer) error {
			return m.Save(out, nerlib.SaveOptions{WithoutVectors: true, WithoutEncoder: true})
		})
	}
	if ctx.Err() == nil {
		_ = os.Remove(checkpoint) // there may be none
	}
	return m, err
}

// checkpointEvery is the most training that a crash can lose, unless an epoch takes longer.
var checkpointEvery = 30 * time.Second
