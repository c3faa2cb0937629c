package annotate

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/internal/partial"
	"github.com/tagloom/tagloom/nerlib"
)

// A Draft is a sentence with its predicted or stored labels, and the corrections so far.
type Draft struct {
	Number   int // in the pool; for a stored sentence that is opened again, in the corpus
	Sentence data.Sentence
	Doubt    *Doubt // why a review suspects it, or nil

	loop     *Loop
	document data.Document  // of this sentence alone, as the corpus gets it
	stored   *data.Sentence // as the corpus had it when it was opened or saved, or nil
	place    int            // its number in the corpus then

	// guesser predicts whatever no correction has settled. If it is nil, a correction changes nothing else.
	guesser *guesser
	guessed []data.Span // before any correction
	corrections
	earlier []corrections // before each

	accepted bool           // by [Loop.Accept]
	replaced *data.Sentence // what the corpus had before that, or nil
}

// corrections are the state of a draft that Undo brings back.
type corrections struct {
	shown    []data.Span // at every depth, with the partial labels
	settled  []data.Span // those of them that no guess may change
	ruledOut []data.Span // O or !TAG, where a guess was rejected; they are pins, and are not stored
}

// A guesser is a model with the options under which it predicts the corpus's labels.
type guesser struct {
	model  *nerlib.Model
	asking nerlib.Options
}

// newDraft returns a sentence of the pool, with predicted labels in place of any that the pool has.
func (l *Loop) newDraft(n int, predicted []data.Span) *Draft {
	doc := l.sentences[n]
	doc.Split = data.Train
	s := doc.Sentences[0]
	d := &Draft{Number: n, Sentence: data.Sentence{Text: s.Text, Tokens: s.Tokens, POS: s.POS}, loop: l, document: doc, place: -1}
	d.settle(predicted)
	return d
}

// storedDraft returns the corpus's sentence n.
func (l *Loop) storedDraft(n int) (*Draft, error) {
	first := 0
	for _, doc := range l.corpus.Documents {
		if i := n - first; i >= 0 && i < len(doc.Sentences) {
			d := &Draft{Number: n, loop: l, document: doc.Slice(i, i+1), place: n}
			d.Sentence = d.document.Sentences[0]
			d.show(&doc.Sentences[i])
			return d, nil
		}
		first += len(doc.Sentences)
	}
	return nil, fmt.Errorf("%s has no sentence %d; it has %d, numbered from 0", l.corpus.Name, n, first)
}

// Labels returns the labels that a person gave a sentence, or is asked to check: its entities at every depth and its partial labels.
// An outer span comes before those inside it. The partial labels that only say which tags were added later are left out.
func Labels(s *data.Sentence) []data.Span {
	all := slices.Concat(s.Labelled(), s.Nested)
	all = slices.DeleteFunc(all, func(span data.Span) bool { return partial.Unannotated(span.Label) != nil })
	slices.SortStableFunc(all, func(a, b data.Span) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })
	return all
}

// show makes the draft that of a stored sentence.
func (d *Draft) show(stored *data.Sentence) {
	d.stored, d.guesser = new(*stored), nil
	d.settle(Labels(stored))
}

func (d *Draft) settle(spans []data.Span) {
	d.Sentence.SetMentions(spans)
	d.shown = Labels(&d.Sentence)
	d.settled, d.ruledOut = d.shown, nil
}

// Stored returns the sentence's number in the corpus, and whether the corpus has it.
func (d *Draft) Stored() (number int, stored bool) { return d.place, d.stored != nil }

// IsGuess reports whether one of the draft's labels is a prediction, which a correction elsewhere may change.
func (d *Draft) IsGuess(span data.Span) bool { return !slices.Contains(d.settled, span) }

// Unchecked returns the tags that were added to the corpus after this sentence was stored. Saving it again says that they are all marked.
func (d *Draft) Unchecked() (tags []string) {
	if d.stored != nil {
		for _, span := range d.stored.Partial {
			tags = union(tags, partial.Unannotated(span.Label))
		}
	}
	return tags
}

// Mark gives some tokens a label, which may be partial, or O. [Draft.Label] makes one from what a person types.
// A new entity replaces those that it overlaps, unless nest is set, and O only takes its tokens from them.
// In a [Sitting] the correction is a pin, and the rest of the guess is made again.
func (d *Draft) Mark(ctx context.Context, added data.Span, nest bool) error {
	if err := d.check(added); err != nil {
		return err
	}
	touched := overlapping(d.shown, added)
	next := corrections{ruledOut: slices.Clip(d.ruledOut)}
	var kept []data.Span
	for _, old := range touched {
		switch {
		case !isEntity(old) || added.Label == hierarchy.Other:
			kept = append(kept, around(old, added)...)
		case isEntity(added) && (nest || atAnotherDepth(old, added, touched)):
			kept = append(kept, old)
		case old.Label == added.Label: // the guess was too wide, so the rest of it is no entity
			next.ruledOut = append(next.ruledOut, data.Span{Start: old.Start, End: old.End, Label: hierarchy.Other})
		default:
			next.ruledOut = append(next.ruledOut, data.Span{Start: old.Start, End: old.End, Label: data.Not + tagOf(old)})
		}
	}
	if added.Label == hierarchy.Other {
		next.ruledOut = append(next.ruledOut, added)
	} else {
		kept = append(kept, added)
	}
	next.settled = slices.Concat(without(d.settled, touched), kept)
	return d.adopt(ctx, next)
}

