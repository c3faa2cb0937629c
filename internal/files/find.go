package files

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/internal/message"
)

// The limits on input. docs/formats.md states them.
const (
	MostBytes = 1 << 30 // of a corpus's file, and of all that is unpacked for it
	MostFiles = 1_000_000

	// A compressed file may grow to freelyUnpacked, and beyond it to mostRatio
	// times its size. Real text grows less than twentyfold.
	freelyUnpacked, mostRatio = 128 << 20, 200
)

// MostUnpacked returns how many bytes the file may unpack to.
func (f *File) MostUnpacked() int64 { return max(freelyUnpacked, mostRatio*f.Size) }

// TooMuchUnpacked is the error of a file that passes those limits.
func TooMuchUnpacked(name string) error {
	return fmt.Errorf("%s unpacks to more than the limit: %d GiB in all, or %d times its size once past %d MiB",
		name, MostBytes>>30, mostRatio, freelyUnpacked>>20)
}

// Missing explains why a path or a glob, of which os.Stat gave err, names no file.
func Missing(p string, err error) error {
	if strings.ContainsAny(p, "*?[") {
		return fmt.Errorf("no file matches %s", p)
	}
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	// Suggest a name for the first part of the path that is wrong.
	for wrong := filepath.Clean(p); wrong != filepath.Dir(wrong); wrong = filepath.Dir(wrong) {
		entries, err := os.ReadDir(filepath.Dir(wrong))
		if err != nil {
			continue
		}
		var names []string
		for _, e := range entries {
			if !Hidden(e.Name()) {
				names = append(names, e.Name())
			}
		}
		return fmt.Errorf("%s: there is no such file or folder%s", p, message.DidYouMean(filepath.Base(wrong), names))
	}
	return fmt.Errorf("%s: there is no such file or folder", p)
}

// Hidden reports whether a name is that of a hidden file or folder.
func Hidden(name string) bool { return strings.HasPrefix(name, ".") || name == "__MACOSX" }

// OnDisk returns the file at a path, or nil if there is none.
func OnDisk(p string) *File {
	info, err := os.Stat(p)
	if err != nil || info.IsDir() {
		return nil
	}
	return &File{
		Name: p, Size: info.Size(),
		Open:   func() (io.ReadCloser, error) { return os.Open(p) },
		Beside: func(name string) *File { return OnDisk(filepath.Join(filepath.Dir(p), name)) },
	}
}

// Unzip returns the members of an archive, which can be read until it is closed.
func Unzip(archive string) ([]*File, io.Closer, error) {
	z, err := zip.OpenReader(archive)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", archive, err)
	}
	members, err := membersOf(archive, &z.Reader)
	if err != nil {
		return nil, nil, errors.Join(err, z.Close())
	}
	return members, z, nil
}

// UnzipMember returns the members of an archive that is inside another. It is held in memory, and charge is told its size.
func UnzipMember(archive *File, charge func(bytes int) error) ([]*File, error) {
	stored, err := archive.Open()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", archive, err)
	}
	defer stored.Close()
	content, err := io.ReadAll(stored) // the outer archive has been held to the limits
	if err != nil {
		return nil, fmt.Errorf("%s: %w", archive, err)
	} else if err := charge(len(content)); err != nil {
		return nil, err
	}
	z, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", archive, err)
	}
	return membersOf(archive.Name, z)
}

func membersOf(archive string, z *zip.Reader) ([]*File, error) {
	members := map[string]*File{}
	var unpacked, packed uint64
	for _, m := range z.File {
		name := strings.TrimPrefix(path.Clean("/"+m.Name), "/")
		if m.FileInfo().IsDir() || slices.ContainsFunc(strings.Split(name, "/"), Hidden) {
			continue
		}
		unpacked, packed = unpacked+min(m.UncompressedSize64, MostBytes+1), packed+m.CompressedSize64
		if unpacked > MostBytes || unpacked > freelyUnpacked && unpacked/mostRatio > packed || len(members) >= MostFiles {
			return nil, TooMuchUnpacked(archive)
		}
		members[name] = &File{
			Name: archive + "/" + name, Size: int64(m.CompressedSize64), Found: true, Open: m.Open,
			Beside: func(other string) *File { return members[path.Join(path.Dir(name), other)] },
		}
	}
	var files []*File
	for _, name := range slices.Sorted(maps.Keys(members)) {
		files = append(files, members[name])
	}
	return files, nil
}
