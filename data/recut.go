package data

import (
	"math"
	"slices"
	"sort"
	"strings"

	"github.com/tagloom/tagloom/internal/partial"
)

// Recut returns a document as a model tokenizes it. A raw one gets the sentences and tokens that its text has without
// entities, as at prediction time. Given tokens stay, unless they are words of a script that c splits further.
//
// An entity becomes a span of all the tokens that it touches, in each sentence that it
// reaches. Of two in one token, the first has the token. [Sentence.Marks] keeps their true places.
func (c Cutting) Recut(d Document) Document {
	var sentences []Sentence
	switch {
	case d.Raw:
		sentences = c.Tokenize(d.Text).Sentences
	case c == ByClusters && d.inUnspacedScript():
		sentences = clustersOf(d.Sentences)
	default:
		return d
	}
	marks, open := d.Marks(), []Mark(nil)
	for i := range sentences {
		s := &sentences[i]
		for len(marks) > 0 && marks[0].Start < s.Offset+len(s.Text) {
			open, marks = append(open, marks[0]), marks[1:]
		}
		open = slices.DeleteFunc(open, func(m Mark) bool { return m.End <= s.Offset })
		s.cover(open)
	}
	if d.isPartial() {
		recutPartial(sentences, d)
	}
	recutRest(sentences, d)
	copyPOS(sentences, d.Sentences)
	d.Sentences = sentences
	return d
}

// inUnspacedScript reports whether a fifth of the tokens are, which stray foreign words do not reach.
func (d *Document) inUnspacedScript() bool {
	all, found := 0, 0
	for _, s := range d.Sentences {
		all += len(s.Tokens)
		for t := range s.Tokens {
			if unspaced(firstRune(s.Word(t))) {
				found++
			}
		}
	}
	return found > 0 && 5*found >= all
}

// clustersOf returns sentences without entities, in which the words of unspaced scripts are tokenized as running text is.
func clustersOf(given []Sentence) []Sentence {
	sentences := make([]Sentence, len(given))
	for i, s := range given {
		var tokens []Token
		for t, token := range s.Tokens {
			if strings.ContainsFunc(s.Word(t), unspaced) {
				tokens = ByClusters.appendTokens(tokens, s.Text, token.Start, token.End)
			} else {
				tokens = append(tokens, token)
			}
		}
		sentences[i] = Sentence{Text: s.Text, Offset: s.Offset, Tokens: tokens}
	}
	return sentences
}

// cover gives the sentence a span for each mark, which counts bytes of the document.
func (s *Sentence) cover(marks []Mark) {
	own, exact, t, outerEnd := slices.Clone(marks), true, 0, math.MinInt
	for i, m := range marks {
		m.Start, m.End = m.Start-s.Offset, m.End-s.Offset
		own[i] = m
		if m.Start < outerEnd {
			span := s.touched(marks[i])
			if span.Start < span.End {
				s.Nested = append(s.Nested, span)
			}
			exact = exact && span.Start < span.End && s.Tokens[span.Start].Start == m.Start && s.Tokens[span.End-1].End == m.End
			continue
		}
		outerEnd = m.End
		for t < len(s.Tokens) && s.Tokens[t].End <= m.Start {
			t++
		}
		first := t
		for t < len(s.Tokens) && s.Tokens[t].Start < m.End {
			t++
		}
		if first < t {
			s.Spans = append(s.Spans, Span{first, t, m.Label})
		}
		exact = exact && first < t && s.Tokens[first].Start == m.Start && s.Tokens[t-1].End == m.End
	}
	if !exact {
		s.Marks = own
	}
	if !exact && s.Nested != nil { // some may have come to cover the same tokens
		s.SetMentions(slices.Concat(s.Spans, s.Nested))
	}
}

// touched returns the span of the tokens that a mark reaches into. The mark counts bytes of the document.
func (s *Sentence) touched(m Mark) Span {
	first := sort.Search(len(s.Tokens), func(t int) bool { return s.Offset+s.Tokens[t].End > m.Start })
	return Span{first, sort.Search(len(s.Tokens), func(t int) bool { return s.Offset+s.Tokens[t].Start >= m.End }), m.Label}
}

// recutRest gives the new sentences of a document its discontinuous entities, and its nested ones that have a partial label.
// Each goes to the sentence in which it starts.
func recutRest(sentences []Sentence, d Document) {
	place := func(old *Sentence, spans ...Span) (*Sentence, []Span) {
		marks := old.appendMarks(nil, spans)
		s := &sentences[sort.Search(len(sentences)-1, func(i int) bool { return sentences[i+1].Offset > marks[0].Start })]
		var placed []Span
		for _, m := range marks {
			if span := s.touched(m); span.Start < span.End {
				placed = append(placed, span)
			}
		}
		return s, placed
	}
	for i := 0; i < len(d.Sentences) && len(sentences) > 0; i++ {
		old := &d.Sentences[i]
		for _, parts := range old.Discontinuous {
			if s, placed := place(old, parts...); placed != nil {
				s.Discontinuous = append(s.Discontinuous, placed)
			}
		}
		for _, span := range old.Nested {
			if partial.Is(span.Label) {
				s, placed := place(old, span)
				s.SetMentions(slices.Concat(s.Labelled(), s.Nested, placed))
			}
		}
	}
}

// copyPOS gives each token the part of speech of the one that it starts in, if all sentences of from have them.
func copyPOS(to, from []Sentence) {
	if len(from) == 0 || slices.ContainsFunc(from, func(s Sentence) bool { return len(s.POS) == 0 }) {
		return
	}
	t := 0 // in from[0]
	for i := range to {
		s := &to[i]
		for _, token := range s.Tokens {
			for from[0].Offset+from[0].Tokens[t].End <= s.Offset+token.Start && (len(from) > 1 || t+1 < len(from[0].Tokens)) {
				t++
				if t == len(from[0].Tokens) {
					from, t = from[1:], 0
				}
			}
			s.POS = append(s.POS, from[0].POS[t])
		}
	}
}
