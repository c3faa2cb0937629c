//go:build unix

package hub

import (
	"io/fs"

	"golang.org/x/sys/unix"
)

func stampOf(path string) (stamp, error) {
	var info unix.Stat_t
	if err := unix.Stat(path, &info); err != nil {
		return stamp{}, &fs.PathError{Op: "stat", Path: path, Err: err}
	}
	return stamp{size: info.Size, modified: info.Mtim.Nano(), changed: info.Ctim.Nano(), inode: info.Ino}, nil
}
