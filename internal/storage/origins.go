package storage

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/tagloom/tagloom/internal/message"
)

// ErrWouldReplace is matched by the error for a change that would overwrite something that a person made.
var ErrWouldReplace = errors.New("it would replace someone's work")

type replaceError struct{ error }

func (e replaceError) Unwrap() error      { return e.error }
func (replaceError) Is(target error) bool { return target == ErrWouldReplace }

func refusal(format string, args ...any) error {
	return replaceError{message.Errorf("%s. Choose another name, or overwrite it with %s", fmt.Sprintf(format, args...), message.Replacing)}
}

// Replacing returns a handle that also overwrites what a person made.
func (w *Workspace) Replacing() *Workspace {
	handle := *w
	handle.replace = true
	return &handle
}

// From returns a handle that records this origin for the corpora and rules which it stores.
func (w *Workspace) From(origin Origin) *Workspace {
	handle := *w
	handle.origin = origin
	return &handle
}

// An Origin says where a corpus or rules came from, and so whether the workspace has their only copy.
// The zero Origin is that of something which a program or a download can make again.
type Origin struct {
	Files   []string `json:"files,omitempty"`   // the files, folders or globs that it was read from
	Derived string   `json:"derived,omitempty"` // the stored corpus that it was derived from
}

// absolute returns the origin as it is stored, so that it means the same from any folder.
func (o Origin) absolute() *Origin {
	o.Files = slices.Clone(o.Files)
	for i, path := range o.Files {
		if whole, err := filepath.Abs(path); err == nil {
			o.Files[i] = whole
		}
	}
	return &o
}

// mayReplace reports whether an item with the origin old may be overwritten by one with the origin next. old is nil if a person
// made the item here, or if its origin is unknown. An item that was read from files may only be replaced from files, and only while
// its own files still exist.
func (w *Workspace) mayReplace(old *Origin, next Origin) bool {
	switch {
	case old == nil:
		return false
	case old.Derived != "":
		return w.Has(Corpus, old.Derived)
	}
	return len(old.Files) == 0 || len(next.Files) > 0 && !slices.ContainsFunc(old.Files, isGone)
}

// isGone reports whether a file, a folder or a glob can no longer be read again.
func isGone(pattern string) bool {
	matches, _ := filepath.Glob(pattern)
	return !slices.ContainsFunc(append(matches, pattern), func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && (info.Mode().IsRegular() || info.IsDir())
	})
}
