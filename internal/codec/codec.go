// Package codec has a reader for each format of annotated text, and a writer for some.
//
// A [Source] is an open file, and [Source.Items] iterates over its content. A format's reader does not know who consumes that.
// Package data/format collects a corpus from it, within limits on its size. [Untagged] takes only the text, of any size.
//
// To add a format, write a file with its functions, and give it a row in the table of this file.
package codec

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/internal/text"
)

// A format is one row of the table. It has a reader, a writer or both.
type format struct {
	name    string
	aliases []string               // other names for its reader
	detect  func(*Source) Evidence // judges by the file's name and head
	read    func(*Source) error

	file   fileFormat    // writes all documents to one file
	suffix string        // of such a file; the default is .jsonl
	folder *folderFormat // or writes each document to files of its own
	gaps   bool          // what it writes can hold discontinuous entities; all can hold nested ones
}

// formats is the table of formats. The first that detects a file reads it. [Source.Detect] chooses among conll, uner and text.
var formats = []format{
	{name: "table", detect: clearIf(isTable), read: readTable},
	{name: "docbin", detect: clearIf(isDocBin), read: readDocBin, file: newDocBinWriter, suffix: ".spacy"},
	{name: "brat", detect: clearIf(isBrat), read: readBrat, folder: &folderFormat{[]string{".txt", ".ann"}, newBratPair}, gaps: true},
	{name: "webanno", aliases: []string{"inception", "webanno-tsv"}, detect: clearIf(isWebAnno), read: readWebAnno},
	{name: "bioc", aliases: []string{"bioc-xml", "bioc-json"}, detect: clearIf(isBioC), read: readBioC},
	{name: "xmi", aliases: []string{"uima", "cas"}, detect: clearIf(isXMI), read: readXMI},
	{name: "literals", aliases: []string{"python"}, detect: detectLiterals, read: readLiterals},
	{name: "jsonl", aliases: []string{"json", "huggingface", "spacy", "prodigy", "doccano", "label-studio"},
		detect: detectJSON, read: readJSON, file: pieceByPiece(writeJSON), gaps: true},
	{name: "pubtator", detect: clearIf(isPubTator), read: readPubTator},
	{name: "i2b2-2006", detect: clearIf(isI2B22006), read: readI2B22006},
	{name: "opennlp", detect: clearIf(isOpenNLP), read: readOpenNLP},
	{name: "enamex", aliases: []string{"muc", "inline", "sgml", "genia"}, detect: detectENAMEX, read: readENAMEX},
	{name: "i2b2", aliases: []string{"i2b2-2014", "meddocan"},
		detect: clearIf(isI2B2), read: readI2B2, folder: &folderFormat{[]string{".xml"}, newI2B2Note}},
	{name: "suc", aliases: []string{"sucx"}, detect: clearIf(isSUC), read: readSUC},
	{name: "physionet", detect: clearIf(isPhysioNet), read: readPhysioNet},
	{name: "suc-conll", detect: clearIf(isSUCColumns), read: readSUCColumns},
	{name: "conllu", aliases: []string{"conll-u", "conllup"}, detect: clearIf(isCoNLLU), read: readCoNLLU},
	{name: "ontonotes", aliases: []string{"conll2012"}, detect: clearIf(isOntoNotes), read: readOntoNotes},
	{name: "word-tag", aliases: []string{"word/tag", "slash"}, detect: clearIf(isWordTag), read: readWordTag},
	{name: "rows", detect: clearIf(isRows), read: readRows},
	{name: "conll", aliases: []string{"conll2003", Unclear, "iob", "csv", "tsv"},
		read: readColumns, file: newColumnWriter, suffix: ".conll"},
	{name: "uner", read: readColumns},
	{name: "text", aliases: []string{"txt"}, read: readText},

	{name: "spacy", file: pieceByPiece(writeSpacy)},
	{name: "doccano", file: pieceByPiece(writeDoccano)},
	{name: "label-studio", file: newStudioWriter, suffix: ".json"},
}

// Readable returns the names of the formats that can be read.
func Readable() (names []string) {
	for _, f := range formats {
		if f.read != nil {
			names = append(names, f.name)
		}
	}
	return names
}

// Writable returns the names of the formats that can be written, sorted.
func Writable() (names []string) {
	for _, f := range formats {
		if f.file != nil || f.folder != nil {
			names = append(names, f.name)
		}
	}
	slices.Sort(names)
	return names
}

// readerOf returns the format that reads files of a name or an alias, or the zero format.
func readerOf(name string) format {
	name = strings.ToLower(name)
	for _, f := range formats {
		if f.read != nil && (f.name == name || slices.Contains(f.aliases, name)) {
			return f
		}
	}
	return format{}
}

// Canonical returns the name in [Readable] that an alias stands for. It returns any other name unchanged.
func Canonical(name string) string { return cmp.Or(readerOf(name).name, name) }

// Options has the fields of format.Options, which documents them and converts to this type.
type Options struct {
	Format, Encoding           string
	TagColumn                  int
	MoreTagColumns             []int
	Columns                    []string
	Layer, SpanEnd             string
	Labels                     []string
	DomainFrom                 string
	Split                      data.Split
	Nested, Offsets, Annotator string
	NoPredictions, KeepCase    bool
}

// Check returns an error if an option has a value that means nothing.
func (o Options) Check() error {
	choice := func(option message.Option, value string, valid ...string) error {
		if value == "" || slices.Contains(valid, value) {
			return nil
		}
		return message.Errorf("%s cannot be %q%s", option, value, message.DidYouMean(value, valid))
	}
	if o.TagColumn < 0 {
		return message.Errorf("%s cannot be %d", message.TagColumn, o.TagColumn).Advise("columns count from 1")
	}
	for i, c := range o.MoreTagColumns {
		if c < 1 || c > mostColumns || o.TagColumn == 0 || c == o.TagColumn || slices.Contains(o.MoreTagColumns[:i], c) {
			return message.Errorf("%s cannot have %d", message.TagColumn, c).Advise("name each column once, from 1 to %d", mostColumns)
		}
	}
	_, badEncoding := text.Encoding(o.Encoding)
	return cmp.Or(choice(message.Split, string(o.Split), string(data.Train), string(data.Dev), string(data.Test)),
		badEncoding,
		choice(message.Format, Canonical(o.Format), Readable()...),
		choice(message.DomainFrom, o.DomainFrom, "id", "folder", "file", "none"),
		choice(message.Offsets, o.Offsets, codePoints.name, utf16Units.name, utf8Bytes.name),
		choice(message.SpanEnd, o.SpanEnd, inclusive, exclusive),
		choice(message.Nested, o.Nested, "outermost", "innermost"))
}

// A Piece is a document or a part of one. The texts of a document's pieces, put end to end, are its text.
type Piece struct {
	data.Document
	Offset    int  // of the piece in the document's text, in code points
	Continues bool // it is not the document's first piece

	// Only writers use the rest.
	Model         string    // the one that found the entities, if they are suggestions
	Probabilities []float64 // of a model's entities, in their order, if they were asked for
	Synthetic     bool      // its corpus is generated text
	Layers        int       // the most that any sentence of its corpus has, if that is known; see [data.Sentence.Layers]
}
