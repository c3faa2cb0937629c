package codec

import (
	"bufio"
	"encoding/json"
	"io"
	"unicode/utf8"

	"github.com/tagloom/tagloom/data"
)

// A jsonLine is a line of our own JSONL. Its offsets count code points of Text.
type jsonLine struct {
	ID        string       `json:"id,omitempty"`
	Domain    *string      `json:"domain,omitempty"` // absent where the id gives it
	Offset    int          `json:"offset,omitempty"` // of Text, in a document that takes several lines
	Loose     bool         `json:"loose,omitempty"`  // the line is a sentence, and no document
	Raw       bool         `json:"raw,omitempty"`    // a model tokenizes the text again
	Synthetic bool         `json:"synthetic,omitempty"`
	Text      string       `json:"text"`
	Entities  []jsonEntity `json:"entities"`

	Sentences [][][2]int `json:"sentences"` // [sentence][token]{start, end}
	POS       [][]string `json:"pos,omitempty"`
}

type jsonEntity struct {
	data.Span
	Fragments [][2]int `json:"fragments,omitempty"` // the parts of a discontinuous entity, which Span covers with their gaps
}

func newEncoder(w io.Writer) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder
}

// eachRecord calls do with the piece, or with each sentence of a loose one.
func (p Piece) eachRecord(do func(*data.Document) error) error {
	if !p.Loose {
		return do(&p.Document)
	}
	for i := range p.Sentences {
		d := p.Slice(i, i+1)
		if err := do(&d); err != nil {
			return err
		}
	}
	return nil
}

// eachText is eachRecord for other tools, which refuse an empty text and know no parts of documents.
func (p Piece) eachText(do func(*data.Document) error) error {
	if p.Loose {
		p.ID = ""
	}
	if len(p.Sentences) == 0 {
		return nil
	}
	return p.eachRecord(do)
}

func writeJSON(w *bufio.Writer, p Piece) error {
	if p.Loose {
		p.Offset = 0
	}
	return p.eachRecord(func(d *data.Document) error { return newEncoder(w).Encode(newJSONLine(d, p)) })
}

func newJSONLine(d *data.Document, p Piece) jsonLine {
	line := jsonLine{
		ID: d.ID, Offset: p.Offset, Loose: d.Loose, Raw: d.Raw, Synthetic: p.Synthetic,
		Text: d.Text, Entities: []jsonEntity{}, Sentences: [][][2]int{},
	}
	if d.Domain != "" || domainOf(d.ID) != "" {
		line.Domain = &d.Domain
	}
	bytes, points := 0, 0
	advance := func(to int) int {
		bytes, points = to, points+utf8.RuneCountInString(d.Text[bytes:to])
		return points
	}
	for i, s := range d.Sentences {
		tokens := make([][2]int, len(s.Tokens))
		for t, token := range s.Tokens {
			tokens[t] = [2]int{advance(s.Offset + token.Start), advance(s.Offset + token.End)}
		}
		extent := func(span data.Span) [2]int { return [2]int{tokens[span.Start][0], tokens[span.End-1][1]} }
		for _, span := range labelsOf(&s) {
			line.Entities = append(line.Entities, jsonEntity{Span: data.Span{Start: extent(span)[0], End: extent(span)[1], Label: span.Label}})
		}
		for _, parts := range s.Discontinuous {
			e := jsonEntity{Span: data.Span{Start: extent(parts[0])[0], End: extent(parts[len(parts)-1])[1], Label: parts[0].Label}}
			for _, part := range parts {
				e.Fragments = append(e.Fragments, extent(part))
			}
			line.Entities = append(line.Entities, e)
		}
		line.Sentences = append(line.Sentences, tokens)
		if s.POS != nil {
			if line.POS == nil {
				line.POS = make([][]string, len(d.Sentences))
			}
			line.POS[i] = s.POS
		}
	}
	return line
}
