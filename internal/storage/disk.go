package storage

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"
)

const (
	formatVersion = 1

	storeFolder   = "store" // weights, checkpoints and vectors, named by hash
	stateFolder   = "state" // the lock, the prompt's history, the preferences, what undo needs, and files being written
	partialPrefix = "partial-"
)

var errDamaged = errors.New("the file is damaged; restore it from a backup, or delete it and make it again")

// folders gives, for each folder of a workspace, the patterns of the files that it keeps there.
func folders() map[string][]string {
	all := map[string][]string{
		stateFolder:    {"lock", "history", preferencesFile, string(undoStack), string(redoStack), partialPrefix + "*"},
		statesFolder:   {"*.states*"},
		encodersFolder: {strings.Repeat("[0-9a-f]", 32)},
		jobsFolder:     {strings.Repeat("[0-9a-f]", 32) + ".*"},
		storeFolder:    {"*" + finishedSuffix, "*" + vectorsSuffix, predictionPrefix + "*"},
	}
	for _, location := range locations {
		all[location.folder] = []string{"*" + location.suffix}
	}
	return all
}

func checkVersion(version, newest int) error {
	switch {
	case version < 1:
		return errDamaged
	case version > newest:
		return fmt.Errorf("the format is version %d, and this tagloom reads up to %d; use a newer tagloom", version, newest)
	}
	return nil
}

// decode reads a JSON value that has a format version, which is checked first.
func decode[T any](text []byte, into *T) error { return decodeUpTo(formatVersion, text, into) }

func decodeUpTo[T any](newest int, text []byte, into *T) error {
	var versioned struct{ Format int }
	if json.Unmarshal(text, &versioned) != nil {
		return errDamaged
	}
	if err := checkVersion(versioned.Format, newest); err != nil {
		return err
	}
	if !intact(text) || json.Unmarshal(text, into) != nil {
		return errDamaged
	}
	return nil
}

func readRecord[T any](w *Workspace, kind Kind, name string) (record T, err error) {
	f, err := w.open(kind, name)
	if err != nil {
		return record, err
	}
	defer f.Close()
	text, err := io.ReadAll(f)
	if err == nil {
		err = decode(text, &record)
	}
	return record, inFile(f.Name(), err)
}

func writeRecord[T any](w *Workspace, kind Kind, name string, record T) error {
	return w.write(w.path(kind, name), func(out io.Writer) error { return writeChecksummed(out, record) })
}

func inFile(path string, err error) error {
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func (w *Workspace) lock() *flock.Flock { return flock.New(filepath.Join(w.dir, stateFolder, "lock")) }

// change creates the workspace if necessary, and runs do while it holds the workspace's lock.
func (w *Workspace) change(do func() error) error {
	entries, _ := os.ReadDir(w.dir)
	ours := len(entries) == 0 // a folder with other files in it keeps its permissions, and its place in git
	if err := os.MkdirAll(w.dir, 0o700); err != nil {
		return err
	}
	if ours {
		if err := cmp.Or(os.Chmod(w.dir, 0o700), ignoreInGit(w.dir, "*")); err != nil {
			return err
		}
	}
	for folder, patterns := range folders() {
		dir := filepath.Join(w.dir, folder)
		if err := os.Mkdir(dir, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
		if err := ignoreInGit(dir, append(patterns, ".gitignore*")...); err != nil {
			return err
		}
	}
	w.changing.Lock()
	defer w.changing.Unlock()
	lock := w.lock()
	if err := lock.Lock(); err != nil {
		return fmt.Errorf("locking the workspace %s: %w", w.dir, err)
	}
	defer lock.Close()
	// These were left by a process that was killed while writing, since no other process holds the lock.
	leftovers, _ := fs.Glob(os.DirFS(filepath.Join(w.dir, stateFolder)), partialPrefix+"*")
	for _, name := range leftovers {
		if err := w.remove(filepath.Join(w.dir, stateFolder, name)); err != nil {
			return err
		}
	}
	return do()
}

// ignoreInGit gives a folder a .gitignore, unless it has one.
func ignoreInGit(dir string, patterns ...string) error {
	path := filepath.Join(dir, ".gitignore")
	if exists(path) {
		return nil
	}
	return atomic.WriteFile(path, strings.NewReader(strings.Join(patterns, "\n")+"\n"))
}

// readLock keeps others from changing the workspace until the function that it
// returns is called. A workspace that cannot be locked cannot be changed either.
func (w *Workspace) readLock() (release func()) {
	lock := w.lock()
	_ = lock.RLock()
	return func() { _ = lock.Close() }
}

// write replaces a file with what fill writes, or leaves it as it was. The caller holds the lock.
func (w *Workspace) write(path string, fill func(io.Writer) error) error {
	return w.writeAs(fill, func() string { return path })
}

// writeAs is write for a file whose name follows from its content.
func (w *Workspace) writeAs(fill func(io.Writer) error, path func() string) error {
	f, err := os.CreateTemp(filepath.Join(w.dir, stateFolder), partialPrefix)
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(faultyWriter{f, w}, 1<<20)
	for _, step := range []func() error{
		func() error { return fill(out) }, out.Flush, w.fault, f.Sync, f.Close, w.fault,
		func() error {
			return w.journal(path(), func() error { return atomic.ReplaceFile(f.Name(), path()) })
		},
	} {
		if err := step(); err != nil {
			_ = f.Close()
			_ = w.remove(f.Name()) // if this fails, the next change deletes it
			return err
		}
	}
	return nil
}

// writeAll and writeBytes return a fill function for write.
func writeAll(from io.WriterTo) func(io.Writer) error {
	return func(out io.Writer) error {
		_, err := from.WriteTo(out)
		return err
	}
}

func writeBytes(content []byte) func(io.Writer) error { return writeAll(bytes.NewReader(content)) }

type faultyWriter struct {
	io.Writer
	workspace *Workspace
}

func (f faultyWriter) Write(p []byte) (int, error) {
	if err := f.workspace.fault(); err != nil {
		n, _ := f.Writer.Write(p[:len(p)/2])
		return n, err
	}
	return f.Writer.Write(p)
}

// remove deletes a file as part of the handle's step. The caller holds the lock.
func (w *Workspace) remove(path string) error {
	return w.journal(path, func() error { return w.delete(path) })
}

// delete deletes a file without recording it in the journal. A removal that can be undone keeps its content.
func (w *Workspace) delete(path string) error {
	if err := w.fault(); err != nil {
		return err
	}
	w.removing.hold(path)
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
