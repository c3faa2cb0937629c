package batch

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/tagloom/tagloom/internal/codec"
	"github.com/tagloom/tagloom/internal/files"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/internal/outfile"
)

// A tree is an output folder with a file for each of the input's.
type tree struct {
	journal
	root   string
	suffix string          // of a file that does not come back whole
	inputs map[string]bool // resolved
	taken  map[string]bool // targets, in this run

	// These serve redaction, which renames what has an identifier in its name.
	stable  bool               // placeholders are pseudonyms, which need nothing more to tell them apart
	folders map[string]string  // the new name of each renamed folder, by its path in the input
	written map[*source]string // the outputs so far
	filled  map[string]bool    // the folders of the input that have one of those
	earlier map[string]bool    // the outputs that the journal lists, once they are needed
	renamed int
}

// wantsTree reports whether Out names a folder for several files.
func (r *run) wantsTree() bool {
	if !r.list.several || r.Out == "" || codec.WritesFolder(r.Format) {
		return false
	}
	if info, err := os.Stat(r.Out); err == nil {
		return info.IsDir()
	}
	return os.IsPathSeparator(r.Out[len(r.Out)-1]) || r.Format == "" && !files.NamesFile(r.Out)
}

func (r *run) newTree() (*tree, error) {
	root, errOut := outfile.Resolve(r.Out)
	from, errIn := outfile.Resolve(r.list.root)
	if errOut != nil || errIn != nil {
		return nil, outfile.CannotWrite(r.Out, cmp.Or(errOut, errIn))
	}
	info, err := os.Stat(r.Path)
	if within(from, root) && !within(root, from) || within(root, from) && (err == nil && info.IsDir() || root == from) {
		return nil, message.Errorf("%s and the command's own input lie one within the other", r.Out).Advise("choose another %s", message.Out)
	}
	t := &tree{
		journal: openJournal(root, fmt.Sprintf("%q %+v %q %+v", r.model.Key, r.selection(), r.Format, r.Read)),
		root:    root, suffix: codec.Suffix(r.Format), stable: r.redactor != nil && r.redactor.Pseudonyms,
		inputs: map[string]bool{}, taken: map[string]bool{}, folders: map[string]string{}, written: map[*source]string{},
		filled: map[string]bool{},
	}
	for _, s := range r.list.sources {
		if path, err := outfile.Resolve(s.Name); err == nil {
			t.inputs[path] = true
		}
	}
	for _, s := range r.list.sources { // before anything is written
		whole := r.Format == "" && (r.redactor != nil || r.hasColumns() && files.IsTable(s.Name))
		likely := t.pathOf(s.relative, whole)
		if resolved, _ := outfile.Resolve(likely); s.fault != nil || t.inputs[resolved] {
			continue
		}
		if err := r.checkReplace(likely); err != nil {
			return nil, err
		}
	}
	if r.redactor != nil {
		if err := r.clearLeftovers(t); err != nil {
			return nil, err
		}
	}
	for i, folder := range append([]string{"."}, r.list.folders...) {
		if i == 0 || r.redactor == nil { // a folder's name is checked together with its files
			if err := os.MkdirAll(filepath.Join(root, folder), 0o700); err != nil {
				return nil, outfile.CannotWrite(filepath.Join(r.Out, folder), err)
			}
		}
		outfile.Sweep(filepath.Join(root, folder))
	}
	return t, nil
}

// within reports whether a path is a folder, or lies in it.
func within(path, folder string) bool {
	outer, err := os.Stat(folder)
	for ; err == nil; path = filepath.Dir(path) {
		if info, err := os.Stat(path); err == nil && os.SameFile(info, outer) {
			return true
		} else if path == filepath.Dir(path) {
			break
		}
	}
	return false
}

// pathOf returns the path of a file's output: whole, or as entities.
func (t *tree) pathOf(relative string, whole bool) string {
	path := filepath.Join(t.root, relative)
	unpacked := filepath.Join(filepath.Dir(path), (&files.File{Name: path}).Base())
	switch {
	case !whole:
		return unpacked + t.suffix
	case files.Extension(path) == ".bz2":
		return unpacked
	}
	return path
}

// target returns where a file goes, and makes its folder. names has the redacted parts of its path, or is nil.
func (t *tree) target(f *file, names []string) (path string, err error) {
	path = t.pathOf(f.relative, f.whole)
	if names != nil {
		if path, err = t.redactedPath(f, names); err != nil {
			return "", err
		}
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", outfile.CannotWrite(path, err)
	}
	resolved, err := outfile.Resolve(path)
	switch {
	case err != nil:
		return "", outfile.CannotWrite(path, err)
	case t.inputs[resolved]:
		return "", ownInput(path)
	case t.taken[resolved]:
		return "", fmt.Errorf("another file is written to %s", path)
	}
	t.taken[resolved] = true
	return path, nil
}

// record notes that a file is done.
func (t *tree) record(s *source, path string) error {
	t.note(s, path)
	return t.add(s, path)
}

func (t *tree) note(s *source, path string) {
	t.written[s] = path
	for folder := filepath.Dir(s.relative); folder != "." && !t.filled[folder]; folder = filepath.Dir(folder) {
		t.filled[folder] = true
	}
}
