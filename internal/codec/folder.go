package codec

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tagloom/tagloom/internal/outfile"
)

// A documentWriter writes one document into its files, whose errors show when they are flushed.
type documentWriter interface {
	write(Piece)
	end()
}

// A folderFormat writes each document to one file of each extension.
type folderFormat struct {
	extensions []string
	start      func([]*bufio.Writer) documentWriter
}

// A folder writes each document to files of its own, in a temporary folder until all are whole.
type folder struct {
	*folderFormat
	path, temporary string
	names           map[string]int // how often each was asked for, in lower case

	// The document in progress.
	document documentWriter
	files    []*os.File
	buffers  []*bufio.Writer
}

func createFolder(path string, format format) (*Writer, error) {
	if target, err := os.Readlink(path); err == nil {
		if path, err = outfile.Resolve(path); err != nil {
			return nil, outfile.CannotWrite(target, err)
		}
	}
	f := &folder{folderFormat: format.folder, path: path, names: map[string]int{}}
	parent := filepath.Dir(path)
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s is a file, and %s is written to a folder", path, format.name)
	} else if err == nil {
		parent = path // which may be on another disk than its parent
	}
	outfile.Sweep(filepath.Dir(path))
	outfile.Sweep(path)
	stage, err := outfile.NewStaging(parent)
	if err != nil {
		return nil, outfile.CannotWrite(path, err)
	}
	f.temporary = stage.Content()
	discard := func() {
		_ = f.endDocument() // its files go anyway
		stage.Remove()
	}
	if err := os.Mkdir(f.temporary, 0o700); err != nil {
		discard()
		return nil, outfile.CannotWrite(path, err)
	}
	return &Writer{write: format.refuseGaps(f.write), finish: f.finish, discard: discard}, nil
}

func (f *folder) write(p Piece) error {
	if !p.Continues || f.document == nil {
		if err := f.endDocument(); err != nil {
			return err
		}
		name := f.nameFor(p.ID)
		for _, extension := range f.extensions {
			file, err := os.OpenFile(filepath.Join(f.temporary, name+extension), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
			if err != nil {
				return outfile.CannotWrite(f.path, err)
			}
			f.files, f.buffers = append(f.files, file), append(f.buffers, bufio.NewWriter(file))
		}
		f.document = f.start(f.buffers)
	}
	f.document.write(p)
	return nil
}

var (
	unsafeInName = regexp.MustCompile(`[^\p{L}\p{N}_.@+-]`)
	deviceName   = regexp.MustCompile(`(?i)^(con|prn|aux|nul|com\d|lpt\d)(\.|$)`)
)

// nameFor turns an id into a file name that is new, stays inside the folder,
// suits every system, and will not be passed over when the folder is read.
func (f *folder) nameFor(id string) string {
	const longestName = 150
	name := unsafeInName.ReplaceAllString(strings.ReplaceAll(id, "/", "-"), "_")
	name = cmp.Or(strings.TrimLeft(strings.ToValidUTF8(name[:min(len(name), longestName)], ""), ".-"), "document")
	if deviceName.MatchString(name) || ancillaryFile.MatchString(name+".txt") {
		name = "_" + name
	}
	for {
		key := strings.ToLower(name)
		f.names[key]++
		if f.names[key] == 1 {
			return name
		}
		name = fmt.Sprintf("%s_%d", name, f.names[key])
	}
}

func (f *folder) endDocument() error {
	if f.document != nil {
		f.document.end()
	}
	var err error
	for i, file := range f.files {
		err = cmp.Or(err, f.buffers[i].Flush(), file.Close())
	}
	f.document, f.files, f.buffers = nil, nil, nil
	if err != nil {
		return outfile.CannotWrite(f.path, err)
	}
	return nil
}

// finish puts the folder in place, or moves its files into the one that is there.
func (f *folder) finish() error {
	if err := f.endDocument(); err != nil {
		return err
	}
	if _, err := os.Stat(f.path); errors.Is(err, fs.ErrNotExist) {
		return os.Rename(f.temporary, f.path)
	}
	entries, err := os.ReadDir(f.temporary)
	if err != nil {
		return outfile.CannotWrite(f.path, err)
	}
	for _, e := range entries {
		if _, err := os.Lstat(filepath.Join(f.path, e.Name())); err == nil {
			return fmt.Errorf("%s has a file %s already; nothing was written, so name a new folder", f.path, e.Name())
		}
	}
	for i, e := range entries {
		if err := os.Rename(filepath.Join(f.temporary, e.Name()), filepath.Join(f.path, e.Name())); err != nil {
			for _, moved := range entries[:i] {
				_ = os.Remove(filepath.Join(f.path, moved.Name())) // the first error is the one to report
			}
			return err
		}
	}
	return nil
}
