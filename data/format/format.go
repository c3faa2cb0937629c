// Package format reads and writes annotated text in the formats that corpora
// and annotation tools use. A format is recognised from a file's content.
//
// [Read] loads a corpus and says what it repaired or left out. A [Source] yields a
// file piece by piece, and a [Writer] takes such pieces. docs/formats.md gives
// each format's rules, and says which readers have never met the real corpus.
package format

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/internal/text"
)

// The limits on input. docs/formats.md states them.
const (
	mostLineBytes   = 64 << 20 // of a line, or of a JSON record
	mostTokens      = 50_000_000
	mostDepth       = 100 // of JSON values, XML elements and nested mentions
	mostLabels      = 1000
	mostAnnotations = 200 // of one text in one record
	longestLabel    = 200 // bytes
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
	// Labels are the tags that the integers 0, 1, 2... stand for.
	Labels []string
	// DomainFrom is one of [DomainSources]. By default a document's domain is
	// what its format says, else its id up to the first "-" or "/".
	DomainFrom string
	// Split is the split of every document. The default is train.
	Split data.Split
	// Nested says which of two nested entities to keep: "outermost", the default, or "innermost".
	Nested string
	// Offsets is one of [OffsetUnits]. The default is code points, unless the entities' text shows another to be right.
	Offsets string
	// Annotator chooses among several annotations of a text: by an id, a name, or a place among the annotators,
	// from 1. The default is the annotation that was settled on, else the first.
	Annotator string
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
	What  string `json:"what"`
	Count int    `json:"count"`
	First string `json:"first"` // where it first happened, as file:line or file
}

// A Piece is a document or a part of one. The texts of a document's pieces,
// put end to end, are its text.
type Piece struct {
	data.Document
	// Offset is where the piece starts in the document's text, in code points.
	Offset int
	// Continues is set on every piece of a document but the first.
	Continues bool
	// Model names the one that found the entities, if they are suggestions.
	Model string
	// Probabilities are those of a model's entities, in their order, where they were asked for.
	Probabilities []float64
}

// A parser reads one format.
type parser struct {
	name       string
	aliases    []string
	recognises func(*input) bool // by the file's name and head
	parse      func(*input) error
}

// parsers is the table of formats. The first that recognises a file reads it; detect chooses among the last three.
var parsers = []parser{
	{"docbin", nil, isDocBin, readDocBin},
	{"brat", nil, isBrat, readBrat},
	{"webanno", []string{"inception", "webanno-tsv"}, isWebAnno, readWebAnno},
	{"literals", []string{"python"}, isLiterals, readLiterals},
	{"jsonl", []string{"json", "huggingface", "spacy", "prodigy", "doccano", "label-studio"}, isJSON, readJSON},
	{"pubtator", nil, isPubTator, readPubTator},
	{"i2b2-2006", nil, isI2B22006, readI2B22006},
	{"enamex", []string{"muc", "inline", "sgml"}, isENAMEX, readENAMEX},
	{"i2b2", []string{"i2b2-2014", "meddocan"}, isI2B2, readI2B2},
	{"suc", []string{"sucx"}, isSUC, readSUC},
	{"physionet", nil, isPhysioNet, readPhysioNet},
	{"suc-conll", nil, isSUCColumns, readSUCColumns},
	{"conllu", []string{"conll-u", "conllup"}, isCoNLLU, readCoNLLU},
	{"ontonotes", []string{"conll2012"}, isOntoNotes, readOntoNotes},
	{"word-tag", []string{"word/tag", "slash"}, isWordTag, readWordTag},
	{"rows", nil, isRows, readRows},
	{"conll", []string{"conll2003", unclear, "iob", "csv", "tsv"}, nil, readColumns},
	{"uner", nil, nil, readColumns},
	{"text", []string{"txt"}, nil, readText},
}

// Formats returns the names of the formats that can be read.
func Formats() []string {
	var names []string
	for _, p := range parsers {
		names = append(names, p.name)
	}
	return names
}

// DomainSources returns the values of [Options.DomainFrom]: the document's id
// up to the first "-" or "/", the name of its folder or of its file, or none.
func DomainSources() []string { return []string{"id", "folder", "file", "none"} }

func parserOf(format string) (parser, bool) {
	format = strings.ToLower(format)
	for _, p := range parsers {
		if p.name == format || slices.Contains(p.aliases, format) {
			return p, true
		}
	}
	return parser{}, false
}

// checked returns the options with their defaults filled in.
func (o Options) checked() (Options, error) {
	choice := func(flag, value string, valid []string) error {
		if value == "" || slices.Contains(valid, value) {
			return nil
		}
		return fmt.Errorf("%s cannot be %q%s", flag, value, message.DidYouMean(value, valid))
	}
	if p, ok := parserOf(o.Format); ok {
		o.Format = p.name
	}
	if o.TagColumn < 0 {
		return o, fmt.Errorf("Options.TagColumn cannot be %d; columns count from 1", o.TagColumn)
	}
	o.Split = cmp.Or(o.Split, data.Train)
	_, badSplit := data.ParseSplit(string(o.Split))
	_, badEncoding := text.Encoding(o.Encoding)
	return o, cmp.Or(badSplit, badEncoding,
		choice("Options.Format", o.Format, Formats()),
		choice("Options.DomainFrom", o.DomainFrom, DomainSources()),
		choice("Options.Offsets", o.Offsets, OffsetUnits()),
		choice("Options.Nested", o.Nested, []string{"outermost", "innermost"}))
}
