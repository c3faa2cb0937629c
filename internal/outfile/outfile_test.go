//go:build unix

package outfile

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"
	"time"
)

func check(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	f, err := Create(t.Context(), path, true)
	check(t, err)
	defer f.Discard()
	_, err = f.WriteString(text)
	check(t, err, f.Commit())
}

func TestALinkIsWrittenThrough(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, os.MkdirAll("a/b", 0o700), os.Symlink("a/b", "folder"), os.Symlink("../real", "a/b/link"))
	for _, text := range []string{"while it leads nowhere", "and over a file"} {
		write(t, "folder/link", text)
		got, errRead := os.ReadFile("a/real")
		_, errLink := os.Readlink("a/b/link")
		entries, errList := os.ReadDir("a")
		if check(t, errRead, errLink, errList); string(got) != text || len(entries) != 2 {
			t.Errorf("it left %q among %v", got, entries)
		}
	}
}

func TestAFIFOIsWrittenThroughAndItsWaitCanBeStopped(t *testing.T) {
	path, read := filepath.Join(t.TempDir(), "fifo"), make(chan []byte)
	check(t, syscall.Mkfifo(path, 0o600))
	if runtime.GOOS == "linux" {
		ctx, stop := context.WithTimeout(t.Context(), 30*time.Millisecond)
		defer stop()
		if _, err := Create(ctx, path, true); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("without a reader: %v", err)
		}
	}
	go func() {
		content, _ := os.ReadFile(path)
		read <- content
	}()
	const size = 1 << 20
	write(t, path, string(make([]byte, size)))
	info, err := os.Stat(path)
	if check(t, err); len(<-read) != size || info.Mode()&os.ModeNamedPipe == 0 {
		t.Errorf("the reader missed some, or it is now %v", info.Mode())
	}
}

func TestAnUnfinishedFileHasNoName(t *testing.T) {
	dir := t.TempDir()
	unnamed := createUnnamed(dir)
	if unnamed == nil {
		t.Skip("this file system has no files without names")
	}
	f, err := Create(t.Context(), filepath.Join(dir, "out"), true)
	check(t, err, unnamed.Close())
	defer f.Discard()
	_, err = f.WriteString("private")
	check(t, err, f.Flush())
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		t.Errorf("a kill would leave %v", entries)
	}
}

func TestTheNextWriterSweepsWhatAKilledOneLeft(t *testing.T) {
	dir := t.TempDir()
	alive, errAlive := NewStaging(dir)
	killed, errKilled := NewStaging(dir)
	check(t, errAlive, errKilled)
	defer alive.Remove()
	check(t, os.WriteFile(alive.Content(), nil, 0o600), os.WriteFile(killed.Content(), nil, 0o600), killed.lock.Close())
	write(t, filepath.Join(dir, "out"), "")
	_, errAlive = os.Stat(alive.Content())
	if _, errKilled = os.Stat(killed.path); errAlive != nil || errKilled == nil {
		t.Errorf("the living one's: %v; the killed one's: %v", errAlive, errKilled)
	}
}

func TestStandardOutputKeepsItsPlaceInAFile(t *testing.T) {
	f, err := os.Create(filepath.Join(t.TempDir(), "out"))
	check(t, err)
	defer func(own *os.File) { os.Stdout = own }(os.Stdout)
	os.Stdout = f
	write(t, fmt.Sprint("/dev/fd/", f.Fd()), "first ")
	_, err = f.WriteString("second")
	got, errRead := os.ReadFile(f.Name())
	check(t, err, errRead, f.Close())
	if string(got) != "first second" {
		t.Errorf("got %q", got)
	}
}
