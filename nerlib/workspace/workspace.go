// Package workspace keeps named corpora, hierarchies, models, rules and word vectors in
// a folder, so that the prompt, a notebook and a Go program all see the same items.
//
// Every file is written atomically, under a lock, and only its owner can read it. Trained models are cached by their
// inputs, so running a script or a cell again costs nothing. docs/workspace.md describes the files.
package workspace

import (
	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/internal/storage"
	"github.com/tagloom/tagloom/nerlib/rules"
)

var (
	// ErrNotFound is matched by the error for a name that the workspace lacks.
	ErrNotFound = storage.ErrNotFound
	// ErrWouldReplace is matched by the error for a change that would overwrite something that a person made: labels or rules
	// of which there is no other copy, or a hierarchy that has been edited. [Workspace.Replacing] allows such a change.
	ErrWouldReplace = storage.ErrWouldReplace
)

// A Kind is a kind of stored item. Items of different kinds may share a name.
type Kind string

// The kinds.
const (
	Corpus    = Kind(storage.Corpus)
	Hierarchy = Kind(storage.Hierarchy)
	Model     = Kind(storage.Model)
	Vectors   = Kind(storage.Vectors)
	Run       = Kind(storage.Run)
	Rules     = Kind(storage.Rules)
)

// A Workspace is a handle on a folder, which is created when something is first stored in it.
// Several goroutines and processes may use it at once.
type Workspace storage.Workspace

func (w *Workspace) storage() *storage.Workspace { return (*storage.Workspace)(w) }

// Open returns the workspace in dir. If dir is empty it uses $TAGLOOM_WORKSPACE, and then ./.tagloom.
func Open(dir string) (*Workspace, error) {
	w, err := storage.Open(dir, newEncoders)
	return (*Workspace)(w), err
}

// Dir returns the workspace's folder, as an absolute path.
func (w *Workspace) Dir() string { return w.storage().Dir() }

// Replacing returns a handle on the same workspace that also overwrites what a person made; see [ErrWouldReplace].
func (w *Workspace) Replacing() *Workspace { return (*Workspace)(w.storage().Replacing()) }

// Step returns a handle on the same workspace whose changes [Workspace.Undo] takes back together. If another step changes
// the workspace in between, the changes before it and after it are undone separately. A change that belongs
// to no step cannot be undone, and neither can the earlier changes to the same item.
func (w *Workspace) Step(name string) *Workspace { return (*Workspace)(w.storage().Step(name)) }

// Undo takes back the last step, and returns its name.
func (w *Workspace) Undo() (step string, err error) {
	undone, err := w.storage().Undo()
	return undone.Step, err
}

// Redo repeats the step that was last undone, and returns its name.
func (w *Workspace) Redo() (step string, err error) { return w.storage().Redo() }

// Names returns the sorted names of the stored items of one kind.
func (w *Workspace) Names(kind Kind) []string { return w.storage().Names(storage.Kind(kind)) }

// Has reports whether an item is stored.
func (w *Workspace) Has(kind Kind, name string) bool {
	return w.storage().Has(storage.Kind(kind), name)
}

// Rename gives an item a name that no other item of its kind has. A corpus keeps its tag-set.
func (w *Workspace) Rename(kind Kind, from, to string) error {
	return w.storage().Rename(storage.Kind(kind), from, to)
}

// Remove deletes an item, its earlier versions, and every cached file that nothing else uses: a model's earlier trainings
// and checkpoints, or a corpus's probe models and download. Removing a corpus also clears the cache of encoders' states.
// Corpora that were derived from a corpus, and models that were trained on it, stay.
func (w *Workspace) Remove(kind Kind, name string) error {
	return w.storage().Remove(storage.Kind(kind), name)
}

// Corpus returns a stored corpus. ref is its name, or NAME:SPLIT for one split of it.
func (w *Workspace) Corpus(ref string) (*data.Corpus, error) { return w.storage().Corpus(ref) }

// PutCorpus stores a corpus under its name, in place of any corpus that had the name.
// If that would lose labels which a person gave, or which were read from files, its error matches [ErrWouldReplace].
func (w *Workspace) PutCorpus(c *data.Corpus) error { return w.storage().PutCorpus(c) }

// Hierarchy returns the stored hierarchy with this name, or else the ready-made one.
func (w *Workspace) Hierarchy(name string) (*hierarchy.Hierarchy, error) {
	return w.storage().Hierarchy(name)
}

// PutHierarchy stores a hierarchy. Models that were trained with an earlier hierarchy of that name keep theirs.
// If a person wrote or edited the earlier one, its error matches [ErrWouldReplace].
func (w *Workspace) PutHierarchy(name string, h *hierarchy.Hierarchy) error {
	return w.storage().PutHierarchy(name, h)
}

// Rules returns stored rules.
func (w *Workspace) Rules(name string) (*rules.Rules, error) { return w.storage().Rules(name) }

// PutRules stores rules, together with their word lists.
// If the workspace has the only copy of earlier rules of that name, its error matches [ErrWouldReplace].
func (w *Workspace) PutRules(name string, r *rules.Rules) error { return w.storage().PutRules(name, r) }
