package storage

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/natefinch/atomic"
)

// Undone says what [Workspace.Undo] took back.
type Undone struct {
	Step string `json:"undone"`
	// Labels are those that the step had added, and of which the workspace has no other copy. Redo brings them back.
	Labels []Labels `json:"labels,omitempty"`
}

// Undo takes back the last step.
func (w *Workspace) Undo() (Undone, error) { return w.reverseTop(undoStack, redoStack) }

// Redo repeats the step that was last undone, and returns its name.
func (w *Workspace) Redo() (name string, err error) {
	redone, err := w.reverseTop(redoStack, undoStack)
	return redone.Step, err
}

// reverseTop reverses the top step of one stack, and puts the reversal on the other.
func (w *Workspace) reverseTop(from, to stack) (undone Undone, err error) {
	nothing := fmt.Errorf("there is nothing to %s", from)
	if len(w.stepFolders(from)) == 0 {
		return undone, nothing
	}
	err = w.change(func() error {
		for _, folder := range slices.Backward(w.stepFolders(from)) {
			s, err := readStep(folder)
			if err != nil {
				return fmt.Errorf("cannot %s the last change: %w", from, err)
			}
			undone.Step = s.Name
			switch {
			case s.Removed == item{}:
				undone.Labels, err = w.reverse(s, from, to)
			case from == redoStack:
				err = w.removeItem(s.Removed, &step{Format: formatVersion, Name: s.Name}, w.push)
			case w.removals[folder] != nil:
				err = w.restore(s)
			default: // the prompt that removed it has ended, so the removal is final
				if err := os.RemoveAll(folder); err != nil {
					return err
				}
				continue
			}
			if err != nil {
				return err
			}
			return os.RemoveAll(folder)
		}
		return nothing
	})
	return undone, err
}

// reverse puts back the files that a step replaced. It first saves the current files in a new step, so a crash loses neither.
func (w *Workspace) reverse(s *step, from, to stack) (lost []Labels, err error) {
	for i, c := range s.Changes {
		path := filepath.Join(w.dir, c.Path)
		reversed := modified(path).Equal(modified(s.copyOf(i))) // by an earlier attempt that was killed
		if c.Path != "" && (!filepath.IsLocal(c.Path) || w.isNamed(path) && !modified(path).Equal(c.Left) && !reversed) {
			return nil, fmt.Errorf("cannot %s %q: %s has been changed since. To keep that change too, rename what it holds and try again",
				from, s.Name, path)
		}
	}
	back := &step{Format: formatVersion, Name: s.Name}
	if err := w.push(to, back); err != nil {
		return nil, err
	}
	for i, c := range s.Changes {
		path := filepath.Join(w.dir, c.Path)
		if c.Path == "" || !w.isNamed(path) {
			continue
		}
		err := os.Link(path, back.copyOf(len(back.Changes)))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, errors.Join(err, os.RemoveAll(back.folder))
		}
		back.Changes = append(back.Changes, fileChange{c.Path, err == nil, modified(s.copyOf(i))})
		if name, isCorpus := strings.CutSuffix(filepath.Base(path), locations[Corpus].suffix); isCorpus && from == undoStack && !s.isRename() {
			lost = append(lost, w.labelsOnlyIn(name, s.copyOf(i))...)
		}
	}
	back.Labels = len(lost) > 0
	if err := back.save(); err != nil {
		return nil, errors.Join(err, os.RemoveAll(back.folder))
	}
	// Backwards, so that the files which a record names are there before it is.
	for i, c := range slices.Backward(s.Changes) {
		if c.Path == "" {
			continue
		}
		if err := w.putBack(s.copyOf(i), filepath.Join(w.dir, c.Path), c.Existed); err != nil {
			return nil, err
		}
	}
	return lost, nil
}

// putBack restores a path from a step's copy, or deletes it if it did not exist before the step.
func (w *Workspace) putBack(copied, path string, existed bool) (err error) {
	if existed {
		link := filepath.Join(w.dir, stateFolder, partialPrefix+"link")
		err = cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.Link(copied, link), atomic.ReplaceFile(link, path))
	} else {
		err = os.Remove(path)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// isRename reports whether a step made one file and deleted another of the same kind.
func (s *step) isRename() bool {
	if len(s.Changes) != 2 {
		return false
	}
	a, b := s.Changes[0], s.Changes[1]
	return a.Existed != b.Existed && a.Existed == a.Left.IsZero() && b.Existed == b.Left.IsZero() &&
		filepath.Dir(a.Path) == filepath.Dir(b.Path)
}
