package format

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

	"github.com/tagloom/tagloom/internal/files"
	"github.com/tagloom/tagloom/internal/text"
)

// find returns the files to read, each once.
func (r *reading) find(paths []string) ([]*files.File, error) {
	if len(paths) == 0 {
		return nil, errors.New("name a file, a folder or a glob to read")
	}
	var list []*files.File
	for _, p := range paths {
		matches := []string{p}
		_, errPath := os.Stat(p)
		if errPath != nil {
			matches, _ = filepath.Glob(p)
		}
		if len(matches) == 0 {
			return nil, files.Missing(p, errPath)
		}
		for _, match := range matches {
			more, err := r.expand(match, errPath != nil)
			if err != nil {
				return nil, err
			}
			list = append(list, more...)
		}
	}
	seen := map[string]bool{}
	var distinct []*files.File
	for _, given := range list {
		f := r.mainFile(given)
		if key, _ := filepath.Abs(f.Name); !seen[key] {
			seen[key], distinct = true, append(distinct, f)
		}
	}
	chosen, err := r.choose(distinct)
	files.TellApart(chosen)
	return chosen, err
}

// expand returns the files that a path stands for.
func (r *reading) expand(root string, found bool) ([]*files.File, error) {
	if f := files.OnDisk(root); f != nil {
		f.Found = found
		if strings.EqualFold(filepath.Ext(root), ".zip") {
			return r.unzip(root)
		}
		return []*files.File{f}, nil
	}
	var list []*files.File
	// The separator makes the walk enter a root that is a link to a folder.
	root += string(filepath.Separator)
	err := filepath.WalkDir(root, func(p string, e fs.DirEntry, err error) error {
		switch {
		case err != nil || p == root:
			return err
		case files.Hidden(e.Name()) && e.IsDir():
			return filepath.SkipDir
		case files.Hidden(e.Name()) || e.IsDir():
			return r.ctx.Err()
		case len(list) >= files.MostFiles:
			return fmt.Errorf("%s holds more than the limit of %d files", root, files.MostFiles)
		}
		if info, err := os.Stat(p); err == nil && info.Mode().IsRegular() {
			more, err := r.expand(p, true)
			list = append(list, more...)
			return err
		}
		r.count("links to folders, broken links and special files left out", 1, func() string { return p })
		return nil
	})
	return list, err
}

func (r *reading) unzip(archive string) ([]*files.File, error) {
	members, z, err := files.Unzip(archive)
	if err == nil {
		r.closers = append(r.closers, z.Close)
	}
	return members, err
}

// mainFile returns the file through which a document of several files is
// read: brat's .ann, or PhysioNet's .text.
func (r *reading) mainFile(f *files.File) *files.File {
	var main *files.File
	switch ext := f.Ext(); {
	case ext == ".txt" && (r.opts.Format == "brat" || r.opts.Format == "" && (f.Found || !r.streaming)):
		main = f.Companion(f.Stem() + ".ann")
	case ext == ".deid" || ext == ".phrase" || ext == ".res" && f.Found:
		main = f.Companion(strings.TrimSuffix(f.Stem(), "-phi") + ".text")
	}
	if main == nil {
		return f
	}
	main.Found = f.Found
	return main
}

var ancillaryFile = regexp.MustCompile(`(?i)^(readme|licen[cs]e|copying|changelog|citation)(\.\w+)?$|` +
	`\.(md|conf|pdf|zip|py|sh|pl|ya?ml|dtd|png|jpe?g|docx?)$`)

// choose leaves out those of the found files that are no part of the corpus,
// and makes sure that the rest are in one format.
func (r *reading) choose(list []*files.File) ([]*files.File, error) {
	const other = "other"
	example := map[string]*files.File{}
	var unreadable error
	for _, f := range list {
		if !f.Found {
			continue
		}
		f.Format = other
		if ancillaryFile.MatchString(f.Base()) {
			continue
		}
		in, err := r.open(f)
		if errors.Is(err, text.ErrBinary) {
			unreadable = cmp.Or(unreadable, err)
			continue
		} else if err != nil {
			return nil, err
		}
		f.Format = in.detect()
		if example[f.Format] == nil {
			example[f.Format] = f
		}
		in.close()
	}
	r.unpacked = 0
	annotated := slices.DeleteFunc(slices.Sorted(maps.Keys(example)), func(f string) bool { return f == "text" || f == unclear })
	wanted := "" // every file of text
	switch {
	case example[r.opts.Format] != nil:
		wanted = r.opts.Format
	case r.opts.Format != "":
	case len(annotated) > 1:
		return nil, fmt.Errorf("the files are in different formats: %s is %s, and %s is %s; choose one with Options.Format",
			example[annotated[0]], annotated[0], example[annotated[1]], annotated[1])
	case len(annotated) == 1:
		wanted = annotated[0]
	}
	list = slices.DeleteFunc(list, func(f *files.File) bool {
		// Among column files an unclear one is read, so that a broken one is an error.
		if f.Format == unclear && (wanted == "conll" || wanted == "uner" || wanted == "text") {
			f.Format = wanted
		}
		leave := f.Found && (f.Format == other || wanted != "" && f.Format != wanted)
		if leave {
			r.count("files left out because they are not in the corpus's format", 1, f.String)
		}
		return leave
	})
	if len(list) == 0 && unreadable != nil && !r.streaming {
		return nil, unreadable
	}
	return r.goldFirst(list), nil
}
