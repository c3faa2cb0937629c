package codec

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/partial"
)

// A spacyToken is a token as spaCy has it: it may be followed by one space, and any other white space is a token too.
type spacyToken struct {
	word           string
	spaced         bool
	startsSentence bool
	startsEntity   bool
	label          string // which may be partial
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
		spans := s.Labelled()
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

// The span groups that hold what Doc.ents cannot. The first is where spaCy's span categorizer looks by default.
const nestedGroup, partialGroup = "sc", "partial"

// spanGroups returns all of a document's entities if its corpus has nested ones, and its partial labels if it has any.
func spanGroups(d *data.Document, layers int) map[string][]data.Entity {
	groups := map[string][]data.Entity{}
	if layers > 1 || slices.ContainsFunc(d.Sentences, func(s data.Sentence) bool { return len(s.Nested) > 0 }) {
		groups[nestedGroup] = d.Entities()
	}
	for _, e := range placedLabels(d) {
		if partial.Is(e.Label) {
			groups[partialGroup] = append(groups[partialGroup], e)
		}
	}
	return groups
}

// withGroups returns the labels of a document that has both ents and span groups. The groups' entities are read if
// there are no ents, or if they include all of those. It reports whether any are left out.
func withGroups(ents, grouped []standoff) (all []standoff, left bool) {
	type key struct {
		extent [2]int
		label  string
	}
	has := map[key]bool{}
	var partials []standoff
	for _, e := range grouped {
		has[key{e.fragments[0], e.label}] = true
		if partial.Is(e.label) {
			partials = append(partials, e)
		}
	}
	if !slices.ContainsFunc(ents, func(e standoff) bool { return !has[key{e.fragments[0], e.label}] }) {
		return grouped, false
	}
	return append(ents, partials...), len(partials) < len(grouped)
}

// isParagraph recognises one of spaCy 2's training files, whose sentences have the tags.
func isParagraph(rec record) bool {
	return rec["raw"] != nil && firstIn(rec["sentences"]) == '{' && bytes.Contains(rec["sentences"], []byte(`"orth"`))
}

type spacySentence struct {
	Tokens []struct {
		Orth, Tag string
		NER       json.RawMessage
	}
}

// spacyTag returns the tag of a token of spaCy 2, in which "-" and null say that it is missing.
func spacyTag(ner json.RawMessage) string {
	if tag := scalarOf(ner); string(ner) != "null" && tag != "-" {
		return cmp.Or(tag, "O")
	}
	return data.Unknown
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
			t, err := r.tags.read(spacyTag(token.NER))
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
	Entities  []data.Span   `json:"ents,omitzero"`
	Sentences []spacyExtent `json:"sents"`
	Tokens    []spacyWord   `json:"tokens"`

	Groups map[string][]spacySpan `json:"spans,omitempty"`
}

type spacySpan struct {
	data.Span
	KnowledgeBase string `json:"kb_id"`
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
		outer := data.Document{Text: d.Text, Sentences: slices.Clone(d.Sentences)}
		for i := range outer.Sentences {
			outer.Sentences[i].Nested = nil
		}
		for _, e := range outer.Entities() {
			doc.Entities = append(doc.Entities, data.Span{Start: e.Start, End: e.End, Label: e.Label})
		}
		// As in Doc.to_json, only a document in which every token's entity is missing can say so, by having no ents.
		if !slices.ContainsFunc(d.Sentences, func(s data.Sentence) bool { return len(s.Spans)+len(s.Unmarked()) > 0 }) {
			doc.Entities = nil
		}
		doc.Groups = map[string][]spacySpan{}
		for name, entities := range spanGroups(d, p.Layers) {
			doc.Groups[name] = make([]spacySpan, len(entities))
			for i, e := range entities {
				doc.Groups[name][i].Span = data.Span{Start: e.Start, End: e.End, Label: e.Label}
			}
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
