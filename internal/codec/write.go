package codec

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/files"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/internal/outfile"
	"github.com/tagloom/tagloom/internal/text"
)

// A Writer writes documents, whole or in pieces.
type Writer struct {
	write   func(Piece) error
	finish  func() error
	discard func()
	err     error // the first one, after which nothing more is written
	done    bool
}

// Write writes a piece. One that continues a document follows the piece before it.
func (w *Writer) Write(p Piece) error {
	if w.done {
		return fs.ErrClosed
	}
	if w.err == nil {
		w.err = w.write(p)
	}
	return w.err
}

// labelsOf returns all of a sentence's labels that have no gaps: its entities at every depth, and its partial labels.
// They are in the order of their starts, and a span comes before those inside it.
func labelsOf(s *data.Sentence) []data.Span {
	if len(s.Nested) == 0 {
		return s.Labelled()
	}
	spans := slices.Concat(s.Labelled(), s.Nested)
	slices.SortStableFunc(spans, func(a, b data.Span) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })
	return spans
}

// placedLabels is [data.Document.Entities] with the partial labels too, which every reader knows again.
func placedLabels(d *data.Document) []data.Entity {
	all := data.Document{Text: d.Text, Sentences: slices.Clone(d.Sentences)}
	for i := range all.Sentences {
		s := &all.Sentences[i]
		s.Spans, s.Nested = labelsOf(s), nil
	}
	return all.Entities()
}

// refuseGaps returns a function like write, which fails on a discontinuous entity unless the format can hold one.
func (f format) refuseGaps(write func(Piece) error) func(Piece) error {
	return func(p Piece) error {
		if !f.gaps && slices.ContainsFunc(p.Sentences, func(s data.Sentence) bool { return len(s.Discontinuous) > 0 }) {
			return message.Errorf("%s cannot hold discontinuous entities, and the document %s has one", f.name, quote(p.ID)).
				Advise("write jsonl or brat, which keep them, or flatten the entities with %s outermost", message.Nested)
		}
		return write(p)
	}
}

// Close completes the output. If that or an earlier Write fails, it aborts.
func (w *Writer) Close() error {
	if !w.done && w.err == nil {
		w.err = w.finish()
	}
	w.Abort()
	return w.err
}

// Abort drops what [Create] has not put in place. After Close it does nothing, so it may be deferred.
func (w *Writer) Abort() {
	if !w.done {
		w.done = true
		w.discard()
	}
}

// writerOf returns the format that writes under a name.
func writerOf(name string) (format, error) {
	i := slices.IndexFunc(formats, func(f format) bool { return strings.EqualFold(f.name, name) && (f.file != nil || f.folder != nil) })
	if i < 0 {
		return format{}, fmt.Errorf("cannot write the format %q%s", name, message.DidYouMean(name, Writable()))
	}
	return formats[i], nil
}

// WritesFolder reports whether a format is written as a folder of files.
func WritesFolder(name string) bool {
	f, _ := writerOf(name)
	return f.folder != nil
}

// Suffix returns the extension of a file that is written in a format.
func Suffix(name string) string {
	f, _ := writerOf(name)
	return cmp.Or(f.suffix, ".jsonl")
}

// A fileFormat starts on a file, and returns how to write a piece, and how to end.
type fileFormat func(*bufio.Writer) (write func(Piece) error, finish func() error)

func pieceByPiece(write func(*bufio.Writer, Piece) error) fileFormat {
	return func(w *bufio.Writer) (func(Piece) error, func() error) {
		return func(p Piece) error { return write(w, p) }, func() error { return nil }
	}
}

// NewWriter returns a Writer of a format that is one file. Close commits out, and Abort or an error here discards it.
func NewWriter(out *outfile.File, name string) (*Writer, error) {
	f, err := writerOf(name)
	if err == nil && f.file == nil {
		err = fmt.Errorf("%s is a folder of files; name a folder to write it to", f.name)
	}
	if err != nil {
		out.Discard()
		return nil, err
	}
	write, finish := f.file(out.Writer)
	return fileWriter(out, f.refuseGaps(write), finish), nil
}

// NewTextWriter returns a Writer of the documents' text alone, with an empty line between one document and the next.
func NewTextWriter(out *outfile.File, style text.Style) (*Writer, error) {
	encoded, err := style.Encode(out)
	begun := false
	return fileWriter(out, func(p Piece) error {
		if begun && !p.Continues {
			p.Text = "\n\n" + p.Text
		}
		begun = true
		_, err := io.WriteString(encoded, p.Text)
		return err
	}, encoded.Close), err
}

func fileWriter(out *outfile.File, write func(Piece) error, finish func() error) *Writer {
	return &Writer{
		write: func(p Piece) error {
			err := write(p)
			_, errOut := out.Write(nil) // a bufio.Writer repeats the error of any earlier write
			return cmp.Or(err, errOut)
		},
		finish: func() error {
			if err := finish(); err != nil {
				return err
			}
			return out.Commit()
		},
		discard: out.Discard,
	}
}

// WriterFunc returns a Writer that calls write with each piece.
func WriterFunc(write func(Piece) error) *Writer {
	return &Writer{write: write, finish: func() error { return nil }, discard: func() {}}
}

// Create returns a Writer whose output appears at path, whole, when it is closed. format.WriteFile documents the rules.
func Create(path, name string) (*Writer, error) {
	name, err := ForPath(path, name)
	switch f, _ := writerOf(name); {
	case err != nil:
		return nil, err
	case f.folder != nil:
		return createFolder(filepath.Clean(path), f)
	case files.IsForeign(path):
		return nil, files.WrongExtension(path)
	}
	out, err := outfile.Create(context.Background(), path, true)
	if err != nil {
		return nil, err
	}
	out.CompressIfNamed()
	return NewWriter(out, name)
}

// ForPath returns the format that [Create] writes.
func ForPath(path, format string) (string, error) {
	if ext := files.Extension(path); format == "" && (ext == ".jsonl" || ext == ".json" || ext == ".ndjson") {
		format = "jsonl"
	} else if ext == ".spacy" && (format == "" || strings.EqualFold(format, "spacy")) {
		format = "docbin"
	} else if format == "" && files.IsRewriteOnly(path) {
		return "", files.WrongExtension(path)
	}
	f, err := writerOf(cmp.Or(format, "conll"))
	return f.name, err
}
