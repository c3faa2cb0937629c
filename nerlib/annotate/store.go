package annotate

import (
	"errors"
	"slices"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/annotation"
	"github.com/tagloom/tagloom/internal/dataset"
)

// ErrChanged is the error for an answer that would overwrite one which someone else has saved since the sentence was shown.
// The draft then has their labels, and [Draft.Undo] brings back its own.
var ErrChanged = errors.New("this sentence has just been saved elsewhere with other labels, which it now shows; undo brings yours back")

// find returns a draft's sentence in a corpus, with its number, or nil. The number may have changed since the draft was made.
func (d *Draft) find(c *data.Corpus) (number int, found *data.Sentence) {
	number = -1
	for n, s := range c.Sentences() {
		if s.Text == d.Sentence.Text && (found == nil || n == d.place) && slices.Equal(s.Tokens, d.Sentence.Tokens) {
			number, found = n, s
		}
	}
	return number, found
}

// save stores a draft's labels, in place of those that it was opened with.
func (l *Loop) save(d *Draft) error {
	answer, tags := d.Sentence, d.Tags()
	if d.stored != nil && sameLabels(d.stored, &answer) && len(d.Unchecked()) == 0 && l.review != nil {
		return nil // a large corpus is not written again for each label that is confirmed
	}
	var theirs *data.Sentence
	changed := false
	err := l.store(func(c *data.Corpus) {
		_, s := d.find(c)
		if s != nil && !sameLabels(s, &answer) && (d.stored == nil || !sameLabels(s, d.stored)) {
			theirs = new(*s)
			return
		}
		before := c.Labels()
		if len(c.Documents) == 0 {
			c.Scheme = l.corpus.Scheme
		}
		c.Scheme.Labels, c.Synthetic = union(before, tags), c.Synthetic || l.corpus.Synthetic
		annotation.LeaveUnannotated(c, len(c.Documents), before)
		if s == nil {
			doc := d.document
			doc.Sentences, doc.Raw = []data.Sentence{answer}, false
			c.Documents = append(c.Documents, doc)
			s = &doc.Sentences[0]
		}
		changed = !sameLabels(s, &answer)
		copyLabels(s, &answer)
		if unseen := without(before, tags); len(unseen) > 0 { // someone else has added them meanwhile
			dataset.LeaveUnannotated(s, unseen...)
		}
	})
	if err != nil {
		return err
	}
	if theirs != nil {
		d.remember()
		d.show(theirs)
		return ErrChanged
	}
	if changed {
		l.Changed++
	}
	place, stored := d.find(l.corpus)
	d.place = place
	d.show(stored)
	return nil
}

// unsave takes back the last save of a draft.
func (l *Loop) unsave(d *Draft) error {
	err := l.store(func(c *data.Corpus) {
		switch _, s := d.find(c); {
		case s != nil && d.replaced != nil:
			copyLabels(s, d.replaced)
		case s != nil:
			c.Documents = slices.DeleteFunc(c.Documents, func(doc data.Document) bool { return len(doc.Sentences) == 1 && &doc.Sentences[0] == s })
		}
	})
	if err != nil {
		return err
	}
	if d.replaced != nil && !sameLabels(d.replaced, d.stored) {
		l.Changed--
	}
	d.stored = d.replaced
	return nil
}

// store changes the corpus as the workspace now has it, which someone else may be adding to.
func (l *Loop) store(change func(*data.Corpus)) error {
	offered := l.corpus.Labels()
	stored, err := l.workspace.EditCorpus(l.corpus.Name, change)
	if err == nil {
		l.corpus, l.upToDate = stored, false
		l.offer(offered...)
	}
	return err
}

func copyLabels(to, from *data.Sentence) {
	to.Spans, to.Nested, to.Partial = from.Spans, from.Nested, from.Partial
}

func sameLabels(a, b *data.Sentence) bool { return slices.Equal(Labels(a), Labels(b)) }

func without[T comparable](all, some []T) []T {
	return slices.DeleteFunc(slices.Clone(all), func(x T) bool { return slices.Contains(some, x) })
}
