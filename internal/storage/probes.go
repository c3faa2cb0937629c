package storage

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/data/vectors"
	"github.com/tagloom/tagloom/nerlib"
)

// probesKept is how many probe models are cached for a corpus: the largest number of folds, plus two.
const probesKept = 12

// Suggest is [nerlib.Suggest] with cached probe models. It stores the proposed hierarchy under a name.
func (w *Workspace) Suggest(
	ctx context.Context, name string, opts nerlib.ScoutOptions, corpora ...*data.Corpus,
) (*nerlib.Suggestion, error) {
	if err := cmp.Or(w.CheckName(Hierarchy, name), w.checkHierarchyOverwrite(name, generated, nil)); err != nil { // before the probes train
		return nil, err
	}
	opts.Train = w.trainProbe
	s, err := nerlib.Suggest(ctx, opts, corpora...)
	if err == nil {
		s.Name, err = name, w.PutHierarchy(name, s.Hierarchy)
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}

// Suspects is [nerlib.FindSuspects] with cached probe models.
func (w *Workspace) Suspects(ctx context.Context, c *data.Corpus, opts nerlib.SuspectOptions) (*nerlib.Suspects, error) {
	opts.Train = w.trainProbe
	return nerlib.FindSuspects(ctx, c, opts)
}

// probePrefix starts the file names of a corpus's probes. deleteUnused leaves files with such names alone.
func probePrefix(corpus string) string {
	hash := sha256.Sum256([]byte(corpus))
	return fmt.Sprintf("scout-%x-", hash[:8])
}

func (w *Workspace) trainProbe(ctx context.Context, config nerlib.Config, corpora ...*data.Corpus) (*nerlib.Model, error) {
	prefix := probePrefix(corpora[0].Name)
	key, err := nerlib.Fingerprint(config, corpora...)
	if err != nil {
		return nil, err
	}
	path := w.stored(prefix+key, finishedSuffix)
	if file, err := os.ReadFile(path); err == nil {
		m, err := nerlib.Load(file, nerlib.LoadOptions{
			Vectors: func(string) (*vectors.Table, error) { return config.Vectors, nil },
			Encoder: func(nerlib.EncoderInfo) *nerlib.Encoder { return config.Encoder },
		})
		if err == nil { // a damaged probe is trained again
			return m, nil
		}
	}
	if config.Vectors != nil {
		if err := config.Vectors.Verify(); err != nil {
			return nil, err
		}
	}
	m, err := nerlib.Train(ctx, config, corpora...)
	if err != nil {
		return nil, err
	}
	return m, w.change(func() error {
		if err := w.deleteOldest(prefix, probesKept-1); err != nil {
			return err
		}
		return w.write(path, func(out io.Writer) error { return m.Save(out, withoutShared) })
	})
}

// deleteOldest deletes all but the newest of the stored files whose names have a prefix. The caller holds the lock.
func (w *Workspace) deleteOldest(prefix string, keep int) error {
	entries, err := os.ReadDir(filepath.Join(w.dir, storeFolder))
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && strings.HasPrefix(entry.Name(), prefix) {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, file := range files[min(keep, len(files)):] {
		err = errors.Join(err, w.remove(w.stored(file.Name(), "")))
	}
	return err
}
