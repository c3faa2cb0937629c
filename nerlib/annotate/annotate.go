// Package annotate runs an active-learning loop. A model selects a batch of sentences from a pool and predicts their labels,
// a person corrects them, and the model is retrained. Only the sentences that the person accepts are stored, in a workspace's corpus.
package annotate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/internal/annotation"
	"github.com/tagloom/tagloom/internal/storage"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/workspace"
)

// Options say how to annotate.
type Options struct {
	// Model selects sentences and predicts labels until there are answers to train on. Without one, the first batch is drawn at random.
	Model *nerlib.Model
	// Asking has the options for its predictions. A new corpus takes its tag-set from them.
	Asking nerlib.Options
	// Train returns a model of the corpus so far. It is called before a batch if there are new answers, and may be nil.
	Train func(context.Context, *data.Corpus) (*nerlib.Model, error)

	Tags      []string             // to offer, besides those of the corpus and the model
	Hierarchy *hierarchy.Hierarchy // has the coarse tags; by default the model's
	Batch     int                  // sentences; default 10
	Seed      int64
}

// A Loop is one annotation session.
type Loop struct {
	Saved, Skipped int // in this session

	opts      Options
	workspace *storage.Workspace
	corpus    *data.Corpus
	pool      *data.Corpus
	sentences []data.Document // the pool's, one each
	upToDate  bool            // the model has seen all answers
	retrained bool            // the model was trained on the corpus

	queue, past []*Draft
}

// Open starts to label a pool into the stored corpus of a name, which need not exist.
func Open(w *workspace.Workspace, name string, pool *data.Corpus, opts Options) (*Loop, error) {
	if name == pool.Name {
		return nil, fmt.Errorf("the answers need a corpus of their own: %s is the pool", name)
	}
	corpus, err := w.Corpus(name)
	if errors.Is(err, workspace.ErrNotFound) {
		corpus, err = &data.Corpus{Name: name}, nil
	}
	files := (*storage.Workspace)(w)
	if err := cmp.Or(files.CheckName(storage.Corpus, name), err); err != nil {
		return nil, err
	}
	corpus.Synthetic = corpus.Synthetic || pool.Synthetic
	l := &Loop{opts: opts, workspace: files, corpus: corpus, pool: pool}
	l.offer(opts.Tags...)
	for _, d := range pool.Documents {
		for i := range d.Sentences {
			l.sentences = append(l.sentences, d.Slice(i, i+1))
		}
	}
	return l, nil
}

// Corpus returns what has been labelled, in this session and before.
func (l *Loop) Corpus() *data.Corpus { return l.corpus }

func (l *Loop) offer(tags ...string) {
	l.corpus.Scheme.Labels = slices.Compact(slices.Sorted(slices.Values(slices.Concat(l.corpus.Labels(), tags))))
}

// Current returns the sentence that waits for an answer. Between batches it trains, and then chooses the next.
// When the pool has no more, its error matches [nerlib.ErrPoolDone].
func (l *Loop) Current(ctx context.Context) (*Draft, error) {
	if len(l.queue) > 0 {
		return l.queue[0], nil
	}
	labelled := annotation.Labelled(l.corpus)
	done := func(n int, s *data.Sentence) bool {
		return labelled(n, s) || slices.ContainsFunc(l.past, func(d *Draft) bool { return d.Number == n })
	}
	batch := l.randomBatch(done)
	if len(batch) == 0 {
		return nil, fmt.Errorf("%s %w", l.pool, nerlib.ErrPoolDone)
	}
	if err := l.retrain(ctx); err != nil {
		return nil, err
	}
	if l.opts.Model != nil {
		var err error
		if batch, err = l.selectedBatch(ctx, done); err != nil {
			return nil, err
		}
	}
	for _, c := range batch {
		l.queue = append(l.queue, newDraft(l, c))
	}
	return l.queue[0], nil
}

func (l *Loop) retrain(ctx context.Context) error {
	if l.upToDate || l.opts.Train == nil || l.corpus.Stats().Splits[data.Train].Entities == 0 {
		return nil
	}
	m, err := l.opts.Train(ctx, l.corpus)
	if err == nil {
		l.opts.Model, l.upToDate, l.retrained = m, true, true
	}
	return err
}

