package codec

import (
	"bufio"
	"encoding/json"
	"fmt"

	"github.com/tagloom/tagloom/data"
)

// A doccanoLine is an example of a project for sequence labelling. doccano keeps the
// keys that it does not know, and gives them back when it exports. It cannot store one that only some lines have.
type doccanoLine struct {
	Text    string            `json:"text"`
	Label   []json.RawMessage `json:"label"` // each is [start, end, label]
	ID      string            `json:"doc_id"`
	Offsets string            `json:"offsets"`
}

// writeDoccano counts UTF-16 units, as doccano's editor does.
func writeDoccano(w *bufio.Writer, p Piece) error {
	return p.eachText(func(d *data.Document) error {
		line := doccanoLine{Text: d.Text, Label: []json.RawMessage{}, ID: d.ID, Offsets: utf16Units.name}
		at, start := 0, 0
		for _, e := range placedLabels(d) {
			at, start = e.ByteStart, start+utf16Units.count(d.Text[at:e.ByteStart])
			line.Label = append(line.Label, fmt.Appendf(nil, "[%d,%d,%s]", start, start+utf16Units.count(e.Text), toJSON(e.Label)))
		}
		return newEncoder(w).Encode(line)
	})
}
