// Package storage reads and writes the files of a workspace. Package nerlib/workspace is its public face, and the
// commands and the experiment runner use it directly for the rest: history, defaults, listings and the files of runs.
//
// Every file is written atomically, under a lock, and only its owner can read it. Each change is recorded in a journal,
// so that it can be undone. docs/workspace.md describes the files.
package storage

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
	"github.com/tagloom/tagloom/nerlib"
)

// ErrNotFound is matched by the error for a name that the workspace lacks.
var ErrNotFound = errors.New("not found")

// A Kind is a kind of stored item. Items of different kinds may share a name.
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

// Kinds returns the kinds of stored item.
func Kinds() []Kind { return []Kind{Corpus, Hierarchy, Model, Vectors, Run, Rules} }

// locations gives the folder and the file suffix of each kind.
var locations = map[Kind]struct{ folder, suffix string }{
	Run:       {"runs", ".run.json"},
	Rules:     {"rules", ".rules.jsonl"},
	Corpus:    {"corpora", ".corpus.jsonl"},
	Hierarchy: {"hierarchies", ".hierarchy.yaml"},
	Model:     {"models", ".model.json"},
	Vectors:   {"vectors", ".vectors.json"},
}

// A Workspace is a handle on a workspace's folder, which is created when something is first stored in it.
// A handle never changes: Step, Replacing, From and Reporting each return a new one.
type Workspace struct {
	*folder
	step    *step // nil if changes through this handle cannot be undone
	replace bool
	origin  Origin
	report  func(nerlib.EncoderProgress)
}

// A folder is the state that all handles on one workspace share.
type folder struct {
	dir      string
	encoders Encoders
	fault    func() error // lets tests fail any operation on the disk

	keepsRemoved atomic.Bool
	// The workspace's lock guards these two, and the fields of every step.
	removals map[string]*removal // by the folder of their step
	removing *removal            // the removal in progress, or nil

	changing sync.Mutex // held together with the file lock, which the race detector cannot see

	mu     sync.Mutex
	tables map[string]*vectors.Table // by hash; they stay memory-mapped, since models use them
}

// Open returns the workspace in dir. If dir is empty it uses $TAGLOOM_WORKSPACE, and then ./.tagloom.
func Open(dir string, newEncoders func(copies string, cache CacheFolder) Encoders) (*Workspace, error) {
	dir, err := filepath.Abs(cmp.Or(dir, os.Getenv("TAGLOOM_WORKSPACE"), ".tagloom"))
	if err != nil {
		return nil, err
	}
	if target, err := os.Readlink(dir); err == nil && !exists(dir) { // a link to a deleted workspace, which will be created again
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
	w.encoders = newEncoders(filepath.Join(dir, encodersFolder), w.cacheFolder)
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

// CheckName returns an error if an item could not be stored under this name.
func (w *Workspace) CheckName(kind Kind, name string) error {
	for _, other := range w.Names(kind) {
		if other != name && strings.EqualFold(other, name) {
			return fmt.Errorf("there is a %s named %q already, and some disks cannot tell that from %q; choose another name", kind, other, name)
		}
	}
	return checkName(kind, name)
}

func (w *Workspace) path(kind Kind, name string) string {
	return filepath.Join(w.dir, locations[kind].folder, name+locations[kind].suffix)
}

// Names returns the sorted names of the stored items of one kind.
func (w *Workspace) Names(kind Kind) []string {
	entries, _ := os.ReadDir(filepath.Join(w.dir, locations[kind].folder)) // no folder, no names
	var names []string
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), locations[kind].suffix); ok && checkName(kind, name) == nil {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// Has reports whether an item is stored.
func (w *Workspace) Has(kind Kind, name string) bool { return slices.Contains(w.Names(kind), name) }

// open opens a stored item's file.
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

// readCommands gives the command that stores a file of each kind.
var readCommands = map[Kind]string{Corpus: "load", Hierarchy: "hierarchy load", Model: "import", Rules: "rules"}

func (w *Workspace) notFound(name string, kinds ...Kind) error {
	what, known, ready := "anything named", []string(nil), []string(nil)
	for _, kind := range kinds {
		known = append(known, w.Names(kind)...)
		if IsReady(kind, name) {
			ready = append(ready, string(kind))
		}
	}
	if len(ready) > 0 {
		const unstored = "%s is a ready-made %s: it comes with tagloom, and the workspace stores no copy that could be removed or renamed"
		return notFoundError(fmt.Sprintf(unstored, name, strings.Join(ready, " and a ready-made ")))
	}
	if len(kinds) == 1 {
		what = "the " + string(kinds[0])
	}
	if slices.Equal(kinds, []Kind{Hierarchy}) {
		known = append(known, ReadyHierarchies()...)
	}
	if slices.Equal(kinds, []Kind{Model}) && !slices.Contains(known, ReadyModel) {
		known = append(known, ReadyModel)
	}
	advice := message.DidYouMean(name, known)
	entry, err := catalog.Find(name)
	if err == nil && entry.Kind == catalog.KindCorpus && slices.Contains(kinds, Corpus) {
		advice = "; it is in the catalogue, so run: load " + name
	} else if info, err := os.Stat(name); err == nil && !info.IsDir() && len(kinds) == 1 && readCommands[kinds[0]] != "" {
		advice = fmt.Sprintf("; that is a file, so first store it under a name: %s NAME %s", readCommands[kinds[0]], name)
	}
	return notFoundError(fmt.Sprintf("cannot find %s %q in the workspace %s%s", what, name, w.dir, advice))
}

// KindOf returns the kind of the one stored item that has this name.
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
