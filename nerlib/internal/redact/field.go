// Package redact decides what to hide in a text, and what to write in its place.
//
// Every text that will be written is a [Field]: a note, a cell, a file's name, an attribute. A field goes through three steps:
//
//  1. [Redactor.Prepare] takes its normal form, splits it into tokens, and runs the recognisers and the user's rules.
//  2. [Redactor.Read] runs the model on many fields at once, and resolves the overlaps in what was found in each.
//  3. A [Scope] collects what was found in all the fields of one document or row, and then hides it in each of them.
//
// docs/redaction.md gives the rules as users see them.
package redact

import (
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/text"
)

// A Role says what kind of text a field is. A model that was trained on sentences takes almost any
// lone capitalised word for a name, so its findings count for less in fields that are not prose.
type Role uint8

// The roles.
const (
	Prose   Role = iota // running text
	Value               // an identifier as a whole, such as a cell of a column of names
	Cell                // a cell of a column that the user did not name
	Name                // a file's name, a document's id, or an attribute of markup
	Heading             // a column's heading, or a key of JSON
	Code                // a name for programs, such as a class of HTML, which the model does not read
)

// A Field is one text to redact. After [Redactor.Read], its document has the tokens that the model read.
type Field struct {
	data.Document
	Role    Role
	Label   string // of a Value's placeholder
	Column  string // the heading above a Cell
	Patient string // whose dates these are, if they are to be shifted
	Row     int    // in a scope of several rows, a short Value is hidden only in its own

	Found  []finding // in order, and never overlapping
	Doubts []finding // single tokens that are left visible, for review

	inner  []finding // the model's entities that lie inside others, and so have no placeholder of their own
	normal text.Normal
	read   data.Document // the normal form, until Read is done
}

// NewField returns a field of running text, in which tokens are still to be found.
func NewField(role Role, content string) Field {
	return Field{Document: data.Document{Text: content, Raw: true}, Role: role}
}

// A finding says something of the tokens [Start, End) of a field, which count through all its sentences.
type finding struct {
	Start, End  int
	Label       string
	By          source
	Probability float64
}

// A source is how a finding was made.
type source uint8

const (
	decoded    source = iota // the model's best path has it
	restored                 // so has that of a copy with its letter case restored
	suspected                // the model's marginal reaches the threshold
	listed                   // a rule of the user's matches it
	recognised               // a built-in recogniser matches it
	given                    // it is the whole of a Value
	propagated               // it was found elsewhere in the scope

	// These hide nothing.
	protected // it stays visible, by a rule for O or as a kept kind
	forbidden // by a rule, it is not under the label
)

func (f finding) hides() bool { return f.By < protected }

// Tokens returns how many tokens the field has, once it is prepared.
func (f *Field) Tokens() (n int) {
	for _, s := range f.sentences() {
		n += len(s.Tokens)
	}
	return n
}

func (f *Field) sentences() []data.Sentence {
	if f.read.Sentences != nil {
		return f.read.Sentences
	}
	return f.Sentences
}

// tokens are all those of a document, placed in its text.
type tokens struct {
	text  string
	spans []data.Token
}

func tokensOf(d *data.Document) tokens {
	n := 0
	for i := range d.Sentences {
		n += len(d.Sentences[i].Tokens)
	}
	all := tokens{d.Text, make([]data.Token, 0, n)}
	for _, s := range d.Sentences {
		for _, t := range s.Tokens {
			all.spans = append(all.spans, data.Token{Start: s.Offset + t.Start, End: s.Offset + t.End})
		}
	}
	return all
}

func (t tokens) word(i int) string            { return t.text[t.spans[i].Start:t.spans[i].End] }
func (t tokens) phrase(start, end int) string { return t.text[t.spans[start].Start:t.spans[end-1].End] }

// gap returns the white space before token i.
func (t tokens) gap(i int) string { return t.text[t.spans[i-1].End:t.spans[i].Start] }

// lineAndTab holds the characters that no placeholder replaces, so that lines and columns stay where they were.
const lineAndTab = "\t\n\v\f\r\u0085\u2028\u2029"

// normalize sets the document that the model and the rules read. It keeps the tokens of a document that gives its own.
func (f *Field) normalize(tokenizer data.Cutting) {
	f.normal = text.Normalize(f.Text)
	f.read = data.Document{Text: f.normal.Text, Raw: f.Raw, Loose: f.Loose}
	switch {
	case f.Role == Name || f.Role == Heading || f.Role == Code:
		f.read = tokenizer.Tokenize(strings.ReplaceAll(f.read.Text, "_", " "))
		splitWords(&f.read)
	case !f.Raw:
		place := func(start, end int) (int, int) { return f.normal.Offset(start), f.normal.Offset(end) }
		f.read.Sentences = moved(f.Sentences, f.read.Text, place)
		fallthrough
	default:
		f.read = tokenizer.Recut(f.read)
		if f.Raw {
			splitLowerCase(&f.read, tokenizer)
		}
	}
}

// finish gives the field's own text the tokens that were read, and lets the normal form go.
func (f *Field) finish() {
	f.Sentences = f.read.Sentences
	if f.read.Text != f.Text {
		f.Sentences = moved(f.read.Sentences, f.Text, f.normal.Original)
	}
	f.normal, f.read = text.Normal{}, data.Document{}
}

// moved returns sentences without entities, whose tokens lie at other places of another text. A token that becomes empty is left out.
func moved(sentences []data.Sentence, in string, place func(start, end int) (int, int)) (all []data.Sentence) {
	for _, s := range sentences {
		next := data.Sentence{Tokens: make([]data.Token, 0, len(s.Tokens))}
		for i, t := range s.Tokens {
			start, end := place(s.Offset+t.Start, s.Offset+t.End)
			if start >= end {
				continue
			}
			if len(next.Tokens) == 0 {
				next.Offset = start
			}
			next.Tokens, next.Text = append(next.Tokens, data.Token{Start: start - next.Offset, End: end - next.Offset}), in[next.Offset:end]
			if len(s.POS) > 0 {
				next.POS = append(next.POS, s.POS[i])
			}
		}
		if len(next.Tokens) > 0 {
			all = append(all, next)
		}
	}
	return all
}

// splitWords separates the words of a name that is written without spaces, such as OdekQuinsen2020.
func splitWords(d *data.Document) {
	for i := range d.Sentences {
		s := &d.Sentences[i]
		var parts []data.Token
		for t, token := range s.Tokens {
			previous := ' '
			parts = append(parts, token)
			for at, r := range s.Word(t) {
				if startsWord(previous, r) {
					parts[len(parts)-1].End = token.Start + at
					parts = append(parts, data.Token{Start: token.Start + at, End: token.End})
				}
				previous = r
			}
		}
		s.Tokens = parts
	}
}
