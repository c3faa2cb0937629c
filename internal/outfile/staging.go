package outfile

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const stagingPrefix = ".tagloom-partial-"

// A Staging is a hidden folder for output that is not whole yet. Its writer holds
// a lock in it, by which the next one tells it from what a killed process has left.
type Staging struct {
	path string
	lock *flock.Flock
}

func stagingAt(path string) Staging { return Staging{path, flock.New(filepath.Join(path, "lock"))} }

// NewStaging makes a staging folder inside parent.
func NewStaging(parent string) (Staging, error) {
	path, err := os.MkdirTemp(parent, stagingPrefix)
	if err != nil {
		return Staging{}, err
	}
	s := stagingAt(path)
	_, _ = s.lock.TryLock() // where there are no locks, Sweep gets none either
	return s, nil
}

// Content is the path of the file or folder that is being written.
func (s Staging) Content() string { return filepath.Join(s.path, "content") }

// Remove deletes the folder with what it holds.
func (s Staging) Remove() {
	_ = os.RemoveAll(s.Content()) // what stays is swept later
	_, _ = s.lock.Close(), os.RemoveAll(s.path)
}

// Sweep removes from a folder what killed writers have left in it.
func Sweep(folder string) {
	entries, _ := os.ReadDir(folder) // writing there will say what is wrong
	for _, e := range entries {
		if !e.IsDir() || !strings.HasPrefix(e.Name(), stagingPrefix) {
			continue
		}
		s := stagingAt(filepath.Join(folder, e.Name()))
		_, errContent := os.Lstat(s.Content())
		if info, err := e.Info(); err != nil || errContent != nil && time.Since(info.ModTime()) < time.Minute {
			continue // its writer may be about to lock it
		}
		if abandoned, _ := s.lock.TryLock(); abandoned {
			s.Remove()
		}
	}
}
