package command

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/tagloom/tagloom/internal/layout"
	"github.com/tagloom/tagloom/internal/storage"
	"github.com/tagloom/tagloom/nerlib"
)

func importCommand() Command {
	return Command{
		Name: "import", Summary: "read a model that export wrote, or a tagger from Hugging Face",
		Help: `SOURCE is an exported .safetensors file, or a Hugging Face token classifier given by its name on the hub or by its folder,
			as in: import bert dslim/bert-base-NER. With --hierarchy general --tagset conll2003, that tagger can predict any tag-set of the
			hierarchy.`,
		Example: "export hier --out hier.safetensors\nimport twin hier.safetensors",
		Args:    []Arg{{Name: "NAME"}, {Name: "SOURCE", Complete: Paths}},
		Flags: reworded([]Flag{hierarchyFlag, tagSetFlag, precisionFlag}, map[string]string{
			"hierarchy": "For a Hugging Face tagger, map its labels to the tags of this hierarchy.",
			"tagset":    "Name the hierarchy's tag-set that has the tagger's labels. Default: the one that fits.",
		}),
		Run: func(c *Call) (*Result, error) {
			if err := c.Storage().CheckName(storage.Model, c.Args[0]); err != nil {
				return nil, err
			}
			source, read := expandHome(c.Args[1]), c.importTagger
			if info, err := os.Stat(source); err == nil && !info.IsDir() || err != nil && filepath.Ext(source) == ".safetensors" {
				read = c.importFile
			}
			m, err := read(source)
			if err != nil {
				return nil, err
			}
			m = m.Named(c.Args[0])
			return orError(&Result{Value: m.Info(), Page: layout.Model(m)}, c.Workspace.PutModel(c.Args[0], m))
		},
	}
}

func (c *Call) importFile(path string) (*nerlib.Model, error) {
	if slices.ContainsFunc(c.command.Flags, func(f Flag) bool { return c.Has(f.Name) }) {
		return nil, errors.New("these flags are for a tagger from Hugging Face; a model's file has its own hierarchy and precision")
	}
	m, err := nerlib.LoadFile(path, nerlib.LoadOptions{})
	if err == nil {
		return m, nil
	}
	if _, absent := os.Stat(filepath.Join(filepath.Dir(path), "config.json")); absent == nil {
		err = fmt.Errorf("%w; for a tagger from Hugging Face, name its folder", err)
	}
	return nil, err
}

func (c *Call) importTagger(name string) (*nerlib.Model, error) {
	h, err := c.hierarchy()
	if err != nil {
		return nil, err
	}
	e, err := c.Workspace.Encoder(c, name)
	if err != nil {
		return nil, err
	}
	return nerlib.Import(c, e, nerlib.ImportOptions{Hierarchy: h, TagSet: c.Flag("tagset"), Precision: nerlib.Precision(c.Flag("precision"))})
}
