package batch

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"iter"
	"slices"
	"sync/atomic"

	"golang.org/x/net/html/charset"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/codec"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/internal/tables"
	"github.com/tagloom/tagloom/internal/text"
	"github.com/tagloom/tagloom/nerlib/internal/redact"
)

// A file is a source with what the run does with it.
type file struct {
	*source
	plan
	refused atomic.Bool // writing has given it up, so reading may too
	out     string      // the path of its own output, once that is open
}

// A record is one step through a file.
type record struct {
	file *file
	kind kind
	// fields has the texts that the model tags. At the beginning of a file that is redacted into a tree, those are the parts of its path.
	fields        []redact.Field
	probabilities [][]float64 // of the entities of each field, if they are wanted

	piece codec.Piece // its text is the first field
	row   *tables.Row // its cells are the first fields
	err   error

	reports bool    // the job's progress is reported after it
	done    float64 // that progress
}

type kind uint8

const (
	begins kind = iota
	piece       // of a document
	row         // of a table
	whole       // a file of markup
	pause       // the writer of a pipe may be waiting for answers
	ends
	failed  // the file cannot be read, or not any further
	resumed // an earlier run has done the file
)

func (rec *record) size() (bytes int) {
	if rec.row != nil {
		bytes = len(rec.row.Text)
	}
	for i := range rec.fields {
		bytes += len(rec.fields[i].Text)
	}
	return bytes
}

var errStopped = errors.New("no more records are wanted")

// records yields the records of all files. Its only error is the context's.
func (r *run) records(ctx context.Context) iter.Seq2[record, error] {
	return func(yield func(record, error) bool) {
		for _, s := range r.list.sources {
			f, stopped := &file{source: s}, false
			emit := func(rec record) error {
				rec.file, rec.done = f, r.list.done()
				stopped = stopped || !yield(rec, nil)
				if stopped || f.refused.Load() {
					return errStopped
				}
				return nil
			}
			err := s.fault
			if err == nil {
				err = r.read(ctx, f, emit)
			}
			switch {
			case stopped:
				return
			case ctx.Err() != nil:
				yield(record{}, ctx.Err())
				return
			case err != nil && !r.list.several: // no more of it should be written
				yield(record{}, err)
				return
			case err != nil && !yield(record{file: f, kind: failed, err: err}, nil):
				return
			}
		}
	}
}

func (r *run) read(ctx context.Context, f *file, emit func(record) error) error {
	if r.tree != nil && r.tree.has(f.source) {
		return emit(record{kind: resumed})
	}
	stored, err := f.Open()
	if err != nil {
		return err
	}
	defer stored.Close()
	var paused func()
	begun := false
	if r.answersAtOnce(f) {
		paused = func() {
			if begun {
				_ = emit(record{kind: pause}) // the next record gets the same error
			}
		}
	}
	in, err := r.start(ctx, f, bufio.NewReader(stored), paused)
	if err != nil {
		return err
	}
	first := record{kind: begins}
	if r.redactor != nil && r.tree != nil {
		first.fields = nameFields(f.relative)
	}
	if err := emit(first); err != nil {
		return err
	}
	begun = true
	switch {
	case f.markup != nil:
		err = emit(record{kind: whole, fields: f.markup.Fields, reports: true})
	case f.table != nil:
		err = r.readTable(f, emit)
	case f.format != "":
		err = r.readDocuments(f, in, emit)
	case f.whole && in.Head != "":
		err = emit(record{kind: piece, fields: []redact.Field{redact.NewField(redact.Prose, in.Head)}})
	}
	if err != nil {
		return err
	}
	return emit(record{kind: ends})
}

// answersAtOnce reports whether a file is a pipe whose writer may read the output meanwhile.
// Shifting dates must first see enough of them to tell days from months.
func (r *run) answersAtOnce(f *file) bool {
	isStored := f.info != nil && f.info.Mode().IsRegular()
	return f.isPipe && !isStored && r.Out == "" && !r.callsEach() && r.Patient == ""
}

