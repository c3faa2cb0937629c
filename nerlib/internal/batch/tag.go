package batch

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/codec"
	"github.com/tagloom/tagloom/internal/tables"
)

// tagging is the sink of a file whose entities are marked. It keeps nothing back.
type tagging struct{ *run }

func (tagging) flush(context.Context) error { return nil }
func (tagging) end(context.Context) error   { return nil }
func (tagging) clear()                      {}

func (t tagging) put(_ context.Context, rec *record) error {
	for i := range rec.fields {
		t.totals.Tokens += rec.fields[i].Tokens()
		for _, s := range rec.fields[i].Sentences {
			t.totals.Found += len(s.Mentions())
		}
	}
	if rec.kind == piece {
		rec.piece.Document, rec.piece.Probabilities, rec.piece.Model = rec.fields[0].Document, rec.probabilities[0], t.model.Name
		return t.writePiece(rec)
	}
	for i := range rec.row.Cells {
		rec.row.Cells[i].Tagged, rec.row.Cells[i].Probabilities = rec.fields[i].Document, rec.probabilities[i]
	}
	if !rec.file.whole {
		return t.writeCells(rec.row, rec.file.ID())
	}
	t.buffer = tables.AppendTagged(t.buffer[:0], rec.file.table, rec.row)
	return t.writeBuffer()
}

// writePiece gives prose from a pipe a JSON line for each of its lines.
func (t tagging) writePiece(rec *record) error {
	if !rec.file.isPipe || rec.file.format != "text" || t.stream == nil || cmp.Or(t.Format, "jsonl") != "jsonl" {
		return t.out.Write(rec.piece)
	}
	for line := range linesOf(rec.piece) {
		if err := t.out.Write(line); err != nil {
			return err
		}
	}
	return nil
}

// writeCells writes each of a row's named cells as a document, whose id has its line.
func (r *run) writeCells(each *tables.Row, id string) error {
	cells := slices.DeleteFunc(each.Cells, func(c tables.Cell) bool { return c.Use != tables.Named })
	for i, c := range cells {
		c.Tagged.ID = fmt.Sprintf("%s:%d", id, each.Line)
		if len(cells) > 1 {
			c.Tagged.ID += fmt.Sprint(":", i+1)
		}
		if err := r.out.Write(codec.Piece{Document: c.Tagged, Probabilities: c.Probabilities, Model: r.model.Name}); err != nil {
			return err
		}
	}
	return nil
}

// writeBuffer writes a part of a file that comes back as it was.
func (r *run) writeBuffer() error {
	return r.out.Write(codec.Piece{Document: data.Document{Text: string(r.buffer)}, Continues: true})
}
