// Package annotate runs an active-learning loop. A model selects a batch of sentences from a pool and predicts their labels,
// a person corrects them, and the model is retrained. Only the sentences that the person accepts are stored, in a workspace's corpus.
//
// [Open] starts such a [Loop], and [Review] starts one over the labels that a corpus already has. A Loop trains between
// two sentences. A [Sitting] runs it with the training in the background, and can go back to any saved sentence.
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
	// Trained is what Train last returned in an earlier session, or nil. A [Sitting] predicts with it while it trains the next.
	Trained *nerlib.Model
	// Suspects says how [Review] looks for wrong labels.
	Suspects nerlib.SuspectOptions

	Tags      []string             // to offer, besides those of the corpus and the model
	Hierarchy *hierarchy.Hierarchy // has the coarse tags; by default the model's
	Batch     int                  // sentences; default 10
	Seed      int64
}

// A Loop is one annotation session.
type Loop struct {
	Saved, Skipped int // in this session
	Changed        int // the times that a stored sentence got other labels
	// Unranked says why a review goes through the sentences in the corpus's order, and not the most suspect first.
	Unranked error

	opts      Options
	workspace *storage.Workspace
	corpus    *data.Corpus
	pool      *data.Corpus
	sentences []data.Document // the pool's, one each
	upToDate  bool            // the model has seen all answers
	retrained bool            // the model was trained on the corpus
	review    *review         // nil unless the pool is the corpus itself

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
	l := &Loop{opts: opts, workspace: files, corpus: corpus, pool: pool, sentences: apart(pool)}
	l.offer(opts.Tags...)
	return l, nil
}

// apart returns a document for each sentence of a corpus.
func apart(c *data.Corpus) (sentences []data.Document) {
	for _, d := range c.Documents {
		for i := range d.Sentences {
			sentences = append(sentences, d.Slice(i, i+1))
		}
	}
	return sentences
}

// Corpus returns what has been labelled, in this session and before.
func (l *Loop) Corpus() *data.Corpus { return l.corpus }

func (l *Loop) offer(tags ...string) { l.corpus.Scheme.Labels = union(l.corpus.Labels(), tags) }

func union(lists ...[]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}

// Current returns the sentence that waits for an answer. Between batches it trains, and then chooses the next.
// When the pool has no more, its error matches [nerlib.ErrPoolDone].
func (l *Loop) Current(ctx context.Context) (*Draft, error) {
	if len(l.queue) > 0 {
		return l.queue[0], nil
	}
	if l.review != nil {
		return l.nextInReview(ctx)
	}
	done := l.done()
	batch := l.randomBatch(done, l.size())
	if len(batch) == 0 {
		return nil, l.errDone()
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
		l.queue = append(l.queue, l.newDraft(c.Sentence, c.Spans))
	}
	return l.queue[0], nil
}

func (l *Loop) errDone() error { return fmt.Errorf("%s %w", l.pool, nerlib.ErrPoolDone) }

// done returns a test for the pool's sentences that have been saved or skipped by now.
func (l *Loop) done() func(int, *data.Sentence) bool {
	labelled, shown := annotation.Labelled(l.corpus), map[int]bool{}
	for _, d := range l.past {
		shown[d.Number] = true
	}
	return func(n int, s *data.Sentence) bool { return shown[n] || labelled(n, s) }
}

func (l *Loop) canTrain() bool {
	return l.opts.Train != nil && l.corpus.Stats().Splits[data.Train].Entities > 0
}

func (l *Loop) retrain(ctx context.Context) error {
	if l.upToDate || !l.canTrain() {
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
func (l *Loop) randomBatch(done func(int, *data.Sentence) bool, size int) (batch []nerlib.Candidate) {
	whole, taken := l.pool.Selected != "" || !l.pool.Has(data.Train), map[string]bool{}
	for _, n := range rand.New(rand.NewPCG(uint64(l.opts.Seed), 0)).Perm(len(l.sentences)) {
		d := &l.sentences[n]
		s := &d.Sentences[0]
		if len(batch) < size && (whole || d.In(data.Train)) && len(s.Tokens) > 0 && !taken[s.Text] && !done(n, s) {
			batch, taken[s.Text] = append(batch, nerlib.Candidate{Sentence: n, Text: s.Text}), true
		}
	}
	return batch
}

func (l *Loop) selectedBatch(ctx context.Context, done func(int, *data.Sentence) bool) ([]nerlib.Candidate, error) {
	asking := l.opts.Asking
	if l.retrained {
		asking = l.askingLike(l.corpus)
	}
	asking.Limit = l.size()
	batch, err := l.opts.Model.Next(ctx, l.pool, nerlib.NextOptions{Options: asking, Done: done})
	if err != nil {
		return nil, err
	}
	l.takeTagSet(asking, batch.Tags)
	return batch.Sentences, nil
}

// askingLike returns the options under which a model that was trained on the answers predicts their labels.
func (l *Loop) askingLike(answers *data.Corpus) nerlib.Options {
	asking := l.opts.Asking
	asking.Like = answers
	if asking.Hierarchy == nil {
		return asking
	}
	if _, err := answers.TagSet(asking.Hierarchy); err != nil { // a tag was added, which only the model's own hierarchy has
		asking.Hierarchy = nil
	}
	return asking
}

// takeTagSet offers the tags that a model predicts, and gives a new corpus the tag-set that they are in.
func (l *Loop) takeTagSet(asking nerlib.Options, predicted []string) {
	if len(l.corpus.Documents) == 0 && asking.Like != nil {
		tags := l.corpus.Labels()
		l.corpus.Scheme = asking.Like.Scheme
		l.corpus.Scheme.Labels, l.corpus.Scheme.Source = tags, cmp.Or(asking.Like.Scheme.Source, asking.Like.Name)
	} else if len(l.corpus.Documents) == 0 {
		l.corpus.Scheme.Usual = asking.TagSet
	}
	l.offer(predicted...)
}

// Accept stores the current sentence with its labels as they stand, at once. If its error is [ErrChanged], the sentence is still current.
func (l *Loop) Accept() error {
	draft := l.queue[0]
	before := draft.stored
	if err := l.save(draft); err != nil {
		return err
	}
	draft.accepted, draft.replaced, l.Saved = true, before, l.Saved+1
	l.queue, l.past = l.queue[1:], append(l.past, draft)
	return nil
}

// Skip leaves the current sentence out of this session.
func (l *Loop) Skip() {
	l.queue, l.past, l.Skipped = l.queue[1:], append(l.past, l.queue[0]), l.Skipped+1
}

// Undo takes back the last correction of the current sentence. If it has none, the sentence before
// it is current again, and the corpus is as it was before that one was accepted.
func (l *Loop) Undo() error {
	if len(l.queue) > 0 && l.queue[0].Undo() {
		return nil
	}
	if len(l.past) == 0 {
		return errors.New("there is nothing to undo in this session")
	}
	last := l.past[len(l.past)-1]
	if last.accepted {
		if err := l.unsave(last); err != nil {
			return err
		}
		last.accepted, l.Saved = false, l.Saved-1
	} else {
		l.Skipped--
	}
	l.queue, l.past = slices.Insert(l.queue, 0, last), l.past[:len(l.past)-1]
	return nil
}
