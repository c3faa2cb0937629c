package workspace

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/internal/pretrained"
	"github.com/tagloom/tagloom/nerlib/internal/statecache"
)

const (
	statesFolder   = "states"   // the cache of encoders' states
	encodersFolder = "encoders" // the files of those that came inside imported models, in folders named by hash

	usualCacheLimit = 8 << 30
)

var encoderFolderName = regexp.MustCompile(`^[0-9a-f]{32}$`)

// withoutShared leaves out of a model's file what the workspace, or Hugging Face's cache, keeps once for all models.
var withoutShared = nerlib.SaveOptions{WithoutVectors: true, WithoutEncoder: true}

// Reporting returns a handle on the same workspace whose encoders report their progress, from any goroutine.
// That includes the encoders of the models that are read through the handle.
func (w *Workspace) Reporting(report func(nerlib.EncoderProgress)) *Workspace {
	handle := *w
	handle.report = report
	return &handle
}

// Encoder is [nerlib.OpenEncoder] for one whose states of corpora are kept in the workspace's cache.
func (w *Workspace) Encoder(ctx context.Context, name string) (*nerlib.Encoder, error) {
	m, err := w.encoders.Open(ctx, name, w.report)
	return (*nerlib.Encoder)(m), err
}

func (w *Workspace) findEncoder(info nerlib.EncoderInfo) *nerlib.Encoder {
	return (*nerlib.Encoder)(w.encoders.Find(info, w.report))
}

// cacheFolder makes the folder of the cache. A workspace that cannot be written to has none.
func (w *Workspace) cacheFolder() (dir string, limit int64, err error) {
	p, err := w.preferences()
	if w.change(func() error { return nil }) != nil {
		p.CacheLimit = 0
	}
	return filepath.Join(w.dir, statesFolder), p.CacheLimit, err
}

// A CacheItem describes the cache of encoders' states.
type CacheItem struct {
	Dir   string `json:"dir"`
	Bytes int64  `json:"bytes"`
	Limit int64  `json:"limit"` // in bytes; past it, the states that were used longest ago are dropped
}

// Cache describes the cache of encoders' states.
func (w *Workspace) Cache() (CacheItem, error) {
	dir := filepath.Join(w.dir, statesFolder)
	p, errLimit := w.preferences()
	size, errSize := statecache.Size(dir)
	return CacheItem{dir, size, p.CacheLimit}, errors.Join(errLimit, errSize)
}

// ClearCache deletes all cached states. No model changes, and a training that is under way goes on.
func (w *Workspace) ClearCache() error { return statecache.Clear(filepath.Join(w.dir, statesFolder)) }

// SetCacheLimit sets the most bytes that the cache may take, and drops what is past that. 0 turns it off.
func (w *Workspace) SetCacheLimit(bytes int64) error {
	if bytes < 0 {
		return errors.New("the limit of the cache cannot be negative")
	}
	if err := w.prefer(func(p *preferences) { p.CacheLimit = bytes }); err != nil {
		return err
	}
	return statecache.Trim(filepath.Join(w.dir, statesFolder), bytes)
}

// keepEncoder stores the files of an encoder that came inside a model's file. The caller holds the lock.
func (w *Workspace) keepEncoder(e *nerlib.Encoder) error {
	model := (*pretrained.Model)(e)
	if e == nil || !model.Bundled() {
		return nil
	}
	bundle, err := model.Bundle(context.Background())
	if err != nil {
		return err
	}
	dir := filepath.Join(w.dir, encodersFolder, e.Info().Hash)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	for _, name := range slices.Backward(pretrained.BundleNames()) { // the first marks a copy as whole
		content, found := bundle[name]
		if !found {
			continue
		}
		err := w.write(filepath.Join(dir, name), func(out io.Writer) error {
			_, err := out.Write(content)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// sweepEncoders deletes the copies of encoders whose hashes are not wanted. The caller holds the lock.
func (w *Workspace) sweepEncoders(wanted map[string]bool) error {
	entries, err := os.ReadDir(filepath.Join(w.dir, encodersFolder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if !encoderFolderName.MatchString(entry.Name()) || wanted[entry.Name()] {
			continue
		}
		for _, name := range append(pretrained.BundleNames(), "") {
			err = errors.Join(err, w.remove(filepath.Join(w.dir, encodersFolder, entry.Name(), name)))
		}
	}
	return err
}
