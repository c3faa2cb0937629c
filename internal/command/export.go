package command

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/data/format"
	"github.com/tagloom/tagloom/internal/dataset"
	"github.com/tagloom/tagloom/internal/files"
	"github.com/tagloom/tagloom/internal/outfile"
	"github.com/tagloom/tagloom/internal/storage"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/plots/page"
)

func exportCommand() Command {
	return Command{
		Name: "export", Summary: "write a corpus, a model or a hierarchy to a file",
		Help: "A model is written as one safetensors file that includes its word vectors or its encoder, so import can read it on any " +
			"machine. A hierarchy is written as YAML.",
		Example: "export clinic-t1:test --out t1.jsonl",
		Args:    []Arg{{Name: "NAME", Complete: storedNames}},
		Flags: []Flag{
			{Name: "out", Value: "PATH", Help: "Write to this file, or to this folder for brat and i2b2.", Required: true, Complete: Paths},
			formatFlag("Write a corpus in this format: "+strings.Join(format.Writable(), ", ")+". By default the extension decides, and "+
				"otherwise it is conll.", format.Writable()),
			nestedFlag,
			{Name: "without-encoder", Help: "Leave a model's encoder out of the file. It is then downloaded where the model is used."},
			kindFlag,
		},
		Run: export,
	}
}

func export(c *Call) (*Result, error) {
	ref := c.Args[0]
	name, _, hasSplit := strings.Cut(ref, ":")
	kind, err := c.kindOf(name)
	isYAML := slices.Contains([]string{"yaml", "yml"}, formatOf(c.Flag("out")))
	switch {
	case hasSplit || err != nil && (c.Has("format") || c.Has("nested")):
		kind = storage.Corpus
	case c.Has("kind"):
	case storage.IsReady(storage.Model, name) && (formatOf(c.Flag("out")) == "safetensors" || c.Has("without-encoder")):
		kind = storage.Model
	case storage.IsReady(storage.Hierarchy, name) && (errors.Is(err, storage.ErrNotFound) || isYAML):
		kind = storage.Hierarchy
	case err != nil:
		return nil, err
	}
	for _, flag := range []string{"format", "nested"} {
		if kind != storage.Corpus && c.Has(flag) {
			return nil, fmt.Errorf("--%s is for corpora, and %s is a %s", flag, name, kind)
		}
	}
	path, err := c.outPath()
	if err != nil {
		return nil, err
	}
	if err := checkExportPath(kind, path); err != nil {
		return nil, err
	}
	result := wrote(c)
	switch kind {
	case storage.Corpus:
		corpus, err := c.Workspace.Corpus(ref)
		if err != nil {
			return nil, err
		}
		corpus, notes, err := format.Flatten(corpus, c.Flag("nested"))
		if err != nil {
			return nil, err
		}
		for _, note := range notes {
			result.Page = append(result.Page, page.Note(fmt.Sprintf("%s: %d", note.What.Spell(c.flagOf), note.Count)))
		}
		if strings.EqualFold(c.Flag("format"), "spacy") && files.Extension(path) != ".spacy" && dataset.IsPartial(corpus) {
			result.Page = append(result.Page, page.Warning("spaCy's JSON cannot mark single tokens as missing, so the unknown ones are "+
				"in the span group \"partial\"; to train on the corpus, write a .spacy file, which can"))
		}
		return orError(result, format.WriteFile(path, c.Flag("format"), corpus))
	case storage.Hierarchy:
		h, err := c.Workspace.Hierarchy(name)
		if err != nil {
			return nil, err
		}
		return orError(result, outfile.Save(c, path, h.Write))
	case storage.Model:
		seeds, err := c.Workspace.Seeds(name)
		if err != nil {
			return nil, err
		}
		if private := privacyOf(seeds[0].Info()); private != "" {
			result.Page = append(result.Page, page.Warning(private+"; share it only as you would share those"))
		}
		if len(seeds) > 1 {
			result.Page = append(result.Page, page.Note(fmt.Sprintf("It is the first of %d seeds.", len(seeds))))
		}
		opts := nerlib.SaveOptions{WithoutEncoder: c.Has("without-encoder")}
		return orError(result, outfile.Save(c, path, func(w io.Writer) error { return seeds[0].Save(w, opts) }))
	}
	if kind == storage.Rules {
		return nil, errors.New("rules are not exported: share the file that they were read from")
	}
	return nil, errors.New("neither vectors nor runs are exported: a model takes its vectors along, and report writes a run")
}

// checkExportPath refuses a path that promises something other than what a model or a hierarchy is written as.
func checkExportPath(kind storage.Kind, path string) error {
	own := map[storage.Kind][]string{storage.Model: {".safetensors"}, storage.Hierarchy: {".yaml", ".yml"}}[kind]
	if ext := strings.ToLower(filepath.Ext(path)); own != nil && ext != "" && !slices.Contains(own, ext) {
		return fmt.Errorf("cannot write %s: a %s is written as %s, so give the file that extension", path, kind, own[0])
	}
	return nil
}

// privacyOf says what a model's file gives away of its corpora.
func privacyOf(info nerlib.Info) string {
	switch {
	case info.Kind == nerlib.Imported || info.IsReadyMade():
		return ""
	case info.Encoder.Hash != "":
		return "the model has no vocabulary, but its weights and hashes can show what was in its corpora"
	}
	return "the model's vocabulary holds words of its corpora, names among them"
}
