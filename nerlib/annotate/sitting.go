package annotate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/workspace"
)

const (
	recentGuesses = 20   // that [Status] counts
	rankedSample  = 2000 // sentences of the pool that each new model ranks, so that a large pool takes no longer
	rankedBatches = 5    // that are chosen at once, to last until the next model is ready
)

// A Sitting runs a [Loop] so that the annotator never waits. It trains and ranks in the background, and each
// sentence gets the guess of the latest model. Only one goroutine may use a Sitting and its drafts at a time.
type Sitting struct {
	loop    *Loop
	guesser *guesser // nil until there is a model
	chosen  []int    // the pool's sentences to show next
	trail   []int    // the corpus's sentences that a review has shown
	recent  []bool   // whether each of the last guesses was accepted as it was
	unseen  int      // answers since the last training began
	models  int
	trouble error

	background context.Context
	stop       context.CancelFunc
	job        chan func() // while one runs; it gives the function that takes in its result
}

// Status is how a sitting is going.
type Status struct {
	Guesses, Right int   // of the latest guesses, and those that were accepted with no correction
	Models         int   // that were trained in this sitting
	Working        bool  // it is training or ranking in the background
	Left           int   // the sentences that a review has still to show
	Trouble        error // why the latest work in the background failed, or nil
}

// Sit starts a sitting, which takes over the loop. ctx is for the start alone; [Sitting.Close] ends the work in the background.
func Sit(ctx context.Context, l *Loop) (*Sitting, error) {
	s := &Sitting{loop: l}
	if l.review == nil {
		if err := s.findGuesser(ctx); err != nil {
			return nil, err
		}
	}
	s.background, s.stop = context.WithCancel(context.WithoutCancel(ctx))
	if l.review == nil {
		s.startRound()
	} else {
		s.start(func(ctx context.Context) func() {
			found, err := l.findSuspects(ctx)
			return func() { l.rank(found, err) }
		})
	}
	select { // if that is quick, even the first sentence is a chosen one
	case adopt := <-s.job:
		s.job = nil
		adopt()
	case <-time.After(time.Second):
	}
	return s, nil
}

// findGuesser chooses the first model, and the tag-set that it predicts.
func (s *Sitting) findGuesser(ctx context.Context) (err error) {
	l := s.loop
	resumed, own := len(l.corpus.Documents) > 0, l.opts.Asking
	own.Like = new(*l.corpus)
	var tries []guesser
	if resumed {
		then := l.askingLike(l.corpus)
		then.Like, then.TagSet = nil, l.corpus.Name // as the model knew it, since it may have gained a tag
		tries = append(tries, guesser{l.opts.Trained, then}, guesser{l.opts.Model, own})
	}
	sample := &data.Corpus{Documents: []data.Document{data.Tokenize("Any sentence shows which tags a model predicts.")}}
	for _, g := range append(tries, guesser{l.opts.Model, l.opts.Asking}) {
		var batch *nerlib.Batch
		if g.model == nil {
			err = nil
		} else if batch, err = g.model.Next(ctx, sample, nerlib.NextOptions{Options: g.asking}); err == nil {
			if !resumed {
				l.takeTagSet(g.asking, batch.Tags)
			}
			s.guesser = &g
			break
		}
	}
	return err
}

// start runs work in the background. The work must read nothing that the sitting changes.
func (s *Sitting) start(work func(context.Context) (adopt func())) {
	job := make(chan func(), 1)
	s.job = job
	go func() {
		defer func() {
			if fault := recover(); fault != nil {
				job <- func() { s.trouble = fmt.Errorf("a fault in tagloom itself: %v", fault) }
			}
		}()
		job <- work(s.background)
	}()
}

// startRound trains a model if there is something to train on, and ranks some of the pool with the latest model.
func (s *Sitting) startRound() {
	l, g := s.loop, s.guesser
	corpus, trains := new(*l.corpus), l.canTrain()
	s.unseen = 0
	if g == nil && !trains {
		return
	}
	open := map[int]bool{}
	for _, c := range l.randomBatch(l.done(), rankedSample+len(l.past)) { // each round reaches further into the pool
		open[c.Sentence] = true
	}
	s.start(func(ctx context.Context) func() {
		if trains {
			m, err := l.opts.Train(ctx, corpus)
			if err != nil {
				return func() { s.trouble = fmt.Errorf("training failed, so the guesses stay as they are: %w", err) }
			}
			g = &guesser{m, l.askingLike(corpus)}
		}
		choosing := nerlib.NextOptions{Options: g.asking, Done: func(n int, _ *data.Sentence) bool { return !open[n] }}
		choosing.Limit = rankedBatches * l.size()
		batch, err := g.model.Next(ctx, l.pool, choosing)
		if errors.Is(err, nerlib.ErrPoolDone) {
			batch, err = &nerlib.Batch{}, nil
		}
		if err != nil {
			return func() { s.trouble = fmt.Errorf("the model cannot tag the pool: %w", err) }
		}
		return func() {
			s.guesser, s.chosen, s.trouble = g, nil, nil
			for _, c := range batch.Sentences {
				s.chosen = append(s.chosen, c.Sentence)
			}
			if trains {
				s.models++
			}
		}
	})
}

