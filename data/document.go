// Package data holds annotated text: documents that keep their original text,
// corpora, the tokenizer, and the ways to derive one corpus from another.
//
// Offsets in this package count bytes, so that they slice Go strings. Only an
// [Entity], which is how a span is shown to the outside, counts code points too.
package data

import (
	"strings"
	"unicode/utf8"
)

// A Token is the bytes [Start, End) of its sentence's text.
type Token struct{ Start, End int }

// A Span gives a label to the tokens [Start, End) of a sentence.
type Span struct {
	Start int    `json:"start"`
	End   int    `json:"end"`
	Label string `json:"label"`
}

// A Sentence is a run of tokens with the entities in it.
type Sentence struct {
	Text   string // from its first token to its last, as the document has it
	Offset int    // of Text in the document's text, in bytes
	Tokens []Token
	Spans  []Span   // the outermost entities: in order, and never overlapping
	POS    []string // a part of speech for each token, or nil

	// Nested has the entities that lie inside an outermost one, or that cross it, in the order of [Sentence.Mentions].
	// One that is only known to be somewhere under a tag has a partial label, such as "?Name".
	Nested []Span
	// Discontinuous has the entities with gaps, which may overlap any others.
	Discontinuous []Discontinuous

	// Partial has the tokens of which less is known than their label; see [Unknown]. It is in
	// order, and overlaps neither itself nor Spans. A token in neither is outside every entity.
	Partial []Span

	// Marks is nil unless [Cutting.Recut] met an entity that is not whole tokens of one sentence. It then
	// has all entities that reach into this one, as bytes from the start of Text; Spans and Nested only come near them.
	Marks []Mark
}

// Word returns the text of token i.
func (s *Sentence) Word(i int) string { return s.Text[s.Tokens[i].Start:s.Tokens[i].End] }

// Words returns the text of every token.
func (s *Sentence) Words() []string {
	words := make([]string, len(s.Tokens))
	for i := range words {
		words[i] = s.Word(i)
	}
	return words
}

// A Document is a text, split into sentences.
type Document struct {
	ID        string
	Domain    string
	Split     Split
	Text      string
	Sentences []Sentence

	// Loose is set where the source marks no documents, so that this one is
	// merely a series of sentences and may be split anywhere.
	Loose bool
	// Raw is set where the source gives running text, and not tokens. A model then
	// tokenizes the text again, as if it had no entities; see [Cutting.Recut].
	Raw bool
}

// Marks returns the [Sentence.Mentions] of all the document's sentences, as bytes of its text.
func (d *Document) Marks() []Mark {
	var marks []Mark
	for _, s := range d.Sentences {
		for _, m := range s.Marks {
			if m.Start >= 0 { // or an earlier sentence has it
				marks = append(marks, Mark{s.Offset + m.Start, s.Offset + m.End, m.Label})
			}
		}
		if s.Marks == nil {
			marks = s.appendMarks(marks, s.Mentions())
		}
	}
	return marks
}

// appendMarks appends spans of the sentence as bytes of its document's text.
func (s *Sentence) appendMarks(marks []Mark, spans []Span) []Mark {
	for _, span := range spans {
		marks = append(marks, Mark{s.Offset + s.Tokens[span.Start].Start, s.Offset + s.Tokens[span.End-1].End, span.Label})
	}
	return marks
}

// An Entity is a span placed in a text. Start and End count code points, as Python does, and End is excluded.
// To slice a Go string, use the offsets in bytes: text[e.ByteStart:e.ByteEnd].
type Entity struct {
	Start int    `json:"start"`
	End   int    `json:"end"`
	Label string `json:"label"`
	Text  string `json:"text"`

	ByteStart int `json:"-"`
	ByteEnd   int `json:"-"`
}

// Entities returns the [Sentence.Mentions] of all the document's sentences, placed in its text.
func (d *Document) Entities() []Entity {
	entities := []Entity{}
	bytes, points := 0, 0
	advance := func(to int) int {
		if to < bytes { // back to a nested entity
			points -= utf8.RuneCountInString(d.Text[to:bytes])
		} else {
			points += utf8.RuneCountInString(d.Text[bytes:to])
		}
		bytes = to
		return points
	}
	for i := range d.Sentences {
		s := &d.Sentences[i]
		for _, span := range s.Mentions() {
			from, to := s.Offset+s.Tokens[span.Start].Start, s.Offset+s.Tokens[span.End-1].End
			entities = append(entities, Entity{advance(from), advance(to), span.Label, s.Text[from-s.Offset : to-s.Offset], from, to})
		}
	}
	return entities
}

// Words is a sentence that is already tokenized.
type Words struct {
	Words []string
	Spans []Span   // which may be nested
	POS   []string // or nil
}

// FromWords makes a document of tokenized sentences. Its text has a space
// between tokens and a line for each sentence. Empty sentences are left out.
func FromWords(sentences ...Words) Document {
	var d Document
	var text strings.Builder
	for _, given := range sentences {
		if len(given.Words) == 0 {
			continue
		}
		if len(d.Sentences) > 0 {
			text.WriteByte('\n')
		}
		s := Sentence{Offset: text.Len(), Tokens: make([]Token, len(given.Words)), Spans: given.Spans, POS: given.POS}
		for i := 1; i < len(given.Spans); i++ {
			if given.Spans[i].Start < given.Spans[i-1].End {
				s.SetMentions(given.Spans)
				break
			}
		}
		for i, word := range given.Words {
			if i > 0 {
				text.WriteByte(' ')
			}
			start := text.Len() - s.Offset
			text.WriteString(word)
			s.Tokens[i] = Token{start, start + len(word)}
		}
		d.Sentences = append(d.Sentences, s)
	}
	d.Text = text.String()
	for i := range d.Sentences {
		s := &d.Sentences[i]
		s.Text = d.Text[s.Offset : s.Offset+s.Tokens[len(s.Tokens)-1].End]
	}
	return d
}

// Slice returns a loose document of the sentences [from, to) and their text.
func (d *Document) Slice(from, to int) Document {
	part := *d
	part.Loose = true
	part.Sentences = append([]Sentence(nil), d.Sentences[from:to]...)
	start, last := d.Sentences[from].Offset, d.Sentences[to-1]
	part.Text = d.Text[start : last.Offset+len(last.Text)]
	for i := range part.Sentences {
		part.Sentences[i].Offset -= start
	}
	return part
}
