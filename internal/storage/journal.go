package storage

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/natefinch/atomic"
)

// A stack is a folder under state/ with a folder for each step, named by its time. A step's folder holds
// a journal, and a hard link to each file that the step replaced or deleted. Stored files never change in place.
type stack string

const (
	undoStack stack = "undo"
	redoStack stack = "redo"

	journalFile = "journal.json"
	stepsKept   = 10 // on each stack
)

// A step is the changes that one command made, or that undoing it made.
type step struct {
	Format  int          `json:"format"`
	Name    string       `json:"name"`
	Changes []fileChange `json:"changes"`
	// Removed is set if the step is a removal, which leaves no copy on disk and so has no Changes; see removal.go.
	Removed item `json:"removed,omitzero"`
	// Labels is set if the step's folder has the only copy of some labels. New changes do not drop it from the redo stack.
	Labels bool `json:"labels,omitempty"`

	folder string // empty until the step changes a named item
}

// A fileChange describes a file that a step wrote or deleted. What it held before is in the step's folder, under its number.
type fileChange struct {
	Path    string    `json:"path"` // within the workspace; empty once the file has been removed for good
	Existed bool      `json:"existed"`
	Left    time.Time `json:"left,omitzero"` // when it was last modified, as the step left it; zero if it was deleted
}

// copyOf returns the path of what change i replaced.
func (s *step) copyOf(i int) string { return filepath.Join(s.folder, strconv.Itoa(i)) }

func (s *step) indexOf(relative string) int {
	return slices.IndexFunc(s.Changes, func(c fileChange) bool { return c.Path == relative })
}

func (s *step) save() error {
	text, _ := json.Marshal(s) // of plain values
	return cmp.Or(os.MkdirAll(s.folder, 0o700), atomic.WriteFile(filepath.Join(s.folder, journalFile), bytes.NewReader(text)))
}

func readStep(folder string) (*step, error) {
	s, journal := &step{folder: folder}, filepath.Join(folder, journalFile)
	text, err := os.ReadFile(journal)
	return s, inFile(journal, cmp.Or(err, decode(text, s)))
}

// Step returns a handle whose changes [Workspace.Undo] takes back together. A change that
// belongs to no step cannot be undone, and neither can the earlier changes to the same item.
func (w *Workspace) Step(name string) *Workspace {
	handle := *w
	handle.step = &step{Format: formatVersion, Name: name}
	return &handle
}

// stepFolders returns the folders of a stack's steps, oldest first.
func (w *Workspace) stepFolders(on stack) (folders []string) {
	dir := filepath.Join(w.dir, stateFolder, string(on))
	entries, _ := os.ReadDir(dir) // no folder, no steps
	for _, entry := range entries {
		folders = append(folders, filepath.Join(dir, entry.Name()))
	}
	return folders
}

// steps returns the readable steps of a stack, oldest first.
func (w *Workspace) steps(on stack) (all []*step) {
	for _, folder := range w.stepFolders(on) {
		if s, err := readStep(folder); err == nil {
			all = append(all, s)
		}
	}
	return all
}

// push gives a step a new folder on top of a stack, and drops the oldest steps if the stack is full.
func (w *Workspace) push(on stack, s *step) error {
	folders, now := w.stepFolders(on), time.Now().UnixNano()
	for i, folder := range folders {
		made, _ := strconv.ParseInt(filepath.Base(folder), 10, 64)
		now = max(now, made+1) // the clock may be coarse, or have been set back
		if i > len(folders)-stepsKept {
			continue
		}
		if old, _ := readStep(folder); old.Labels {
			continue
		}
		if err := os.RemoveAll(folder); err != nil {
			return err
		}
	}
	s.folder = filepath.Join(w.dir, stateFolder, string(on), strconv.FormatInt(now, 10))
	// An older workspace's .gitignore files do not name every stack.
	return cmp.Or(os.MkdirAll(s.folder, 0o700), ignoreInGit(s.folder, "*"))
}

// begin puts a step on top of the undo stack, unless it is there. As in an editor, a new step clears the redo stack.
func (w *Workspace) begin(s *step) error {
	if folders := w.stepFolders(undoStack); len(folders) > 0 && folders[len(folders)-1] == s.folder {
		return nil
	}
	s.Changes = nil // if another handle or process has pushed a step since this one began, this one continues as a new entry
	return cmp.Or(w.dropRedo(), w.push(undoStack, s))
}

func (w *Workspace) dropRedo() (err error) {
	for _, folder := range w.stepFolders(redoStack) {
		if s, _ := readStep(folder); !s.Labels {
			err = errors.Join(err, os.RemoveAll(folder))
		}
	}
	return err
}

// isNamed reports whether a file holds a named item or the preferences, as opposed to data that those refer to.
func (w *Workspace) isNamed(path string) bool {
	return path == w.preferencesPath() ||
		slices.ContainsFunc(Kinds(), func(kind Kind) bool { return filepath.Dir(path) == filepath.Dir(w.path(kind, "")) })
}

func (w *Workspace) relative(path string) string {
	relative, _ := filepath.Rel(w.dir, path) // every path here was made from the folder
	return relative
}

// journal makes a change to a file, and records it in the handle's step. The caller holds the lock.
// Files in the store folder are not recorded: deleteUnused keeps them as long as a record in a step refers to them.
func (w *Workspace) journal(path string, change func() error) error {
	s, relative := w.step, w.relative(path)
	if !w.isNamed(path) {
		return change()
	}
	unjournaled := func() error {
		_, err := w.dropFromJournal(undoStack, relative)
		return cmp.Or(err, w.dropRedo(), change())
	}
	if s == nil {
		return unjournaled()
	}
	if err := w.begin(s); err != nil {
		return err
	}
	at := s.indexOf(relative)
	if at < 0 {
		at = len(s.Changes)
		err := os.Link(path, s.copyOf(at))
		if err != nil && !errors.Is(err, fs.ErrNotExist) { // this disk has no hard links
			return cmp.Or(os.RemoveAll(s.folder), unjournaled())
		}
		s.Changes = append(s.Changes, fileChange{Path: relative, Existed: err == nil})
	}
	err := change()
	s.Changes[at].Left = modified(path)
	if s.save() != nil {
		_ = os.RemoveAll(s.folder) // the change itself is made, or has failed for its own reason
	}
	return err
}

func modified(path string) time.Time {
	if info, err := os.Stat(path); err == nil {
		return info.ModTime()
	}
	return time.Time{}
}

// records returns the stored records of one kind, and those that undo or redo could bring back.
func records[T any](w *Workspace, kind Kind) (all []T, err error) {
	for _, name := range w.Names(kind) {
		record, err := readRecord[T](w, kind, name)
		if err != nil {
			return nil, err
		}
		all = append(all, record)
	}
	for _, s := range append(w.steps(undoStack), w.steps(redoStack)...) {
		for i, c := range s.Changes {
			if !c.Existed || filepath.Dir(c.Path) != locations[kind].folder {
				continue
			}
			var record T
			if text, err := os.ReadFile(s.copyOf(i)); err == nil && decode(text, &record) == nil {
				all = append(all, record)
			}
		}
	}
	return all, nil
}