// catchUp takes in the result of the work in the background, if there is one, and starts the next round if that is due.
func (s *Sitting) catchUp() {
	select {
	case adopt := <-s.job:
		s.job = nil
		adopt()
	default:
	}
	if s.job == nil && s.loop.review == nil && s.unseen >= s.loop.size() && s.background.Err() == nil {
		s.startRound()
	}
}

// Status says how the sitting is going.
func (s *Sitting) Status() Status {
	s.catchUp()
	status := Status{Guesses: len(s.recent), Right: len(without(s.recent, []bool{false})), Models: s.models, Working: s.job != nil,
		Trouble: s.trouble}
	if r := s.loop.review; r != nil {
		status.Left = len(r.left) + len(s.loop.queue)
	}
	return status
}

// Current returns the sentence that waits for an answer, or nil while a review is still looking for suspects.
// When the pool has no more, its error matches [nerlib.ErrPoolDone].
func (s *Sitting) Current(ctx context.Context) (*Draft, error) {
	s.catchUp()
	l := s.loop
	switch {
	case len(l.queue) > 0:
		return l.queue[0], nil
	case l.review != nil && s.job != nil:
		return nil, nil
	case l.review != nil && !l.review.ranked:
		return nil, s.trouble
	case l.review != nil:
		return l.nextInReview(ctx)
	}
	done := l.done()
	s.chosen = slices.DeleteFunc(s.chosen, func(n int) bool { return done(n, &l.sentences[n].Sentences[0]) })
	if len(s.chosen) == 0 {
		for _, c := range l.randomBatch(done, l.size()) {
			s.chosen = append(s.chosen, c.Sentence)
		}
	}
	if len(s.chosen) == 0 {
		return nil, l.errDone()
	}
	d := l.newDraft(s.chosen[0], nil)
	d.guesser = s.guesser
	if err := d.adopt(ctx, corrections{}); err != nil {
		return nil, err
	}
	d.guessed, d.earlier, l.queue = d.shown, nil, []*Draft{d}
	return d, nil
}

// Accept stores a draft's labels at once. The draft is the current one, or one that was opened again; see also [ErrChanged].
func (s *Sitting) Accept(d *Draft) error {
	l := s.loop
	wasGuessed, right, news := d.guesser != nil, slices.Equal(d.shown, d.guessed), d.stored == nil || !sameLabels(d.stored, &d.Sentence)
	var err error
	if s.isCurrent(d) {
		err = l.Accept()
	} else {
		err = l.save(d)
	}
	if err != nil {
		return err
	}
	if wasGuessed {
		s.recent = append(s.recent[max(0, len(s.recent)+1-recentGuesses):], right)
	}
	if news {
		s.unseen++
	}
	s.visit(d)
	s.catchUp()
	return nil
}

// Skip leaves the current sentence out of this sitting. For any other draft it does nothing.
func (s *Sitting) Skip(d *Draft) {
	if s.isCurrent(d) {
		s.loop.Skip()
		d.guesser, d.settled = nil, d.shown
		s.visit(d)
	}
}

func (s *Sitting) isCurrent(d *Draft) bool { return len(s.loop.queue) > 0 && s.loop.queue[0] == d }

func (s *Sitting) visit(d *Draft) {
	if s.loop.review != nil && !slices.Contains(s.trail, d.place) {
		s.trail = append(s.trail, d.place)
	}
}

// Before returns the number of the stored sentence that was answered before a draft, or -1. For nil, it is that of the last one.
func (s *Sitting) Before(d *Draft) int {
	if s.loop.review == nil {
		if d != nil && d.stored != nil {
			return d.place - 1
		}
		return s.loop.corpus.Stats().Sentences - 1
	}
	earlier := s.trail
	if d != nil && slices.Contains(earlier, d.place) {
		earlier = earlier[:slices.Index(earlier, d.place)]
	}
	if len(earlier) == 0 {
		return -1
	}
	return earlier[len(earlier)-1]
}

// Reopen returns the corpus's sentence n, so that it can be corrected.
func (s *Sitting) Reopen(n int) (*Draft, error) { return s.loop.storedDraft(n) }

// Reload reads the corpus again, which another window or command may have changed.
func (s *Sitting) Reload() error {
	l := s.loop
	stored, err := l.workspace.Corpus(l.corpus.Name)
	if errors.Is(err, workspace.ErrNotFound) { // nothing has been saved yet, or all of it was undone
		stored, err = &data.Corpus{Name: l.corpus.Name, Scheme: l.corpus.Scheme, Synthetic: l.corpus.Synthetic}, nil
	}
	if err != nil {
		return err
	}
	offered := l.corpus.Labels()
	l.corpus = stored
	l.offer(offered...)
	return nil
}

// Close stops the work in the background, and waits until it has ended. Every accepted answer is on disk already.
func (s *Sitting) Close() {
	s.stop()
	if s.job != nil {
		<-s.job
		s.job = nil
	}
}
