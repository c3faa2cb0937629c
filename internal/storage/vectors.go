package storage

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tagloom/tagloom/data/catalog"
	"github.com/tagloom/tagloom/data/vectors"
)

type vectorsRecord struct {
	Format int    `json:"format"`
	Hash   string `json:"hash"`
	Source string `json:"source"` // the file that they were parsed from, its size and its time
}

var notInName = regexp.MustCompile(`[^\pL\pM\pN_.+-]+`)

// Vectors returns the word vectors that source names: a file, a stored name, or an entry of the catalogue.
func (w *Workspace) Vectors(ctx context.Context, source string, download catalog.Options) (*vectors.Table, error) {
	path, name := source, strings.TrimLeft(notInName.ReplaceAllString(filepath.Base(source), "_"), ".+-")
	archive, _, _ := strings.Cut(source, ".zip:")
	info, err := os.Stat(source)
	if archive != source {
		info, err = os.Stat(archive + ".zip")
	}
	if err != nil || info.IsDir() {
		entry, errCatalog := catalog.Find(source)
		switch {
		case w.Has(Vectors, source):
			return w.storedVectors(source, "")
		case errCatalog != nil || entry.Kind != catalog.KindVectors:
			return nil, fmt.Errorf("there is no such file, and %w", w.notFound(source, Vectors))
		}
		if path, err = catalog.Vectors(ctx, source, download); err != nil {
			return nil, err
		}
		if info, err = os.Stat(path); err != nil {
			return nil, err
		}
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if w.CheckName(Vectors, name) != nil {
		name = "vectors"
	}
	record := vectorsRecord{Format: formatVersion, Source: fmt.Sprint(absolute, " ", info.Size(), " ", info.ModTime().UnixNano())}
	if table, err := w.storedVectors(name, record.Source); table != nil && err == nil {
		return table, nil
	}
	err = w.change(func() error {
		err := w.writeAs(func(out io.Writer) error {
			parsed, err := vectors.Convert(ctx, path, out)
			record.Hash = parsed.Hash
			return err
		}, func() string { return w.stored(record.Hash, vectorsSuffix) })
		if err != nil {
			return err
		}
		w.forgetTable(record.Hash)
		if err = writeRecord(w, Vectors, name, record); err == nil {
			_ = w.deleteUnused() // the vectors that had this name; if this fails, a later change deletes them
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return w.table(record.Hash)
}

// storedVectors returns the vectors with a name. It returns nil if a source is given and they were read from a different one.
func (w *Workspace) storedVectors(name, source string) (*vectors.Table, error) {
	record, err := readRecord[vectorsRecord](w, Vectors, name)
	if err != nil || source != "" && record.Source != source {
		return nil, err
	}
	return w.table(record.Hash)
}

func (w *Workspace) table(hash string) (*vectors.Table, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.tables[hash] == nil || !exists(w.stored(hash, vectorsSuffix)) {
		table, err := vectors.Open(w.stored(hash, vectorsSuffix))
		if err != nil {
			return nil, err
		}
		w.tables[hash] = table
	}
	return w.tables[hash], nil
}

// forgetTable makes table reopen a file that has been replaced.
func (w *Workspace) forgetTable(hash string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.tables, hash)
}

// writeVectors stores a model's vectors unless an intact copy is there. The caller holds the lock.
func (w *Workspace) writeVectors(table *vectors.Table) error {
	if table == nil {
		return nil
	}
	if stored, err := w.table(table.Hash); err == nil && stored.Verify() == nil {
		return nil
	}
	if err := table.Verify(); err != nil {
		return err
	}
	defer w.forgetTable(table.Hash)
	return w.write(w.stored(table.Hash, vectorsSuffix), writeAll(table))
}
