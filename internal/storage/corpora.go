package storage

import (
	"bufio"
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
)

// Corpus returns a stored corpus. ref is its name, or NAME:SPLIT for one split of it.
func (w *Workspace) Corpus(ref string) (*data.Corpus, error) {
	name, splitName, selected := strings.Cut(ref, ":")
	c, _, err := w.corpus(name)
	if err != nil || !selected {
		return c, err
	}
	return c.Select(data.Split(splitName))
}

func (w *Workspace) corpus(name string) (*data.Corpus, origins, error) {
	f, err := w.open(Corpus, name)
	if err != nil {
		return nil, nil, err
	}
	defer f.Close()
	c, from, err := readCorpus(f, name)
	return c, from, inFile(f.Name(), err)
}

// Stats returns the counts of a stored corpus, without reading its documents.
func (w *Workspace) Stats(name string) (*data.Stats, error) {
	header, err := w.header(name)
	return header.Stats, err
}

// An Annotated is the counts of a stored corpus, with its tag-set in some hierarchy.
type Annotated struct {
	Stats  *data.Stats
	TagSet *hierarchy.TagSet
}

// AnnotatedIn returns the stored corpora whose labels the hierarchy has, without reading their documents.
func (w *Workspace) AnnotatedIn(h *hierarchy.Hierarchy) (all []Annotated) {
	for _, name := range w.Names(Corpus) {
		header, err := w.header(name)
		if err != nil || len(header.Stats.Tags) == 0 {
			continue
		}
		header.Scheme.Labels = slices.Collect(maps.Keys(header.Stats.Tags))
		if t, err := (&data.Corpus{Name: name, Scheme: header.Scheme}).TagSet(h); err == nil {
			all = append(all, Annotated{header.Stats, t})
		}
	}
	return all
}

func (w *Workspace) header(name string) (corpusHeader, error) {
	f, err := w.open(Corpus, name)
	if err != nil {
		return corpusHeader{}, err
	}
	defer f.Close()
	line, _ := bufio.NewReader(f).ReadBytes('\n') // a short line does not decode
	header, err := decodeHeader(line)
	if err != nil {
		return corpusHeader{}, inFile(f.Name(), err)
	}
	header.Stats.Name = name
	return header, nil
}

// PutCorpus stores a corpus under its name. It refuses to overwrite labels that cannot be made again; see [Origin].
func (w *Workspace) PutCorpus(c *data.Corpus) error {
	if err := w.CheckName(Corpus, c.Name); err != nil {
		return err
	}
	return w.change(func() error {
		old, had, err := w.storedOrNone(c.Name)
		if err != nil {
			return err
		}
		now, err := w.checkCorpusOverwrite(old, c, had)
		if err != nil {
			return err
		}
		return w.writeCorpus(c, now)
	})
}

// EditCorpus changes a stored corpus, or a new one that is empty, and loses no change that someone else makes meanwhile.
// The workspace is locked while edit runs, so edit must not use it. The splits that edit changes count as a person's work.
func (w *Workspace) EditCorpus(name string, edit func(*data.Corpus)) (c *data.Corpus, err error) {
	return w.editCorpus(name, edit, false)
}

// AddLabels is [Workspace.EditCorpus] for an edit that should only add. It is refused if it relabels or drops a sentence.
func (w *Workspace) AddLabels(name string, edit func(*data.Corpus)) (c *data.Corpus, err error) {
	return w.editCorpus(name, edit, !w.replace)
}

func (w *Workspace) editCorpus(name string, edit func(*data.Corpus), onlyAdds bool) (c *data.Corpus, err error) {
	if err := w.CheckName(Corpus, name); err != nil {
		return nil, err
	}
	err = w.change(func() error {
		old, from, err := w.storedOrNone(name)
		if err != nil {
			return err
		}
		c = old.Edit(func(*data.Sentence) {})
		c.Scheme = old.Scheme
		edit(c)
		if lost := missing(old, c, func(data.Split) bool { return onlyAdds }); lost.Sentences > 0 {
			return refusal("%s has other labels for some of these texts already (sentences: %d)", name, lost.Sentences)
		}
		maps.DeleteFunc(from, func(split data.Split, _ *Origin) bool {
			return missing(c, old, func(s data.Split) bool { return s == split }).Sentences > 0
		})
		return w.writeCorpus(c, from)
	})
	return c, err
}

// PutSplits stores the splits that c has, and keeps the other splits of the
// stored corpus of that name. It returns the whole corpus, and refuses as [Workspace.PutCorpus] does.
func (w *Workspace) PutSplits(c *data.Corpus) (*data.Corpus, error) {
	if err := w.CheckName(Corpus, c.Name); err != nil {
		return nil, err
	}
	whole := *c
	whole.Selected = ""
	return &whole, w.change(func() error {
		old, had, err := w.storedOrNone(c.Name)
		if err != nil {
			return err
		}
		whole.Documents = nil
		var kept []data.Split
		for _, split := range allSplits {
			source := c
			if !c.Has(split) && old.Has(split) {
				source, kept = old, append(kept, split)
			}
			whole.Documents = append(whole.Documents, slices.DeleteFunc(slices.Clone(source.Documents), func(d data.Document) bool {
				return !d.In(split)
			})...)
		}
		if len(kept) > 0 {
			whole.Scheme, whole.Synthetic = old.Scheme, old.Synthetic || c.Synthetic
			whole.Scheme.Labels = slices.Compact(slices.Sorted(slices.Values(slices.Concat(old.Scheme.Labels, c.Scheme.Labels))))
			whole.Scheme.TagSet, whole.Scheme.Usual = cmp.Or(c.Scheme.TagSet, old.Scheme.TagSet), cmp.Or(old.Scheme.Usual, c.Scheme.Usual)
		}
		now, err := w.checkCorpusOverwrite(old, &whole, had)
		if err != nil {
			return err
		}
		for _, split := range kept {
			now[split] = had[split]
		}
		return w.writeCorpus(&whole, now)
	})
}
