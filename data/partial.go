package data

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/internal/partial"
)

// The labels of [Sentence.Partial]. Unknown, which is "?", alone says nothing of its tokens. Before a tag it says
// that they are one entity somewhere under that tag.
// Not, which is "!", before a tag says that none of them is under it.
const (
	Unknown = partial.Unknown
	Not     = partial.Not
)

// Labelled returns the sentence's outermost entities and its partial labels together, in order.
func (s *Sentence) Labelled() []Span {
	if len(s.Partial) == 0 {
		return s.Spans
	}
	return slices.SortedFunc(slices.Values(slices.Concat(s.Spans, s.Partial)), func(a, b Span) int { return a.Start - b.Start })
}

// SetLabelled undoes [Sentence.Labelled].
func (s *Sentence) SetLabelled(spans []Span) {
	s.Spans, s.Partial = spans, nil
	if !slices.ContainsFunc(spans, func(span Span) bool { return partial.Is(span.Label) }) {
		return
	}
	s.Spans = nil
	for _, span := range spans {
		switch last := len(s.Partial) - 1; {
		case !partial.Is(span.Label):
			s.Spans = append(s.Spans, span)
		case span.Label == Unknown && last >= 0 && s.Partial[last].Label == Unknown && s.Partial[last].End == span.Start:
			s.Partial[last].End = span.End
		default:
			s.Partial = append(s.Partial, span)
		}
	}
}

// Unmarked returns the runs of tokens that have no label at all, labelled Unknown.
func (s *Sentence) Unmarked() (runs []Span) {
	at := 0
	for _, span := range append(slices.Clip(s.Labelled()), Span{Start: len(s.Tokens)}) {
		if at < span.Start {
			runs = append(runs, Span{at, span.Start, Unknown})
		}
		at = span.End
	}
	return runs
}

func (d Document) isPartial() bool {
	return slices.ContainsFunc(d.Sentences, func(s Sentence) bool { return len(s.Partial) > 0 })
}

// Edit returns a corpus whose sentences are copies that change has been called on, in order.
// It must replace what it changes of one, and not write into it.
func (c *Corpus) Edit(change func(*Sentence)) *Corpus {
	edited := c.with(slices.Clone(c.Documents))
	for i := range edited.Documents {
		edited.Documents[i].Sentences = slices.Clone(edited.Documents[i].Sentences)
	}
	for _, s := range edited.Sentences() {
		change(s)
	}
	return edited
}

// UnmarkedUnknown returns the corpus in which a token with no label is unknown, and not outside every entity.
func (c *Corpus) UnmarkedUnknown() *Corpus {
	return c.Edit(func(s *Sentence) {
		s.Partial = slices.Concat(s.Partial, s.Unmarked())
		s.SetLabelled(s.Labelled())
	})
}

// hide forgets a share of each split's entities, and makes all unmarked tokens unknown.
func (c *Corpus) hide(share float64, seed int64) (*Corpus, error) {
	if !(share > 0 && share < 1) {
		return nil, errors.New("the share of entities to hide must be above 0 and below 1, such as 0.7")
	}
	hidden, stats := c.Edit(func(*Sentence) {}), c.Stats()
	for split, counts := range stats.Splits {
		ranks, forgotten := shuffled(counts.Entities, seed), int(math.Round(share*float64(counts.Entities)))
		for _, d := range hidden.Documents {
			for i := 0; i < len(d.Sentences) && cmp.Or(d.Split, Train) == split; i++ {
				s, kept, whole := &d.Sentences[i], slices.Clone(d.Sentences[i].Partial), []Discontinuous(nil)
				stays := func() bool {
					rank := ranks[0]
					ranks = ranks[1:]
					return rank >= forgotten
				}
				for _, span := range s.Mentions() {
					if stays() {
						kept = append(kept, span)
					}
				}
				for _, parts := range s.Discontinuous {
					if stays() {
						whole = append(whole, parts)
					}
				}
				s.SetMentions(kept)
				s.Discontinuous, s.Marks = whole, nil
			}
		}
	}
	return hidden.UnmarkedUnknown(), nil
}

// relabelPartial renames the tags of partial labels. One that is no longer annotated says nothing.
func relabelPartial(spans []Span, rename func(string) string) []Span {
	spans = slices.Clone(spans)
	for i, span := range spans {
		if tags := partial.Unannotated(span.Label); tags != nil {
			for k, tag := range tags {
				tags[k] = rename(tag)
			}
			spans[i].Label = partial.OutsideOr(slices.DeleteFunc(slices.Compact(tags), func(tag string) bool { return tag == hierarchy.Other })...)
		} else if tag := span.Label[1:]; tag != "" && tag != hierarchy.Other {
			spans[i].Label = span.Label[:1] + rename(tag)
			if rename(tag) == hierarchy.Other {
				spans[i].Label = Unknown
			}
		}
	}
	return slices.DeleteFunc(spans, func(span Span) bool { return span.Label == partial.OutsideOr() })
}

// recutPartial gives the new sentences of a document its partial labels, on the tokens that no entity has.
func recutPartial(sentences []Sentence, d Document) {
	var marks []Mark
	nested := false
	for _, s := range d.Sentences {
		marks, nested = s.appendMarks(marks, s.Partial), nested || len(s.Nested) > 0
	}
	for i := range sentences {
		s, all := &sentences[i], slices.Clone(sentences[i].Spans)
		runs := s.Unmarked()
		if nested { // an entity with a partial label may hold others
			runs, all = []Span{{End: len(s.Tokens)}}, append(all, s.Nested...)
		}
		for _, run := range runs {
			last := -1 // how many marks were left at the token before
			for t := run.Start; t < run.End; t++ {
				for len(marks) > 0 && marks[0].End <= s.Offset+s.Tokens[t].Start {
					marks = marks[1:]
				}
				switch {
				case len(marks) == 0 || marks[0].Start >= s.Offset+s.Tokens[t].End:
				case last == len(marks):
					all[len(all)-1].End++
				default:
					all, last = append(all, Span{t, t + 1, marks[0].Label}), len(marks)
				}
			}
		}
		s.SetMentions(all)
	}
}
