package hub

import (
	"cmp"
	"io/fs"
	"os"
	"unsafe"

	"golang.org/x/sys/windows"
)

func stampOf(path string) (stamp, error) {
	file, err := os.Open(path)
	if err != nil {
		return stamp{}, err
	}
	defer file.Close()
	var info windows.ByHandleFileInformation
	var basic struct { // FILE_BASIC_INFO
		_       [3]int64
		changed windows.Filetime
		_       int64
	}
	handle := windows.Handle(file.Fd())
	err = cmp.Or(windows.GetFileInformationByHandle(handle, &info),
		windows.GetFileInformationByHandleEx(handle, windows.FileBasicInfo, (*byte)(unsafe.Pointer(&basic)), uint32(unsafe.Sizeof(basic))))
	if err != nil {
		return stamp{}, &fs.PathError{Op: "stat", Path: path, Err: err}
	}
	return stamp{
		size:     int64(info.FileSizeHigh)<<32 | int64(info.FileSizeLow),
		modified: info.LastWriteTime.Nanoseconds(),
		changed:  basic.changed.Nanoseconds(),
		inode:    uint64(info.FileIndexHigh)<<32 | uint64(info.FileIndexLow),
	}, nil
}
