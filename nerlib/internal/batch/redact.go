package batch

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tagloom/tagloom/internal/codec"
	"github.com/tagloom/tagloom/internal/tables"
	"github.com/tagloom/tagloom/nerlib/internal/redact"
)

// A table's first rows are held back, so that nothing is written of one whose other columns must be refused.
// What is found in those columns further down is hidden.
const sampleRows, sampleBytes = 1000, 4 << 20

// redaction is the sink of a file that is redacted. It holds each document back until its end or a pause in its pipe, since a name
// that is found late must be hidden early too. It opens the output only then, since the file's own name may have that name in it.
type redaction struct {
	*run
	file   *file
	names  []redact.Field // the parts of its path, in a tree
	opened bool
	where  string // its name, as a review may show it

	scope   *redact.Scope  // of the present document
	id      []redact.Field // its id and its domain
	waiting queue          // its pieces
	next    codec.Piece    // where the next of them goes

	sample     []record // those of a table's first rows that are not yet written
	rows, held int      // the rows of the sample so far, and their bytes
	inspection redact.Inspection
}

func (r *redaction) clear() { r.waiting.clear() }

func (r *redaction) put(ctx context.Context, rec *record) error {
	for i := range rec.fields {
		if role := rec.fields[i].Role; role == redact.Prose || rec.kind == whole && (role == redact.Value || role == redact.Cell) {
			r.totals.Tokens += rec.fields[i].Tokens()
		}
	}
	switch {
	case rec.kind == whole:
		return r.writeMarkup(ctx)
	case rec.kind == row && r.isSampled():
		return r.writeRow(rec, nil)
	case rec.kind == row:
		r.sample, r.rows, r.held = append(r.sample, *rec), r.rows+1, r.held+rec.size()
		if !r.isSampled() {
			return nil
		}
		return r.writeSample(ctx)
	case !rec.piece.Continues:
		if err := r.writeDocument(ctx); err != nil {
			return err
		}
		r.scope, r.id, r.next = r.newScope(r.names), rec.fields[1:], codec.Piece{Model: r.model.Name}
	}
	collect(r.scope, rec.fields)
	return r.waiting.add(rec.fields[0])
}

func (r *redaction) isSampled() bool { return r.rows >= sampleRows || r.held >= sampleBytes }

// flush keeps the document's scope, so what has been found stays hidden in the rest of it. A table's next rows are inspected too.
func (r *redaction) flush(ctx context.Context) error {
	if len(r.sample) > 0 {
		return r.writeSample(ctx)
	}
	return r.writeDocument(ctx)
}

func (r *redaction) end(ctx context.Context) error {
	err := r.flush(ctx)
	if err == nil {
		err = r.begin(ctx, r.newScope(r.names)) // the file may be empty
	}
	if r.file.table != nil {
		r.pass(r.file.table.Passed())
	}
	return err
}

func (r *redaction) pass(columns []string) {
	for _, column := range columns {
		if !slices.Contains(r.totals.Passed, column) {
			r.totals.Passed = append(r.totals.Passed, column)
		}
	}
}

func (r *redaction) newScope(fields ...[]redact.Field) *redact.Scope {
	scope := r.redactor.NewScope(r.file.dates)
	for _, some := range fields {
		collect(scope, some)
	}
	return scope
}

func collect(scope *redact.Scope, fields []redact.Field) {
	for i := range fields {
		scope.Collect(&fields[i])
	}
}

// begin opens the output, unless it is open, under the name that a scope leaves it.
func (r *redaction) begin(ctx context.Context, scope *redact.Scope) error {
	if r.opened {
		return nil
	}
	var names []string
	for i := range r.names {
		names = append(names, scope.HideName(&r.names[i]))
	}
	r.opened = true
	err := r.open(ctx, r.file, names)
	if r.tree != nil {
		r.where, r.totals.Renamed = filepath.Base(r.file.out), r.tree.renamed
	}
	return err
}

// hide returns a field's edits, and counts them.
func (r *redaction) hide(scope *redact.Scope, f *redact.Field, where string) []redact.Edit {
	edits := scope.Hide(f, where)
	r.totals.Found = r.redactor.Total()
	return edits
}

