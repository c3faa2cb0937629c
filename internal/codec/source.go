package codec

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/tagloom/tagloom/internal/files"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/internal/text"
)

// A Source is an open file.
type Source struct {
	*Reader
	*text.File

	// A format's reader sets these as it goes.
	Usual     string // the tag-set that the format suggests
	Synthetic bool   // the file says that its text is generated

	file     *files.File
	stored   io.Closer
	record   []byte   // of JSON, while it is being read
	headings []string // of a table whose rows are read as records
	unit     *unit    // that the offsets of some of its documents have shown
	lines    []string // of the head, once they are asked for
	builder  *builder // for formats that give tokens
	yield    func(Item, error) bool
	stopped  bool // the consumer wants no more
}

// An Item is one step through a file. It has Versions, or a LabelErr, or else a Piece.
type Item struct {
	Piece
	// Versions are what several annotators made of one text. Any file may have further versions of it.
	Versions []Version
	// LabelErr says that the file's entities are missing or ambiguous. Its text is sound, so the consumer may go on.
	LabelErr error
}

// Items reads the file in one of the [Readable] formats. An error ends the sequence.
func (in *Source) Items(format string) iter.Seq2[Item, error] {
	return func(yield func(Item, error) bool) {
		in.yield, in.builder = yield, newBuilder(in)
		if err := readerOf(format).read(in); err != nil {
			in.fail(err)
			return
		}
		in.builder.end()
	}
}

// send passes an item to the consumer. If that has stopped, the item is dropped, and the reader's loop ends at its next turn.
func (in *Source) send(item Item) { in.stopped = in.stopped || !in.yield(item, nil) }

// fail ends the sequence with an error.
func (in *Source) fail(err error) {
	if !in.stopped {
		in.yield(Item{}, err)
	}
	in.stopped = true
}

var errStopped = errors.New("the consumer has stopped")

// interrupted returns an error if reading should not go on.
func (in *Source) interrupted() error {
	if in.stopped {
		return errStopped
	}
	return in.ctx.Err()
}

// eachLine calls do with every line, until the consumer stops.
func (in *Source) eachLine(do func(line string) error) error {
	return in.EachLine(func(line string) error {
		if in.stopped {
			return errStopped
		}
		return do(line)
	})
}

// Close also releases the buffers, since a [Version] keeps its Source.
func (in *Source) Close() {
	_ = in.stored.Close() // nothing was written
	in.File, in.lines, in.builder, in.yield = &text.File{Name: in.Name}, nil, nil, nil
}

// headLines returns the lines of the head, as eachLine will give them.
func (in *Source) headLines() []string {
	if in.lines != nil {
		return in.lines
	}
	for line := range strings.Lines(in.Head) {
		in.lines = append(in.lines, strings.Split(strings.TrimRight(line, "\r\n"), "\r")...)
	}
	return in.lines
}

// all returns the whole text.
func (in *Source) all() (string, error) {
	var text strings.Builder
	_, err := io.Copy(&text, in.Text)
	return text.String(), err
}

// scratch returns a Source for trying to parse a value. Its notes are discarded.
func scratch(opts Options) *Source {
	return &Source{Reader: &Reader{Options: opts, noted: map[string]int{}}, File: &text.File{}}
}

// label checks a label, and returns the one copy of it.
func (in *Source) label(line int, label string) (string, error) {
	label = strings.TrimSpace(strings.ReplaceAll(label, "\u00a0", " "))
	if known, ok := in.labels[label]; ok {
		return known, nil
	}
	switch {
	case label == "" || label == "O":
		return "", in.ErrorAt(line, "an entity needs a label other than %q", label)
	case len(label) > longestLabel || strings.ContainsFunc(label, unicode.IsControl):
		return "", in.ErrorAt(line, "%s is no label: a label has no control characters, and a limit of %d bytes", quote(label), longestLabel)
	case len(in.labels) >= mostLabels:
		return "", in.ErrorAt(line, "%s passes the limit of %d different tags", quote(label), mostLabels).
			Advise("if these are not the tags, name their column with %s", message.TagColumn)
	}
	label = strings.Clone(label)
	in.labels[label] = label
	return label, nil
}

// emit sends a document, or a piece of one, to the consumer.
func (in *Source) emit(p Piece) { in.send(Item{Piece: in.complete(p)}) }

// complete sorts out a piece's partial labels, and gives it the split and the domain that the options ask for.
func (in *Source) complete(p Piece) Piece {
	for i := range p.Sentences {
		if s := &p.Sentences[i]; s.Nested == nil {
			s.SetLabelled(s.Labelled())
		} else {
			s.SetMentions(slices.Concat(s.Labelled(), s.Nested))
		}
	}
	p.Split = in.Options.Split
	switch in.Options.DomainFrom {
	case "id":
		p.Domain, _, _ = strings.Cut(strings.ReplaceAll(p.ID, "/", "-"), "-")
	case "file":
		p.Domain = in.file.Stem()
	case "folder":
		full, _ := filepath.Abs(in.file.Name)
		p.Domain = filepath.Base(filepath.Dir(full))
	case "none":
		p.Domain = ""
	}
	return p
}

// domainOf returns an id up to its first "-" or "/", or nothing if it has neither.
func domainOf(id string) string {
	return id[:max(0, strings.IndexAny(id, "-/"))]
}

// quote shows a part of a file in a message: short, and safe for a terminal.
func quote(text string) string {
	const most = 60
	if len(text) > most {
		text = strings.ToValidUTF8(text[:most], "") + "…"
	}
	return fmt.Sprintf("%q", text)
}
