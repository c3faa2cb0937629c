package annotate

import (
	"context"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/storage"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/workspace"
)

// A review is the order in which a loop goes through a corpus's own sentences.
type review struct {
	numbers []int // in the whole corpus, of the pool's sentences
	ranked  bool
	left    []int // of the pool's sentences, in the order in which they will be shown
	doubts  map[int]*Doubt
}

// A Doubt is where a model that has not trained on a sentence disagrees with its labels. Either span may be nil.
type Doubt struct{ Given, Predicted *data.Span }

// Review starts to go through the labels that a stored corpus has, the most suspect first; see [nerlib.FindSuspects].
// ref is its name, or NAME:SPLIT for one split. Of the options it takes Suspects, Tags, Hierarchy, and the Model's hierarchy.
func Review(w *workspace.Workspace, ref string, opts Options) (*Loop, error) {
	pool, err := w.Corpus(ref)
	if err != nil {
		return nil, err
	}
	name, _, _ := strings.Cut(ref, ":")
	corpus, err := w.Corpus(name)
	if err != nil {
		return nil, err
	}
	l := &Loop{opts: opts, workspace: (*storage.Workspace)(w), corpus: corpus, pool: pool, review: &review{doubts: map[int]*Doubt{}}}
	for n, d := range apart(corpus) {
		if pool.Selected == "" || d.In(pool.Selected) {
			l.review.numbers = append(l.review.numbers, n)
		}
	}
	l.offer(opts.Tags...)
	return l, nil
}

// findSuspects reads nothing of the loop that changes, so it may run in the background.
func (l *Loop) findSuspects(ctx context.Context) (*nerlib.Suspects, error) {
	return l.workspace.Suspects(ctx, l.pool, l.opts.Suspects)
}

// rank puts the suspects first, and the other sentences after them.
func (l *Loop) rank(found *nerlib.Suspects, err error) {
	r, sentences, suspected := l.review, apart(l.pool), map[int]bool{}
	r.ranked, l.Unranked = true, err
	if err != nil {
		found = &nerlib.Suspects{}
	}
	for _, suspect := range found.Suspects {
		n, s := suspect.Sentence, &sentences[suspect.Sentence].Sentences[0]
		r.left, suspected[n] = append(r.left, n), true
		r.doubts[n] = &Doubt{spanOf(s, suspect.Doubt.Gold), spanOf(s, suspect.Doubt.Predicted)}
	}
	for n, d := range sentences {
		if !suspected[n] && len(d.Sentences[0].Tokens) > 0 {
			r.left = append(r.left, n)
		}
	}
}

func spanOf(s *data.Sentence, e *data.Entity) *data.Span {
	if e == nil {
		return nil
	}
	first := slices.IndexFunc(s.Tokens, func(t data.Token) bool { return t.End > e.ByteStart })
	last := slices.IndexFunc(s.Tokens, func(t data.Token) bool { return t.End >= e.ByteEnd })
	return &data.Span{Start: first, End: last + 1, Label: e.Label}
}

func (l *Loop) nextInReview(ctx context.Context) (*Draft, error) {
	r := l.review
	if !r.ranked {
		found, err := l.findSuspects(ctx)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		l.rank(found, err)
	}
	if len(r.left) == 0 {
		return nil, l.errDone()
	}
	n := r.left[0]
	r.left = r.left[1:]
	d, err := l.storedDraft(r.numbers[n])
	if err != nil {
		return nil, err
	}
	d.Doubt, l.queue = r.doubts[n], append(l.queue, d)
	return d, nil
}
