// Package outfile writes files that appear whole or not at all, and of which a killed process leaves no copy for good.
package outfile

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/natefinch/atomic"
)

// A File appears at its path, whole, when it is committed. Only its owner can read it.
// A link is followed, and what cannot be replaced, such as a pipe, is written to at once.
type File struct {
	*bufio.Writer
	path     string
	file     *os.File     // nil for the process's own output
	place    func() error // closes the file and gives it its name
	release  func()
	packed   *gzip.Writer  // or nil
	stored   *bufio.Writer // what that writes to
	redacted bool
	durable  bool // commit waits for the disk
	replaces bool // it is a regular file, and not a stream
}

const bufferBytes = 64 << 10

// CompressIfNamed compresses what is written if the path ends in .gz. Call it before the first write.
func (o *File) CompressIfNamed() {
	if strings.EqualFold(filepath.Ext(o.path), ".gz") {
		o.stored, o.packed = o.Writer, gzip.NewWriter(o.Writer)
		o.Writer = bufio.NewWriterSize(o.packed, bufferBytes)
	}
}

// MarkRedacted makes [IsRedacted] true of the file once it is committed.
func (o *File) MarkRedacted() { o.redacted = true }

// Create starts a file. If it is written alone, and not as one of many, Commit waits for the disk,
// and the partial files of killed processes are first removed from its folder.
func Create(ctx context.Context, path string, alone bool) (*File, error) {
	out := &File{path: path, release: func() {}}
	info, err := os.Stat(path)
	switch {
	case err == nil && info.IsDir() || path != "" && os.IsPathSeparator(path[len(path)-1]):
		return nil, fmt.Errorf("%s is a folder; name a file to write", path)
	case err == nil && isDescriptor(path) && ownOutput(info) != nil:
		// Opened again, a file would have a second place to write at, and one writer would overwrite the other.
		out.Writer, out.place = bufio.NewWriterSize(ownOutput(info), bufferBytes), func() error { return nil }
		return out, nil
	case err == nil && (!info.Mode().IsRegular() || isDescriptor(path)):
		err = out.openStream(ctx, info)
	default:
		out.durable, out.replaces = alone, true
		err = out.openReplacement(alone)
	}
	if err != nil {
		return nil, CannotWrite(path, err)
	}
	out.Writer = bufio.NewWriterSize(out.file, bufferBytes)
	return out, nil
}

// Stream returns a File that writes to out and leaves it open. Discard flushes it too, so that the output ends with a whole record.
func Stream(out io.Writer) *File {
	buffer := bufio.NewWriterSize(out, bufferBytes)
	return &File{Writer: buffer, place: func() error { return nil }, release: func() { _ = buffer.Flush() }}
}

// Write creates a file, calls fill to write it, and commits it.
func Write(ctx context.Context, path string, fill func(*File) error) error {
	file, err := Create(ctx, path, true)
	if err != nil {
		return err
	}
	defer file.Discard()
	if err := fill(file); err != nil {
		return err
	}
	return file.Commit()
}

// Save is [Write] for a file that keeps the permissions of the one that it replaces.
func Save(ctx context.Context, path string, fill func(io.Writer) error) error {
	return Write(ctx, path, func(file *File) error {
		if old, err := os.Stat(path); err == nil && old.Mode().IsRegular() && file.file != nil {
			_ = file.file.Chmod(old.Mode().Perm()) // not every file system has permissions
		}
		return fill(file)
	})
}

// isDescriptor reports whether a path stands for a file that the shell has opened.
func isDescriptor(path string) bool {
	return path == "/dev/stdout" || path == "/dev/stderr" || strings.HasPrefix(path, "/dev/fd/") || strings.HasPrefix(path, "/proc/self/fd/")
}

// ownOutput returns standard output or standard error if it is this regular file.
func ownOutput(info fs.FileInfo) *os.File {
	for _, f := range []*os.File{os.Stdout, os.Stderr} {
		if own, err := f.Stat(); err == nil && own.Mode().IsRegular() && os.SameFile(own, info) {
			return f
		}
	}
	return nil
}

// openStream waits for a FIFO's reader, as a blocking call would, but only as long as the context lasts.
func (o *File) openStream(ctx context.Context, info fs.FileInfo) (err error) {
	flags, fifo := os.O_WRONLY|os.O_APPEND, info.Mode()&fs.ModeNamedPipe != 0
	if fifo {
		flags |= withoutBlocking
	}
	for {
		o.file, err = os.OpenFile(o.path, flags, 0)
		if !fifo || !errors.Is(err, syscall.ENXIO) {
			break
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(20 * time.Millisecond):
		}
	}
	if err == nil {
		stop := context.AfterFunc(ctx, func() { _ = o.file.SetWriteDeadline(time.Now()) })
		o.place, o.release = o.file.Close, func() { stop() }
	}
	return err
}

func (o *File) openReplacement(alone bool) error {
	target, err := Resolve(o.path)
	if err != nil {
		return err
	}
	if alone {
		Sweep(filepath.Dir(target))
	}
	o.file = createUnnamed(filepath.Dir(target))
	if o.file != nil {
		o.place = func() error { return cmp.Or(nameUnnamed(o.file, target), o.file.Close()) }
		return nil
	}
	stage, err := NewStaging(filepath.Dir(target))
	if err != nil {
		return err
	}
	if o.file, err = os.OpenFile(stage.Content(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err != nil {
		stage.Remove()
		return err
	}
	o.release = stage.Remove
	o.place = func() error {
		if err := o.file.Close(); err != nil {
			return err
		}
		return atomic.ReplaceFile(stage.Content(), target)
	}
	return nil
}

// Commit puts the file in place.
func (o *File) Commit() error {
	err := o.Flush()
	if err == nil && o.packed != nil {
		err = cmp.Or(o.packed.Close(), o.stored.Flush())
	}
	if err == nil && o.durable {
		err = o.file.Sync()
	}
	if err == nil {
		err = o.place()
	}
	switch {
	case err != nil && o.path != "":
		return CannotWrite(o.path, err)
	case err == nil && o.replaces:
		stamp(o.path, o.redacted)
	}
	return err
}

// Discard drops what was not committed.
func (o *File) Discard() {
	_ = o.file.Close() // it may be closed already
	o.release()
}

// Resolve returns the absolute path that a path leads to through its links. Its last part need not exist.
func Resolve(path string) (string, error) {
	const mostLinks = 40
	for range mostLinks {
		folder, name := filepath.Split(strings.TrimRight(filepath.FromSlash(path), string(filepath.Separator)))
		if !filepath.IsAbs(path) {
			here, err := os.Getwd()
			if err != nil {
				return "", err
			}
			folder = here + string(filepath.Separator) + folder
		}
		folder, err := filepath.EvalSymlinks(cmp.Or(folder, path))
		if err != nil {
			return "", err
		}
		path = filepath.Join(folder, name)
		next, err := os.Readlink(path)
		if err != nil {
			return path, nil //nolint:nilerr // it is no link
		}
		path = next
		if !filepath.IsAbs(next) {
			path = folder + string(filepath.Separator) + next
		}
	}
	return "", syscall.ELOOP
}

// CannotWrite names the path that was asked for, in place of the temporary one.
func CannotWrite(path string, err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
