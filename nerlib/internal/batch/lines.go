package batch

import (
	"iter"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/codec"
)

// linesOf splits a tagged piece of prose into a piece for each line, so that whoever writes lines to a pipe gets an answer to each.
// Lines stay together only where an entity runs from one into the next.
func linesOf(p codec.Piece) iter.Seq[codec.Piece] {
	return func(yield func(codec.Piece) bool) {
		line, marks, sentences := p, p.Marks(), p.Sentences
		line.Probabilities = nil
		for start := 0; start < len(p.Text); start += len(line.Text) {
			end := lineEnd(p.Text, start)
			for ; len(marks) > 0 && marks[0].Start < end; marks = marks[1:] {
				if marks[0].End > end {
					end = lineEnd(p.Text, marks[0].End)
				}
			}
			line.Text, line.Sentences = p.Text[start:end], nil
			for len(sentences) > 0 && sentences[0].Offset < end {
				s := &sentences[0]
				if part, hasTokens := partOf(s, start, end); hasTokens {
					line.Sentences = append(line.Sentences, part)
				}
				if s.Offset+len(s.Text) > end {
					break
				}
				sentences = sentences[1:]
			}
			if !yield(line) {
				return
			}
			line.Offset, line.Continues = line.Offset+utf8.RuneCountInString(line.Text), true
		}
	}
}

func lineEnd(text string, from int) int {
	if n := strings.IndexByte(text[from:], '\n'); n >= 0 {
		return from + n + 1
	}
	return len(text)
}

// partOf returns what a sentence has within some bytes of its document, as a sentence of those bytes. No entity crosses their edges.
func partOf(s *data.Sentence, start, end int) (part data.Sentence, hasTokens bool) {
	tokenAt := func(at int) int {
		return sort.Search(len(s.Tokens), func(t int) bool { return s.Offset+s.Tokens[t].Start >= at })
	}
	first, last := tokenAt(start), tokenAt(end)
	if first == last {
		return part, false
	}
	from := s.Tokens[first].Start
	part = data.Sentence{Text: s.Text[from:s.Tokens[last-1].End], Offset: s.Offset + from - start, Tokens: slices.Clone(s.Tokens[first:last])}
	for t, token := range part.Tokens {
		part.Tokens[t] = data.Token{Start: token.Start - from, End: token.End - from}
	}
	within := func(spans []data.Span) (own []data.Span) {
		for _, span := range spans {
			if first <= span.Start && span.Start < last {
				own = append(own, data.Span{Start: span.Start - first, End: span.End - first, Label: span.Label})
			}
		}
		return own
	}
	part.Spans, part.Nested = within(s.Spans), within(s.Nested)
	return part, true
}
