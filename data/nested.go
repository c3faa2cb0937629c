package data

import (
	"cmp"
	"slices"

	"github.com/tagloom/tagloom/internal/partial"
)

// A Discontinuous entity has gaps, as "left ... lung" has in "left and right lung".
// It is a list of its parts, which are in order and all have its label.
type Discontinuous []Span

// Mentions returns the sentence's entities at every depth, except the discontinuous ones.
// They are in the order of their starts, and an entity comes before those inside it.
func (s *Sentence) Mentions() []Span {
	if len(s.Nested) == 0 {
		return s.Spans
	}
	return inOrder(slices.DeleteFunc(slices.Concat(s.Spans, s.Nested), func(span Span) bool { return partial.Is(span.Label) }))
}

// SetMentions sets Spans, Nested and Partial from spans that may overlap and come in any order. It keeps one of two that are equal.
// Of two that cross, or that have the same tokens, the first counts as the outer one.
// A partial label that is not an entity, such as [Unknown] alone, keeps only the tokens that no entity has.
func (s *Sentence) SetMentions(spans []Span) {
	outer, nested := outermost(slices.DeleteFunc(slices.Clone(spans), isRegion))
	if regions := slices.DeleteFunc(slices.Clone(spans), func(span Span) bool { return !isRegion(span) }); len(regions) > 0 {
		taken := make([]bool, len(s.Tokens))
		for _, span := range slices.Concat(outer, nested) {
			for t := span.Start; t < span.End; t++ {
				taken[t] = true
			}
		}
		for _, region := range regions {
			for t, open := region.Start, false; t < region.End; t++ {
				if open && !taken[t] {
					outer[len(outer)-1].End++
				} else if !taken[t] {
					outer = append(outer, Span{t, t + 1, region.Label})
				}
				open, taken[t] = !taken[t], true
			}
		}
	}
	s.SetLabelled(inOrder(outer))
	s.Nested = nested
}

// isRegion reports whether a span's label says something of each of its tokens, and not that they are one entity.
func isRegion(span Span) bool { return partial.IsRegion(span.Label) }

// Layers divides the sentence's labels into layers in which no two overlap. The first is [Sentence.Labelled].
// A nested entity lies one layer below the deepest that it overlaps. [Sentence.SetMentions] takes all the layers joined.
func (s *Sentence) Layers() [][]Span {
	return append([][]Span{s.Labelled()}, layers(s.Nested)...)
}

// layers divides spans that are in order by their depth.
func layers[S Span | Mark](spans []S) (all [][]S) {
	for _, s := range spans {
		depth := len(all)
		for depth > 0 && Span(all[depth-1][len(all[depth-1])-1]).End <= Span(s).Start {
			depth--
		}
		if depth == len(all) {
			all = append(all, nil)
		}
		all[depth] = append(all[depth], s)
	}
	return all
}

// inOrder sorts spans by their starts, the longer first.
func inOrder[S Span | Mark](spans []S) []S {
	slices.SortStableFunc(spans, func(a, b S) int { return cmp.Or(Span(a).Start-Span(b).Start, Span(b).End-Span(a).End) })
	return spans
}

// outermost sorts spans, drops repeated ones, and separates those that overlap an outer one.
func outermost[S Span | Mark](spans []S) (outer, nested []S) {
	var alike map[string]bool // the labels of the spans with this extent, once there are two
	for i, s := range inOrder(spans) {
		span := Span(s)
		if before := Span(spans[max(0, i-1)]); i == 0 || before.Start != span.Start || before.End != span.End {
			alike = nil
		} else {
			if alike == nil {
				alike = map[string]bool{before.Label: true}
			}
			if alike[span.Label] {
				continue
			}
			alike[span.Label] = true
		}
		if len(outer) == 0 || Span(outer[len(outer)-1]).End <= span.Start {
			outer = append(outer, s)
		} else {
			nested = append(nested, s)
		}
	}
	return outer, nested
}

// everyEntity returns a span for each entity of the sentence. That of a discontinuous one is its first part.
func (s *Sentence) everyEntity() []Span {
	all := slices.Clip(s.Mentions())
	for _, parts := range s.Discontinuous {
		all = append(all, parts[0])
	}
	return all
}

// relabelledLayers relabels spans that may overlap. Touching spans merge only within one outer span.
func relabelledLayers[S Span | Mark](spans []S, rename func(string) string, touch func(end, start int) bool) (out []S) {
	outerStarts := map[int]bool{}
	for _, layer := range layers(spans) {
		out = append(out, relabelled(layer, rename, func(end, start int) bool { return !outerStarts[start] && touch(end, start) })...)
		for _, s := range layer {
			outerStarts[Span(s).Start] = true
		}
	}
	outer, nested := outermost(out)
	return inOrder(append(outer, nested...))
}
