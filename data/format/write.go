package format

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/files"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/internal/outfile"
)

// Writable returns the names of the formats that can be written.
func Writable() []string {
	names := slices.Concat(slices.Collect(maps.Keys(fileFormats)), []string{"brat", "i2b2"})
	slices.Sort(names)
	return names
}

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
		w.err = w.write(withPartialAsSpans(p))
	}
	return w.err
}

// withPartialAsSpans lets every format write partial labels, as labels that [Read] knows again.
func withPartialAsSpans(p Piece) Piece {
	if c := (&data.Corpus{Documents: []data.Document{p.Document}}); c.IsPartial() {
		p.Document = c.Edit(func(s *data.Sentence) { s.Spans, s.Partial, s.Marks = s.Labelled(), nil, nil }).Documents[0]
	}
	return p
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

func writable(format string) (string, error) {
	if format := strings.ToLower(format); slices.Contains(Writable(), format) {
		return format, nil
	}
	return "", fmt.Errorf("cannot write the format %q%s", format, message.DidYouMean(format, Writable()))
}

// A fileFormat starts on a file, and returns how to write a piece, and how to end.
type fileFormat func(*bufio.Writer) (write func(Piece) error, finish func() error)

func pieceByPiece(write func(*bufio.Writer, Piece) error) fileFormat {
	return func(w *bufio.Writer) (func(Piece) error, func() error) {
		return func(p Piece) error { return write(w, p) }, func() error { return nil }
	}
}

// fileFormats is the table of the formats that are written to one file.
var fileFormats = map[string]fileFormat{
	"conll":        pieceByPiece(writeColumns),
	"jsonl":        pieceByPiece(writeJSON),
	"spacy":        pieceByPiece(writeSpacy),
	"docbin":       newDocBinWriter,
	"doccano":      pieceByPiece(writeDoccano),
	"label-studio": newStudioWriter,
}

// NewWriter returns a Writer of a format that is one file; the default is conll. Close leaves out open.
func NewWriter(out io.Writer, format string) (*Writer, error) {
	format, err := writable(cmp.Or(format, "conll"))
	if err != nil {
		return nil, err
	}
	if fileFormats[format] == nil {
		return nil, fmt.Errorf("%s is a folder of files; name a folder to write it to", format)
	}
	buffer := bufio.NewWriterSize(out, 64<<10)
	write, finish := fileFormats[format](buffer)
	return &Writer{
		write: func(p Piece) error {
			if err := write(p); err != nil {
				return err
			}
			return buffer.Flush() // which reports any failed write
		},
		finish:  func() error { return cmp.Or(finish(), buffer.Flush()) },
		discard: func() {},
	}, nil
}

// Create returns a Writer whose output appears at path, whole, when it is
// closed, and which only its owner can read. Without a format, .jsonl and .json
// mean jsonl, .spacy docbin, one that promises another format is refused, and anything else
// means conll; a further .gz compresses. For brat and i2b2,
// path is a folder, in which no file is ever replaced. A link or a pipe is written through.
func Create(path, format string) (*Writer, error) {
	format, err := ForPath(path, format)
	switch {
	case err != nil:
		return nil, err
	case fileFormats[format] == nil:
		return createFolder(filepath.Clean(path), format)
	case files.IsForeign(path):
		return nil, files.WrongExtension(path)
	}
	out, err := outfile.Create(context.Background(), path, true)
	if err != nil {
		return nil, err
	}
	out.CompressIfNamed()
	w, _ := NewWriter(out, format) // the format has been checked
	endText := w.finish
	w.finish = func() error {
		if err := endText(); err != nil {
			return outfile.CannotWrite(path, err)
		}
		return out.Commit()
	}
	w.discard = out.Discard
	return w, nil
}

// ForPath returns the format that [Create] writes.
func ForPath(path, format string) (string, error) {
	if ext := files.Extension(path); format == "" && (ext == ".jsonl" || ext == ".json" || ext == ".ndjson") {
		format = "jsonl"
	} else if ext == ".spacy" && (format == "" || strings.EqualFold(format, "spacy")) {
		format = "docbin"
	} else if format == "" && files.IsOfItsOwn(path) {
		return "", files.WrongExtension(path)
	}
	return writable(cmp.Or(format, "conll"))
}

// Save writes a file of any kind as [Create] does, but leaves a file that it replaces its permissions.
func Save(ctx context.Context, path string, fill func(io.Writer) error) error {
	file, err := outfile.Create(ctx, path, true)
	if err != nil {
		return err
	}
	defer file.Discard()
	file.KeepMode()
	if err := fill(file); err != nil {
		return err
	}
	return file.Commit()
}

// WriteFile writes a corpus as [Create] does.
func WriteFile(path, format string, c *data.Corpus) error {
	w, err := Create(path, format)
	if err != nil {
		return err
	}
	defer w.Abort()
	for _, d := range c.Documents {
		if err := w.Write(Piece{Document: d}); err != nil {
			return err
		}
	}
	return w.Close()
}
