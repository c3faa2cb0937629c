// Package gold prepares labelled corpora for training and scoring: it chooses the split, checks the spans,
// and reads the labels in another tag-set.
package gold

import (
	"fmt"
	"slices"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/internal/dataset"
	"github.com/tagloom/tagloom/internal/partial"
)

// Split returns the split of a corpus that is selected, or else the usual one. It checks that split's spans.
func Split(c *data.Corpus, usual data.Split) (_ *data.Corpus, err error) {
	if c.Selected == "" {
		if c, err = c.Select(usual); err != nil {
			return nil, err
		}
	}
	return c, Check(c)
}

// Check finds the mistakes that a corpus may have if a program built it, and not one of tagloom's readers.
func Check(c *data.Corpus) error {
	for n, s := range c.Sentences() {
		if slices.ContainsFunc(s.Partial, func(span data.Span) bool { return !partial.Is(span.Label) }) {
			return fmt.Errorf("corpus %s, sentence %d: a partial label starts with %s or %s", c, n, data.Unknown, data.Not)
		}
		if err := dataset.CheckSpans(s); err != nil {
			return fmt.Errorf("corpus %s, sentence %d: %w", c, n, err)
		}
	}
	return nil
}

// IsFlat reports whether a corpus has entities and none inside another. It then says nothing of inner mentions.
func IsFlat(c *data.Corpus) (flat bool) {
	for _, s := range c.Sentences() {
		if len(s.Nested) > 0 {
			return false
		}
		flat = flat || len(s.Spans) > 0
	}
	return flat
}

// Mapping returns the label in the wanted tag-set for each label of a corpus, whose own tag-set is given.
func Mapping(c *data.Corpus, own, wanted *hierarchy.TagSet) map[string]string {
	to := map[string]string{}
	for _, label := range c.Labels() {
		to[label] = wanted.Label(own.Fine(label)...)
	}
	return to
}

// Relabel is [data.Corpus.Relabel], but makes no copy if no label changes.
func Relabel(c *data.Corpus, to map[string]string) *data.Corpus {
	for label, now := range to {
		if label != now {
			return c.Relabel(to)
		}
	}
	return c
}

// Canonical returns a corpus with its labels spelt as its tag-set spells them.
func Canonical(c *data.Corpus, own *hierarchy.TagSet) *data.Corpus {
	return Relabel(c, Mapping(c, own, own))
}

// Strip returns a document without its labels. Its sentences are copies, so a tagger may write spans into them.
func Strip(d data.Document) data.Document {
	d.Sentences = slices.Clone(d.Sentences)
	for i, s := range d.Sentences {
		d.Sentences[i] = data.Sentence{Text: s.Text, Offset: s.Offset, Tokens: s.Tokens, POS: s.POS}
	}
	return d
}

// TokenLabels returns the label of each of so many tokens: that of the span which covers it, or Other.
func TokenLabels(tokens int, spans []data.Span) []string {
	labels := slices.Repeat([]string{hierarchy.Other}, tokens)
	for _, span := range spans {
		for t := span.Start; t < span.End; t++ {
			labels[t] = span.Label
		}
	}
	return labels
}
