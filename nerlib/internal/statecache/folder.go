package statecache

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// extension marks a segment, and the version of its layout. No other file in the folder is read, counted or deleted.
const extension = ".states1"

// Size returns the bytes that the cache in a folder takes.
func Size(dir string) (int64, error) {
	files, err := segmentFiles(dir)
	return totalSize(files), err
}

// Clear deletes every record of the cache in a folder.
func Clear(dir string) error {
	files, err := segmentFiles(dir)
	for _, f := range files {
		err = errors.Join(err, f.remove())
	}
	return err
}

// Trim deletes the records that were used longest ago, until the cache in a folder is within a limit.
func Trim(dir string, limit int64) error { return evict(dir, limit, nil) }

type segmentFile struct {
	path string
	size int64
	used time.Time
}

// segmentFiles lists a folder's segments, from the one that was used longest ago.
func segmentFiles(dir string) ([]segmentFile, error) {
	if dir == "" {
		return nil, nil
	}
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot read the cache of states: %w", err)
	}
	var files []segmentFile
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != extension || !entry.Type().IsRegular() {
			continue
		}
		if info, err := entry.Info(); err == nil { // or it has just been evicted
			files = append(files, segmentFile{filepath.Join(dir, entry.Name()), info.Size(), info.ModTime()})
		}
	}
	slices.SortStableFunc(files, func(a, b segmentFile) int { return a.used.Compare(b.used) })
	return files, nil
}

func totalSize(files []segmentFile) (size int64) {
	for _, f := range files {
		size += f.size
	}
	return size
}

func (f segmentFile) remove() error {
	if err := os.Remove(f.path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot delete from the cache of states: %w", err)
	}
	return nil
}

// evict deletes segments, other than the spared ones, until the folder is within the limit.
// It skips one that cannot be deleted, as on Windows while another process reads it.
func evict(dir string, limit int64, spared []*segment) error {
	files, err := segmentFiles(dir)
	size := totalSize(files)
	for _, f := range files {
		if size <= limit {
			break
		}
		isSpared := slices.ContainsFunc(spared, func(s *segment) bool { return filepath.Base(s.path) == filepath.Base(f.path) })
		if !isSpared && f.remove() == nil {
			size -= f.size
		}
	}
	return err
}
