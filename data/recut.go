package data

import (
	"slices"
	"strings"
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
	marks := d.Marks()
	for i := range sentences {
		s := &sentences[i]
		for len(marks) > 0 && marks[0].End <= s.Offset {
			marks = marks[1:]
		}
		n := 0
		for n < len(marks) && marks[n].Start < s.Offset+len(s.Text) {
			n++
		}
		s.cover(marks[:n])
	}
	if d.isPartial() {
		recutPartial(sentences, d)
	}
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
	own, exact, t := slices.Clone(marks), true, 0
	for i, m := range marks {
		m.Start, m.End = m.Start-s.Offset, m.End-s.Offset
		own[i] = m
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
