package codec

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/files"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/internal/text"
)

// The limits that hold for every consumer. docs/formats.md states them.
const (
	MostTokens      = 50_000_000 // of a sentence; a corpus has the same limit
	mostLabels      = 1000
	mostAnnotations = 200 // of one text in one record
	longestLabel    = 200 // bytes
)

// Limits are what a consumer asks of the files that it reads.
type Limits struct {
	// PieceBytes is about the size at which a document of tokens is split into pieces.
	PieceBytes int
	// SentenceTokens is about the length at which a sentence of a column file is split. With 0, none is.
	SentenceTokens int
	// Reversible refuses bytes that could not be written back in the file's encoding.
	Reversible bool
	// Charge, if set, is told of each file that is opened, and of the bytes that are unpacked from it. Its error ends the reading.
	Charge func(f *files.File, bytes int) error
	// Paused is that of [text.Options].
	Paused func()
}

// A Reader opens files that belong together, and keeps the state that they share.
type Reader struct {
	Options Options
	Notes   []Note

	ctx     context.Context
	limits  Limits
	noted   map[string]int         // the place in Notes of each note's text
	labels  map[string]string      // one copy of each
	spanEnd string                 // where spans of tokens end, if a file has shown it
	owners  map[string]*files.File // the file from which each OntoNotes document is read
}

// A Note counts one kind of thing that was repaired or left out. It converts to format.Note.
type Note struct {
	What  message.Text
	Count int
	First string
}

// NewReader checks the options, and fills in their defaults.
func NewReader(ctx context.Context, opts Options, limits Limits) (*Reader, error) {
	opts.Format, opts.Split = Canonical(opts.Format), cmp.Or(opts.Split, data.Train)
	if len(opts.Columns) > 0 {
		opts.Format = "table"
	}
	return &Reader{
		Options: opts, ctx: ctx, limits: limits, noted: map[string]int{}, labels: map[string]string{}, owners: map[string]*files.File{},
	}, opts.Check()
}

// Open opens a file, which the caller must close.
func (r *Reader) Open(f *files.File) (*Source, error) {
	if err := r.charge(f, 0); err != nil {
		return nil, err
	}
	stored, err := f.Open()
	if err != nil {
		return nil, err
	}
	in, err := r.decode(f, stored)
	if err != nil {
		return nil, errors.Join(err, stored.Close())
	}
	in.stored = stored
	return in, nil
}

// decode starts on a file's text. Reading that text enforces the limits on size, and notices cancellation.
func (r *Reader) decode(f *files.File, stored io.Reader) (*Source, error) {
	raw, err := text.Unpack(stored)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f, err)
	}
	size := int64(0)
	check := func(n int) error {
		size += int64(n)
		if f.Size > 0 && size > f.MostUnpacked() {
			return files.TooMuchUnpacked(f.Name)
		}
		return r.charge(f, n)
	}
	in := &Source{Reader: r, file: f}
	if f.Ext() == ".xlsx" && len(r.Options.Columns) == 0 && r.limits.Charge != nil {
		return nil, message.Errorf("%s: %v", f, text.ErrBinary).
			Advise("name its column of texts with %s, or save a spreadsheet of tokens and tags as CSV", message.TextColumns)
	}
	if f.Ext() == ".spacy" || f.Ext() == ".xlsx" && len(r.Options.Columns) > 0 {
		in.File = &text.File{Name: f.Name, Deflated: raw}
		return in, nil
	}
	opts := text.Options{Encoding: r.Options.Encoding, Reversible: r.limits.Reversible, Check: check, Paused: r.limits.Paused}
	in.File, err = text.Decode(f.Name, raw, opts)
	return in, err
}

func (r *Reader) charge(f *files.File, bytes int) error {
	if err := r.ctx.Err(); err != nil || r.limits.Charge == nil {
		return err
	}
	return r.limits.Charge(f, bytes)
}

// Count adds n to the note on one kind of repair. first says where that happened.
func (r *Reader) Count(what message.Text, n int, first string) {
	const mostNotes, others = 50, "other things repaired or left out" // some notes quote the file, so there could be any number
	key := what.String()
	switch i, known := r.noted[key]; {
	case n == 0:
	case known:
		r.Notes[i].Count += n
	case len(r.Notes) >= mostNotes && key != others:
		r.Count(message.Plain(others), n, first)
	default:
		r.noted[key], r.Notes = len(r.Notes), append(r.Notes, Note{what, n, first})
	}
}

// note counts one thing that was repaired or left out.
func (in *Source) note(line int, what string) {
	if i, known := in.noted[what]; known { // some notes are made for every token
		in.Notes[i].Count++
		return
	}
	in.Count(message.Plain(what), 1, in.Where(line))
}

// notef is note for a text that names an option.
func (in *Source) notef(line int, format string, args ...any) {
	in.Count(message.Textf(format, args...), 1, in.Where(line))
}