func (l *Loop) size() int { return cmp.Or(l.opts.Batch, 10) }

// randomBatch returns a batch at random, with no predictions.
func (l *Loop) randomBatch(done func(int, *data.Sentence) bool) (batch []nerlib.Candidate) {
	whole := l.pool.Selected != "" || !l.pool.Has(data.Train)
	for _, n := range rand.New(rand.NewPCG(uint64(l.opts.Seed), 0)).Perm(len(l.sentences)) {
		d := &l.sentences[n]
		s := &d.Sentences[0]
		again := slices.ContainsFunc(batch, func(c nerlib.Candidate) bool { return c.Text == s.Text })
		if len(batch) < l.size() && (whole || d.In(data.Train)) && len(s.Tokens) > 0 && !again && !done(n, s) {
			batch = append(batch, nerlib.Candidate{Sentence: n, Text: s.Text})
		}
	}
	return batch
}

func (l *Loop) selectedBatch(ctx context.Context, done func(int, *data.Sentence) bool) ([]nerlib.Candidate, error) {
	asking := l.opts.Asking
	asking.Limit = l.size()
	if l.retrained {
		asking.Like = l.corpus
	}
	batch, err := l.opts.Model.Next(ctx, l.pool, nerlib.NextOptions{Options: asking, Done: done})
	if err != nil {
		return nil, err
	}
	if len(l.corpus.Documents) == 0 && asking.Like != nil {
		tags := l.corpus.Labels()
		l.corpus.Scheme = asking.Like.Scheme
		l.corpus.Scheme.Labels, l.corpus.Scheme.Source = tags, cmp.Or(asking.Like.Scheme.Source, asking.Like.Name)
	} else if len(l.corpus.Documents) == 0 {
		l.corpus.Scheme.Usual = asking.TagSet
	}
	l.offer(batch.Tags...)
	return batch.Sentences, nil
}

// Accept stores the current sentence with its labels as they stand, at once.
func (l *Loop) Accept() error {
	draft := l.queue[0]
	d := l.sentences[draft.Number]
	d.Sentences, d.Split, d.Raw = []data.Sentence{draft.Sentence}, data.Train, false
	if err := l.store(func(c *data.Corpus) { c.Documents = append(c.Documents, d) }); err != nil {
		return err
	}
	draft.saved, l.Saved = true, l.Saved+1
	l.queue, l.past = l.queue[1:], append(l.past, draft)
	return nil
}

// Skip leaves the current sentence out of this session.
func (l *Loop) Skip() {
	l.queue, l.past, l.Skipped = l.queue[1:], append(l.past, l.queue[0]), l.Skipped+1
}

// Undo takes back the last correction of the current sentence. If it has none, the sentence before
// it is current again, and is no longer stored.
func (l *Loop) Undo() error {
	if len(l.queue) > 0 && l.queue[0].undo() {
		return nil
	}
	if len(l.past) == 0 {
		return errors.New("there is nothing to undo in this session")
	}
	last := l.past[len(l.past)-1]
	if last.saved {
		isIt := func(d data.Document) bool { return d.Loose && d.Text == last.Sentence.Text }
		if err := l.store(func(c *data.Corpus) { c.Documents = slices.DeleteFunc(c.Documents, isIt) }); err != nil {
			return err
		}
		last.saved, l.Saved = false, l.Saved-1
	} else {
		l.Skipped--
	}
	l.queue, l.past = slices.Insert(l.queue, 0, last), l.past[:len(l.past)-1]
	return nil
}

// store changes the corpus as the workspace now has it, which someone else may be adding to.
func (l *Loop) store(change func(*data.Corpus)) error {
	stored, err := l.workspace.EditCorpus(l.corpus.Name, func(c *data.Corpus) {
		before, earlier := c.Labels(), len(c.Documents)
		if earlier == 0 {
			c.Scheme = l.corpus.Scheme
		}
		c.Scheme.Labels = slices.Compact(slices.Sorted(slices.Values(slices.Concat(before, l.corpus.Labels()))))
		c.Synthetic = c.Synthetic || l.corpus.Synthetic
		change(c)
		annotation.LeaveUnannotated(c, min(earlier, len(c.Documents)), before)
	})
	if err == nil {
		l.corpus, l.upToDate = stored, false
	}
	return err
}
