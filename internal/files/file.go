// Package files names the files that tagloom reads, on disk or in an archive, and says what their extensions promise.
package files

import (
	"io"
	"path"
	"path/filepath"
	"strings"
)

// A File is something to read, on disk or in an archive.
type File struct {
	Name      string // as messages show it
	Size      int64  // as stored; 0 for a pipe
	Open      func() (io.ReadCloser, error)
	Beside    func(name string) *File // a file of the same folder, or nil
	Found     bool                    // in a folder, archive or glob, and not named by the user
	InProject bool                    // it is a part of an annotation tool's export of a whole project
	Format    string                  // if it is known already
	prefix    string                  // the folders that tell it from others of its name
}

func (f *File) String() string { return f.Name }

// Base returns the file's name without its folder or a .gz or .bz2.
func (f *File) Base() string {
	base := filepath.Base(f.Name)
	if ext := strings.ToLower(filepath.Ext(base)); ext == ".gz" || ext == ".bz2" {
		return base[:len(base)-len(ext)]
	}
	return base
}

func (f *File) Ext() string  { return strings.ToLower(filepath.Ext(f.Base())) }
func (f *File) Stem() string { return strings.TrimSuffix(f.Base(), filepath.Ext(f.Base())) }

// ID names the file's document, unlike any other file's.
func (f *File) ID() string { return f.prefix + f.Stem() }

// TellApart gives files that share a name as much of their folders as differs.
func TellApart(files []*File) {
	namesakes := map[string][]*File{}
	for _, f := range files {
		namesakes[f.Stem()] = append(namesakes[f.Stem()], f)
	}
	for _, same := range namesakes {
		folders := make([]string, len(same))
		for i, f := range same {
			full, _ := filepath.Abs(f.Name) // it fails only where the file could not be found
			folders[i], _ = path.Split(filepath.ToSlash(full))
		}
		common := folders[0]
		for _, folder := range folders {
			for !strings.HasPrefix(folder, common) {
				common, _ = path.Split(strings.TrimSuffix(common, "/"))
			}
		}
		for i, f := range same {
			f.prefix = folders[i][len(common):]
		}
	}
}

// Companion returns the file of the same folder that has this name, compressed or not.
func (f *File) Companion(name string) *File {
	if plain := f.Beside(name); plain != nil {
		return plain
	}
	return f.Beside(name + ".gz")
}
