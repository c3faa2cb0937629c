// Package workspace keeps named corpora, hierarchies, models and word vectors in
// a folder, so that the prompt, a notebook and a program see the same things.
//
// Every file is written whole or not at all, under a lock, and only its owner can
// read it. Training is remembered by its inputs, so running a script or a cell
// again costs nothing. docs/workspace.md describes the files.
package workspace

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/tagloom/tagloom/data/catalog"
	"github.com/tagloom/tagloom/data/vectors"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/nerlib/internal/pretrained"
)

// ErrNotFound is matched by the error for a name that the workspace lacks.
var ErrNotFound = errors.New("not found")

// A Kind is a kind of stored thing. Each kind has names of its own.
type Kind string

// The kinds.
const (
	Corpus    Kind = "corpus"
	Hierarchy Kind = "hierarchy"
	Model     Kind = "model"
	Vectors   Kind = "vectors"
	Run       Kind = "run"
	Rules     Kind = "rules"
)

// Kinds returns the kinds of stored thing.
func Kinds() []Kind { return []Kind{Corpus, Hierarchy, Model, Vectors, Run, Rules} }

var shelves = map[Kind]struct{ folder, suffix string }{
	Run:       {"runs", ".run.json"},
	Rules:     {"rules", ".rules.jsonl"},
	Corpus:    {"corpora", ".corpus.jsonl"},
	Hierarchy: {"hierarchies", ".hierarchy.yaml"},
	Model:     {"models", ".model.json"},
	Vectors:   {"vectors", ".vectors.json"},
}

// A Workspace is a folder. It is made when something is first stored in it.
// Several goroutines and processes may use it at once.
type Workspace struct {
	*folder
	replace bool                // see Replacing
	origin  Origin              // see From
	report  pretrained.Reporter // see Reporting
}

// A folder is the state that all handles on one workspace share.
type folder struct {
	dir string
	// fault, in tests, may fail any step that changes the disk.
	fault func() error

	encoders pretrained.Library

	step         atomic.Pointer[step] // nil outside one
	keepsRemoved atomic.Bool
	// The workspace's lock guards these two.
	removals map[string]*removal // by the folder of their step
	removing *removal            // the one under way, or nil

	changing sync.Mutex // held with the lock, so that the race detector sees it too

	mu     sync.Mutex
	tables map[string]*vectors.Table // by hash; they stay mapped, since models use them
}

// Open returns the workspace in dir; if that is empty, in $TAGLOOM_WORKSPACE, else in ./.tagloom.
func Open(dir string) (*Workspace, error) {
	dir, err := filepath.Abs(cmp.Or(dir, os.Getenv("TAGLOOM_WORKSPACE"), ".tagloom"))
	if err != nil {
		return nil, err
	}
	if target, err := os.Readlink(dir); err == nil && !exists(dir) { // it links to a workspace that has been deleted, and is made anew
		if !filepath.IsAbs(target) {
			target = filepath.Join(filepath.Dir(dir), target)
		}
		dir = target
	}
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("the workspace %s is a file, not a folder", dir)
	}
	w := &Workspace{folder: &folder{
		dir: dir, fault: func() error { return nil }, removals: map[string]*removal{}, tables: map[string]*vectors.Table{},
	}}
	w.encoders.Cache, w.encoders.Copies = w.cacheFolder, filepath.Join(dir, encodersFolder)
	return w, nil
}

// Dir returns the workspace's folder, as an absolute path.
func (w *Workspace) Dir() string { return w.dir }

// Owns reports whether path lies among the workspace's own files.
func (w *Workspace) Owns(path string) bool {
	parent, err := os.Stat(filepath.Dir(path))
	return err == nil && slices.ContainsFunc(slices.Collect(maps.Keys(folders())), func(folder string) bool {
		own, err := os.Stat(filepath.Join(w.dir, folder))
		return err == nil && os.SameFile(parent, own)
	})
}

var validName = regexp.MustCompile(`^[\pL\pN_][\pL\pM\pN_.+-]*$`)

func checkName(kind Kind, name string) error {
	if !slices.Contains(Kinds(), kind) {
		return fmt.Errorf("a workspace stores nothing of the kind %q", kind)
	}
	if !validName.MatchString(name) || len(name) > 100 || !filepath.IsLocal(name) {
		return fmt.Errorf("%q cannot name a %s: use up to 100 letters, digits and _ . + -, starting with a letter or a digit", name, kind)
	}
	return nil
}

// CheckName reports why a thing could not be stored under this name, if there is a reason.
func (w *Workspace) CheckName(kind Kind, name string) error {
	for _, other := range w.Names(kind) {
		if other != name && strings.EqualFold(other, name) {
			return fmt.Errorf("there is a %s named %q already, and some disks cannot tell that from %q", kind, other, name)
		}
	}
	return checkName(kind, name)
}

func (w *Workspace) path(kind Kind, name string) string {
	return filepath.Join(w.dir, shelves[kind].folder, name+shelves[kind].suffix)
}

// Names returns the sorted names of the stored things of one kind.
func (w *Workspace) Names(kind Kind) []string {
	entries, _ := os.ReadDir(filepath.Join(w.dir, shelves[kind].folder)) // no folder, no names
	var names []string
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), shelves[kind].suffix); ok && checkName(kind, name) == nil {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// Has reports whether a thing is stored.
func (w *Workspace) Has(kind Kind, name string) bool { return slices.Contains(w.Names(kind), name) }

// open opens a stored thing's file.
func (w *Workspace) open(kind Kind, name string) (*os.File, error) {
	if checkName(kind, name) != nil {
		return nil, w.notFound(name, kind)
	}
	f, err := os.Open(w.path(kind, name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, w.notFound(name, kind)
	}
	return f, err
}

type notFoundError string

func (e notFoundError) Error() string      { return string(e) }
func (notFoundError) Is(target error) bool { return target == ErrNotFound }

func (w *Workspace) notFound(name string, kinds ...Kind) error {
	what, known := "anything named", []string(nil)
	for _, kind := range kinds {
		known = append(known, w.Names(kind)...)
	}
	if len(kinds) == 1 {
		what = "the " + string(kinds[0])
	}
	if slices.Equal(kinds, []Kind{Hierarchy}) {
		known = append(known, ReadyHierarchies()...)
	}
	advice := message.DidYouMean(name, known)
	if _, err := catalog.Find(name); err == nil && slices.Equal(kinds, []Kind{Corpus}) {
		advice = fmt.Sprintf("; it is in the catalogue, so run: load %s", name)
	}
	return notFoundError(fmt.Sprintf("cannot find %s %q in the workspace %s%s", what, name, w.dir, advice))
}

// KindOf returns the kind of the one stored thing that has this name.
func (w *Workspace) KindOf(name string) (Kind, error) {
	kinds := slices.DeleteFunc(Kinds(), func(kind Kind) bool { return !w.Has(kind, name) })
	switch len(kinds) {
	case 0:
		return "", w.notFound(name, Kinds()...)
	case 1:
		return kinds[0], nil
	}
	return "", fmt.Errorf("%q names both a %s and a %s", name, kinds[0], kinds[1])
}
