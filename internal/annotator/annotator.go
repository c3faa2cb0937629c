// Package annotator is the annotation widget's side in Go. It answers the page's requests from an [annotate.Sitting].
//
// The page keeps nothing but its selection, so a reload loses nothing. Several pages may share a sitting. Each request names the
// version of the sentence that its page shows, and is refused if that is out of date, so nobody saves labels that they have not seen.
package annotator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/internal/dataset"
	"github.com/tagloom/tagloom/internal/layout"
	"github.com/tagloom/tagloom/internal/live"
	"github.com/tagloom/tagloom/internal/widget"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/annotate"
)

const listed = 10 // sentences at a time

// Options say what the page shows.
type Options struct {
	Review   bool               // the loop is one of [annotate.Review]
	Progress func() string      // says how far the work in the background has come
	Spell    func(error) string // gives an error's message in the user's words
}

type annotator struct {
	Options
	mu      sync.Mutex
	loop    *annotate.Loop
	sitting *annotate.Sitting
	shown   []*shown // by the ID of its card
	current *annotate.Draft
	pending []*annotate.Draft // saved sentences with corrections that are neither accepted nor cancelled; the latest is last
}

// shown is a draft that some page has been sent.
type shown struct {
	*annotate.Draft
	version int
}

// New starts a sitting, and returns its widget and its first sentence, which is nil if there is none yet.
func New(ctx context.Context, loop *annotate.Loop, opts Options) (*widget.Widget, *annotate.Draft, error) {
	sitting, err := annotate.Sit(ctx, loop)
	if err != nil {
		return nil, nil, err
	}
	first, err := sitting.Current(ctx)
	if err != nil && !errors.Is(err, nerlib.ErrPoolDone) {
		sitting.Close()
		return nil, nil, err
	}
	a := &annotator{Options: opts, loop: loop, sitting: sitting}
	return &widget.Widget{
		Title: "Annotate " + loop.Corpus().Name, Module: live.Annotator, Answer: widget.Answering(a.handle),
		Close: func() {
			a.mu.Lock()
			defer a.mu.Unlock()
			sitting.Close()
		},
	}, first, nil
}

func (a *annotator) handle(ctx context.Context, r request) (*reply, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	out := &reply{}
	d, err := a.do(ctx, r, out)
	if err != nil {
		return nil, errors.New(a.Spell(err))
	}
	if d != nil {
		out.Card = a.cardOf(d)
	}
	out.Counts, out.Before = a.counts(), a.sitting.Before(d)
	return out, nil
}

// do carries out a request, and returns the draft to show, if any.
func (a *annotator) do(ctx context.Context, r request, out *reply) (*annotate.Draft, error) {
	if r.Do == show || r.Do == open || r.Do == list {
		if err := a.sitting.Reload(); err != nil {
			return nil, err
		}
	}
	switch r.Do {
	case status:
		return nil, nil
	case show:
		return a.next(ctx, out)
	case open:
		return a.reopen(r.Number)
	case list:
		out.List = a.list(r.Query, r.Offset)
		return nil, nil
	}
	if r.Card < 0 || r.Card >= len(a.shown) {
		return nil, fmt.Errorf("there is no card %d", r.Card)
	}
	d := a.shown[r.Card]
	if r.Version != d.version {
		out.Stale = "This sentence was changed in another window, and now shows that change. Nothing else was done."
		return d.Draft, nil
	}
	err := a.act(ctx, r, d.Draft)
	switch {
	case errors.Is(err, annotate.ErrChanged):
		out.Stale = "This sentence has just been saved elsewhere with these labels. Undo brings yours back."
	case err != nil:
		return nil, err
	}
	d.version++
	a.pending = slices.DeleteFunc(a.pending, func(other *annotate.Draft) bool { return other == d.Draft })
	if err == nil && (r.Do == accept || r.Do == skip) {
		return a.next(ctx, out)
	}
	if d.Draft != a.current {
		a.pending = append(a.pending, d.Draft)
	}
	return d.Draft, nil
}

// reopen returns a saved sentence, with any corrections that it was left with.
func (a *annotator) reopen(number int) (*annotate.Draft, error) {
	for _, d := range a.pending {
		if place, stored := d.Stored(); stored && place == number {
			return d, nil
		}
	}
	return a.sitting.Reopen(number)
}

func (a *annotator) act(ctx context.Context, r request, d *annotate.Draft) (err error) {
	if r.Typed {
		if r.Label, err = d.Label(r.Label); err != nil {
			return err
		}
	}
	switch r.Do {
	case mark:
		return d.Mark(ctx, data.Span{Start: r.Span.Start, End: r.Span.End, Label: r.Label}, r.Nest)
	case relabel:
		return d.Relabel(ctx, r.Span, r.Label)
	case suggest:
		return takeSuggestion(ctx, d)
	case undo:
		if !d.Undo() {
			return errors.New("this sentence has no correction to undo; Back opens the one before it")
		}
		return nil
	case accept:
		return a.sitting.Accept(d)
	case skip:
		a.sitting.Skip(d)
		return nil
	}
	return fmt.Errorf("there is no action %q", r.Do)
}

