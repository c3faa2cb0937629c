package command

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/data/catalog"
	"github.com/tagloom/tagloom/data/format"
	"github.com/tagloom/tagloom/internal/layout"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/internal/storage"
	"github.com/tagloom/tagloom/plots/page"
)

func formatFlag(help string, names []string) Flag {
	return Flag{Name: "format", Value: "F", Help: help, Complete: func(*Call, string) []Suggestion { return named(names, "format") }}
}

var encodingFlag = Flag{Name: "encoding", Value: "E",
	Help: "Read this character encoding. UTF-8, and UTF-16 with a byte order mark, need no flag.",
	Complete: func(*Call, string) []Suggestion {
		return []Suggestion{
			{"utf-8", "the default"}, {"windows-1252", "Western European, as Excel saves it"},
			{"latin1", "ISO 8859-1"}, {"utf-16le", "with no byte order mark"},
		}
	}}

var nestedFlag = choice("nested", "Flatten nested entities, and keep only these. Default: keep every entity.",
	"outermost", "those that lie in no other", "innermost", "those that hold no other")

// fileFlags concern only files, not the catalogue.
func fileFlags() []Flag {
	return []Flag{
		choice("split", "Store the files as this split. Default: train.",
			"train", "to learn from", "dev", "to choose the best epoch", "test", "to score on"),
		formatFlag("Read this format, if it is not detected correctly.", format.Formats()),
		listFlag("column", "C", "Make a document of each cell in this column of a CSV or .xlsx table, or under this key of JSON records.", nil),
		listFlag("tag-column", "N", "Read the tags from this column, counting from 1. Several columns are layers of nested entities.", nil),
		{Name: "layer", Value: "L", Help: "Read this layer of an INCEpTION or UIMA project, as in Entity or Entity.kind. " +
			"Default: NamedEntity, or else the project's own."},
		choice("span-end", "Say where spans that count tokens end, if the file does not show it.",
			"inclusive", "at their last token", "exclusive", "after their last token"),
		encodingFlag,
		{Name: "labels", Value: "A,B", Help: "Name the tags that the integers 0, 1, 2... stand for.", repeats: true},
		choice("offsets", "Say what the offsets of entities count. Default: code points, unless the entities' text shows otherwise.",
			"codepoints", "as Python counts", "utf16", "as JavaScript and Java count, and doccano", "bytes", "of UTF-8"),
		{Name: "annotator", Value: "N",
			Help: "Read the annotations of this person: an id, a name, or a position from 1. Default: the agreed annotations, or else the first."},
		{Name: "keep-case", Help: "Treat labels that differ only in letter case as different."},
		choice("domain-from", "Take each document's domain from this. Default: the domain that the format gives, or else the id.",
			"id", "its id up to the first - or /", "folder", "the name of its folder", "file", "the name of its file", "none", "no domains"),
	}
}

func loadCommand() Command {
	return Command{
		Name: "load", Summary: "read a corpus from files, or from the catalogue",
		Help: `A PATH is a file, a folder or a glob, and may be compressed. The files become one split of the corpus NAME. Loading that
			split again replaces it, and keeps the other splits. Without a PATH, it fetches the corpus NAME from the catalogue, which
			catalog lists.`,
		Example: "export clinic-t3:test --out notes.conll\nload notes notes.conll --split test --tagset T3",
		Args: []Arg{{Name: "NAME", Complete: catalogNames(catalog.KindCorpus, catalog.KindVectors)},
			{Name: "PATH", Optional: true, Repeats: true, Complete: Paths}},
		Flags: append(fileFlags(), nestedFlag,
			Flag{Name: "tagset", Value: "T", Help: "Say which tag-set of a hierarchy the corpus's labels belong to."},
			choice("unmarked", "Treat a token without a label as outside any entity, or as unknown if the corpus is only partly labelled. "+
				"Default: outside.", "outside", "in no entity", "unknown", "perhaps in one that no one marked"),
			confirmedFlag, resplitFlag, seedFlag),
		Run: load,
	}
}

