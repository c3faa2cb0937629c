package data

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/hierarchy"
)

// The labels of [Sentence.Partial]. Unknown alone says nothing of its tokens. Before a tag it says that
// they are one entity somewhere under that tag. Not before a tag says that none of them is under it.
const (
	Unknown = "?"
	Not     = "!"
)

// outsideOr starts a partial label such as "?O|Ship|Port". Its tokens are in no entity, unless in one of the tags that it lists.
const outsideOr, or = Unknown + hierarchy.Other + "|", "|"

// Unannotated returns the tags that no one has looked for on the tokens of a label such as "?O|Ship". For any other label it is nil.
func Unannotated(label string) []string {
	if tags, found := strings.CutPrefix(label, outsideOr); found {
		return strings.Split(tags, or)
	}
	return nil
}

// LeaveUnannotated notes that no one has looked for some tags in the sentence, so that its tokens outside entities may have them.
func (s *Sentence) LeaveUnannotated(tags ...string) {
	s.Partial = slices.Clone(s.Partial)
	for i, span := range s.Partial {
		if Unannotated(span.Label) != nil {
			s.Partial[i].Label += or + strings.Join(tags, or)
		}
	}
	for _, run := range s.Unmarked() {
		s.Partial = append(s.Partial, Span{run.Start, run.End, outsideOr + strings.Join(tags, or)})
	}
	s.SetLabelled(s.Labelled())
}

// IsPartial reports whether a label is one for [Sentence.Partial].
func IsPartial(label string) bool {
	return strings.HasPrefix(label, Unknown) || len(label) > len(Not) && strings.HasPrefix(label, Not)
}

// Labelled returns the sentence's entities and its partial labels together, in order.
func (s *Sentence) Labelled() []Span {
	if len(s.Partial) == 0 {
		return s.Spans
	}
	return slices.SortedFunc(slices.Values(slices.Concat(s.Spans, s.Partial)), func(a, b Span) int { return a.Start - b.Start })
}

// SetLabelled undoes [Sentence.Labelled].
func (s *Sentence) SetLabelled(spans []Span) {
	s.Spans, s.Partial = spans, nil
	if !slices.ContainsFunc(spans, func(span Span) bool { return IsPartial(span.Label) }) {
		return
	}
	s.Spans = nil
	for _, span := range spans {
		switch last := len(s.Partial) - 1; {
		case !IsPartial(span.Label):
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

// IsPartial reports whether any sentence has a partial label.
func (c *Corpus) IsPartial() bool { return slices.ContainsFunc(c.Documents, Document.isPartial) }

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
				s, kept := &d.Sentences[i], []Span(nil)
				for j, span := range s.Spans {
					if ranks[j] >= forgotten {
						kept = append(kept, span)
					}
				}
				ranks, s.Spans, s.Marks = ranks[len(s.Spans):], kept, nil
			}
		}
	}
	return hidden.UnmarkedUnknown(), nil
}

// Coarse returns the corpus in which a label is partial if its tag-set in h lacks it, but has a label under it.
func (c *Corpus) Coarse(h *hierarchy.Hierarchy) *Corpus {
	t, err := c.bind(h)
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
	edited := c.Edit(func(s *Sentence) {
		all := slices.Clone(s.Labelled())
		for i, span := range all {
			if slices.Contains(coarse, span.Label) {
				all[i].Label = Unknown + span.Label
			}
		}
		s.SetLabelled(all)
	})
	edited.Scheme.Labels = slices.DeleteFunc(edited.Scheme.Labels, isCoarse)
	return edited
}

// relabelPartial renames the tags of partial labels. One that is no longer annotated says nothing.
func relabelPartial(partial []Span, rename func(string) string) []Span {
	partial = slices.Clone(partial)
	for i, span := range partial {
		if tags := Unannotated(span.Label); tags != nil {
			for k, tag := range tags {
				tags[k] = rename(tag)
			}
			tags = slices.DeleteFunc(slices.Compact(tags), func(tag string) bool { return tag == hierarchy.Other })
			partial[i].Label = outsideOr + strings.Join(tags, or)
		} else if tag := span.Label[1:]; tag != "" && tag != hierarchy.Other {
			partial[i].Label = span.Label[:1] + rename(tag)
			if rename(tag) == hierarchy.Other {
				partial[i].Label = Unknown
			}
		}
	}
	return slices.DeleteFunc(partial, func(span Span) bool { return span.Label == outsideOr })
}

// recutPartial gives the new sentences of a document its partial labels, on the tokens that no entity has.
func recutPartial(sentences []Sentence, d Document) {
	partial := Document{Sentences: slices.Clone(d.Sentences)}
	for i := range partial.Sentences {
		partial.Sentences[i].Spans, partial.Sentences[i].Marks = d.Sentences[i].Partial, nil
	}
	marks := partial.Marks()
	for i := range sentences {
		s, all := &sentences[i], slices.Clone(sentences[i].Spans)
		for _, run := range s.Unmarked() {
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
		slices.SortFunc(all, func(a, b Span) int { return a.Start - b.Start })
		s.SetLabelled(all)
	}
}
