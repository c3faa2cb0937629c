package workspace

import (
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

// scoutsKept is how many scouts a corpus keeps: those of the most folds, and two more.
const scoutsKept = 12

// Suggest proposes a hierarchy for the corpora, as [nerlib.Suggest] does, and stores it under
// a name. It remembers its scouts, so running it again or with another corpus costs little.
func (w *Workspace) Suggest(ctx context.Context, name string, opts nerlib.ScoutOptions, corpora ...*data.Corpus) (*nerlib.Suggestion, error) {
	if err := w.CheckName(Hierarchy, name); err != nil {
		return nil, err
	}
	opts.Train = w.trainScout
	s, err := nerlib.Suggest(ctx, opts, corpora...)
	if err == nil {
		s.Name, err = name, w.PutHierarchy(name, s.Hierarchy)
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}

// Suspects looks for wrong labels, as [nerlib.FindSuspects] does. It remembers each
// scout as it is finished, so a search that is repeated or was stopped costs little.
func (w *Workspace) Suspects(ctx context.Context, c *data.Corpus, opts nerlib.SuspectOptions) (*nerlib.Suspects, error) {
	opts.Train = w.trainScout
	return nerlib.FindSuspects(ctx, c, opts)
}

// scoutPrefix starts the files of a corpus's scouts. No record names them, so no sweep takes them.
func scoutPrefix(corpus string) string {
	hash := sha256.Sum256([]byte(corpus))
	return fmt.Sprintf("scout-%x-", hash[:8])
}

func (w *Workspace) trainScout(ctx context.Context, config nerlib.Config, corpora ...*data.Corpus) (*nerlib.Model, error) {
	key, err := nerlib.Fingerprint(config, corpora...)
	if err != nil {
		return nil, err
	}
	path := w.stored(scoutPrefix(corpora[0].Name)+key, finishedSuffix)
	if file, err := os.ReadFile(path); err == nil {
		m, err := nerlib.Load(file, nerlib.LoadOptions{Vectors: func(string) (*vectors.Table, error) { return config.Vectors, nil }})
		if err == nil { // a damaged scout is as good as none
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
		if err := w.forgetScouts(corpora[0].Name, scoutsKept-1); err != nil {
			return err
		}
		return w.write(path, func(out io.Writer) error { return m.Save(out, nerlib.SaveOptions{WithoutVectors: true}) })
	})
}

// forgetScouts deletes all but the newest of a corpus's scouts. The caller holds the lock.
func (w *Workspace) forgetScouts(corpus string, keep int) error {
	entries, err := os.ReadDir(filepath.Join(w.dir, storeFolder))
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && strings.HasPrefix(entry.Name(), scoutPrefix(corpus)) {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, file := range files[min(keep, len(files)):] {
		err = errors.Join(err, w.remove(w.stored(file.Name(), "")))
	}
	return err
}