func load(c *Call) (*Result, error) {
	read, put := c.readFiles, c.Storage().From(storage.Origin{Files: c.paths()}).PutSplits
	if len(c.Args) == 1 {
		entry, err := catalog.Find(c.Args[0])
		if err != nil {
			return nil, fmt.Errorf("%w (to load your own files: load NAME PATH...)", err)
		}
		if entry.Kind == catalog.KindVectors {
			table, err := c.Workspace.Vectors(c, entry.Name, c.downloads())
			if err != nil {
				return nil, err
			}
			item := storage.VectorsItem{Name: entry.Name, Words: table.Words, Dimension: table.Dim}
			return done(item, "Stored the vectors %s.", entry.Name), nil
		}
		read = c.readCatalog
		put = func(corpus *data.Corpus) (*data.Corpus, error) { return corpus, c.Workspace.PutCorpus(corpus) }
	}
	if err := c.Storage().CheckName(storage.Corpus, c.Args[0]); err != nil {
		return nil, err
	}
	corpus, summary, err := read()
	if err == nil {
		corpus, err = c.answered(corpus)
	}
	if err == nil && c.Has("resplit") {
		shares, _ := parseShares(c.Flag("resplit"))
		corpus, err = corpus.Resplit(shares, int64(c.integer("seed", 0)))
	}
	if err != nil {
		return nil, err
	}
	if c.Flag("unmarked") == "unknown" {
		corpus = corpus.UnmarkedUnknown()
	}
	corpus.Scheme.TagSet = c.Flag("tagset")
	replaced := c.replacedBy(corpus)
	if corpus, err = put(corpus); err != nil {
		return nil, err
	}
	for i, note := range summary.Notes {
		summary.Notes[i].What = message.Plain(note.What.Spell(c.flagOf))
	}
	stats := corpus.Stats()
	shown := layout.Loaded(stats, summary)
	if a, b, found := caseTwins(corpus.Labels()); found && !c.Has("keep-case") {
		const twins = "the labels %s and %s differ only in letter case, and stay apart since they were loaded apart; " +
			"if they are one, give the files one spelling"
		c.warn(fmt.Sprintf(twins, a, b))
	}
	for _, old := range replaced {
		const gone = "This replaced the %s split that %s had (sentences: %d, entities: %d). Files that are to be one split are loaded together."
		shown = append(shown, page.Note(fmt.Sprintf(gone, old.Split, corpus.Name, old.Sentences, old.Entities)))
	}
	if e, err := catalog.Find(corpus.Name); err == nil && len(c.Args) == 1 && !e.Synthetic {
		const terms = "Licence: %s. Credit: %s. It fits --hierarchy %s; catalog %s gives its caveats."
		shown = append(shown, page.Note(fmt.Sprintf(terms, e.Licence, e.Credit, e.Hierarchy, e.Name)))
	}
	return &Result{Value: struct {
		*data.Stats
		Read     *format.Summary `json:"read,omitempty"`
		Replaced []replacedSplit `json:"replaced,omitempty"`
	}{stats, summary, replaced}, Page: shown}, nil
}

func caseTwins(labels []string) (a, b string, found bool) {
	spellings := map[string]string{}
	for _, label := range labels {
		if other, seen := spellings[strings.ToLower(label)]; seen {
			return other, label, true
		}
		spellings[strings.ToLower(label)] = label
	}
	return "", "", false
}

type replacedSplit struct {
	Split     data.Split `json:"split"`
	Sentences int        `json:"sentences"`
	Entities  int        `json:"entities"`
}

