// Package dataset has the operations on corpora that training and the fronts need, and that a Go user does not.
package dataset

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/internal/partial"
)

// Sentence returns a corpus's sentence n, counting from 0.
func Sentence(c *data.Corpus, n int) (*data.Sentence, error) {
	count := 0
	for i, s := range c.Sentences() {
		if i == n {
			return s, nil
		}
		count++
	}
	return nil, fmt.Errorf("%s has no sentence %d; it has %d, numbered from 0", c, n, count)
}

// CheckSpans returns an error unless each layer of a sentence's labels, and each discontinuous entity, is in order and within its tokens.
func CheckSpans(s *data.Sentence) error {
	runs := s.Layers()
	for _, parts := range s.Discontinuous {
		if len(parts) == 0 {
			return errors.New("a discontinuous entity has no parts")
		}
		runs = append(runs, parts)
	}
	for _, spans := range runs {
		end := 0
		for _, span := range spans {
			if span.Start < end || span.End <= span.Start || span.End > len(s.Tokens) {
				const fault = "the %s at tokens %d..%d is empty, starts before the last span ends, or lies outside the sentence's %d tokens"
				return fmt.Errorf(fault, span.Label, span.Start, span.End, len(s.Tokens))
			}
			end = span.End
		}
	}
	return nil
}

// Phrase returns the original text of a span.
func Phrase(s *data.Sentence, span data.Span) string {
	return s.Text[s.Tokens[span.Start].Start:s.Tokens[span.End-1].End]
}

// Entities returns spans of a sentence, placed in its own text.
func Entities(s *data.Sentence, spans ...data.Span) []data.Entity {
	alone := data.Document{Text: s.Text, Sentences: []data.Sentence{{Text: s.Text, Tokens: s.Tokens, Spans: spans}}}
	return alone.Entities()
}

// HoldOut divides a corpus into nine tenths and one. It holds out every tenth document, or every tenth
// sentence if there are fewer than ten documents. The second corpus is empty if there are not even ten sentences.
func HoldOut(c *data.Corpus) (rest, held *data.Corpus) {
	var documents, sentences []data.Document
	for _, d := range c.Documents {
		first := len(sentences)
		for i := 0; i < len(d.Sentences) && (d.Loose || len(documents) < 10); i++ {
			sentences = append(sentences, d.Slice(i, i+1))
		}
		if d.Loose || len(d.Sentences) == 0 { // each of its sentences counts as a document
			documents = append(documents, sentences[first:]...)
		} else {
			documents = append(documents, d)
		}
	}
	if len(documents) < 10 {
		documents = sentences
	}
	empty := *c
	empty.Documents, empty.Scheme.Labels = nil, c.Labels()
	parts := [2]data.Corpus{empty, empty}
	for i, d := range documents {
		parts[i%10/9].Documents = append(parts[i%10/9].Documents, d)
	}
	return &parts[0], &parts[1]
}

// IsPartial reports whether any sentence of a corpus has a partial label.
func IsPartial(c *data.Corpus) bool {
	for _, s := range c.Sentences() {
		if len(s.Partial) > 0 {
			return true
		}
	}
	return false
}

// LeaveUnannotated notes that nobody has looked for some tags in a sentence, so that its tokens outside entities may have them.
func LeaveUnannotated(s *data.Sentence, tags ...string) {
	s.Partial = slices.Clone(s.Partial)
	for i, span := range s.Partial {
		if earlier := partial.Unannotated(span.Label); earlier != nil {
			s.Partial[i].Label = partial.OutsideOr(append(earlier, tags...)...)
		}
	}
	for _, run := range s.Unmarked() {
		run.Label = partial.OutsideOr(tags...)
		s.Partial = append(s.Partial, run)
	}
	s.SetLabelled(s.Labelled())
}

// Coarse returns the corpus in which a label is partial if its tag-set in h lacks it, but has a label under it.
func Coarse(c *data.Corpus, h *hierarchy.Hierarchy) *data.Corpus {
	unlabelled := data.Corpus{Name: c.Name, Scheme: c.Scheme} // TagSet would refuse the very labels that are sought
	unlabelled.Scheme.Labels = nil
	t, err := unlabelled.TagSet(h)
	if err != nil {
		return c
	}
	isCoarse := func(tag string) bool {
		_, own := t.Canonical(tag)
		return !own && slices.ContainsFunc(t.Labels(), func(label string) bool { return h.Under(t.Tag(label), tag) })
	}
	coarse := slices.DeleteFunc(c.Labels(), func(label string) bool { return !isCoarse(label) })
	if len(coarse) == 0 {
		return c
	}
	edited := c.Edit(func(s *data.Sentence) {
		all := slices.Concat(s.Labelled(), s.Nested)
		for i, span := range all {
			if slices.Contains(coarse, span.Label) {
				all[i].Label = data.Unknown + span.Label
			}
		}
		s.SetMentions(all)
	})
	edited.Scheme.Labels = slices.DeleteFunc(edited.Scheme.Labels, isCoarse)
	return edited
}

// Extended returns a hierarchy that a corpus fits, and the labels that had to be added, each as a tag under no other.
// If the corpus has outgrown the tag-set that it names, it gets one of its own name, with that one's labels and the new ones.
func Extended(h *hierarchy.Hierarchy, c *data.Corpus) (_ *hierarchy.Hierarchy, added []string, err error) {
	c = Coarse(c, h)
	if _, err := c.TagSet(h); err == nil {
		return h, nil, nil
	}
	unlabelled := data.Corpus{Name: c.Name, Scheme: c.Scheme}
	unlabelled.Scheme.Labels = nil
	var labels []hierarchy.Label
	rest := c.Labels()
	if t, err := unlabelled.TagSet(h); err == nil {
		rest = slices.DeleteFunc(rest, func(label string) bool { return slices.Contains(t.Labels(), label) })
		for _, label := range t.Labels() {
			labels = append(labels, hierarchy.Label{Name: label, Tag: t.Tag(label)})
		}
	}
	b, isNamed := h.Edit(), len(labels) > 0
	for _, label := range rest {
		if !h.Has(label) {
			added = append(added, label)
			b.Tag(label)
		}
		labels = append(labels, hierarchy.Label{Name: label, Tag: label})
	}
	if isNamed {
		b.Labels(c.Name, labels...)
	}
	h, err = b.Build()
	return h, added, err
}
