package batch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/internal/codec"
	"github.com/tagloom/tagloom/internal/files"
)

// A source is a file that a run must account for.
type source struct {
	*files.File
	relative string      // to the folder
	info     fs.FileInfo // nil unless it is on disk
	fault    error       // why it cannot be read
	isPipe   bool        // or standard input

	reopen func() (io.ReadCloser, error) // Open, for a reading that does not count as progress
}

// A sourceList is the input of a run.
type sourceList struct {
	sources []*source
	several bool      // the path is a folder, a glob or an archive
	root    string    // the folder that they are in
	folders []string  // under it, relative
	hidden  []string  // the folders left out
	size    int64     // of all sources as stored; 0 if it is not known
	read    *int64    // of that, so far
	archive io.Closer // or nil
}

func (l sourceList) done() float64 {
	if l.size == 0 {
		return -1
	}
	return min(1, float64(*l.read)/float64(l.size))
}

// find lists every file under the path. Unlike a corpus's reader, it leaves none out for its format.
func (r *run) find(ctx context.Context) (sourceList, error) {
	l := sourceList{read: new(int64)}
	info, errPath := os.Stat(r.Path)
	var err error
	switch {
	case r.Path == "":
		open := func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(r.Text)), nil }
		l.sources = []*source{{File: &files.File{Name: "the text", Open: open, Format: "text"}}}
	case r.Path == "-" && r.Input == nil:
		return l, errors.New("there is no standard input to read here; name a file")
	case r.Path == "-":
		s := &source{File: piped(ctx, "stdin", func() (io.ReadCloser, error) { return io.NopCloser(r.Input), nil }), isPipe: true}
		if f, ok := r.Input.(*os.File); ok {
			s.info, _ = f.Stat() // only to keep it from being replaced
		}
		l.sources = []*source{s}
	case errPath != nil:
		err = l.addGlob(ctx, r.Path, errPath)
	case info.IsDir():
		l.several, l.root = true, r.Path
		err = l.addFolder(ctx, r.Path)
	case !info.Mode().IsRegular():
		l.sources = []*source{{File: piped(ctx, r.Path, func() (io.ReadCloser, error) { return os.Open(r.Path) }), isPipe: true}}
	case strings.EqualFold(filepath.Ext(r.Path), ".zip"):
		l.several, l.root = true, r.Path
		err = l.addArchive(r.Path, info)
	default:
		l.sources = []*source{{File: files.OnDisk(r.Path), info: info}}
	}
	if err == nil && len(l.sources) == 0 {
		err = fmt.Errorf("%s holds no file", r.Path)
	}
	r.list = l
	if err == nil && !r.wantsTree() {
		l.sources = joinCompanions(l.sources, r.Read.Format)
	}
	all := make([]*files.File, len(l.sources))
	for i, s := range l.sources {
		all[i], l.size, s.reopen = s.File, l.size+s.Size, s.Open
		l.count(s.File)
	}
	files.TellApart(all)
	return l, err
}

func (l *sourceList) addGlob(ctx context.Context, pattern string, errPath error) error {
	matches, _ := filepath.Glob(pattern)
	if len(matches) == 0 {
		return files.Missing(pattern, errPath)
	}
	l.several, l.root = true, filepath.Dir(pattern[:strings.IndexAny(pattern, `*?[\`)+1])
	for _, match := range matches {
		info, err := os.Stat(match)
		if err == nil && info.IsDir() {
			err = l.addFolder(ctx, match)
		} else {
			err = l.addFile(ctx, match)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// isSystemFile reports whether a file is one that a file manager or an unfinished run leaves behind.
func isSystemFile(name string) bool {
	return slices.Contains([]string{".DS_Store", "Thumbs.db", "desktop.ini", journalName}, name) || strings.HasPrefix(name, "._")
}

func (l *sourceList) addFolder(ctx context.Context, folder string) error {
	folder += string(filepath.Separator) // so that the walk enters a link to a folder
	return filepath.WalkDir(folder, func(path string, e fs.DirEntry, err error) error {
		switch {
		case err != nil && path == folder:
			return err
		case err != nil:
			l.sources = append(l.sources, &source{File: &files.File{Name: path}, fault: err})
		case e.IsDir() && path != folder && files.Hidden(e.Name()):
			l.hidden = append(l.hidden, path)
			return filepath.SkipDir
		case e.IsDir():
			l.folders = append(l.folders, l.relative(path))
		case !isSystemFile(e.Name()):
			return l.addFile(ctx, path)
		}
		return nil
	})
}

func (l *sourceList) relative(path string) string {
	relative, _ := filepath.Rel(l.root, path) // the path was made from the root
	return relative
}

func (l *sourceList) addFile(ctx context.Context, path string) error {
	if len(l.sources) >= files.MostFiles {
		return fmt.Errorf("%s holds more than the limit of %d files", l.root, files.MostFiles)
	}
	s := &source{File: cmp.Or(files.OnDisk(path), &files.File{Name: path}), relative: l.relative(path)}
	s.info, s.fault = os.Stat(path)
	s.Found = true
	if s.fault == nil && !s.info.Mode().IsRegular() {
		s.fault = errors.New("it is a link to a folder, or a special file")
	}
	l.sources = append(l.sources, s)
	return ctx.Err()
}

func (l *sourceList) addArchive(path string, info fs.FileInfo) error {
	members, archive, err := files.Unzip(path)
	l.archive = archive
	for _, f := range members {
		s := &source{File: f, relative: filepath.FromSlash(strings.TrimPrefix(f.Name, path+"/")), info: info}
		if !filepath.IsLocal(s.relative) {
			s.fault = errors.New("its name leads out of the archive")
		}
		l.sources = append(l.sources, s)
	}
	return err
}

// joinCompanions reads a document of several files once, and leaves out brat's settings.
func joinCompanions(sources []*source, format string) []*source {
	seen := map[string]bool{}
	isBrat := slices.ContainsFunc(sources, func(s *source) bool { return s.Ext() == ".ann" })
	return slices.DeleteFunc(sources, func(s *source) bool {
		if s.fault != nil || s.Beside == nil {
			return false
		}
		s.File = codec.FileToTag(s.File, format)
		again := seen[filepath.Clean(s.Name)]
		seen[filepath.Clean(s.Name)] = true
		return again || isBrat && s.Found && (s.Ext() == ".conf" || s.Base() == ".stats_cache")
	})
}

// count has the bytes that are read of a file counted.
func (l *sourceList) count(f *files.File) {
	open, read, size := f.Open, l.read, f.Size
	f.Open = func() (io.ReadCloser, error) {
		stored, err := open()
		return &countingReader{stored, read, size}, err
	}
}

type countingReader struct {
	io.ReadCloser
	read *int64
	left int64 // a member of an archive gives more than it stores
}

func (c *countingReader) Read(p []byte) (int, error) {
	n, err := c.ReadCloser.Read(p)
	*c.read, c.left = *c.read+min(c.left, int64(n)), max(0, c.left-int64(n))
	return n, err
}

// piped returns a file whose reader does not wait for its writer once the context has ended.
func piped(ctx context.Context, name string, open func() (io.ReadCloser, error)) *files.File {
	return &files.File{Name: name, Beside: func(string) *files.File { return nil }, Open: func() (io.ReadCloser, error) {
		r, w := io.Pipe()
		context.AfterFunc(ctx, func() { w.CloseWithError(ctx.Err()) })
		go func() {
			from, err := open()
			if err == nil {
				_, err = io.Copy(w, from)
				_ = from.Close() // nothing was written
			}
			w.CloseWithError(err)
		}()
		return r, nil
	}}
}
