package storage

import (
	"cmp"
	"fmt"
	"os"
)

// Rename gives a stored item a name that nothing of its kind has. A corpus keeps the tag-set that its old name gave it.
func (w *Workspace) Rename(kind Kind, from, to string) error {
	if !w.Has(kind, from) {
		return w.notFound(from, kind)
	}
	return w.change(func() error {
		if w.Has(kind, to) {
			return fmt.Errorf("there is a %s named %q already", kind, to)
		}
		if err := w.CheckName(kind, to); err != nil {
			return err
		}
		if err := w.copyAs(kind, from, to); err != nil {
			return err
		}
		return w.remove(w.path(kind, from))
	})
}

func (w *Workspace) copyAs(kind Kind, from, to string) error {
	if kind != Corpus {
		content, err := os.ReadFile(w.path(kind, from))
		if err != nil {
			return err
		}
		return w.write(w.path(kind, to), writeBytes(content))
	}
	c, origins, err := w.corpus(from)
	if err != nil {
		return err
	}
	c.Name = to
	if c.Scheme.Usual == "" && c.Scheme.Source == "" {
		c.Scheme.Usual = from
	} else {
		c.Scheme.Source = cmp.Or(c.Scheme.Source, from)
	}
	return cmp.Or(w.writeCorpus(c, origins), w.deleteOldest(probePrefix(from), 0))
}
