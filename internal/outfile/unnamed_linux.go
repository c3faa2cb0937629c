package outfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

const withoutBlocking = unix.O_NONBLOCK

// createUnnamed returns a file that goes with the process unless it is given a name, or nil if the file system has none such.
func createUnnamed(folder string) *os.File {
	f, err := os.OpenFile(folder, os.O_WRONLY|unix.O_TMPFILE, 0o600)
	if err != nil {
		return nil
	}
	if _, err := os.Stat(descriptorOf(f)); err != nil {
		_ = f.Close() // nothing was written
		return nil
	}
	return f
}

func descriptorOf(f *os.File) string { return fmt.Sprint("/proc/self/fd/", f.Fd()) }

func nameUnnamed(f *os.File, path string) error {
	link := func(to string) error {
		return unix.Linkat(unix.AT_FDCWD, descriptorOf(f), unix.AT_FDCWD, to, unix.AT_SYMLINK_FOLLOW)
	}
	if err := link(path); !errors.Is(err, fs.ErrExist) {
		return err
	}
	stage, err := NewStaging(filepath.Dir(path)) // a link cannot replace a file
	if err != nil {
		return err
	}
	defer stage.Remove()
	if err := link(stage.Content()); err != nil {
		return err
	}
	return os.Rename(stage.Content(), path)
}
