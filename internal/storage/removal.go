package storage

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/tagloom/tagloom/data/catalog"
)

// maxHeldBytes is the most bytes of one removal that are held in memory. A larger removal cannot be undone.
const maxHeldBytes = 1 << 30

// An item identifies something that is stored.
type item struct {
	Kind Kind   `json:"kind"`
	Name string `json:"name"`
}

// A removal holds everything that Remove deleted. It is kept only in memory, so the deleted text does not outlive the process.
type removal struct {
	files   []heldFile
	history []droppedChange
	bytes   int64
}

type heldFile struct {
	path     string
	content  []byte
	modified time.Time
}

// A droppedChange is a change that was taken out of a step, because its item was removed.
type droppedChange struct {
	step  step // its name and folder
	index int
	fileChange
}

// hold reads a file that is about to be deleted, if a removal is under way that can be undone.
func (r *removal) hold(path string) {
	info, err := os.Stat(path)
	if r == nil || err != nil || info.IsDir() {
		return
	}
	r.bytes += info.Size()
	if r.bytes > maxHeldBytes {
		return
	}
	content, err := os.ReadFile(path)
	if err != nil {
		r.bytes += maxHeldBytes
	}
	r.files = append(r.files, heldFile{path, content, info.ModTime()})
}

// KeepRemoved lets Undo bring back what Remove deletes, until release is called. The copy is kept in memory.
func (w *Workspace) KeepRemoved() (release func()) {
	w.keepsRemoved.Store(true)
	return func() {
		w.keepsRemoved.Store(false)
		if len(w.stepFolders(undoStack)) == 0 {
			return
		}
		_ = w.change(func() (err error) { // if this fails, Undo skips those steps
			for folder := range w.removals {
				err = errors.Join(err, os.RemoveAll(folder))
			}
			clear(w.removals)
			return err
		})
	}
}

// KeepsRemoved reports whether Undo could bring back what Remove deletes now.
func (w *Workspace) KeepsRemoved() bool { return w.keepsRemoved.Load() }

// Remove deletes an item, its earlier versions, and every cached file that nothing else uses.
func (w *Workspace) Remove(kind Kind, name string) error {
	if !w.Has(kind, name) {
		return w.notFound(name, kind)
	}
	return w.change(func() error {
		return w.removeItem(item{kind, name}, w.step, func(_ stack, s *step) error { return w.begin(s) })
	})
}

// removeItem removes an item in the step s, which may be nil. push puts that step on the undo stack. The caller holds the lock.
func (w *Workspace) removeItem(it item, s *step, push func(stack, *step) error) error {
	if err := checkName(it.Kind, it.Name); err != nil {
		return err
	}
	held := &removal{}
	if s != nil && w.keepsRemoved.Load() {
		w.removing, s = held, &step{Format: formatVersion, Name: s.Name, Removed: it}
		defer func() { w.removing = nil }()
		if err := cmp.Or(push(undoStack, s), s.save()); err != nil {
			return err
		}
		defer func() {
			if held.bytes <= maxHeldBytes {
				w.removals[s.folder] = held
			}
		}()
	} else if err := w.dropRedo(); err != nil {
		return err
	}
	path := w.path(it.Kind, it.Name)
	if err := w.delete(path); err != nil {
		return err
	}
	for _, on := range []stack{undoStack, redoStack} {
		gone, err := w.dropFromJournal(on, w.relative(path))
		if err != nil {
			return err
		}
		held.history = append(held.history, gone...)
	}
	return w.removeCopies(it)
}

// removeCopies deletes the cached files of an item that has been removed.
func (w *Workspace) removeCopies(it item) error {
	if it.Kind == Corpus {
		// Encoder states could reveal the text, and are not indexed by corpus, so all of them are deleted.
		if err := cmp.Or(w.deleteOldest(probePrefix(it.Name), 0), w.ClearCache()); err != nil {
			return err
		}
	}
	if _, err := catalog.Find(it.Name); err == nil && (it.Kind == Corpus || it.Kind == Vectors) {
		if err := catalog.Forget(it.Name, catalog.Options{}); err != nil {
			return err
		}
	}
	if err := w.deleteUnused(); err != nil && (it.Kind == Model || it.Kind == Vectors || it.Kind == Run) {
		return fmt.Errorf("%s is removed, but its cached copies stay for now: %w", it.Name, err)
	}
	return nil
}

// dropFromJournal takes a file's changes out of a stack, and deletes the copies of it there. On the undo
// stack it follows the file back through any renaming, and stops at the step that made it.
func (w *Workspace) dropFromJournal(on stack, relative string) (gone []droppedChange, err error) {
	for _, s := range slices.Backward(w.steps(on)) {
		at := s.indexOf(relative)
		if at < 0 {
			continue
		}
		indices, made := []int{at}, on == undoStack && !s.Changes[at].Existed
		if s.isRename() {
			indices = []int{0, 1}
		}
		if s.isRename() && made {
			relative, made = s.Changes[1-at].Path, false
		}
		for _, i := range indices {
			gone = append(gone, droppedChange{step{Format: s.Format, Name: s.Name, Labels: s.Labels, folder: s.folder}, i, s.Changes[i]})
			s.Changes[i] = fileChange{}
			err = errors.Join(err, w.delete(s.copyOf(i)))
		}
		if slices.ContainsFunc(s.Changes, func(c fileChange) bool { return w.isNamed(filepath.Join(w.dir, c.Path)) }) {
			err = errors.Join(err, s.save())
		} else {
			err = errors.Join(err, os.RemoveAll(s.folder))
		}
		if made {
			break
		}
	}
	return gone, err
}

// restore undoes a removal, and puts the item's earlier changes back in their steps. The caller holds the lock.
func (w *Workspace) restore(s *step) error {
	held := w.removals[s.folder]
	if w.Has(s.Removed.Kind, s.Removed.Name) {
		return fmt.Errorf("cannot undo %q: there is a new %s of that name. Rename it, and try again", s.Name, s.Removed.Kind)
	}
	// Backwards, so that the files which a record names are there before it is.
	for _, f := range slices.Backward(held.files) {
		link := filepath.Join(w.dir, stateFolder, partialPrefix+"restored")
		if err := w.write(link, writeBytes(f.content)); err != nil {
			return err
		}
		if err := cmp.Or(os.Chtimes(link, f.modified, f.modified), w.putBack(link, f.path, true), os.Remove(link)); err != nil {
			return err
		}
	}
	for _, f := range held.history {
		earlier, err := readStep(f.step.folder)
		if err != nil { // nothing else was left of it
			earlier = &f.step
		}
		earlier.Changes = append(earlier.Changes, make([]fileChange, max(0, f.index+1-len(earlier.Changes)))...)
		earlier.Changes[f.index] = f.fileChange
		if err := earlier.save(); err != nil {
			return err
		}
	}
	delete(w.removals, s.folder)
	again := *s
	return cmp.Or(w.push(redoStack, &again), again.save())
}
