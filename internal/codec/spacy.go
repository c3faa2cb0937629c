package codec

import (
	"bufio"
	"bytes"
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tagloom/tagloom/data"
)

// A spacyToken is a token as spaCy has it: it may be followed by one space, and any other white space is a token too.
type spacyToken struct {
	word           string
	spaced         bool
	startsSentence bool
	startsEntity   bool
	label          string
}

// spacyTokens returns tokens that spell a document's text.
func spacyTokens(d *data.Document) []spacyToken {
	var tokens []spacyToken
	at := 0
	addGap := func(end int, label string) {
		gap := d.Text[at:end]
		if len(tokens) > 0 {
			gap, tokens[len(tokens)-1].spaced = strings.CutPrefix(gap, " ")
		}
		if gap != "" {
			tokens = append(tokens, spacyToken{word: gap, label: label})
		}
	}
	for i, s := range d.Sentences {
		spans := s.Spans
		for t, token := range s.Tokens {
			if len(spans) > 0 && spans[0].End == t {
				spans = spans[1:]
			}
			next, gapLabel := spacyToken{word: s.Word(t), startsSentence: t == 0 && i > 0}, ""
			if len(spans) > 0 && t == spans[0].Start {
				next.startsEntity, next.label = true, spans[0].Label
			} else if len(spans) > 0 && t > spans[0].Start {
				next.label, gapLabel = spans[0].Label, spans[0].Label
			}
			addGap(s.Offset+token.Start, gapLabel)
			tokens, at = append(tokens, next), s.Offset+token.End
		}
	}
	addGap(len(d.Text), "")
	tokens[0].startsSentence = true
	return tokens
}

// isParagraph recognises one of spaCy 2's training files, whose sentences have the tags.
func isParagraph(rec record) bool {
	return rec["raw"] != nil && firstIn(rec["sentences"]) == '{' && bytes.Contains(rec["sentences"], []byte(`"orth"`))
}

type spacySentence struct {
	Tokens []struct{ Orth, Tag, NER string }
}

// paragraph reads one as a document, if its tokens spell its raw text. Else its sentences are all that there is.
func (r *jsonReader) paragraph(rec record) error {
	sentences, err := parse[[]spacySentence](r.in, "sentences", rec["sentences"])
	if err != nil {
		return err
	}
	v := r.version(rec, rec.scalar("raw"))
	v.unit = utf8Bytes
	at, open := 0, ""
	for _, s := range sentences {
		var tokens []givenToken
		for _, token := range s.Tokens {
			word := strings.TrimSpace(token.Orth)
			if word == "" {
				continue
			}
			start := len(v.text) - len(strings.TrimLeftFunc(v.text[at:], unicode.IsSpace))
			t, err := r.tags.read(cmp.Or(token.NER, "O"))
			if err != nil {
				return err
			} else if !strings.HasPrefix(v.text[start:], word) {
				return r.wrapper(rec)
			}
			at = start + len(word)
			tokens = append(tokens, givenToken{Start: offset(start), End: offset(at), Tag: token.Tag})
			if t.label != "" && t.label == open && !t.begins {
				v.entities[len(v.entities)-1].fragments[0][1] = at
			} else if t.label != "" {
				v.entities = append(v.entities, standoff{fragments: [][2]int{{start, at}}, label: t.label, line: r.in.Line})
			}
			open = t.label
		}
		v.tokens = append(v.tokens, tokens)
	}
	return r.offer(v)
}

// A spacyDoc is what Doc.to_json gives, and Doc.from_json takes.
type spacyDoc struct {
	ID        string        `json:"id,omitempty"`
	Text      string        `json:"text"`
	Entities  []data.Span   `json:"ents"`
	Sentences []spacyExtent `json:"sents"`
	Tokens    []spacyWord   `json:"tokens"`
}

type spacyExtent struct {
	Start int `json:"start"`
	End   int `json:"end"`
}

type spacyWord struct {
	ID int `json:"id"`
	spacyExtent
}

func writeSpacy(w *bufio.Writer, p Piece) error {
	return p.eachText(func(d *data.Document) error {
		doc, at := spacyDoc{ID: d.ID, Text: d.Text, Entities: []data.Span{}}, 0
		for _, e := range d.Entities() {
			doc.Entities = append(doc.Entities, data.Span{Start: e.Start, End: e.End, Label: e.Label})
		}
		for i, token := range spacyTokens(d) {
			extent := spacyExtent{at, at + utf8.RuneCountInString(token.word)}
			if token.startsSentence {
				doc.Sentences = append(doc.Sentences, extent)
			}
			doc.Tokens, doc.Sentences[len(doc.Sentences)-1].End, at = append(doc.Tokens, spacyWord{i, extent}), extent.End, extent.End
			if token.spaced {
				at++
			}
		}
		return newEncoder(w).Encode(doc)
	})
}
