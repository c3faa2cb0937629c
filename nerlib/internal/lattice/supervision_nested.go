package lattice

import (
	"slices"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/partial"
)

// A Run is the evidence for one CRF on some tokens. Depth is 0 for the CRF of a whole sentence.
type Run struct {
	Depth, Start int
	Evidence     Evidence
}

// Outer returns a sentence's labels for the first CRF. The tokens of an entity that no CRF can give, since it crosses
// another or has gaps, are unknown. They are no example of text without entities.
func Outer(s *data.Sentence) []data.Span {
	if len(s.Nested)+len(s.Discontinuous) == 0 {
		return s.Labelled()
	}
	outer, all := data.Sentence{Tokens: s.Tokens}, slices.Clone(s.Labelled())
	for _, span := range slices.Concat(s.Nested, slices.Concat(s.Discontinuous...)) {
		all = append(all, data.Span{Start: span.Start, End: span.End, Label: data.Unknown})
	}
	outer.SetMentions(all)
	return outer.Labelled()
}

// AgreeWithin returns the evidence for so many inner CRFs: a run for each gold entity, with the entities directly inside it.
// A flat corpus says nothing of what is inside its entities, so it has none.
func (s *Supervision) AgreeWithin(sentence *data.Sentence, depths int) (runs []Run) {
	if !s.Nested {
		return nil
	}
	isRegion := func(span data.Span) bool { return partial.IsRegion(span.Label) }
	parents, rest := slices.DeleteFunc(slices.Clone(sentence.Labelled()), isRegion), slices.Clone(sentence.Nested)
	incomplete := slices.ContainsFunc(sentence.Partial, isRegion) // so an entity may hold others that nobody marked
	for depth := 1; depth <= depths; depth++ {
		var next []data.Span
		for _, parent := range parents {
			inside, end := data.Sentence{Tokens: sentence.Tokens[parent.Start:parent.End]}, parent.Start
			rest = slices.DeleteFunc(rest, func(span data.Span) bool {
				if span.Start < end || span.End > parent.End {
					return false
				}
				end, next = span.End, append(next, span)
				inside.Spans = append(inside.Spans, data.Span{Start: span.Start - parent.Start, End: span.End - parent.Start, Label: span.Label})
				return true
			})
			if incomplete {
				inside.SetMentions(append(inside.Spans, inside.Unmarked()...))
			}
			evidence := s.AgreeWith(len(inside.Tokens), inside.Labelled())
			if s.InnerDiscounts != nil {
				evidence = evidence.And(slices.Repeat(Evidence{s.InnerDiscounts}, len(evidence)))
			}
			runs = append(runs, Run{depth, parent.Start, evidence})
		}
		parents = next
	}
	return runs
}