// start makes a file's plan, and returns its text, if it has one.
func (r *run) start(ctx context.Context, f *file, stored *bufio.Reader, paused func()) (in *codec.Untagged, err error) {
	const sniffed = 1024 // bytes, in which HTML must name its encoding
	opts, mayBeMarkup := codec.Options(r.Read), r.redactor != nil && r.Read.Format == "" && f.Format == ""
	head := text.Magic(stored, sniffed)
	if start := bytes.TrimSpace(text.TrimBOM(head)); mayBeMarkup && (len(start) == 0 || start[0] == '<') {
		head, _ = stored.Peek(sniffed) // an error comes back with the next read
	}
	if mayBeMarkup && (bytes.HasPrefix(head, []byte("PK\x03\x04")) || f.Ext() == ".docx" || f.Ext() == ".xlsx") {
		return nil, r.planForOffice(f, stored)
	}
	isHTML := mayBeMarkup && (slices.Contains(htmlExtensions, f.Ext()) || htmlStart.Match(text.TrimBOM(head)))
	if isHTML && opts.Encoding == "" && bytes.Contains(bytes.ToLower(head), []byte("charset")) {
		_, opts.Encoding, _ = charset.DetermineEncoding(head, "")
	}
	if in, err = codec.OpenPipe(ctx, f.File, stored, opts, paused); err != nil {
		return nil, err
	}
	if isHTML && in.Text != nil {
		return in, r.planForHTML(f, in)
	}
	if f.plan, err = r.planFor(f.File, in); err == nil && f.table != nil && r.Patient != "" {
		f.dates, err = r.dateOrder(ctx, f, in)
	}
	return in, err
}

// dateOrder reads a whole table beforehand, for how it writes its dates. Of a pipe it can read only the head.
func (r *run) dateOrder(ctx context.Context, f *file, in *codec.Untagged) (order redact.DateOrder, err error) {
	if in.Whole || f.Size == 0 {
		order.Observe(in.Head)
		return order, nil
	}
	stored, err := f.reopen()
	if err != nil {
		return order, err
	}
	defer stored.Close()
	again, err := codec.OpenUntagged(ctx, f.File, stored, codec.Options(r.Read))
	for err == nil {
		var line []byte
		if line, err = again.Text.ReadSlice('\n'); errors.Is(err, bufio.ErrBufferFull) {
			err = nil
		}
		order.Observe(string(line))
	}
	if errors.Is(err, io.EOF) {
		return order, nil
	}
	return order, err
}

func (r *run) readDocuments(f *file, in *codec.Untagged, emit func(record) error) error {
	for p, err := range in.Pieces(f.format) {
		if err != nil {
			return f.advise(err)
		}
		if r.Path == "" {
			p.ID = ""
		}
		fields := []redact.Field{{Document: p.Document}}
		if r.redactor != nil && !p.Continues {
			fields = redact.FieldsOf(p.Document)
		}
		p.Document = data.Document{}
		if err := emit(record{kind: piece, piece: p, fields: fields, reports: true}); err != nil {
			return err
		}
	}
	return nil
}

// advise adds the plan's advice to an error of reading. It takes the place of the advice to read the file as prose.
func (f *file) advise(err error) error {
	if f.advice == "" {
		return err
	}
	if e, typed := errors.AsType[*message.Error](err); typed && slices.Contains(e.Advice.Options(), message.Format) {
		return e.Advise(f.advice, message.Columns)
	}
	return message.Errorf("%v", err).Advise(f.advice, message.Columns)
}

func (r *run) readTable(f *file, emit func(record) error) error {
	const rowsPerReport = 1000
	rows := 0
	return f.table.EachRow(func(each *tables.Row) error {
		rows++
		return emit(record{kind: row, row: each, fields: r.fieldsOf(f, each), reports: rows%rowsPerReport == 0 || len(each.Text) > rowsPerReport})
	})
}

var uses = map[tables.Use]redact.Use{tables.Named: redact.Text, tables.Hidden: redact.Hidden, tables.Title: redact.Any}

// fieldsOf returns a field for each cell of a row. To redact, more may follow: the entities of an earlier tagging, and last the file's id.
func (r *run) fieldsOf(f *file, each *tables.Row) []redact.Field {
	if !f.whole { // only the named cells are written
		each.Cells = slices.DeleteFunc(each.Cells, func(c tables.Cell) bool { return c.Use == tables.Heading || c.Use == tables.Title })
	}
	fields := make([]redact.Field, len(each.Cells))
	for i, c := range each.Cells {
		switch {
		case r.redactor == nil:
			fields[i] = redact.NewField(redact.Prose, c.Text)
		case c.Use == tables.Heading:
			fields[i] = redact.NewField(redact.Heading, c.Text)
		case c.Use == tables.Entities:
			for _, e := range c.Listed() {
				fields = append(fields, r.redactor.EntityField(e.Label, e.Text))
			}
		default:
			fields[i] = r.redactor.CellField(c.Column, c.Text, uses[c.Use])
			fields[i].Patient = each.Patient
		}
	}
	if r.redactor != nil && !f.whole {
		fields = append(fields, redact.NewField(redact.Name, f.ID()))
	}
	return fields
}