// next returns the sentence that waits for an answer. A saved one with pending corrections comes first, so that they are not lost.
func (a *annotator) next(ctx context.Context, out *reply) (_ *annotate.Draft, err error) {
	if n := len(a.pending); n > 0 {
		return a.pending[n-1], nil
	}
	a.current, err = a.sitting.Current(ctx)
	switch {
	case !errors.Is(err, nerlib.ErrPoolDone):
		return a.current, err
	case a.Review:
		out.End = "You have been through every sentence."
	case a.loop.Skipped > 0:
		out.End = "Only skipped sentences are left. The same command shows them again."
	default:
		out.End = "Every sentence of the pool is labelled."
	}
	return nil, nil
}

func takeSuggestion(ctx context.Context, d *annotate.Draft) error {
	switch {
	case suggestion(d) == "":
		return errors.New("there is no suggestion for this sentence")
	case d.Doubt.Predicted == nil:
		return d.Relabel(ctx, *d.Doubt.Given, hierarchy.Other)
	}
	return d.Mark(ctx, *d.Doubt.Predicted, false)
}

// suggestion words a draft's doubt, unless a correction has dealt with it.
func suggestion(d *annotate.Draft) string {
	if d.Doubt == nil {
		return ""
	}
	given, predicted, labels := d.Doubt.Given, d.Doubt.Predicted, annotate.Labels(&d.Sentence)
	if given != nil && !slices.Contains(labels, *given) || predicted != nil && slices.Contains(labels, *predicted) {
		return ""
	}
	return layout.Doubt(d)
}

func (a *annotator) cardOf(d *annotate.Draft) *card {
	id := slices.IndexFunc(a.shown, func(s *shown) bool { return s.Draft == d })
	if id < 0 {
		id, a.shown = len(a.shown), append(a.shown, &shown{Draft: d})
	}
	number, stored := d.Stored()
	if !stored {
		number = -1
	}
	c := &card{sentence: sentenceOf(&d.Sentence, number), ID: id, Version: a.shown[id].version, Current: d == a.current,
		Choices: choicesOf(d.Choices()), Remarks: []string{}, Suggestion: suggestion(d)}
	for i, s := range c.Spans {
		c.Spans[i].Guess = d.IsGuess(s.Span)
	}
	if tags := d.Unchecked(); len(tags) > 0 {
		const older = "This sentence was saved before you added %s. Mark any that it has, and then accept it."
		c.Remarks = append(c.Remarks, fmt.Sprintf(older, strings.Join(tags, ", ")))
	}
	for _, parts := range d.Sentence.Discontinuous {
		var phrases []string
		for _, part := range parts {
			phrases = append(phrases, dataset.Phrase(&d.Sentence, part))
		}
		c.Remarks = append(c.Remarks, fmt.Sprintf("It also has “%s” as %s, which has gaps and stays as it is.",
			strings.Join(phrases, " … "), parts[0].Label))
	}
	return c
}

func (a *annotator) counts() counts {
	s, corpus := a.sitting.Status(), a.loop.Corpus()
	c := counts{Corpus: corpus.Name, Review: a.Review, Changed: a.loop.Changed, Left: s.Left,
		Guesses: s.Guesses, Right: s.Right, Models: s.Models}
	for _, d := range corpus.Documents {
		c.Saved += len(d.Sentences)
	}
	if s.Working {
		c.Working = cmp.Or(a.Progress(), "choosing sentences")
	}
	if s.Trouble != nil {
		c.Trouble = a.Spell(s.Trouble)
	} else if a.loop.Unranked != nil {
		c.Trouble = "the sentences come in the corpus's order, and not the most suspect first: " + a.Spell(a.loop.Unranked)
	}
	return c
}

// list returns some of the stored sentences whose text or labels have a query: the latest first, but in a review in their order.
func (a *annotator) list(query string, offset int) *listing {
	type numbered struct {
		*data.Sentence
		n int
	}
	query = strings.ToLower(strings.TrimSpace(query))
	hasQuery := func(span data.Span) bool { return strings.ToLower(span.Label) == query }
	var found []numbered
	for n, s := range a.loop.Corpus().Sentences() {
		if strings.Contains(strings.ToLower(s.Text), query) || slices.ContainsFunc(annotate.Labels(s), hasQuery) {
			found = append(found, numbered{s, n})
		}
	}
	if !a.Review {
		slices.Reverse(found)
	}
	out := &listing{Sentences: []sentence{}, Offset: max(0, min(offset, len(found)-1)) / listed * listed, Total: len(found)}
	for _, s := range found[out.Offset:min(out.Offset+listed, len(found))] {
		out.Sentences = append(out.Sentences, sentenceOf(s.Sentence, s.n))
	}
	return out
}
