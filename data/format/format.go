// Package format reads and writes annotated text in the formats that corpora
// and annotation tools use. A format is recognised from a file's content.
//
// [Read] loads a corpus and says what it repaired or left out, and [WriteFile] writes one. A [Job] describes
// files for a model to tag. docs/formats.md gives each format's rules, and says which readers have never met the real corpus.
package format

import (
	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/codec"
	"github.com/tagloom/tagloom/internal/message"
)

// Options says how to read. The zero value suits most files.
type Options struct {
	// Format is one of [Formats]. By default each file's content decides.
	Format string
	// Encoding names the character set, as in "latin1". The default is UTF-8, or
	// UTF-16 where a byte order mark says so.
	Encoding string
	// TagColumn is the column of tags, counted from 1. By default it is the one that holds tags.
	TagColumn int
	// MoreTagColumns are further columns to read beside TagColumn, as layers of nested entities.
	MoreTagColumns []int
	// Columns are those of a table, or the keys of JSON records, that hold text. Each of their cells becomes a document without labels.
	Columns []string
	// Layer is the layer of an INCEpTION or UIMA project that holds the entities, as "Name" or "Name.feature".
	// The default is NamedEntity, or else the project's own layer.
	Layer string
	// SpanEnd says whether a span that counts tokens has an "inclusive" or an "exclusive" end. By default the file must show it.
	SpanEnd string
	// Labels are the tags that the integers 0, 1, 2... stand for.
	Labels []string
	// DomainFrom is "id", "folder", "file" or "none". By default a document's domain is
	// what its format says, else its id up to the first "-" or "/".
	DomainFrom string
	// Split is the split of every document. The default is train.
	Split data.Split
	// Nested is "outermost" or "innermost", to keep only those entities; see [Flatten]. By default every entity is kept.
	Nested string
	// Offsets is "codepoints", "utf16" or "bytes". The default is code points, unless the entities' text shows another unit to be right.
	Offsets string
	// Annotator chooses among several annotations of a text: by an id, a name, or a place among the annotators,
	// from 1. The default is the annotation that was settled on, else the first.
	Annotator string
	// NoPredictions ignores the suggestions that a model left in an annotation tool's export, which Annotator can otherwise choose.
	NoPredictions bool
	// KeepCase keeps apart labels that differ only in letter case.
	KeepCase bool
}

// A Summary says what [Read] read.
type Summary struct {
	Format string `json:"format"` // several are joined by commas
	Files  int    `json:"files"`
	Notes  []Note `json:"notes"`
}

// A Note counts one kind of thing that was repaired or left out.
type Note struct {
	What  message.Text `json:"what"`
	Count int          `json:"count"`
	First string       `json:"first"` // where it first happened, as file:line or file
}

// Formats returns the names of the formats that can be read.
func Formats() []string { return codec.Readable() }

// Writable returns the names of the formats that can be written.
func Writable() []string { return codec.Writable() }

// WriteFile writes a corpus to a file that appears whole, and that only its owner can read.
//
// Without a format, .jsonl and .json mean jsonl, .spacy means docbin, an extension that promises another format is refused,
// and anything else means conll. A further .gz compresses. For brat and i2b2, path is a folder, in which no file is ever replaced.
//
// Every format holds nested entities. Only jsonl and brat hold discontinuous ones, and the others refuse them; see [Flatten].
func WriteFile(path, format string, c *data.Corpus) error {
	w, err := codec.Create(path, format)
	if err != nil {
		return err
	}
	defer w.Abort()
	layers := 1
	for _, s := range c.Sentences() {
		layers = max(layers, len(s.Layers()))
	}
	for _, d := range c.Documents {
		if err := w.Write(codec.Piece{Document: d, Synthetic: c.Synthetic, Layers: layers}); err != nil {
			return err
		}
	}
	return w.Close()
}
