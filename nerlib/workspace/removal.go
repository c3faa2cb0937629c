package workspace

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/tagloom/tagloom/data/catalog"
)

// mostHeld is the most bytes of one removal that are held in memory. A larger removal cannot be taken back.
const mostHeld = 1 << 30

// An item is a stored thing.
type item struct {
	Kind Kind   `json:"kind"`
	Name string `json:"name"`
}

// A removal is all that Remove took off the disk. It is only in memory, so nothing of it outlives the process.
type removal struct {
	files   []heldFile
	history []forgotten
	bytes   int64
}

type heldFile struct {
	path     string
	content  []byte
	modified time.Time
}

// A forgotten is a change that was taken out of a step.
type forgotten struct {
	step  step // its name and folder
	index int
	changed
}

// hold reads a file that is about to be deleted, if a removal is under way that may be taken back.
func (r *removal) hold(path string) {
	info, err := os.Stat(path)
	if r == nil || err != nil || info.IsDir() {
		return
	}
	r.bytes += info.Size()
	if r.bytes > mostHeld {
		return
	}
	content, err := os.ReadFile(path)
	if err != nil {
		r.bytes += mostHeld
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
		_ = w.change(func() (err error) { // else Undo passes over their steps
			for folder := range w.removals {
				err = errors.Join(err, os.RemoveAll(folder))
			}
			clear(w.removals)
			return err
		})
	}
}

// Remove deletes a stored thing, its earlier versions, and every cached copy that nothing else uses: a
// model's earlier trainings and checkpoints, and a corpus's probes and download. With a corpus goes the whole cache of encoders' states.
// Corpora derived from a corpus, and models trained on it, stay.
func (w *Workspace) Remove(kind Kind, name string) error {
	if !w.Has(kind, name) {
		return w.notFound(name, kind)
	}
	return w.change(func() error {
		return w.removeItem(item{kind, name}, w.step.Load(), func(_ stack, s *step) error { return w.begin(s) })
	})
}

// removeItem removes a thing as one step, which may be nil, and which push puts on the undo stack. The caller holds the lock.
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
			if held.bytes <= mostHeld {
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
		gone, err := w.forget(on, w.within(path))
		if err != nil {
			return err
		}
		held.history = append(held.history, gone...)
	}
	return w.removeCopies(it)
}

// removeCopies deletes what is cached of a thing that has been removed.
func (w *Workspace) removeCopies(it item) error {
	if it.Kind == Corpus {
		// States are kept by their text alone, which they could give away, so all of them go.
		if err := cmp.Or(w.forgetProbes(it.Name, 0), w.ClearCache()); err != nil {
			return err
		}
	}
	if _, err := catalog.Find(it.Name); err == nil && (it.Kind == Corpus || it.Kind == Vectors) {
		if err := catalog.Forget(it.Name, catalog.Options{}); err != nil {
			return err
		}
	}
	if err := w.sweep(); err != nil && (it.Kind == Model || it.Kind == Vectors || it.Kind == Run) {
		return fmt.Errorf("%s is removed, but its cached copies stay for now: %w", it.Name, err)
	}
	return nil
}

// forget takes a file's changes out of a stack, and deletes the copies of it there. On the undo
// stack it follows the file back through any renaming, and stops at the step that made it.
func (w *Workspace) forget(on stack, within string) (gone []forgotten, err error) {
	for _, s := range slices.Backward(w.steps(on)) {
		at := s.indexOf(within)
		if at < 0 {
			continue
		}
		indices, made := []int{at}, on == undoStack && !s.Changes[at].Existed
		if s.isRename() {
			indices = []int{0, 1}
		}
		if s.isRename() && made {
			within, made = s.Changes[1-at].Path, false
		}
		for _, i := range indices {
			gone = append(gone, forgotten{step{Format: s.Format, Name: s.Name, Labels: s.Labels, folder: s.folder}, i, s.Changes[i]})
			s.Changes[i] = changed{}
			err = errors.Join(err, w.delete(s.copyOf(i)))
		}
		if slices.ContainsFunc(s.Changes, func(c changed) bool { return w.isNamed(filepath.Join(w.dir, c.Path)) }) {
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

// restore takes back a removal, and gives the thing its earlier steps again. The caller holds the lock.
func (w *Workspace) restore(s *step) error {
	held := w.removals[s.folder]
	if w.Has(s.Removed.Kind, s.Removed.Name) {
		return fmt.Errorf("cannot undo %q: there is a new %s of that name. Rename it, and try again", s.Name, s.Removed.Kind)
	}
	// Backwards, so that the files which a record names are there before it is.
	for _, f := range slices.Backward(held.files) {
		fill := func(out io.Writer) error { _, err := out.Write(f.content); return err }
		link := filepath.Join(w.dir, stateFolder, partial+"restored")
		if err := w.write(link, fill); err != nil {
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
		earlier.Changes = append(earlier.Changes, make([]changed, max(0, f.index+1-len(earlier.Changes)))...)
		earlier.Changes[f.index] = f.changed
		if err := earlier.save(); err != nil {
			return err
		}
	}
	delete(w.removals, s.folder)
	again := *s
	return cmp.Or(w.push(redoStack, &again), again.save())
}
