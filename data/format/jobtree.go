package format

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/data/internal/outfile"
	"github.com/tagloom/tagloom/data/internal/tables"
)

// journalName is the file in which an unfinished folder lists what is done. It has a hash a line, and no text.
const journalName = ".tagloom-done"

// A tree is an output folder with a file for each of the input's.
type tree struct {
	root    string
	key     string          // of all that decides a file's content, but for its input
	suffix  string          // of a file that does not come back whole
	inputs  map[string]bool // resolved
	taken   map[string]bool // targets, in this run
	done    map[string]bool // by an earlier run
	journal *os.File
}

// wantsTree reports whether Out names a folder for several files.
func (r *run) wantsTree() bool {
	if !r.list.several || r.Out == "" || r.Format == "brat" || r.Format == "i2b2" {
		return false
	}
	if info, err := os.Stat(r.Out); err == nil {
		return info.IsDir()
	}
	return os.IsPathSeparator(r.Out[len(r.Out)-1]) || r.Format == "" && !namesFile(r.Out)
}

func (r *run) newTree() (*tree, error) {
	root, errOut := outfile.Resolve(r.Out)
	from, errIn := outfile.Resolve(r.list.root)
	if errOut != nil || errIn != nil {
		return nil, outfile.CannotWrite(r.Out, cmp.Or(errOut, errIn))
	}
	t := &tree{root: root, key: fmt.Sprintf("%q %q %q %+v", r.tagger.Key, r.Columns, r.Format, r.Read), suffix: suffixOf(r.Format),
		inputs: map[string]bool{}, taken: map[string]bool{}, done: map[string]bool{}}
	info, err := os.Stat(r.Path)
	if within(from, root) && !within(root, from) || within(root, from) && (err == nil && info.IsDir() || root == from) {
		return nil, fmt.Errorf("%s and the command's own input lie one within the other; choose another Job.Out", r.Out)
	}
	for _, s := range r.list.sources {
		if path, err := outfile.Resolve(s.name); err == nil {
			t.inputs[path] = true
		}
	}
	for _, s := range r.list.sources { // before anything is written
		likely := t.names(s)[1]
		if r.Format == "" && (r.tagger.Redacts || len(r.Columns) > 0 && tables.IsExtension(s.ext())) {
			likely = t.names(s)[0]
		}
		if resolved, _ := outfile.Resolve(likely); s.fault != nil || t.inputs[resolved] {
			continue
		}
		if err := r.checkReplace(likely); err != nil {
			return nil, err
		}
	}
	for _, folder := range append([]string{"."}, r.list.folders...) {
		if err := os.MkdirAll(filepath.Join(root, folder), 0o700); err != nil {
			return nil, outfile.CannotWrite(filepath.Join(r.Out, folder), err)
		}
		outfile.Sweep(filepath.Join(root, folder))
	}
	earlier, _ := os.ReadFile(filepath.Join(root, journalName)) // without it, all is done again
	for line := range strings.FieldsSeq(string(earlier)) {
		t.done[line] = true
	}
	return t, nil
}

func suffixOf(format string) string {
	return cmp.Or(map[string]string{"conll": ".conll", "docbin": ".spacy", "label-studio": ".json"}[format], ".jsonl")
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

// names returns the paths that a file's output may have: whole, and as entities.
func (t *tree) names(s *source) []string {
	path := filepath.Join(t.root, s.relative)
	unpacked := filepath.Join(filepath.Dir(path), s.base())
	if extensionOf(path) == ".bz2" {
		path = unpacked
	}
	return []string{path, unpacked + t.suffix}
}

// target returns where a file goes, and makes its folder.
func (t *tree) target(s *source, p plan) (string, error) {
	path := t.names(s)[1]
	if p.whole {
		path = t.names(s)[0]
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

// entry returns the journal's line for a file and its output, as both now are.
func (t *tree) entry(s *source, path string) string {
	out, err := os.Stat(path)
	if err != nil {
		return ""
	}
	state := func(info fs.FileInfo) string { return fmt.Sprint(info.Size(), info.ModTime().UnixNano()) }
	return fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendf(nil, "%s %q %s %s", t.key, s.relative, state(s.info), state(out))))
}

// has reports whether an earlier run has done a file.
func (t *tree) has(s *source) bool {
	return len(t.done) > 0 && slices.ContainsFunc(t.names(s), func(path string) bool { return t.done[t.entry(s, path)] })
}

func (t *tree) record(s *source, path string) (err error) {
	if t.journal == nil {
		t.journal, err = os.OpenFile(filepath.Join(t.root, journalName), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	}
	if err == nil {
		_, err = fmt.Fprintln(t.journal, t.entry(s, path))
	}
	return err
}

func (t *tree) close() {
	if t.journal != nil {
		_ = t.journal.Close() // a line that is lost only has its file done again
	}
}

func (t *tree) finish() error {
	t.close()
	if err := os.Remove(filepath.Join(t.root, journalName)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
