package tagger

import (
	"iter"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/partial"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
)

// LongestPassage, in tokens, bounds a training example, and the sentences that are read together.
const LongestPassage = 512

// A Passage is sentences that an encoder reads at once. The CRF takes them one at a time.
type Passage []*data.Sentence

// Passages yields each sentence alone or, in context, runs of a document's
// sentences. Loose documents that follow one another count as one.
func Passages(documents []data.Document, inContext bool) iter.Seq[Passage] {
	return func(yield func(Passage) bool) {
		var run Passage
		tokens := 0
		for i, d := range documents {
			joined := i > 0 && d.Loose && documents[i-1].Loose
			for j := range d.Sentences {
				s := &d.Sentences[j]
				if len(run) > 0 && (!inContext || j == 0 && !joined || tokens+len(s.Tokens) > LongestPassage) {
					if !yield(run) {
						return
					}
					run, tokens = nil, 0
				}
				run, tokens = append(run, s), tokens+len(s.Tokens)
			}
		}
		if len(run) > 0 {
			yield(run)
		}
	}
}

// Document returns a copy of the sentences, as a document that has no text of its own.
func (p Passage) Document() (d data.Document) {
	for _, s := range p {
		d.Sentences = append(d.Sentences, *s)
	}
	return d
}

// Examples returns the passage as training takes it. A sentence that is too long is
// split, never inside an entity, and each part keeps the text of the whole.
func (p Passage) Examples() (parts []Passage) {
	s := p[0]
	if len(s.Tokens) <= LongestPassage {
		return []Passage{p}
	}
	spans := lattice.Outer(s)
	for from := 0; from < len(s.Tokens); {
		to := min(from+LongestPassage, len(s.Tokens))
		part := &data.Sentence{Text: s.Text}
		for ; len(spans) > 0 && spans[0].Start < to; spans = spans[1:] {
			span := spans[0]
			if span.Label != data.Unknown && partial.Unannotated(span.Label) == nil {
				to = max(to, span.End)
			}
			part.Spans = append(part.Spans, data.Span{Start: max(0, span.Start-from), End: min(to, span.End) - from, Label: span.Label})
			if span.End > to {
				break
			}
		}
		part.SetLabelled(part.Spans)
		for _, span := range s.Nested {
			if from <= span.Start && span.End <= to {
				part.Nested = append(part.Nested, data.Span{Start: span.Start - from, End: span.End - from, Label: span.Label})
			}
		}
		part.Tokens = s.Tokens[from:to]
		from, parts = to, append(parts, Passage{part})
	}
	return parts
}
