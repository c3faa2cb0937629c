package format

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/internal/codec"
	"github.com/tagloom/tagloom/internal/files"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/internal/text"
)

// find returns the files to read, each once.
func (r *collector) find(ctx context.Context, paths []string) ([]*files.File, error) {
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
			more, err := r.expand(ctx, match, errPath != nil)
			if err != nil {
				return nil, err
			}
			list = append(list, more...)
		}
	}
	list, err := r.OnlyAnnotations(list)
	if err != nil {
		return nil, err
	}
	seen := map[string]bool{}
	var distinct []*files.File
	for _, given := range list {
		f := codec.MainFile(given, r.Options.Format)
		if key, _ := filepath.Abs(f.Name); !seen[key] {
			seen[key], distinct = true, append(distinct, f)
		}
	}
	chosen, err := r.choose(distinct)
	files.TellApart(chosen)
	return chosen, err
}

// expand returns the files that a path stands for.
func (r *collector) expand(ctx context.Context, root string, found bool) ([]*files.File, error) {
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
			return ctx.Err()
		case len(list) >= files.MostFiles:
			return fmt.Errorf("%s holds more than the limit of %d files", root, files.MostFiles)
		}
		if info, err := os.Stat(p); err == nil && info.Mode().IsRegular() {
			more, err := r.expand(ctx, p, true)
			list = append(list, more...)
			return err
		}
		r.Count(message.Plain("links to folders, broken links and special files left out"), 1, p)
		return nil
	})
	return list, err
}

func (r *collector) unzip(archive string) ([]*files.File, error) {
	members, z, err := files.Unzip(archive)
	if err == nil {
		r.closers = append(r.closers, z.Close)
	}
	return members, err
}

// choose leaves out those of the found files that are no part of the corpus,
// and makes sure that the rest are in one format.
func (r *collector) choose(list []*files.File) ([]*files.File, error) {
	const other = "other"
	example := map[string]*files.File{}
	var unreadable error
	for _, f := range list {
		if !f.Found {
			continue
		}
		f.Format = other
		if codec.IsAncillary(f.Base()) {
			continue
		}
		in, err := r.Open(f)
		if errors.Is(err, text.ErrBinary) {
			unreadable = cmp.Or(unreadable, err)
			continue
		} else if err != nil {
			return nil, err
		}
		f.Format = in.Detect(codec.Possible)
		if example[f.Format] == nil {
			example[f.Format] = f
		}
		in.Close()
	}
	r.unpacked = 0
	annotated := slices.DeleteFunc(slices.Sorted(maps.Keys(example)), func(f string) bool { return f == "text" || f == codec.Unclear })
	wanted := "" // every file of text
	switch {
	case example[r.Options.Format] != nil:
		wanted = r.Options.Format
	case r.Options.Format != "":
	case len(annotated) > 1:
		return nil, message.Errorf("the files are in different formats: %s is %s, and %s is %s",
			example[annotated[0]], annotated[0], example[annotated[1]], annotated[1]).Advise("choose one with %s", message.Format)
	case len(annotated) == 1:
		wanted = annotated[0]
	}
	list = slices.DeleteFunc(list, func(f *files.File) bool {
		// Among column files an unclear one is read, so that a broken one is an error.
		if f.Format == codec.Unclear && (wanted == "conll" || wanted == "uner" || wanted == "text") {
			f.Format = wanted
		}
		leave := f.Found && (f.Format == other || wanted != "" && f.Format != wanted)
		if leave {
			r.Count(message.Plain("files left out because they are not in the corpus's format"), 1, f.Name)
		}
		return leave
	})
	if len(list) == 0 && unreadable != nil {
		return nil, unreadable
	}
	return r.GoldFirst(list), nil
}
