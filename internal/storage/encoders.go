package storage

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/tagloom/tagloom/nerlib"
)

const (
	statesFolder   = "states"   // the cache of encoders' hidden states
	encodersFolder = "encoders" // the files of encoders that came inside imported models, in folders named by hash

	defaultCacheLimit = 8 << 30
)

var encoderFolderName = regexp.MustCompile(`^[0-9a-f]{32}$`)

// withoutShared leaves out of a model's file what the workspace, or Hugging Face's cache, keeps once for all models.
var withoutShared = nerlib.SaveOptions{WithoutVectors: true, WithoutEncoder: true}

// Encoders opens pretrained encoders and manages their cache.
// Package workspace implements it, because only packages under nerlib may import the code that does this.
type Encoders interface {
	Open(ctx context.Context, name string, report func(nerlib.EncoderProgress)) (*nerlib.Encoder, error)
	Find(info nerlib.EncoderInfo, report func(nerlib.EncoderProgress)) *nerlib.Encoder

	// Bundle returns the files of an encoder that came inside a model's file, by name. It returns none for any other encoder.
	Bundle(*nerlib.Encoder) (map[string][]byte, error)
	// ConfigFile names the file that every bundle has. A copy on disk is used only while it has that file.
	ConfigFile() string

	CacheSize(dir string) (int64, error)
	TrimCache(dir string, limit int64) error
	ClearCache(dir string) error
}

// A CacheFolder returns the folder of the cache of encoders' states, and its limit in bytes.
type CacheFolder = func() (dir string, limit int64, err error)

// Reporting returns a handle whose encoders report their progress, from any goroutine.
// That includes the encoders of the models that are read through the handle.
func (w *Workspace) Reporting(report func(nerlib.EncoderProgress)) *Workspace {
	handle := *w
	handle.report = report
	return &handle
}

// Encoder opens a pretrained encoder that uses the workspace's cache.
func (w *Workspace) Encoder(ctx context.Context, name string) (*nerlib.Encoder, error) {
	return w.encoders.Open(ctx, name, w.report)
}

func (w *Workspace) findEncoder(info nerlib.EncoderInfo) *nerlib.Encoder {
	return w.encoders.Find(info, w.report)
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
	size, errSize := w.encoders.CacheSize(dir)
	return CacheItem{dir, size, p.CacheLimit}, errors.Join(errLimit, errSize)
}

// ClearCache deletes all cached states. No model changes, and a training that is under way goes on.
func (w *Workspace) ClearCache() error {
	return w.encoders.ClearCache(filepath.Join(w.dir, statesFolder))
}

// SetCacheLimit sets the most bytes that the cache may take, and drops what is past that. 0 turns it off.
func (w *Workspace) SetCacheLimit(bytes int64) error {
	if bytes < 0 {
		return errors.New("the limit of the cache cannot be negative")
	}
	if err := w.updatePreferences(func(p *preferences) { p.CacheLimit = bytes }); err != nil {
		return err
	}
	return w.encoders.TrimCache(filepath.Join(w.dir, statesFolder), bytes)
}

// writeEncoder stores the files of an encoder that came inside a model's file. The caller holds the lock.
func (w *Workspace) writeEncoder(e *nerlib.Encoder) error {
	if e == nil {
		return nil
	}
	bundle, err := w.encoders.Bundle(e)
	if len(bundle) == 0 || err != nil {
		return err
	}
	dir := filepath.Join(w.dir, encodersFolder, e.Info().Hash)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	config := w.encoders.ConfigFile()
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(bundle)), func(name string) bool { return name == config })
	for _, name := range append(others, config) {
		if err := w.write(filepath.Join(dir, name), writeBytes(bundle[name])); err != nil {
			return err
		}
	}
	return nil
}

// deleteUnusedEncoders deletes the copies of encoders whose hashes are not wanted. The caller holds the lock.
func (w *Workspace) deleteUnusedEncoders(wanted map[string]bool) error {
	entries, err := os.ReadDir(filepath.Join(w.dir, encodersFolder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if !encoderFolderName.MatchString(entry.Name()) || wanted[entry.Name()] {
			continue
		}
		dir := filepath.Join(w.dir, encodersFolder, entry.Name())
		err = errors.Join(err, w.remove(filepath.Join(dir, w.encoders.ConfigFile())))
		files, _ := os.ReadDir(dir) // if it cannot be read, it cannot be removed either
		for _, file := range files {
			err = errors.Join(err, w.remove(filepath.Join(dir, file.Name())))
		}
		err = errors.Join(err, w.remove(dir))
	}
	return err
}