// writeDocument writes the document that is waiting, if there is one.
func (r *redaction) writeDocument(ctx context.Context) error {
	if r.scope == nil {
		return nil
	}
	if err := r.begin(ctx, r.scope); err != nil {
		return err
	}
	next, id, domain := &r.next, "", ""
	if len(r.id) > 0 {
		id, domain = r.scope.HideName(&r.id[0]), r.scope.HideName(&r.id[1])
	}
	return r.waiting.drain(func(f *redact.Field) error {
		if edits := r.hide(r.scope, f, cmp.Or(r.where, id)); r.writesText() {
			next.Text = redact.Apply(f.Text, edits)
		} else {
			next.Document = f.Redacted(edits)
		}
		next.ID, next.Domain = id, domain
		err := r.out.Write(*next)
		next.Offset, next.Continues = next.Offset+utf8.RuneCountInString(next.Text), true
		return err
	})
}

// writeSample inspects the rows that are held back, and writes them if it may.
func (r *redaction) writeSample(ctx context.Context) error {
	wide := r.newScope(r.names) // for what belongs to no row: the file's name, a title, the headings
	for _, rec := range r.sample {
		collect(wide, rec.fields)
		for i, c := range rec.row.Cells {
			if c.Use == tables.Unnamed && r.file.whole {
				r.inspection.Add(&rec.fields[i], rec.row.Line)
			}
		}
	}
	if err := r.inspection.Err(); err != nil {
		return refusal{fmt.Errorf("%s: %w", r.file, err)}
	}
	err := r.begin(ctx, wide)
	for i := 0; i < len(r.sample) && err == nil; i++ {
		err = r.writeRow(&r.sample[i], wide)
	}
	r.sample = nil
	return err
}

// writeRow redacts a row as one scope. wide, if it is given, is that of a row which has only a title or headings.
func (r *redaction) writeRow(rec *record, wide *redact.Scope) error {
	scope, cells := wide, rec.row.Cells
	if wide == nil || slices.ContainsFunc(cells, func(c tables.Cell) bool { return c.Use != tables.Title && c.Use != tables.Heading }) {
		scope = r.newScope(r.names, rec.fields)
	}
	for i := range cells {
		c, f, where := &cells[i], &rec.fields[i], ""
		if len(f.Doubts) > 0 {
			where = strings.TrimSpace(fmt.Sprint(r.where, " line ", rec.row.Line))
		}
		switch {
		case c.Use == tables.Entities: // its offsets would be wrong, and give the length of each name away
			c.Tagged.Text = "[]"
			r.remove(map[string]int{"lists of entities": 1})
		case r.file.whole:
			c.Tagged.Text = redact.Apply(c.Text, r.hide(scope, f, where))
		case c.Use == tables.Named:
			c.Tagged = f.Redacted(r.hide(scope, f, where))
		}
	}
	if !r.file.whole {
		return r.writeCells(rec.row, scope.HideName(&rec.fields[len(rec.fields)-1]))
	}
	r.buffer = tables.AppendRedacted(r.buffer[:0], r.file.table, rec.row)
	return r.writeBuffer()
}

func (r *redaction) remove(counts map[string]int) {
	for what, n := range counts {
		if r.totals.Removed == nil {
			r.totals.Removed = map[string]int{}
		}
		r.totals.Removed[what] += n
	}
}

func (r *redaction) writeMarkup(ctx context.Context) error {
	d := r.file.markup
	var inspection redact.Inspection
	for _, cell := range d.Inspected {
		inspection.Add(&d.Fields[cell.Field], cell.Row)
	}
	if err := inspection.Err(); err != nil {
		return refusal{fmt.Errorf("%s: %w", r.file, err)}
	}
	scope := r.newScope(r.names, d.Fields)
	if err := r.begin(ctx, scope); err != nil {
		return err
	}
	edits := make([][]redact.Edit, len(d.Fields))
	for i := range edits {
		edits[i] = r.hide(scope, &d.Fields[i], r.where)
	}
	var content bytes.Buffer
	if err := d.Write(&content, edits); err != nil {
		return refusal{fmt.Errorf("%s cannot be written back: %w", r.file, err)}
	}
	r.remove(d.Removed)
	r.pass(d.Passed)
	r.buffer, r.file.markup = content.Bytes(), nil
	return r.writeBuffer()
}
