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
		at, end := 0, 0
		for _, m := range d.Marks() {
			start := end + utf16Units.count(d.Text[at:m.Start])
			at, end = m.End, start+utf16Units.count(d.Text[m.Start:m.End])
			line.Label = append(line.Label, fmt.Appendf(nil, "[%d,%d,%s]", start, end, toJSON(m.Label)))
		}
		return newEncoder(w).Encode(line)
	})
}
