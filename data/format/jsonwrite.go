package format

import (
	"bufio"
	"encoding/json"
	"unicode/utf8"

	"github.com/tagloom/tagloom/data"
)

// A jsonLine is a line of our own JSONL. Its offsets count code points of Text.
type jsonLine struct {
	ID       string       `json:"id,omitempty"`
	Domain   *string      `json:"domain,omitempty"` // absent where the id gives it
	Offset   int          `json:"offset,omitempty"` // of Text, in a document that takes several lines
	Loose    bool         `json:"loose,omitempty"`  // the line is a sentence, and no document
	Text     string       `json:"text"`
	Entities []jsonEntity `json:"entities"`

	Sentences [][][2]int `json:"sentences"` // [sentence][token]{start, end}
	POS       [][]string `json:"pos,omitempty"`
}

type jsonEntity struct {
	Start int    `json:"start"`
	End   int    `json:"end"`
	Label string `json:"label"`
}

// writeJSON writes a line for a piece, or for each sentence of a loose one.
func writeJSON(w *bufio.Writer, p Piece) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	if !p.Loose {
		return encoder.Encode(newJSONLine(&p.Document, p.Offset))
	}
	for i := range p.Sentences {
		d := p.Document
		d.Sentences = []data.Sentence{p.Sentences[i]}
		d.Text, d.Sentences[0].Offset = p.Sentences[i].Text, 0
		if err := encoder.Encode(newJSONLine(&d, 0)); err != nil {
			return err
		}
	}
	return nil
}

func newJSONLine(d *data.Document, offset int) jsonLine {
	line := jsonLine{ID: d.ID, Offset: offset, Loose: d.Loose, Text: d.Text, Entities: []jsonEntity{}, Sentences: [][][2]int{}}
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
		for _, span := range s.Spans {
			line.Entities = append(line.Entities, jsonEntity{tokens[span.Start][0], tokens[span.End-1][1], span.Label})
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