// atAnotherDepth reports whether an old entity lies around or inside the one that a new span is meant to replace.
func atAnotherDepth(old, added data.Span, touched []data.Span) bool {
	return slices.ContainsFunc(touched, func(other data.Span) bool {
		return holds(old, added) && holds(old, other) || holds(added, old) && holds(other, old)
	})
}

// Relabel gives one of the draft's spans another label, or removes it if that is O. The entities around it and inside it stay.
func (d *Draft) Relabel(ctx context.Context, old data.Span, label string) error {
	changed := data.Span{Start: old.Start, End: old.End, Label: label}
	if err := d.check(changed); err != nil {
		return err
	}
	touched := overlapping(d.shown, old)
	at := slices.Index(touched, old)
	if at < 0 {
		return fmt.Errorf("the sentence has no %s at those tokens", old.Label)
	}
	next := corrections{settled: without(d.settled, touched), ruledOut: slices.Clip(d.ruledOut)}
	touched[at] = changed
	if label == hierarchy.Other {
		touched, next.ruledOut = slices.Delete(touched, at, at+1), append(next.ruledOut, changed)
	}
	next.settled = append(next.settled, touched...)
	return d.adopt(ctx, next)
}

func (d *Draft) check(span data.Span) error {
	if span.Start < 0 || span.Start >= span.End || span.End > len(d.Sentence.Tokens) {
		return fmt.Errorf("the tokens run from 0 to %d", len(d.Sentence.Tokens)-1)
	}
	if span.Label == "" {
		return fmt.Errorf("a span needs a label, or %s for no entity", hierarchy.Other)
	}
	return nil
}

// adopt makes a correction, with the guess that follows from it.
func (d *Draft) adopt(ctx context.Context, next corrections) error {
	guess, err := d.guess(ctx, next)
	if err != nil {
		return err
	}
	d.remember()
	d.Sentence.SetMentions(next.settled)
	next.settled = Labels(&d.Sentence)
	d.Sentence.SetMentions(slices.Concat(next.settled, guess))
	next.shown = Labels(&d.Sentence)
	d.corrections = next
	return nil
}

// guess predicts the entities that the corrections leave open. The outermost label of each token is its pin.
func (d *Draft) guess(ctx context.Context, c corrections) ([]data.Span, error) {
	if d.guesser == nil {
		return nil, nil
	}
	var outer data.Sentence
	outer.Tokens = d.Sentence.Tokens
	outer.SetMentions(c.settled)
	var pins []data.Span
	for _, span := range slices.Concat(c.ruledOut, outer.Labelled()) { // each overrules those before it
		covered := overlapping(pins, span)
		pins = append(without(pins, covered), span)
		for _, earlier := range covered {
			pins = append(pins, around(earlier, span)...)
		}
	}
	guess, err := d.guesser.model.Guess(ctx, d.Sentence, pins, d.guesser.asking)
	return c.unsettled(guess, d.loop.corpus.Labels()), err
}

// unsettled returns the guesses that have one of some tags and that no correction speaks of. Outer ones come first in guess.
func (c corrections) unsettled(guess []data.Span, tags []string) (open []data.Span) {
	var outer data.Span
	for _, span := range guess {
		settled := overlapping(c.settled, span)
		if span.Start >= outer.End {
			outer = span
		} else if len(settled) == 1 && sameTokens(settled[0], outer) && isEntity(settled[0]) && holds(outer, span) {
			settled = nil // a pinned entity still gets the inner ones that the model finds in it
		}
		removed := slices.ContainsFunc(c.ruledOut, func(out data.Span) bool { return out.Label == hierarchy.Other && sameTokens(out, span) })
		if len(settled) == 0 && !removed && slices.Contains(tags, span.Label) {
			open = append(open, span)
		}
	}
	return open
}

func sameTokens(a, b data.Span) bool { return a.Start == b.Start && a.End == b.End }

func (d *Draft) remember() { d.earlier = append(d.earlier, d.corrections) }

// Undo takes back the last correction, and reports whether there was one.
func (d *Draft) Undo() bool {
	last := len(d.earlier) - 1
	if last < 0 {
		return false
	}
	d.corrections, d.earlier = d.earlier[last], d.earlier[:last]
	if d.guesser == nil {
		d.settled = d.shown
	}
	d.Sentence.SetMentions(d.shown)
	return true
}

// tagOf returns the tag in a span's label, which may be partial.
func tagOf(span data.Span) string {
	if partial.Is(span.Label) {
		return span.Label[1:]
	}
	return span.Label
}

func isEntity(span data.Span) bool { return !partial.IsRegion(span.Label) }

func overlapping(spans []data.Span, with data.Span) []data.Span {
	return slices.DeleteFunc(slices.Clone(spans), func(s data.Span) bool { return s.End <= with.Start || with.End <= s.Start })
}

// holds reports whether one span has all the tokens of another, and more.
func holds(outer, inner data.Span) bool {
	return outer.Start <= inner.Start && inner.End <= outer.End && inner.End-inner.Start < outer.End-outer.Start
}

// around returns the parts of a span that lie before and after another, which overlaps it.
func around(s, gap data.Span) (parts []data.Span) {
	if s.Start < gap.Start {
		parts = append(parts, data.Span{Start: s.Start, End: gap.Start, Label: s.Label})
	}
	if s.End > gap.End {
		parts = append(parts, data.Span{Start: gap.End, End: s.End, Label: s.Label})
	}
	return parts
}
