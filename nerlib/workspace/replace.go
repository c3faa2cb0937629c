package workspace

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// ErrWouldReplace is matched by the error for a change that would overwrite something that a person made.
var ErrWouldReplace = errors.New("it would replace someone's work")

type replaceError string

func (e replaceError) Error() string      { return string(e) }
func (replaceError) Is(target error) bool { return target == ErrWouldReplace }

func refusal(format string, args ...any) error {
	return replaceError(fmt.Sprintf(format, args...) + ". Choose another name, or overwrite it with Workspace.Replacing")
}

// Replacing returns a handle on the same workspace that also overwrites what a person made:
// labels and rules of which there is no other copy, and hierarchies that have been edited.
func (w *Workspace) Replacing() *Workspace { return &Workspace{w.folder, true, w.origin, w.report} }

// From returns a handle on the same workspace that notes where the corpora and rules which it stores came from.
func (w *Workspace) From(origin Origin) *Workspace {
	return &Workspace{w.folder, w.replace, origin, w.report}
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

// mayReplace reports whether something of the origin next may take the place of something of the origin old. That is
// nil if a person made it here, or if nothing is known. Only files replace what came from files, which must still be there.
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
