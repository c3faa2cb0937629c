package experiment

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/score"
	"github.com/tagloom/tagloom/nerlib/workspace"
)

// The files of a job, and of its model.
const (
	resultSuffix     = ".result.json"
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

// tested is the outcome of one test, by every way of matching and of consolidating.
type tested struct {
	Collisions int  `json:"collisions"`
	Loose      bool `json:"loose,omitempty"` // its units are runs of sentences
	// A model with one head has only the default consolidation.
	Tallies map[nerlib.Consolidation]map[score.Match]tally `json:"tallies"`
}

type tally struct {
	Tags  map[string]score.Counts `json:"tags"`
	Units [][3]int                `json:"units"` // correct, predicted, gold
}

// readOutcome reports whether a job is done. A damaged result is as good as none.
func readOutcome(store workspace.RunStore, j job) (o outcome, done bool) {
	text, err := os.ReadFile(store.Path(j.Key, resultSuffix))
	return o, err == nil && json.Unmarshal(text, &o) == nil && o.Format == 1 && len(o.Tests) == len(j.Tests)
}

// failure returns why a job's last attempt failed, or "".
func failure(store workspace.RunStore, j job) string {
	text, _ := os.ReadFile(store.Path(j.Key, errorSuffix))
	return string(text)
}

func recordFailure(store workspace.RunStore, j job, why error) error {
	return store.Write(j.Key, errorSuffix, func(w io.Writer) error {
		_, err := io.WriteString(w, why.Error())
		return err
	})
}

// A worker does jobs. Several goroutines may use one.
type worker struct {
	plan    *plan
	store   workspace.RunStore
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
	m, err := w.model(ctx, j.training, j.Keep)
	if err != nil {
		return err
	}
	info := m.Info()
	o := outcome{Format: 1, Settings: info.Settings, Epochs: len(info.Curve), Seconds: m.Run().Time.Seconds(), Warnings: info.Warnings}
	for _, v := range j.Tests {
		gold, err := w.corpus(v, data.Test)
		if err != nil {
			return err
		}
		t, warnings, err := test(ctx, m.Named(j.name()), gold)
		if err != nil {
			return err
		}
		o.Tests, o.Warnings = append(o.Tests, t), append(o.Warnings, warnings...)
	}
	return w.store.Write(j.Key, resultSuffix, func(out io.Writer) error { return json.NewEncoder(out).Encode(o) })
}

// corpus returns what a view shows. Its pieces become the given split.
func (w *worker) corpus(v view, split data.Split) (*data.Corpus, error) {
	pinned := w.corpora[v.Corpus]
	if pinned == nil {
		var err error
		if pinned, err = w.store.Corpus(v.Corpus); err != nil {
			return nil, err
		}
	}
	c := *pinned
	if c.Name, c.Selected = v.Name, v.Selected; v.Pieces == nil {
		return &c, nil
	}
	units := c.Units()
	c.Documents, c.Scheme.Labels, c.Selected = nil, pinned.Labels(), ""
	for _, piece := range v.Pieces {
		d := units[piece[0]]
		if piece[1] < len(d.Sentences) {
			d = d.Slice(0, piece[1])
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
		if m, err := nerlib.Load(file, nerlib.LoadOptions{Vectors: w.store.Vectors}); err == nil {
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
		err = w.store.Write(key, modelSuffix, func(out io.Writer) error { return m.Save(out, nerlib.SaveOptions{WithoutVectors: true}) })
	}
	if ctx.Err() == nil {
		_ = os.Remove(checkpoint) // there may be none
	}
	return m, err
}

// checkpointEvery is how much training a kill may lose, or an epoch if that is longer.
var checkpointEvery = 30 * time.Second

func test(ctx context.Context, m *nerlib.Model, gold *data.Corpus) (t tested, warnings []string, err error) {
	info, opts := m.Info(), nerlib.Options{Threads: 1}
	report, err := m.Evaluate(ctx, gold, opts)
	if err != nil {
		return t, nil, err
	}
	units := gold.Units()
	if gold.Selected == "" { // pieces are units already
		units = gold.Documents
	}
	t = tested{report.Collisions, slices.ContainsFunc(units, func(d data.Document) bool { return d.Loose }), map[nerlib.Consolidation]map[score.Match]tally{}}
	consolidations := []nerlib.Consolidation{nerlib.ByMarginal}
	if (info.Kind == nerlib.Indep || info.Kind == nerlib.MTL) && len(info.Corpora) > 1 {
		consolidations = nerlib.Consolidations()
	}
	for _, by := range consolidations {
		opts.Like, opts.Consolidate = gold, by
		prediction, err := m.Predict(ctx, gold.Documents, opts)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return t, nil, err
		}
		t.Tallies[by] = map[score.Match]tally{}
		for _, match := range []score.Match{score.Strict, score.Fuzzy, score.Token, score.Binary} {
			t.Tallies[by][match] = count(match, units, prediction.Documents)
		}
	}
	return t, report.Warnings, nil
}

// count scores predicted documents, whose sentences are those of the units.
func count(match score.Match, units, predicted []data.Document) (t tally) {
	var theirs []data.Sentence
	for _, d := range predicted {
		theirs = append(theirs, d.Sentences...)
	}
	all := score.Tally{Match: match}
	for _, unit := range units {
		var sum score.Counts
		for i, s := range unit.Sentences {
			sum.Add(all.Add(s.Spans, theirs[i].Spans))
		}
		t.Units, theirs = append(t.Units, [3]int{sum.Correct, sum.Predicted, sum.Gold}), theirs[len(unit.Sentences):]
	}
	t.Tags = all.Tags
	return t
}
