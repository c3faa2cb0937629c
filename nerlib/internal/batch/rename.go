package batch

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tagloom/tagloom/internal/files"
	"github.com/tagloom/tagloom/internal/outfile"
	"github.com/tagloom/tagloom/nerlib/internal/redact"
)

const separator = string(filepath.Separator)

// splitPath returns the folders of a path and its file's name, and apart from those its extension.
// Only a known one counts, since what follows the full stop in "ann.lee" is a surname.
func splitPath(relative string) (parts []string, ending string) {
	if f := (&files.File{Name: relative}); files.NamesFile(f.Ext()) && f.Stem() != "" {
		ending = filepath.Base(relative)[len(f.Stem()):]
	}
	return strings.Split(strings.TrimSuffix(relative, ending), separator), ending
}

// nameFields returns a field for each part of a path.
func nameFields(relative string) (fields []redact.Field) {
	parts, _ := splitPath(relative)
	for _, part := range parts {
		fields = append(fields, redact.NewField(redact.Name, part))
	}
	return fields
}

var notInName = strings.NewReplacer("/", "-", `\`, "-", ":", "-", "<", "(", ">", ")", "*", "", "?", "", "|", "-", `"`, "")

// redactedPath returns where a file goes, given the redacted parts of its path.
func (t *tree) redactedPath(f *file, names []string) (string, error) {
	parts, ending := splitPath(f.relative)
	last, plain := len(parts)-1, t.pathOf(f.relative, f.whole)
	for i := range last {
		if names[i] == parts[i] {
			continue
		}
		// The whole name gives way to its first placeholder, since a later file might show more of it to be a name.
		name := cmp.Or(placeholder.FindString(names[i]), "[Hidden]")
		if err := t.renameFolder(filepath.Join(parts[:i+1]...), t.unique(name, f.source)); err != nil {
			return "", err
		}
	}
	folder := t.folderOf(filepath.Dir(f.relative))
	path := t.pathOf(filepath.Join(folder, filepath.Base(f.relative)), f.whole)
	if names[last] != parts[last] {
		name := t.unique(names[last], f.source)
		for n := 2; n == 2 || t.isTaken(path); n++ {
			path = t.pathOf(filepath.Join(folder, name+ending), f.whole)
			name = fmt.Sprintf("%s (%d)", t.unique(names[last], f.source), n)
		}
		t.renamed++
	}
	if info, err := os.Lstat(plain); err == nil && path != plain && outfile.IsRedacted(info) && !t.taken[plain] {
		t.removeOutput(plain) // an earlier run wrote it under the name that is now hidden
	}
	return path, nil
}

var placeholder = regexp.MustCompile(`\[[^\]]*\]`)

// unique adds to a redacted name what tells it from those of other inputs, also in later runs: a hash of its file's size and time.
func (t *tree) unique(name string, s *source) string {
	if !t.stable {
		name += " " + hash(fmt.Sprint(stateOf(s.info), s.Size))[:6]
	}
	return notInName.Replace(name)
}

func (t *tree) isTaken(path string) bool {
	if t.earlier == nil {
		t.earlier = map[string]bool{}
		for _, done := range t.done {
			t.earlier[done] = true
		}
	}
	return t.taken[path] || t.earlier[path]
}

// folderOf returns a folder's path in the output, given that in the input.
func (t *tree) folderOf(relative string) string {
	if relative == "." {
		return relative
	}
	return filepath.Join(t.folderOf(filepath.Dir(relative)), cmp.Or(t.folders[relative], filepath.Base(relative)))
}

// renameFolder gives a folder of the input another name in the output, unless it has one, and moves what was written there.
func (t *tree) renameFolder(relative, name string) error {
	if t.folders[relative] != "" {
		return nil
	}
	t.folders[relative] = name
	for n := 2; t.taken[filepath.Join(t.root, t.folderOf(relative))]; n++ {
		t.folders[relative] = fmt.Sprintf("%s (%d)", name, n)
	}
	t.taken[filepath.Join(t.root, t.folderOf(relative))] = true
	t.renamed++
	if !t.filled[relative] {
		return nil
	}
	for s := range t.written {
		if strings.HasPrefix(s.relative, relative+separator) {
			if err := t.move(s); err != nil {
				return err
			}
		}
	}
	return t.rewriteJournal()
}

// move takes a file's output to its folder as that is now named.
func (t *tree) move(s *source) error {
	old := t.written[s]
	path := filepath.Join(t.root, t.folderOf(filepath.Dir(s.relative)), filepath.Base(old))
	if path == old {
		return nil
	}
	if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), outfile.CheckReplace(path)); err != nil {
		return err
	}
	if err := os.Rename(old, path); err != nil {
		return outfile.CannotWrite(path, err)
	}
	t.written[s], t.taken[path] = path, true
	t.removeOutput(old)
	return nil
}

// rewriteJournal leaves no old name of a folder in it.
func (t *tree) rewriteJournal() error {
	err := t.finish()
	for s, path := range t.written {
		err = cmp.Or(err, t.add(s, path))
	}
	return err
}

// removeOutput removes a file, if it is there, and the folders that this leaves empty.
func (t *tree) removeOutput(path string) {
	_ = os.Remove(path) // it may be gone
	for folder := filepath.Dir(path); folder != t.root && os.Remove(folder) == nil; {
		folder = filepath.Dir(folder)
	}
}

// resume notes a file that an earlier run has done, and the names that its folders were given.
func (t *tree) resume(s *source) error {
	path := t.done[t.entry(s)]
	relative, _ := filepath.Rel(t.root, path) // the path was made from the root
	parts, names := strings.Split(s.relative, separator), strings.Split(relative, separator)
	for i := 0; i < len(parts)-1 && len(names) == len(parts); i++ {
		if names[i] != parts[i] {
			if err := t.renameFolder(filepath.Join(parts[:i+1]...), names[i]); err != nil {
				return err
			}
		}
	}
	t.note(s, path)
	return t.move(s)
}
