package format

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/data/internal/outfile"
	"github.com/tagloom/tagloom/hierarchy"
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
	return "", fmt.Errorf("cannot write the format %q%s", format, hierarchy.DidYouMean(format, Writable()))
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
func Create(path, format string) (*Writer, error) { return create(context.Background(), path, format) }

func create(ctx context.Context, path, format string) (*Writer, error) {
	named := &file{name: path}
	if ext := named.ext(); format == "" && (ext == ".jsonl" || ext == ".json" || ext == ".ndjson") {
		format = "jsonl"
	} else if ext == ".spacy" && (format == "" || strings.EqualFold(format, "spacy")) {
		format = "docbin"
	} else if format == "" && slices.Contains(ofItsOwn, ext) {
		return nil, wrongExtension(path)
	}
	format, err := writable(cmp.Or(format, "conll"))
	if err != nil {
		return nil, err
	}
	if format == "brat" || format == "i2b2" {
		return createFolder(filepath.Clean(path), format)
	}
	return createFile(ctx, path, true, func(out io.Writer) (*Writer, error) { return NewWriter(out, format) })
}

// createFile gives newWriter an output, which takes the path's place when that Writer is closed.
func createFile(ctx context.Context, path string, alone bool, newWriter func(io.Writer) (*Writer, error)) (*Writer, error) {
	if err := checkExtension(path); alone && err != nil {
		return nil, err
	}
	file, err := outfile.Create(ctx, path, alone)
	if err != nil {
		return nil, err
	}
	var out io.Writer = file
	endStream := func() error { return nil }
	if strings.EqualFold(filepath.Ext(path), ".gz") {
		packed := gzip.NewWriter(file)
		out, endStream = packed, packed.Close
	}
	w, err := newWriter(out)
	if err != nil {
		file.Discard()
		return nil, err
	}
	endText := w.finish
	w.finish = func() error {
		if err := cmp.Or(endText(), endStream()); err != nil {
			return outfile.CannotWrite(path, err)
		}
		return file.Commit()
	}
	w.discard = file.Discard
	return w, nil
}

// CheckReplace returns an error if writing to a path would overwrite a file that tagloom did not write, or that has been edited since.
func CheckReplace(path string) error {
	if outfile.IsSomeones(path) {
		return fmt.Errorf("%s is there already, and is not as tagloom wrote it. Choose another Job.Out, or overwrite it with Job.Replace", path)
	}
	return nil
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
