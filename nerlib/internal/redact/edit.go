package redact

import (
	"strings"

	"github.com/tagloom/tagloom/data"
)

// An Edit replaces the bytes [Start, End) of a field's text.
type Edit struct {
	Start, End  int
	Text        string
	Label       string
	Probability float64 // 1 for what a rule found, and 0 for what was only propagated
}

// Apply returns a text with its edits made.
func Apply(original string, edits []Edit) string {
	if len(edits) == 0 {
		return original
	}
	var out strings.Builder
	at := 0
	for _, e := range edits {
		out.WriteString(original[at:e.Start])
		out.WriteString(e.Text)
		at = e.End
	}
	out.WriteString(original[at:])
	return out.String()
}

// Redacted returns a field's document with its edits made. Each is one token there, and an entity. Parts of speech are dropped.
func (f *Field) Redacted(edits []Edit) data.Document {
	d := f.Document
	d.Text, d.Sentences, d.Raw = Apply(f.Text, edits), nil, false // as running text, a placeholder would be split into three tokens
	shift, done := 0, 0                                           // done: bytes of the original
	for _, s := range f.Sentences {
		if s.Offset >= done { // or an edit has joined it to the sentence before
			d.Sentences = append(d.Sentences, data.Sentence{Offset: s.Offset + shift, Tokens: make([]data.Token, 0, len(s.Tokens))})
		}
		next := &d.Sentences[len(d.Sentences)-1]
		for _, t := range s.Tokens {
			if s.Offset+t.Start < done {
				continue
			}
			start := s.Offset + t.Start + shift
			done = s.Offset + t.End
			if len(edits) > 0 && edits[0].Start == s.Offset+t.Start {
				e := edits[0]
				next.Spans = append(next.Spans, data.Span{Start: len(next.Tokens), End: len(next.Tokens) + 1, Label: e.Label})
				done, shift, edits = e.End, shift+len(e.Text)-(e.End-e.Start), edits[1:]
			}
			next.Tokens = append(next.Tokens, data.Token{Start: start - next.Offset, End: done + shift - next.Offset})
			next.Text = d.Text[next.Offset : done+shift]
		}
	}
	return d
}