// replacedBy returns the stored splits that go when a corpus is loaded. One from the catalogue replaces them all.
func (c *Call) replacedBy(corpus *data.Corpus) (replaced []replacedSplit) {
	stored, err := c.Storage().Stats(corpus.Name)
	if err != nil {
		return nil
	}
	if len(c.Args) == 1 && reflect.DeepEqual(stored, corpus.Stats()) { // the same entry again, as in a cell that is run twice
		return nil
	}
	for _, split := range []data.Split{data.Train, data.Dev, data.Test} {
		if old, had := stored.Splits[split]; had && (corpus.Has(split) || len(c.Args) == 1) {
			replaced = append(replaced, replacedSplit{split, old.Sentences, old.Entities})
		}
	}
	return replaced
}

// paths returns the arguments after the name.
func (c *Call) paths() (paths []string) {
	for _, path := range c.Args[1:] {
		paths = append(paths, expandHome(path))
	}
	return paths
}

func (c *Call) readFiles() (*data.Corpus, *format.Summary, error) {
	if c.Has("split") && c.Has("resplit") {
		return nil, nil, fmt.Errorf("--split says that the files are one split, and --resplit that they are all three; give one")
	}
	opts := format.Options{
		Format: c.Flag("format"), Encoding: c.Flag("encoding"), Labels: c.list("labels"),
		DomainFrom: c.Flag("domain-from"), Split: data.Split(c.Flag("split")), Nested: c.Flag("nested"),
		Offsets: c.Flag("offsets"), Annotator: c.Flag("annotator"), KeepCase: c.Has("keep-case"),
		Columns: c.flags["column"], Layer: c.Flag("layer"), SpanEnd: c.Flag("span-end"),
	}
	for i, given := range c.list("tag-column") {
		column, err := strconv.Atoi(given)
		if err != nil || column < 1 {
			return nil, nil, fmt.Errorf("--tag-column takes whole numbers from 1, not %q", given)
		} else if i == 0 {
			opts.TagColumn = column
		} else {
			opts.MoreTagColumns = append(opts.MoreTagColumns, column)
		}
	}
	return format.Read(c, c.Args[0], c.paths(), opts)
}

func (c *Call) readCatalog() (*data.Corpus, *format.Summary, error) {
	if at := slices.IndexFunc(fileFlags(), func(f Flag) bool { return c.Has(f.Name) }); at >= 0 {
		return nil, nil, fmt.Errorf("--%s is for files, and no PATH is given", fileFlags()[at].Name)
	}
	corpus, summary, err := catalog.Load(c, c.Args[0], c.downloads())
	if err != nil {
		return nil, nil, err
	}
	corpus, notes, err := format.Flatten(corpus, c.Flag("nested"))
	summary.Notes = append(summary.Notes, notes...)
	return corpus, summary, err
}

func (c *Call) downloads() catalog.Options {
	return catalog.Options{Progress: func(p catalog.Progress) {
		if p.Wait > 0 {
			c.warnOfWait(p.Name, p.Wait)
		}
		done := float64(p.Bytes) / float64(max(1, p.TotalBytes))
		c.progress(Progress{Name: p.Name, Done: done, Stage: int(4 * done),
			Text: fmt.Sprintf("fetched %d of %d files, %.1f of %.1f MB", p.Files, p.TotalFiles, float64(p.Bytes)/1e6, float64(p.TotalBytes)/1e6)})
	}}
}

func catalogCommand() Command {
	return Command{
		Name: "catalog", Summary: "list the open corpora, gazetteers and vectors",
		Help:    "load NAME downloads an entry. It uses the mirror in $TAGLOOM_MIRROR, if that is set.",
		Example: "catalog wnut17",
		Args:    []Arg{{Name: "NAME", Optional: true, Repeats: true, Complete: catalogNames()}},
		Run: func(c *Call) (*Result, error) {
			entries, err := each(c.Args, catalog.Find)
			if err != nil {
				return nil, err
			}
			if len(entries) == 0 {
				entries = catalog.Entries()
			}
			return &Result{Value: struct {
				Entries []catalog.Entry `json:"entries"`
			}{entries}, Page: layout.Catalog(entries...)}, nil
		},
	}
}
